// The passes of a chain over long rows share one vector loop, each a row behind the one before.
// RUN: python3 %S/Inputs/compare.py %s %t --strict 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
#j = affine_map<(i, j) -> (j)>

// There may be fewer rows than passes.
// sizes: 0x523 | 1x523 | 2x523 | 3x523 | 4x523 | 301x523
func.func @softmax(%x: tensor<?x523xf32>) -> tensor<?x523xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}in one vector loop
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x523xf32>) outs(%x : tensor<?x523xf32>)
      -> tensor<?x523xf32>
  return %r : tensor<?x523xf32>
}

func.func @softmax_of_batches(%x: tensor<3x173x512xf64>) -> tensor<3x173x512xf64> {
  %empty = tensor.empty() : tensor<3x173x512xf64>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}in one vector loop
  %r = linalg.softmax dimension(2) ins(%x : tensor<3x173x512xf64>)
      outs(%empty : tensor<3x173x512xf64>) -> tensor<3x173x512xf64>
  return %r : tensor<3x173x512xf64>
}

// A whole row is a temporary that two later passes read, and the row's number is used.
// sizes: 2x600 2 | 257x600 257
func.func @temporary_rows(%x: tensor<?x600xf32>, %start: tensor<?xf32>)
    -> (tensor<?xf32>, tensor<?xf32>) {
  %t = math.tanh %x : tensor<?x600xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}vector loop
  %least = linalg.reduce { arith.minimumf } ins(%t : tensor<?x600xf32>)
      outs(%start : tensor<?xf32>) dimensions = [1]
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}shares the vector loop
  %sum = linalg.generic {indexing_maps = [#ij, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%t, %least : tensor<?x600xf32>, tensor<?xf32>) outs(%start : tensor<?xf32>) {
  ^bb0(%e: f32, %m: f32, %acc: f32):
    %i = linalg.index 0 : index
    %0 = arith.index_cast %i : index to i32
    %1 = arith.sitofp %0 : i32 to f32
    %2 = arith.subf %e, %m : f32
    %3 = arith.mulf %2, %1 : f32
    %4 = arith.addf %acc, %3 : f32
    linalg.yield %4 : f32
  } -> tensor<?xf32>
  return %least, %sum : tensor<?xf32>, tensor<?xf32>
}

// sizes: 1x1030 | 130x1030
func.func @integers(%x: tensor<?x1030xi32>) -> tensor<?x1030xi32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x1030xi32>
  %start = tensor.empty(%rows) : tensor<?xi32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}in one vector loop
  %sum = linalg.reduce { arith.addi } ins(%x : tensor<?x1030xi32>) outs(%start : tensor<?xi32>)
      dimensions = [1]
  %r = linalg.generic {indexing_maps = [#i, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%sum, %x : tensor<?xi32>, tensor<?x1030xi32>) outs(%x : tensor<?x1030xi32>) {
  ^bb0(%s: i32, %e: i32, %unused: i32):
    %0 = arith.xori %e, %s : i32
    linalg.yield %0 : i32
  } -> tensor<?x1030xi32>
  return %r : tensor<?x1030xi32>
}

// Both passes compute one product. It must round alike whether they run together or alone.
func.func @common_product(%x: tensor<401x777xf32>, %w: tensor<777xf32>) -> tensor<401x777xf32> {
  %start = arith.constant dense<0.0> : tensor<401xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}vector loop
  %sum = linalg.generic {indexing_maps = [#ij, #j, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x, %w : tensor<401x777xf32>, tensor<777xf32>) outs(%start : tensor<401xf32>) {
  ^bb0(%e: f32, %weight: f32, %acc: f32):
    %0 = arith.mulf %weight, %weight : f32
    %1 = arith.subf %0, %e : f32
    %2 = arith.addf %acc, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<401xf32>
  %empty = tensor.empty() : tensor<401x777xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}shares the vector loop
  %r = linalg.generic {indexing_maps = [#ij, #j, #i, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%x, %w, %sum : tensor<401x777xf32>, tensor<777xf32>, tensor<401xf32>)
      outs(%empty : tensor<401x777xf32>) {
  ^bb0(%e: f32, %weight: f32, %s: f32, %unused: f32):
    %0 = arith.mulf %weight, %weight : f32
    %1 = arith.subf %e, %0 : f32
    %2 = arith.divf %1, %s : f32
    linalg.yield %2 : f32
  } -> tensor<401x777xf32>
  return %r : tensor<401x777xf32>
}
