// RUN: %expect-errors %s

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %square = arith.muli %i, %i : index
    %v = affine.load %m[%square] : memref<8xf32> // error: expects d0 to be an index of an affine loop
  }
  return
}
// -----
func.func @f() {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %i { // error: expects s0 to be a symbol
    }
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.index_switch %i // error: has the case 2 twice
  case 2 {
  }
  case 2 {
  }
  default {
  }
  return
}
// -----
func.func @f() {
  scf.forall (%i) = (0) to (4) step (0) { // error: expects positive steps
  }
  return
}
// -----
func.func @f(%m: memref<4x4xf32>) {
  %v = memref.subview %m[1, 0] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32> // error: strided<[4, 1], offset: 4>
  return
}
// -----
func.func @f(%m: memref<4x4xf32, strided<[8, 1]>>) {
  %v = memref.collapse_shape %m [[0, 1]] : memref<4x4xf32, strided<[8, 1]>> into memref<16xf32> // error: not contiguous
  return
}
// -----
func.func @f(%m: memref<i32>, %x: i32) {
  %v = memref.atomic_rmw addf %x, %m[] : (i32, memref<i32>) -> i32 // error: cannot combine values of type i32
  return
}
