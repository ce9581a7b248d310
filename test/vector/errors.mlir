// RUN: %expect-errors %s -emit-llvm -o %t.ll

func.func @f(%v: vector<3xf32>) {
  %0 = vector.broadcast %v : vector<3xf32> to vector<2x4xf32> // error: only dimensions of size 1
  return
}
// -----
func.func @f(%v: vector<2xf32>) {
  %0 = vector.shuffle %v, %v [0, 4] : vector<2xf32>, vector<2xf32> // error: from -1 to 3
  return
}
// -----
func.func @f(%v: vector<2x3xf32>) {
  %0 = vector.transpose %v, [1, 1] : vector<2x3xf32> to vector<3x3xf32> // error: dimension 1 twice
  return
}
// -----
func.func @f(%v: vector<2xf32>) {
  %0 = vector.reduction <and>, %v : vector<2xf32> into f32 // error: of type f32 with 'and'
  return
}
// -----
func.func @f(%m: memref<8xf32, strided<[3]>>, %i: index) {
  %0 = vector.load %m[%i] : memref<8xf32, strided<[3]>>, vector<2xf32> // error: to have stride 1
  return
}
// -----
func.func @f(%m: memref<8xf32>, %i: index, %v: vector<2x2xf32>) {
  vector.transfer_write %v, %m[%i] : vector<2x2xf32>, memref<8xf32> // error: a permutation_map
  return
}
// -----
func.func @f(%mask: vector<3xi1>, %v: vector<2xf32>) {
  %0 = vector.mask %mask { // error: expects its mask to be vector<2xi1>
    vector.reduction <add>, %v : vector<2xf32> into f32
  } : vector<3xi1> -> f32
  return
}
// -----
func.func @f(%x: f32) {
  %0 = vector.broadcast %x : f32 to vector<4096x4096xf32> // error: at most 1048576 elements
  vector.print %0 : vector<4096x4096xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<1.0> : vector<3000000000xf32>
  vector.print %0 : vector<3000000000xf32> // error: at most 1048576 elements
  return
}
