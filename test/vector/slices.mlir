// The offsets of a gather or scatter stay within a slice, wherever that is stored.
// RUN: mlirc run %s --input 1,2,3,4,5,6,7,8,9,10,11,12 | FileCheck %s
// CHECK: ( 2, 4, 10, 20 )
// CHECK{LITERAL}: [[0, 0, 6, 8],
// CHECK-NEXT: [0, 12, 14, 16],
// CHECK-NEXT: [18, 0, 22, 24]]

func.func @main(%given: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %c0 = arith.constant 0 : index
  %offsets = arith.constant dense<[0, 1, 2, 5]> : vector<4xi32>
  %zeros = arith.constant dense<0> : vector<4xi32>
  %all = arith.constant dense<true> : vector<4xi1>
  %whole = arith.addi %given, %given : tensor<3x4xi32>
  %left = tensor.extract_slice %whole[0, 0] [3, 2] [1, 1] : tensor<3x4xi32> to tensor<3x2xi32>
  %found = vector.gather %left[%c0, %c0][%offsets], %all, %zeros
      : tensor<3x2xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %found : vector<4xi32>
  %cleared = vector.scatter %left[%c0, %c0][%offsets], %all, %zeros
      : tensor<3x2xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> -> tensor<3x2xi32>
  %r = tensor.insert_slice %cleared into %whole[0, 0] [3, 2] [1, 1] : tensor<3x2xi32> into tensor<3x4xi32>
  return %r : tensor<3x4xi32>
}
