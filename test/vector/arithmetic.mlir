// RUN: %run-every-way
// RUN: %round-trip

#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                   affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}

func.func @reductions(%m: vector<2x3xf32>, %n: vector<3xi8>, %two: index) attributes {no_inline} {
  %ten = arith.constant 10.0 : f32
  %first_two = vector.create_mask %two : vector<3xi1>
  %row = vector.extract %m[1] : vector<3xf32> from vector<2x3xf32>
  %sum = vector.mask %first_two { vector.reduction <add>, %row, %ten : vector<3xf32> into f32 }
      : vector<3xi1> -> f32
  vector.print %sum : f32
  // CHECK: 19
  %greatest = vector.mask %first_two { vector.reduction <maxsi>, %n : vector<3xi8> into i8 }
      : vector<3xi1> -> i8
  vector.print %greatest : i8
  // CHECK-NEXT: -2

  // In source order, the 1 is lost before the large terms cancel.
  %cancelling = arith.constant dense<[1.0e8, 1.0, -1.0e8, 0.0]> : vector<4xf32>
  %ordered = vector.reduction <add>, %cancelling : vector<4xf32> into f32
  vector.print %ordered : f32
  // CHECK-NEXT: {{^}}0

  %tens = vector.broadcast %ten : f32 to vector<2xf32>
  %across = vector.multi_reduction <mul>, %m, %tens [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %across : vector<2xf32>
  // CHECK-NEXT: ( 60, 1200 )
  %down = vector.multi_reduction <add>, %m, %row [0] : vector<2x3xf32> to vector<3xf32>
  vector.print %down : vector<3xf32>
  // CHECK-NEXT: ( 9, 12, 15 )

  %running, %last = vector.scan <add>, %m, %tens {inclusive = false, reduction_dim = 1}
      : vector<2x3xf32>, vector<2xf32>
  vector.print %running : vector<2x3xf32>
  // CHECK-NEXT: ( ( 10, 11, 13 ), ( 10, 14, 19 ) )
  vector.print %last : vector<2xf32>
  // CHECK-NEXT: ( 13, 19 )
  return
}

func.func @products(%m: vector<2x3xf32>, %n: vector<3xi8>, %two: index) attributes {no_inline} {
  %ones = arith.constant dense<1.0> : vector<2x2xf32>
  %gram = vector.contract #matmul %m, %m, %ones
      : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32>
  vector.print %gram : vector<2x2xf32>
  // CHECK-NEXT: ( ( 15, 33 ), ( 33, 78 ) )
  %mask = vector.create_mask %two, %two, %two : vector<2x2x3xi1>
  %short = vector.mask %mask {
    vector.contract #matmul %m, %m, %ones : vector<2x3xf32>, vector<2x3xf32> into vector<2x2xf32>
  } : vector<2x2x3xi1> -> vector<2x2xf32>
  vector.print %short : vector<2x2xf32>
  // CHECK-NEXT: ( ( 6, 15 ), ( 15, 42 ) )

  %zero = arith.constant 0 : i32
  %wide = vector.contract #dot %n, %n, %zero : vector<3xi8>, vector<3xi8> into i32
  vector.print %wide : i32
  // CHECK-NEXT: 10013

  %row = vector.extract %gram[0] : vector<2xf32> from vector<2x2xf32>
  %outer = vector.outerproduct %row, %row : vector<2xf32>, vector<2xf32>
  vector.print %outer : vector<2x2xf32>
  // CHECK-NEXT: ( ( 225, 495 ), ( 495, 1089 ) )
  return
}

func.func @main() {
  %two = arith.constant 2 : index
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %n = arith.constant dense<[-3, -2, 100]> : vector<3xi8>
  call @reductions(%m, %n, %two) : (vector<2x3xf32>, vector<3xi8>, index) -> ()
  call @products(%m, %n, %two) : (vector<2x3xf32>, vector<3xi8>, index) -> ()
  return
}
