// A dense layer, max(x W, 0), and the sum of its outputs.
func.func @dense(%x: tensor<?x3xf32>, %w: tensor<3x2xf32>) -> (tensor<?x2xf32>, f32) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%rows) : tensor<?x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x2xf32>) -> tensor<?x2xf32>
  %product = linalg.matmul ins(%x, %w : tensor<?x3xf32>, tensor<3x2xf32>)
      outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = arith.maximumf %product, %zeros : tensor<?x2xf32>
  %start = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%y : tensor<?x2xf32>) outs(%start : tensor<f32>)
      dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f32>
  return %y, %total : tensor<?x2xf32>, f32
}
