// Ops that run as one: fused producers, epilogues, and chains that work row by row.
// RUN: python3 %S/Inputs/compare.py %s %t --strict 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
#j = affine_map<(i, j) -> (j)>
#bij = affine_map<(b, i, j) -> (b, i, j)>
#bi0 = affine_map<(b, i, j) -> (b, i, 0)>

func.func @linear_layer(%x: tensor<2x19x43xf32>, %w: tensor<50x43xf32>, %bias: tensor<50xf32>)
    -> tensor<2x5x19x10xf32> {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x19x43xf32> into tensor<38x43xf32>
  %e0 = tensor.empty() : tensor<43x50xf32>
  %wt = linalg.transpose ins(%w : tensor<50x43xf32>) outs(%e0 : tensor<43x50xf32>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<38x50xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}merged into the op that it initializes
  %c = linalg.broadcast ins(%bias : tensor<50xf32>) outs(%e1 : tensor<38x50xf32>) dimensions = [0]
  %y = linalg.matmul ins(%rows, %wt : tensor<38x43xf32>, tensor<43x50xf32>)
      outs(%c : tensor<38x50xf32>) -> tensor<38x50xf32>
  %t = math.erf %y : tensor<38x50xf32>
  %heads = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 19, 5, 10]
      : tensor<38x50xf32> into tensor<2x19x5x10xf32>
  %e2 = tensor.empty() : tensor<2x5x19x10xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}merged into the op whose sums it finishes
  %r = linalg.transpose ins(%heads : tensor<2x19x5x10xf32>) outs(%e2 : tensor<2x5x19x10xf32>)
      permutation = [0, 2, 1, 3]
  return %r : tensor<2x5x19x10xf32>
}

// The sum may take the buffer of %h, but not while the product still reads it.
func.func @residual(%x: tensor<41x41xf32>) -> (tensor<41x41xf32>, tensor<41x41xf32>) {
  %h = math.exp %x : tensor<41x41xf32>
  %e = tensor.empty() : tensor<41x41xf32>
  %y = linalg.matmul ins(%h, %x : tensor<41x41xf32>, tensor<41x41xf32>)
      outs(%e : tensor<41x41xf32>) -> tensor<41x41xf32>
  %r = linalg.add ins(%y, %h : tensor<41x41xf32>, tensor<41x41xf32>)
      outs(%h : tensor<41x41xf32>) -> tensor<41x41xf32>
  return %r, %y : tensor<41x41xf32>, tensor<41x41xf32>
}

// sizes: 0x3 | 1x1 | 211x333
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}starts a chain
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @centered(%x: tensor<2x36x131xf32>) -> tensor<2x36x131xf32> {
  %e = tensor.empty() : tensor<2x36x1xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}starts a chain
  %sum = linalg.generic {indexing_maps = [#bij, #bi0], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x : tensor<2x36x131xf32>)
      outs(%e : tensor<2x36x1xf32>) {
  ^bb0(%a: f32, %s: f32):
    %0 = arith.addf %a, %s : f32
    linalg.yield %0 : f32
  } -> tensor<2x36x1xf32>
  %root = math.absf %sum : tensor<2x36x1xf32>
  %r = linalg.generic {indexing_maps = [#bi0, #bij], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%root : tensor<2x36x1xf32>)
      outs(%x : tensor<2x36x131xf32>) {
  ^bb0(%s: f32, %a: f32):
    %i = linalg.index 1 : index
    %0 = arith.index_cast %i : index to i32
    %1 = arith.sitofp %0 : i32 to f32
    %2 = arith.subf %a, %s : f32
    %3 = arith.addf %2, %1 : f32
    linalg.yield %3 : f32
  } -> tensor<2x36x131xf32>
  return %r : tensor<2x36x131xf32>
}

func.func @attention(%q: tensor<9x52x11xf32>, %k: tensor<9x11x47xf32>, %v: tensor<9x47x11xf32>)
    -> tensor<9x52x11xf32> {
  %e0 = tensor.empty() : tensor<9x52x47xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}starts a chain
  %scores = linalg.batch_matmul ins(%q, %k : tensor<9x52x11xf32>, tensor<9x11x47xf32>)
      outs(%e0 : tensor<9x52x47xf32>) -> tensor<9x52x47xf32>
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<9x52x47xf32>)
      outs(%e0 : tensor<9x52x47xf32>) -> tensor<9x52x47xf32>
  %e1 = tensor.empty() : tensor<9x52x11xf32>
  %r = linalg.batch_matmul ins(%weights, %v : tensor<9x52x47xf32>, tensor<9x47x11xf32>)
      outs(%e1 : tensor<9x52x11xf32>) -> tensor<9x52x11xf32>
  return %r : tensor<9x52x11xf32>
}
