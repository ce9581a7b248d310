// One layer of a graph network, relu(A X W): a sparse matrix from a file, then dense work.
// Run it from the project's root: ./dev run examples/graph-layer.mlir

#csr = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

llvm.mlir.global private constant @path("examples/ring.mtx\00") : !llvm.array<18 x i8>

func.func @layer(%a: tensor<?x?xf32, #csr>, %x: tensor<?x512xf32>, %w: tensor<512x512xf32>)
    -> tensor<?x512xf32> {
  %c0 = arith.constant 0 : index
  %nodes = tensor.dim %a, %c0 : tensor<?x?xf32, #csr>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%nodes) : tensor<?x512xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x512xf32>) -> tensor<?x512xf32>
  %gathered = linalg.matmul ins(%a, %x : tensor<?x?xf32, #csr>, tensor<?x512xf32>)
      outs(%zeros : tensor<?x512xf32>) -> tensor<?x512xf32>
  %mixed = linalg.matmul ins(%gathered, %w : tensor<?x512xf32>, tensor<512x512xf32>)
      outs(%zeros : tensor<?x512xf32>) -> tensor<?x512xf32>
  %result = arith.maximumf %mixed, %zeros : tensor<?x512xf32>
  return %result : tensor<?x512xf32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %path = llvm.mlir.addressof @path : !llvm.ptr
  %a = sparse_tensor.new %path : !llvm.ptr to tensor<?x?xf32, #csr>
  %nodes = tensor.dim %a, %c0 : tensor<?x?xf32, #csr>

  // Every feature of a node is the node's number, and W averages the features.
  %x = tensor.generate %nodes {
  ^bb0(%node: index, %feature: index):
    %number = arith.index_cast %node : index to i32
    %value = arith.sitofp %number : i32 to f32
    tensor.yield %value : f32
  } : tensor<?x512xf32>
  %w = arith.constant dense<0.001953125> : tensor<512x512xf32>

  %y = call @layer(%a, %x, %w)
      : (tensor<?x?xf32, #csr>, tensor<?x512xf32>, tensor<512x512xf32>) -> tensor<?x512xf32>

  %padding = arith.constant 0.0 : f32
  %first_feature = vector.transfer_read %y[%c0, %c0], %padding
      {permutation_map = affine_map<(i, j) -> (i)>} : tensor<?x512xf32>, vector<8xf32>
  vector.print %first_feature : vector<8xf32>
  return
}
