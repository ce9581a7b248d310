// RUN: mlirc opt --canonicalize %s | FileCheck %s

// CHECK: linalg.matmul ins({{.*}} : tensor<2x3xf32>, tensor<3x5xf32>) outs({{.*}} : tensor<2x5xf32>)
func.func @through_casts(%a: tensor<2x3xf32>, %b: tensor<?x?xf32>, %rows: index) -> tensor<?x?xf32> {
  %five = arith.constant 5 : index
  %hidden = tensor.cast %a : tensor<2x3xf32> to tensor<?x?xf32>
  %init = tensor.empty(%rows, %five) : tensor<?x?xf32>
  %c = linalg.matmul ins(%hidden, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %c : tensor<?x?xf32>
}
