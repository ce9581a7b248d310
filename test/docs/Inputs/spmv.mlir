#csr = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

func.func @spmv(%a: tensor<8x8xf32, #csr>, %x: tensor<8xf32>, %start: f32) -> tensor<8xf32> {
  %initial = tensor.splat %start : tensor<8xf32>
  %y = linalg.matvec ins(%a, %x : tensor<8x8xf32, #csr>, tensor<8xf32>)
      outs(%initial : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
