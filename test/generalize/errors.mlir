// RUN: %expect-errors %s

func.func @sizes(%a: tensor<2x3xf32>, %c: tensor<2x2xf32>) {
  %0 = linalg.matmul ins(%a, %a : tensor<2x3xf32>, tensor<2x3xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32> // error: expects dimension 0 of operand 1 to have size 3
  return
}

// -----

func.func @window(%a: memref<4xf32>, %w: memref<2xf32>) {
  linalg.conv_1d ins(%a, %w : memref<4xf32>, memref<2xf32>) outs(%a : memref<4xf32>) // error: at least 5
  return
}

// -----

func.func @permutation(%a: memref<2x2xf32>) {
  linalg.transpose ins(%a : memref<2x2xf32>) outs(%a : memref<2x2xf32>) permutation = [0, 0] // error: distinct dimensions
  return
}

// -----

func.func @element(%a: memref<2xi32>) {
  linalg.exp ins(%a : memref<2xi32>) outs(%a : memref<2xi32>) // error: 'exp' does not apply to i32
  return
}

// -----

func.func @tiles(%a: tensor<5xf32>, %b: tensor<3x2xf32>) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<5xf32> -> tensor<3x2xf32> // error: needs a padding value
  return
}

// -----

func.func @length(%a: tensor<3xf32>) {
  %0 = tensor.concat dim(0) %a, %a : (tensor<3xf32>, tensor<3xf32>) -> tensor<7xf32> // error: expects its result to be tensor<6xf32>
  return
}
