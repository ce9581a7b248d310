// RUN: mlirc opt --canonicalize %s | FileCheck %s

// CHECK: linalg.matmul ins({{.*}} : tensor<2x3xf32>, tensor<3x5xf32>) outs({{.*}} : tensor<2x5xf32>)
func.func @through_casts(%a: tensor<2x3xf32>, %b: tensor<?x?xf32>, %rows: index) -> tensor<?x?xf32> {
  %five = arith.constant 5 : index
  %hidden = tensor.cast %a : tensor<2x3xf32> to tensor<?x?xf32>
  %init = tensor.empty(%rows, %five) : tensor<?x?xf32>
  %c = linalg.matmul ins(%hidden, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %c : tensor<?x?xf32>
}

// CHECK-LABEL: @through_loops
// CHECK: scf.for {{.*}} -> (tensor<8x4xf32>)
// CHECK: tensor.extract_slice {{.*}} to tensor<2x4xf32>
// CHECK: tensor.insert_slice {{.*}} : tensor<2x4xf32> into tensor<8x4xf32>
// CHECK: tensor.collapse_shape {{.*}} into tensor<32xf32>
func.func @through_loops(%a: tensor<8x4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %hidden = tensor.cast %a : tensor<8x4xf32> to tensor<?x?xf32>
  %rows = tensor.dim %hidden, %c0 : tensor<?x?xf32>
  %all = scf.for %i = %c0 to %rows step %c2 iter_args(%t = %hidden) -> tensor<?x?xf32> {
    %width = tensor.dim %t, %c1 : tensor<?x?xf32>
    %pair = tensor.extract_slice %t[%i, 0] [%c2, %width] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
    %e = linalg.exp ins(%pair : tensor<?x?xf32>) outs(%pair : tensor<?x?xf32>) -> tensor<?x?xf32>
    %back = tensor.insert_slice %e into %t[%i, 0] [%c2, %width] [1, 1] : tensor<?x?xf32> into tensor<?x?xf32>
    scf.yield %back : tensor<?x?xf32>
  }
  %flat = tensor.collapse_shape %all [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %flat : tensor<?xf32>
}

// CHECK-LABEL: @reshapes
// CHECK-NEXT: tensor.collapse_shape {{.*}} : tensor<1x2x3x4xf32> into tensor<6x4xf32>
// CHECK-NEXT: return
func.func @reshapes(%a: tensor<1x2x3x4xf32>) -> tensor<6x4xf32> {
  %flat = tensor.collapse_shape %a [[0, 1, 2, 3]] : tensor<1x2x3x4xf32> into tensor<24xf32>
  %matrix = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  return %matrix : tensor<6x4xf32>
}
