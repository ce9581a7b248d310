// RUN: %run-every-way
// RUN: %valgrind %t.exe

#csr = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#dcsr = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : compressed) }>
!csr = tensor<3x3xf64, #csr>
!dcsr = tensor<3x3xf64, #dcsr>

func.func @main() {
  %left = arith.constant dense<[[1.0, 0.0, 2.0], [0.0, 0.0, 0.0], [0.0, 3.0, 0.0]]> : tensor<3x3xf64>
  %right = arith.constant dense<[[0.0, 4.0, -2.0], [0.0, 0.0, 0.0], [5.0, 0.0, 0.0]]> : tensor<3x3xf64>
  %a = sparse_tensor.convert %left : tensor<3x3xf64> to !dcsr
  %b = sparse_tensor.convert %right : tensor<3x3xf64> to !dcsr

  // A sum visits the union, and keeps the zero that it computes.
  // CHECK: crd[0] : ( 0, 2 )
  // CHECK: crd[1] : ( 0, 1, 2, 0, 1 )
  // CHECK-NEXT: values : ( 1, 4, 0, 5, 3 )
  %sum = arith.addf %a, %b : !dcsr
  sparse_tensor.print %sum : !dcsr

  // A product visits the intersection.
  // CHECK: values : ( -4 )
  %product = arith.mulf %a, %b : !dcsr
  sparse_tensor.print %product : !dcsr

  // The columns of a matrix product come out of order, through a workspace.
  // CHECK: pos[1] : ( 0, 3, 3, 3 )
  // CHECK-NEXT: crd[1] : ( 0, 1, 2 )
  // CHECK-NEXT: values : ( 10, 4, -2 )
  %empty = tensor.empty() : !csr
  %c = linalg.matmul ins(%a, %b : !dcsr, !dcsr) outs(%empty : !csr) -> !csr
  sparse_tensor.print %c : !csr

  // exp does not keep zeros, so it visits every coordinate.
  // CHECK: nse = 9
  %powers = math.exp %a : !dcsr
  sparse_tensor.print %powers : !dcsr
  return
}
