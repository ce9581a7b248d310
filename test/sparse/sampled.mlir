// A dense product that is only masked is never made: it would take 8 TB.
// RUN: mlirc run %s | FileCheck %s

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!Mask = tensor<1000000x1000000xf64, #CSR>
!Square = tensor<1000000x1000000xf64>

// CHECK: ( 24, 60 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %mask = arith.constant sparse<[[7, 9], [999999, 0]], [2.0, 5.0]> : !Mask
  %a = arith.constant dense<2.0> : tensor<1000000x2xf64>
  %b = arith.constant dense<3.0> : tensor<2x1000000xf64>
  %square = tensor.empty() : !Square
  %zeros = linalg.fill ins(%zero : f64) outs(%square : !Square) -> !Square
  %product = linalg.matmul ins(%a, %b : tensor<1000000x2xf64>, tensor<2x1000000xf64>)
      outs(%zeros : !Square) -> !Square
  %empty = tensor.empty() : !Mask
  %sampled = linalg.mul ins(%product, %mask : !Square, !Mask) outs(%empty : !Mask) -> !Mask
  %values = sparse_tensor.values %sampled : !Mask to memref<?xf64>
  %both = vector.transfer_read %values[%c0], %zero : memref<?xf64>, vector<2xf64>
  vector.print %both : vector<2xf64>
  return
}
