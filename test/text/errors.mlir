// RUN: %expect-errors %s

func.func @f(%a: i32) {
  %0 = arith.addf %a, %a : i32 // error: expects 'lhs' to be
  return
}
// -----
func.func @f(%a: i32) {
  %0 = arith.addi %a, %a : i64 // error: used as i64, but its type is i32
  return
}
// -----
func.func @f() {
  %0 = arith.addi %1, %1 : i32 // error: does not dominate
  %1 = arith.constant 1 : i32
  return
}
// -----
func.func @f() {
  cf.br ^nowhere // error: the block '^nowhere' is not defined
}
// -----
func.func private @compute()
func.func @f() {
  call @compote() : () -> () // error: did you mean 'compute'?
  return
}
// -----
%0 = arith.constant 256 : i8 // error: out of range for i8
// -----
"gpu.barrier"() : () -> () // error: the dialect 'gpu'
// -----
func.func @f(%t: tensor<4xf32>, %m: memref<4xf32>) {
  linalg.copy ins(%t : tensor<4xf32>) outs(%m : memref<4xf32>) // error: cannot mix tensor and memref
  return
}
