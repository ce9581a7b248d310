// Elementwise ops, transposes and reductions, with edges of every kind.
// RUN: python3 %S/Inputs/compare.py %s %t --strict 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>
#j = affine_map<(i, j) -> (j)>

// sizes: 1x1 1 | 0x4 4 | 3x16 16 | 301x203 203
func.func @broadcast_and_index(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?x?xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}lanes along a parallel loop
  %r = linalg.generic {indexing_maps = [#j, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%y : tensor<?xf32>)
      outs(%x : tensor<?x?xf32>) {
  ^bb0(%b: f32, %a: f32):
    %j = linalg.index 1 : index
    %0 = arith.index_cast %j : index to i32
    %1 = arith.sitofp %0 : i32 to f32
    %2 = arith.mulf %a, %1 : f32
    %3 = math.tanh %2 : f32
    %4 = arith.addf %3, %b : f32
    linalg.yield %4 : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @masks(%m: tensor<23x29xi1>, %x: tensor<23x29xi8>, %y: tensor<23x29xi8>)
    -> (tensor<23x29xi8>, tensor<23x29xi1>) {
  %s = arith.select %m, %x, %y : tensor<23x29xi1>, tensor<23x29xi8>
  %c = arith.cmpi slt, %x, %y : tensor<23x29xi8>
  return %s, %c : tensor<23x29xi8>, tensor<23x29xi1>
}

func.func @transpose(%x: tensor<301x293xf32>, %y: tensor<293x301xf32>) -> tensor<293x301xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}transposed in registers
  %r = linalg.transpose ins(%x : tensor<301x293xf32>) outs(%y : tensor<293x301xf32>) permutation = [1, 0]
  return %r : tensor<293x301xf32>
}

// sizes: 70x133 133x70 | 3x2 2x3
func.func @transpose_dynamic(%x: tensor<?x?xf64>, %y: tensor<?x?xf64>) -> tensor<?x?xf64> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}transposed in registers
  %r = linalg.transpose ins(%x : tensor<?x?xf64>) outs(%y : tensor<?x?xf64>) permutation = [1, 0]
  return %r : tensor<?x?xf64>
}

func.func @transpose_shorts(%x: tensor<37x50xi16>, %y: tensor<50x37xi16>) -> tensor<50x37xi16> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}transposed in registers
  %r = linalg.transpose ins(%x : tensor<37x50xi16>) outs(%y : tensor<50x37xi16>) permutation = [1, 0]
  return %r : tensor<50x37xi16>
}

// sizes: 3x0 3 | 5x7 5 | 301x333 301
func.func @row_sums(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a reduction loop
  %r = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>) outs(%y : tensor<?xf32>)
      dimensions = [1]
  return %r : tensor<?xf32>
}

func.func @column_maxima(%x: tensor<301x333xf32>, %y: tensor<333xf32>) -> tensor<333xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a parallel loop
  %r = linalg.reduce { arith.maximumf } ins(%x : tensor<301x333xf32>) outs(%y : tensor<333xf32>)
      dimensions = [0]
  return %r : tensor<333xf32>
}

// sizes: 0x3 3 | 301x333 333
func.func @column_sums(%x: tensor<?x?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a parallel loop
  %r = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>) outs(%y : tensor<?xf32>)
      dimensions = [0]
  return %r : tensor<?xf32>
}

// sizes: 0x0 | 3x5 | 501x601
func.func @total(%x: tensor<?x?xf64>, %y: tensor<f64>) -> tensor<f64> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a reduction loop
  %r = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf64>) outs(%y : tensor<f64>)
      dimensions = [0, 1]
  return %r : tensor<f64>
}

func.func @outer_and_inner(%x: tensor<5x7x43xi32>, %y: tensor<7xi32>) -> tensor<7xi32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a reduction loop
  %r = linalg.reduce { arith.maxsi } ins(%x : tensor<5x7x43xi32>) outs(%y : tensor<7xi32>)
      dimensions = [0, 2]
  return %r : tensor<7xi32>
}

func.func @matvec(%a: tensor<303x411xf32>, %b: tensor<411xf32>, %c: tensor<303xf32>)
    -> tensor<303xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows at once
  %r = linalg.matvec
      ins(%a, %b : tensor<303x411xf32>, tensor<411xf32>)
      outs(%c : tensor<303xf32>) -> tensor<303xf32>
  return %r : tensor<303xf32>
}

func.func @argmax(%x: tensor<37x41xf32>, %best: tensor<37xf32>, %at: tensor<37xi64>)
    -> (tensor<37xf32>, tensor<37xi64>) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}along a parallel loop
  %r:2 = linalg.generic {indexing_maps = [#ij, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<37x41xf32>)
      outs(%best, %at : tensor<37xf32>, tensor<37xi64>) {
  ^bb0(%e: f32, %m: f32, %k: i64):
    %j = linalg.index 1 : index
    %0 = arith.index_cast %j : index to i64
    %1 = arith.maximumf %e, %m : f32
    %2 = arith.cmpf ogt, %e, %m : f32
    %3 = arith.select %2, %0, %k : i64
    linalg.yield %1, %3 : f32, i64
  } -> (tensor<37xf32>, tensor<37xi64>)
  return %r#0, %r#1 : tensor<37xf32>, tensor<37xi64>
}
