// RUN: %run-every-way
// RUN: %round-trip

// Called with constants, so that both the folds and the generated shuffles are checked.
func.func private @folded(%m: vector<2x3xi32>, %v: vector<3xi32>) {
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %c = vector.shape_cast %t : vector<3x2xi32> to vector<6xi32>
  %s = vector.shuffle %c, %v [7, 1, 2] : vector<6xi32>, vector<3xi32>
  %i = vector.interleave %s, %v : vector<3xi32> -> vector<6xi32>
  vector.print %i : vector<6xi32>
  return
}

func.func @shuffled(%m: vector<2x3xi32>, %v: vector<3xi32>, %one: index) attributes {no_inline} {
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %c = vector.shape_cast %t : vector<3x2xi32> to vector<6xi32>
  %s = vector.shuffle %c, %v [7, 1, 2] : vector<6xi32>, vector<3xi32>
  %i = vector.interleave %s, %v : vector<3xi32> -> vector<6xi32>
  vector.print %i : vector<6xi32>
  // CHECK-COUNT-2: ( 8, 7, 4, 8, 2, 9 )

  %even, %odd = vector.deinterleave %c : vector<6xi32> -> vector<3xi32>
  vector.print %odd : vector<3xi32>
  // CHECK-NEXT: ( 4, 5, 6 )

  %corner = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]}
      : vector<2x3xi32> to vector<1x2xi32>
  %moved = vector.insert_strided_slice %corner, %m {offsets = [1, 0], strides = [1, 1]}
      : vector<1x2xi32> into vector<2x3xi32>
  vector.print %moved : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 2, 3, 6 ) )

  %stretched = vector.broadcast %corner : vector<1x2xi32> to vector<1x2x2xi32>
  vector.print %stretched : vector<1x2x2xi32>
  // CHECK-NEXT: ( ( ( 2, 3 ), ( 2, 3 ) ) )

  %element = vector.extract %m[%one, %one] : i32 from vector<2x3xi32>
  %replaced = vector.insert %v, %m[%one] : vector<3xi32> into vector<2x3xi32>
  %both = vector.insert %element, %replaced[0, %one] : i32 into vector<2x3xi32>
  vector.print %both : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 5, 3 ), ( 7, 8, 9 ) )

  %parts:3 = vector.to_elements %v : vector<3xi32>
  %alone = vector.from_elements %parts#2 : vector<i32>
  vector.print %alone : vector<i32>
  // CHECK-NEXT: ( 9 )

  %halves = vector.bitcast %corner : vector<1x2xi32> to vector<1x4xi16>
  vector.print %halves : vector<1x4xi16>
  // CHECK-NEXT: ( ( 2, 0, 3, 0 ) )
  return
}

// Tiles of 8 by 8 take both kinds of step: zipping rows, and exchanging blocks.
func.func @tiles(%steps: vector<128xi32>) attributes {no_inline} {
  %m = vector.shape_cast %steps : vector<128xi32> to vector<8x16xi32>
  %t = vector.transpose %m, [1, 0] : vector<8x16xi32> to vector<16x8xi32>
  vector.print %t : vector<16x8xi32>
  // CHECK-NEXT: ( ( 0, 16, 32, 48, 64, 80, 96, 112 ), ( 1, 17, 33, 49, 65, 81, 97, 113 ),
  // CHECK-SAME: ( 6, 22, 38, 54, 70, 86, 102, 118 ), ( 7, 23,
  // CHECK-SAME: ( 15, 31, 47, 63, 79, 95, 111, 127 ) )
  return
}

func.func @scalable(%bound: index) attributes {no_inline} {
  %vscale = vector.vscale
  vector.print %vscale : index
  // CHECK-NEXT: 1
  %steps = vector.step : vector<[4]xindex>
  %high = vector.scalable.extract %steps[2] : vector<2xindex> from vector<[4]xindex>
  %twice = vector.scalable.insert %high, %steps[0] : vector<2xindex> into vector<[4]xindex>
  vector.print %twice : vector<[4]xindex>
  // CHECK-NEXT: ( 2, 3, 2, 3 )
  %mask = vector.create_mask %bound, %bound : vector<2x[2]xi1>
  vector.print %mask : vector<2x[2]xi1>
  // CHECK-NEXT: ( ( 1, 0 ), ( 0, 0 ) )
  %rows = vector.constant_mask [1, 2] : vector<2x[2]xi1>
  vector.print %rows : vector<2x[2]xi1>
  // CHECK-NEXT: ( ( 1, 1 ), ( 0, 0 ) )
  return
}

func.func @main() {
  %one = arith.constant 1 : index
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %v = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  call @folded(%m, %v) : (vector<2x3xi32>, vector<3xi32>) -> ()
  call @shuffled(%m, %v, %one) : (vector<2x3xi32>, vector<3xi32>, index) -> ()
  %steps = vector.step : vector<128xindex>
  %numbers = arith.index_cast %steps : vector<128xindex> to vector<128xi32>
  call @tiles(%numbers) : (vector<128xi32>) -> ()
  call @scalable(%one) : (index) -> ()
  return
}
