// Products of every type and layout, with sizes around each edge of the tiles, slices and tasks.
// RUN: python3 %S/Inputs/compare.py %s %t 2> %t.remarks
// RUN: FileCheck %s < %t.remarks

#mk = affine_map<(m, n, k) -> (m, k)>
#km = affine_map<(m, n, k) -> (k, m)>
#kn = affine_map<(m, n, k) -> (k, n)>
#nk = affine_map<(m, n, k) -> (n, k)>
#mn = affine_map<(m, n, k) -> (m, n)>

// sizes: 1x1 1x1 1x1 | 7x0 0x5 7x5 | 0x3 3x5 0x5 | 37x1100 1100x83 37x83 | 801x9 9x17 801x17 | 2x300 300x301 2x301
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>)
    -> tensor<?x?xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}register tiles
  %r = linalg.matmul
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @primes(%a: tensor<67x131xf32>, %b: tensor<131x101xf32>) -> tensor<67x101xf32> {
  %c = arith.constant dense<0.5> : tensor<67x101xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows in place, columns packed
  %r = linalg.matmul
      ins(%a, %b : tensor<67x131xf32>, tensor<131x101xf32>)
      outs(%c : tensor<67x101xf32>) -> tensor<67x101xf32>
  return %r : tensor<67x101xf32>
}

func.func @skinny(%a: tensor<3x211xf64>, %b: tensor<211x1013xf64>) -> tensor<3x1013xf64> {
  %c = tensor.empty() : tensor<3x1013xf64>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}columns in place
  %r = linalg.matmul
      ins(%a, %b : tensor<3x211xf64>, tensor<211x1013xf64>)
      outs(%c : tensor<3x1013xf64>) -> tensor<3x1013xf64>
  return %r : tensor<3x1013xf64>
}

func.func @narrow(%a: tensor<301x43xf32>, %b: tensor<43x5xf32>, %c: tensor<301x5xf32>)
    -> tensor<301x5xf32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}register tiles
  %r = linalg.matmul
      ins(%a, %b : tensor<301x43xf32>, tensor<43x5xf32>)
      outs(%c : tensor<301x5xf32>) -> tensor<301x5xf32>
  return %r : tensor<301x5xf32>
}

func.func @both_transposed(%a: tensor<297x103xf32>, %b: tensor<171x297xf32>) -> tensor<103x171xf32> {
  %c = tensor.empty() : tensor<103x171xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}register tiles
  %r = linalg.matmul indexing_maps = [#km, #nk, #mn]
      ins(%a, %b : tensor<297x103xf32>, tensor<171x297xf32>)
      outs(%c : tensor<103x171xf32>) -> tensor<103x171xf32>
  return %r : tensor<103x171xf32>
}

func.func @transposed(%a: tensor<297x103xf32>, %b: tensor<297x171xf32>) -> tensor<103x171xf32> {
  %c = tensor.empty() : tensor<103x171xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows packed
  %r = linalg.matmul indexing_maps = [#km, #kn, #mn]
      ins(%a, %b : tensor<297x103xf32>, tensor<297x171xf32>)
      outs(%c : tensor<103x171xf32>) -> tensor<103x171xf32>
  return %r : tensor<103x171xf32>
}

func.func @constant(%a: tensor<2x13x1031xf32>) -> tensor<2x13x21xf32> {
  %b = arith.constant WEIGHTS : tensor<2x1031x21xf32>
  %c = tensor.empty() : tensor<2x13x21xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}packed at compile time
  %r = linalg.batch_matmul
      ins(%a, %b : tensor<2x13x1031xf32>, tensor<2x1031x21xf32>)
      outs(%c : tensor<2x13x21xf32>) -> tensor<2x13x21xf32>
  return %r : tensor<2x13x21xf32>
}

// sizes: 53x2051 2051x19 53x19 | 5x6 6x33 5x33
func.func @bytes(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}register tiles
  %r = linalg.matmul
      ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>)
      outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @constant_bytes(%a: tensor<13x77xi8>) -> tensor<13x19xi32> {
  %b = arith.constant WEIGHTS : tensor<77x19xi8>
  %c = tensor.empty() : tensor<13x19xi32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}packed at compile time
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<13x77xi8>, tensor<77x19xi8>)
      outs(%c : tensor<13x19xi32>) -> tensor<13x19xi32>
  return %r : tensor<13x19xi32>
}

func.func @halves(%a: tensor<19x45xf16>, %b: tensor<45x37xbf16>) -> tensor<19x37xf32> {
  %c = tensor.empty() : tensor<19x37xf32>
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}rows packed
  %r = linalg.matmul
      ins(%a, %b : tensor<19x45xf16>, tensor<45x37xbf16>)
      outs(%c : tensor<19x37xf32>) -> tensor<19x37xf32>
  return %r : tensor<19x37xf32>
}
