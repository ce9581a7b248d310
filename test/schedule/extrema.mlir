// Vectorized maxima and minima keep NaNs of either sign, infinities and the order of signed zeros.
// RUN: %run-every-way
// RUN: mlirc -c --remarks %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

// Row i is full of fills[i], but for odd[i] in one column. These are, in pairs: +NaN and -NaN among
// ones; the zeros among each other; the infinities among ones; denormals; the least NaNs.
memref.global constant @fills : memref<10xi32> = dense<[
  0x3F800000, 0x3F800000, 0x80000000, 0, 0x3F800000, 0xBF800000, 0x80000002, 1, 0x7F800000, 0xFF800000]>
memref.global constant @odd : memref<10xi32> = dense<[
  0x7FC00000, 0xFFC00000, 0, 0x80000000, 0x7F800000, 0xFF800000, 0x80000001, 2, 0xFF800001, 0x7F800001]>

// NaNs show as 7.
func.func private @show(%x: tensor<10xf32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %seven = arith.constant dense<7> : vector<10xi32>
  %v = vector.transfer_read %x[%c0], %pad : tensor<10xf32>, vector<10xf32>
  %nan = arith.cmpf uno, %v, %v : vector<10xf32>
  %bits = arith.bitcast %v : vector<10xf32> to vector<10xi32>
  %shown = arith.select %nan, %seven, %bits : vector<10xi1>, vector<10xi32>
  vector.print %shown : vector<10xi32>
  return
}

func.func @extrema(%x: tensor<10x?xf32>, %y: tensor<?x10xf32>) attributes {no_inline} {
  %low = arith.constant dense<0xFF800000> : tensor<10xf32>
  %high = arith.constant dense<0x7F800000> : tensor<10xf32>
  // REMARK: :[[@LINE+1]]:{{.*}}along a reduction loop
  %0 = linalg.reduce { arith.maximumf } ins(%x : tensor<10x?xf32>) outs(%low : tensor<10xf32>) dimensions = [1]
  call @show(%0) : (tensor<10xf32>) -> ()
  // REMARK: :[[@LINE+1]]:{{.*}}along a parallel loop
  %1 = linalg.reduce { arith.maximumf } ins(%y : tensor<?x10xf32>) outs(%low : tensor<10xf32>) dimensions = [0]
  call @show(%1) : (tensor<10xf32>) -> ()
  %2 = linalg.reduce { arith.minimumf } ins(%x : tensor<10x?xf32>) outs(%high : tensor<10xf32>) dimensions = [1]
  call @show(%2) : (tensor<10xf32>) -> ()
  %3 = linalg.reduce { arith.minimumf } ins(%y : tensor<?x10xf32>) outs(%high : tensor<10xf32>) dimensions = [0]
  call @show(%3) : (tensor<10xf32>) -> ()
  return
}

memref.global @length : memref<index> = dense<100003>

// The odd column is in the first vector, and then in the partial last one.
// CHECK-COUNT-2: ( 7, 7, 0, 0, 2139095040, -1082130432, -2147483647, 2, 7, 7 )
// CHECK-COUNT-2: ( 7, 7, -2147483648, -2147483648, 1065353216, -8388608, -2147483646, 1, 7, 7 )
// CHECK-COUNT-2: ( 7, 7, 0, 0, 2139095040, -1082130432, -2147483647, 2, 7, 7 )
// CHECK-COUNT-2: ( 7, 7, -2147483648, -2147483648, 1065353216, -8388608, -2147483646, 1, 7, 7 )
func.func @main() {
  %c3 = arith.constant 3 : index
  %step = arith.constant 99999 : index
  %fills = memref.get_global @fills : memref<10xi32>
  %odd = memref.get_global @odd : memref<10xi32>
  %length = memref.get_global @length : memref<index>
  %n = memref.load %length[] : memref<index>
  scf.for %column = %c3 to %n step %step {
    %x = tensor.generate %n {
    ^bb0(%i: index, %j: index):
      %here = arith.cmpi eq, %j, %column : index
      %a = memref.load %odd[%i] : memref<10xi32>
      %b = memref.load %fills[%i] : memref<10xi32>
      %bits = arith.select %here, %a, %b : i32
      %e = arith.bitcast %bits : i32 to f32
      tensor.yield %e : f32
    } : tensor<10x?xf32>
    %empty = tensor.empty(%n) : tensor<?x10xf32>
    %y = linalg.transpose ins(%x : tensor<10x?xf32>) outs(%empty : tensor<?x10xf32>) permutation = [1, 0]
    func.call @extrema(%x, %y) : (tensor<10x?xf32>, tensor<?x10xf32>) -> ()
  }
  return
}
