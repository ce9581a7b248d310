// Prints the matrix in TENSOR0, and writes it to TENSOR1.
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

func.func private @getTensorFilename(index) -> !llvm.ptr

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
  %to = call @getTensorFilename(%c1) : (index) -> !llvm.ptr
  %a = sparse_tensor.new %from : !llvm.ptr to tensor<2x?xf64, #CSR>
  sparse_tensor.print %a : tensor<2x?xf64, #CSR>
  sparse_tensor.out %a, %to : tensor<2x?xf64, #CSR>, !llvm.ptr
  return
}
