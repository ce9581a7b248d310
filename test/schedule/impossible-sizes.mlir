// Sizes that no buffer can have must not upset the arithmetic of the schedule.
// RUN: mlirc -c %s -o %t.o --remarks 2>&1 | FileCheck %s
// CHECK-COUNT-2: plain loops, since its operands are empty, or too large for any memory

func.func @negative(%x: f32) -> tensor<4294967296x?xf32> {
  %size = arith.constant -1 : index
  %empty = tensor.empty(%size) : tensor<4294967296x?xf32>
  %r = linalg.fill ins(%x : f32) outs(%empty : tensor<4294967296x?xf32>) -> tensor<4294967296x?xf32>
  return %r : tensor<4294967296x?xf32>
}

!tall = memref<9223372036854775807x?xf32>

func.func @huge(%a: !tall, %b: memref<?x?xf32>, %c: !tall) {
  linalg.matmul ins(%a, %b : !tall, memref<?x?xf32>) outs(%c : !tall)
  return
}
