// What exporters write for the layers of a model.
// RUN: python3 %S/Inputs/compare.py %s %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks
// RUN: mlirc %t.mlir -o %t.exe --print-ir-after=fuse 2>&1 | FileCheck %s --check-prefix=FUSED
// RUN: mlirc %t.mlir -o %t.exe --print-ir-after=partition 2>&1 | FileCheck %s --check-prefix=PARTS

#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#nchw = affine_map<(n, c, h, w) -> (n, c, h, w)>
#c = affine_map<(n, c, h, w) -> (c)>

// The compiler computes the scales, and checks them.
// FUSED-LABEL: func.func private @normalized_convolution(
// FUSED-NOT: math.sqrt
// FUSED-NOT: cf.assert
// FUSED: return
func.func @normalized_convolution(%x: tensor<1x5x9x9xf32>) -> tensor<1x18x9x9xf32> {
  %zero = arith.constant 0.0 : f32
  %two = arith.constant 2.0 : f32
  %filters = arith.constant WEIGHTS : tensor<18x5x3x3xf32>
  %variances = arith.constant WEIGHTS : tensor<18xf32>
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x5x9x9xf32> to tensor<1x5x11x11xf32>
  %empty = tensor.empty() : tensor<1x18x9x9xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x18x9x9xf32>) -> tensor<1x18x9x9xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}columns packed at compile time
  %y = linalg.conv_2d_nchw_fchw ins(%padded, %filters : tensor<1x5x11x11xf32>, tensor<18x5x3x3xf32>)
      outs(%zeros : tensor<1x18x9x9xf32>) -> tensor<1x18x9x9xf32>
  %room = tensor.empty() : tensor<18xf32>
  %scales = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%variances : tensor<18xf32>) outs(%room : tensor<18xf32>) {
  ^bb0(%variance: f32, %unused: f32):
    %positive = arith.addf %variance, %two : f32
    %deviation = math.sqrt %positive : f32
    %usable = arith.cmpf one, %deviation, %zero : f32
    cf.assert %usable, "a deviation is zero"
    %scale = arith.divf %two, %deviation : f32
    linalg.yield %scale : f32
  } -> tensor<18xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}merged into the op whose sums it finishes
  %r = linalg.generic {indexing_maps = [#nchw, #c, #nchw],
                       iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%y, %scales : tensor<1x18x9x9xf32>, tensor<18xf32>) outs(%empty : tensor<1x18x9x9xf32>) {
  ^bb0(%sum: f32, %scale: f32, %unused: f32):
    %scaled = arith.mulf %sum, %scale : f32
    linalg.yield %scaled : f32
  } -> tensor<1x18x9x9xf32>
  return %r : tensor<1x18x9x9xf32>
}

// sizes: 13
func.func @embedding(%tokens: tensor<?xi64>) -> tensor<?x24xf32> {
  %c0 = arith.constant 0 : index
  %words = arith.constant 50 : index
  %table = arith.constant WEIGHTS : tensor<50x24xf32>
  %length = tensor.dim %tokens, %c0 : tensor<?xi64>
  %empty = tensor.empty(%length) : tensor<?x24xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, #ij],
                       iterator_types = ["parallel", "parallel"]}
      ins(%tokens : tensor<?xi64>) outs(%empty : tensor<?x24xf32>) {
  ^bb0(%token: i64, %unused: f32):
    %number = arith.index_cast %token : i64 to index
    %row = arith.remui %number, %words : index
    %inside = arith.cmpi slt, %row, %words : index
    cf.assert %inside, "the token is out of range"
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<50x24xf32>
    linalg.yield %element : f32
  } -> tensor<?x24xf32>
  return %r : tensor<?x24xf32>
}

// sizes: 37 | 1
func.func @dynamic_broadcast(%x: tensor<?xf32>) -> tensor<19x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = tensor.dim %x, %c0 : tensor<?xf32>
  %is_one = arith.cmpi eq, %length, %c1 : index
  %empty = tensor.empty(%length) : tensor<19x?xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}lanes along a parallel loop
  %r = linalg.generic {indexing_maps = [#ij], iterator_types = ["parallel", "parallel"]}
      outs(%empty : tensor<19x?xf32>) {
  ^bb0(%unused: f32):
    %column = linalg.index 1 : index
    %at = arith.select %is_one, %c0, %column : index
    %element = tensor.extract %x[%at] : tensor<?xf32>
    linalg.yield %element : f32
  } -> tensor<19x?xf32>
  return %r : tensor<19x?xf32>
}

!rows = tensor<96x96xf32>

func.func private @layer(%x: !rows, %weights: !rows) -> !rows {
  %y = linalg.matmul ins(%x, %weights : !rows, !rows) outs(%x : !rows) -> !rows
  return %y : !rows
}

// Layers that differ only in their weights call one function.
// PARTS-LABEL: func.func private @layers(
// PARTS: call @[[LAYER:layers.loop[_0-9]*]](
// PARTS-COUNT-5: call @[[LAYER]](
func.func @layers(%x: tensor<96x96xf32>) -> tensor<96x96xf32> {
  %w0 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w1 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w2 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w3 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w4 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w5 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w6 = arith.constant WEIGHTS : tensor<96x96xf32>
  %w7 = arith.constant WEIGHTS : tensor<96x96xf32>
  %x1 = call @layer(%x, %w0) : (!rows, !rows) -> !rows
  %x2 = call @layer(%x1, %w1) : (!rows, !rows) -> !rows
  %x3 = call @layer(%x2, %w2) : (!rows, !rows) -> !rows
  %x4 = call @layer(%x3, %w3) : (!rows, !rows) -> !rows
  %x5 = call @layer(%x4, %w4) : (!rows, !rows) -> !rows
  %x6 = call @layer(%x5, %w5) : (!rows, !rows) -> !rows
  %x7 = call @layer(%x6, %w6) : (!rows, !rows) -> !rows
  %x8 = call @layer(%x7, %w7) : (!rows, !rows) -> !rows
  return %x8 : !rows
}
