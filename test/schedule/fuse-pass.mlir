// What the fusion pass merges, and what it leaves apart.
// RUN: mlirc opt %s --linalg-fuse-elementwise-ops | FileCheck %s

// CHECK-LABEL: @through_reshape
// CHECK: linalg.generic
// CHECK-SAME: ins(%{{[a-z0-9]+}} : tensor<2x3x4xf32>)
// CHECK: math.exp
// CHECK-NEXT: arith.mulf
// CHECK-NOT: linalg.generic
func.func @through_reshape(%x: tensor<6x4xf32>) -> tensor<2x3x4xf32> {
  %two = arith.constant dense<2.0> : tensor<2x3x4xf32>
  %e = math.exp %x : tensor<6x4xf32>
  %s = tensor.expand_shape %e [[0, 1], [2]] output_shape [2, 3, 4]
      : tensor<6x4xf32> into tensor<2x3x4xf32>
  %r = arith.mulf %s, %two : tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// A product reads each element many times.
// CHECK-LABEL: @no_repeated_work
// CHECK: math.exp
// CHECK-NEXT: linalg.yield
func.func @no_repeated_work(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %e = math.exp %x : tensor<4x4xf32>
  %r = linalg.matmul ins(%e, %x : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: @not_across_a_call
// CHECK: math.exp
// CHECK: call @clock
// CHECK: math.log
func.func @not_across_a_call(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = math.exp %x : tensor<4xf32>
  func.call @clock() : () -> ()
  %r = math.log %e : tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func private @clock()
