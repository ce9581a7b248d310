// RUN: %run-every-way
// RUN: mlirc opt %s | mlir-opt | mlirc run - | FileCheck %s

!row = type vector<2xf32>
#view = affine_map<(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)>
#CSC = #sparse_tensor.encoding<{dimLevelType = ["dense", "compressed"],
  dimOrdering = affine_map<(i, j) -> (j, i)>, pointerBitWidth = 32, indexBitWidth = 16}>

func private @print_memref_f32(memref<*xf32>) attributes {llvm.emit_c_interface}

builtin.func @corner(%m: memref<2x2xf32, #view>) -> f32 {
  %c1 = arith.constant 1 : index
  %x = memref.load %m[%c1, %c1] : memref<2x2xf32, #view>
  std.return %x : f32
}

func @reset(%t: tensor<?xf32> {linalg.inplaceable = true}) -> tensor<?xf32> {
  %seven = arith.constant 7 : i32
  %r = linalg.fill(%seven, %t) : i32, tensor<?xf32> -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %one = arith.constant 1.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  assert %true, "holds"
  cond_br %true, ^go, ^go
^go:
  // Both spellings of a layout are one type.
  // CHECK: 1
  %m = memref.alloca() : memref<2x2xf32>
  linalg.fill(%one, %m) : f32, memref<2x2xf32>
  %v = memref.cast %m : memref<2x2xf32> to memref<2x2xf32, offset: ?, strides: [?, 1]>
  %x = call @corner(%v) : (memref<2x2xf32, #view>) -> f32
  vector.print %x : f32

  // CHECK: [7, 7]
  %e = linalg.init_tensor [%c2] : tensor<?xf32>
  %t = call @reset(%e) : (tensor<?xf32>) -> tensor<?xf32>
  %b = bufferization.to_memref %t : memref<?xf32>
  %u = memref.cast %b : memref<?xf32> to memref<*xf32>
  call @print_memref_f32(%u) : (memref<*xf32>) -> ()

  // arith.maxf keeps NaN, and the reduction drops it.
  // CHECK-NEXT: nan
  // CHECK-NEXT: 1
  %kept = arith.maxf %one, %nan : f32
  vector.print %kept : f32
  %ones = splat %one : !row
  %at = arith.constant 1 : i32
  %mixed = vector.insertelement %nan, %ones[%at : i32] : !row
  %dropped = vector.reduction "maxf", %mixed : !row into f32
  vector.print %dropped : f32

  // CHECK-NEXT: ( -2, 3 )
  // CHECK-NEXT: ( 3, 4 )
  %ints = arith.constant dense<[[-1, -2], [3, 4]]> : vector<2x2xi8>
  %least = vector.multi_reduction <minsi>, %ints [1] : vector<2x2xi8> to vector<2xi8>
  vector.print %least : vector<2xi8>
  %second = vector.extract %ints[1 : i64] : vector<2x2xi8>
  vector.print %second : vector<2xi8>

  // The mask is in the order of the vector.
  // CHECK-NEXT: ( ( 1, 1 ), ( nan, nan ) )
  %mask = arith.constant dense<[[true, true], [false, false]]> : vector<2x2xi1>
  %read = vector.transfer_read %m[%c0, %c0], %nan, %mask
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x2xf32>, vector<2x2xf32>
  vector.print %read : vector<2x2xf32>

  // CHECK-NEXT: 3
  // CHECK-NEXT: 4
  %sum, %product = scf.parallel (%i) = (%c0) to (%c2) step (%c1) init (%c1, %c1) -> (index, index) {
    scf.reduce(%c1) : index {
    ^bb0(%l: index, %r: index):
      %s = arith.addi %l, %r : index
      scf.reduce.return %s : index
    }
    %two = select %true, %c2, %c0 : index
    scf.reduce(%two) : index {
    ^bb0(%l: index, %r: index):
      %s = arith.muli %l, %r : index
      scf.reduce.return %s : index
    }
    scf.yield
  }
  vector.print %sum : index
  vector.print %product : index

  // Insertion is in place, at level coordinates: column %j of row 1, where %j > 0.
  // CHECK-NEXT: ( ( 0, 0 ), ( 0, 1 ) )
  // CHECK-NEXT: 1
  %s = sparse_tensor.init [%c2, %c2] : tensor<2x2xf32, #CSC>
  %cursor = memref.alloca(%c2) : memref<?xindex>
  scf.for %j = %c0 to %c2 step %c1 {
    memref.store %j, %cursor[%c0] : memref<?xindex>
    memref.store %c1, %cursor[%c1] : memref<?xindex>
    %wanted = arith.cmpi "ugt", %j, %c0 : index
    scf.if %wanted {
      sparse_tensor.lex_insert %s, %cursor, %one : tensor<2x2xf32, #CSC>, memref<?xindex>, f32
    }
  }
  %done = sparse_tensor.load %s hasInserts : tensor<2x2xf32, #CSC>
  %dense = sparse_tensor.convert %done : tensor<2x2xf32, #CSC> to tensor<2x2xf32>
  %all = vector.transfer_read %dense[%c0, %c0], %nan : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %all : vector<2x2xf32>
  %positions = sparse_tensor.pointers %done, %c1 : tensor<2x2xf32, #CSC> to memref<?xi32>
  %count = memref.load %positions[%c2] : memref<?xi32>
  vector.print %count : i32
  sparse_tensor.release %done : tensor<2x2xf32, #CSC>
  return
}
