// Reads the matrix in TENSOR0, and prints the entries and the sum of it plus its transpose.
#Format = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed, j : compressed) }>
!Matrix = tensor<10000000x10000000xf64, #Format>

func.func private @getTensorFilename(index) -> !llvm.ptr

func.func @main() {
  %c0 = arith.constant 0 : index
  %name = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
  %a = sparse_tensor.new %name : !llvm.ptr to !Matrix
  %empty = tensor.empty() : !Matrix
  %t = linalg.transpose ins(%a : !Matrix) outs(%empty : !Matrix) permutation = [1, 0]
  %both = linalg.add ins(%a, %t : !Matrix, !Matrix) outs(%empty : !Matrix) -> !Matrix
  %zero = arith.constant dense<0.0> : tensor<f64>
  %sum = linalg.reduce { arith.addf } ins(%both : !Matrix) outs(%zero : tensor<f64>)
      dimensions = [0, 1]
  %entries = sparse_tensor.number_of_entries %both : !Matrix
  %total = tensor.extract %sum[] : tensor<f64>
  vector.print %entries : index
  vector.print %total : f64
  return
}
