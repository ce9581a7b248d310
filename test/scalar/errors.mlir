// RUN: %expect-errors %s

func.func @f(%a: tensor<4xi32>) {
  %0 = arith.extsi %a : tensor<4xi32> to tensor<?xi64> // error: differ only in their elements
  return
}
// -----
func.func @f(%a: f32) {
  %0 = arith.truncf %a upward : f32 to f64 // error: narrower than the operand
  return
}
// -----
func.func @f(%a: complex<f32>) {
  %0 = complex.bitcast %a : complex<f32> to i32 // error: to have one width
  return
}
// -----
func.func @f(%a: i32) {
  %0 = index.castu %a : i32 to i64 // error: index on one side
  return
}
// -----
func.func @f() {
  %0 = func.constant @f : (i32) -> () // error: expects its result to have the types (() -> ())
  return
}
