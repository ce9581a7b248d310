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

// CHECK-LABEL: @dynamic_broadcast
// CHECK-NOT: tensor.extract
// CHECK: math.exp
// CHECK-NOT: linalg.generic
func.func @dynamic_broadcast(%n: index, %x: f32) -> tensor<1x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = tensor.splat %x[%n] : tensor<1x?xf32>
  %t = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %single = arith.cmpi eq, %n, %c1 : index
    %at = arith.select %single, %c0, %j : index
    %v = tensor.extract %row[%c0, %at] : tensor<1x?xf32>
    tensor.yield %v : f32
  } : tensor<1x?xf32>
  %r = math.exp %t : tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}
