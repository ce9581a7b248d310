// RUN: %run-every-way
// RUN: %round-trip

!column = memref<3xi32, strided<[4], offset: 1>>

memref.global "private" @data : memref<3x4xi32> =
    dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @transfers(%m: memref<?x?xi32>, %mask: vector<2x2xi1>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  // What is only printed goes through the runtime, and what is computed with through registers.
  %edge = vector.transfer_read %m[%c2, %c2], %pad : memref<?x?xi32>, vector<2x3xi32>
  vector.print %edge : vector<2x3xi32>
  // CHECK: ( ( 22, 23, -1 ), ( -1, -1, -1 ) )
  %turned = vector.transfer_read %m[%c0, %c2], %pad, %mask
      {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<?x?xi32>, vector<2x2x2xi32>
  %doubled = arith.addi %turned, %turned : vector<2x2x2xi32>
  vector.print %doubled : vector<2x2x2xi32>
  // CHECK-NEXT: ( ( ( 4, 24 ), ( 4, 24 ) ), ( ( -2, 26 ), ( -2, 26 ) ) )

  %sevens = arith.constant dense<7> : vector<2x2xi32>
  %kept = vector.mask %mask, %sevens {
    vector.transfer_read %m[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
        : memref<?x?xi32>, vector<2x2xi32>
  } : vector<2x2xi1> -> vector<2x2xi32>
  vector.print %kept : vector<2x2xi32>
  // CHECK-NEXT: ( ( 0, 10 ), ( 7, 11 ) )

  vector.mask %mask { vector.transfer_write %sevens, %m[%c2, %c2] : vector<2x2xi32>, memref<?x?xi32> }
      : vector<2x2xi1>
  %after = vector.load %m[%c1, %c2] : memref<?x?xi32>, vector<2x2xi32>
  vector.print %after : vector<2x2xi32>
  // CHECK-NEXT: ( ( 12, 13 ), ( 7, 23 ) )
  return
}

func.func @strided(%column: !column) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %nines = arith.constant dense<9> : vector<3xi32>
  %backwards = arith.constant dense<[2, 1, 0]> : vector<3xi8>
  %loaded = vector.maskedload %column[%c0], %mask, %nines
      : !column, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %loaded : vector<3xi32>
  // CHECK-NEXT: ( 1, 9, 21 )
  %gathered = vector.gather %column[%c0][%backwards], %mask, %nines
      : !column, vector<3xi8>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %gathered : vector<3xi32>
  // CHECK-NEXT: ( 21, 9, 1 )
  vector.compressstore %column[%c0], %mask, %gathered : !column, vector<3xi1>, vector<3xi32>
  %expanded = vector.expandload %column[%c0], %mask, %nines
      : !column, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %expanded : vector<3xi32>
  // CHECK-NEXT: ( 21, 9, 1 )
  return
}

// Scalar and vector accesses agree on where narrow elements and odd rows are.
func.func @layouts(%nibbles: vector<2x3xi4>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %buffer = memref.alloca() : memref<2x3xi4>
  vector.store %nibbles, %buffer[%c0, %c0] : memref<2x3xi4>, vector<2x3xi4>
  %one = memref.load %buffer[%c1, %c1] : memref<2x3xi4>
  vector.print %one : i4
  // CHECK-NEXT: -5
  %whole = vector.type_cast %buffer : memref<2x3xi4> to memref<vector<2x3xi4>>
  %again = memref.load %whole[] : memref<vector<2x3xi4>>
  vector.print %again : vector<2x3xi4>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, -5, 6 ) )

  %rows = memref.alloca() : memref<2xvector<3xi4>>
  %pad = arith.constant dense<7> : vector<3xi4>
  vector.transfer_write %nibbles, %rows[%c0] : vector<2x3xi4>, memref<2xvector<3xi4>>
  %shifted = vector.transfer_read %rows[%c1], %pad : memref<2xvector<3xi4>>, vector<2x3xi4>
  vector.print %shifted : vector<2x3xi4>
  // CHECK-NEXT: ( ( 4, -5, 6 ), ( 7, 7, 7 ) )
  return
}

func.func @main() {
  %data = memref.get_global @data : memref<3x4xi32>
  %any = memref.cast %data : memref<3x4xi32> to memref<?x?xi32>
  %mask = arith.constant dense<[[true, false], [true, true]]> : vector<2x2xi1>
  call @transfers(%any, %mask) : (memref<?x?xi32>, vector<2x2xi1>) -> ()
  %column = memref.subview %data[0, 1] [3, 1] [1, 1] : memref<3x4xi32> to !column
  call @strided(%column) : (!column) -> ()
  %nibbles = arith.constant dense<[[1, 2, 3], [4, -5, 6]]> : vector<2x3xi4>
  call @layouts(%nibbles) : (vector<2x3xi4>) -> ()
  return
}
