// RUN: mlirc opt %s --one-shot-bufferize --remarks -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=remark: --implicit-check-not=warning:

func.func @blank(%a: tensor<2x2xf32>, %x: f32) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %empty = tensor.empty() : tensor<2x2xf32>
  // CHECK: messages.mlir:[[#@LINE+1]]:{{.*}} warning: 'linalg.matmul' reads a tensor that nothing has written
  %sum = linalg.matmul ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %set = linalg.fill ins(%x : f32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %sum, %set : tensor<2x2xf32>, tensor<2x2xf32>
}

func.func @copies(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  // CHECK: messages.mlir:[[#@LINE+1]]:{{.*}} remark: a tensor<4xf32> is copied here, since it belongs to the caller
  %once = tensor.insert %x into %t[%i] : tensor<4xf32>
  %c0 = arith.constant 0 : index
  // CHECK: messages.mlir:[[#@LINE+1]]:{{.*}} remark: {{.*}} it is still needed at {{.*}}messages.mlir:[[#@LINE+2]]
  %twice = tensor.insert %x into %once[%c0] : tensor<4xf32>
  return %once, %twice : tensor<4xf32>, tensor<4xf32>
}
