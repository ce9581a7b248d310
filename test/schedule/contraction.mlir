// The tiled product equals the plain one for sizes around every edge. The values are small integers,
// so the order of the sums does not matter.
// RUN: mlirc run -O0 %s > %t.plain
// RUN: env MLIRC_NUM_THREADS=1 mlirc run %s | diff - %t.plain
// RUN: env MLIRC_NUM_THREADS=7 mlirc run %s | diff - %t.plain

func.func @pattern(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %c7 = arith.constant 7 : index
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %product = arith.muli %i, %j : index
    %sum = arith.addi %product, %i : index
    %small = arith.remui %sum, %c7 : index
    %integer = arith.index_cast %small : index to i32
    %value = arith.sitofp %integer : i32 to f32
    tensor.yield %value : f32
  } : tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}

func.func @print_product(%m: index, %n: index, %k: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %a = call @pattern(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @pattern(%k, %n) : (index, index) -> tensor<?x?xf32>
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %c = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%ones : tensor<?x?xf32>) -> tensor<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %value = tensor.extract %c[%i, %j] : tensor<?x?xf32>
      vector.print %value : f32
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 6 : index
  %sizes = arith.constant dense<[0, 1, 7, 16, 33, 131]> : tensor<6xindex>
  %deep = arith.constant 1031 : index
  scf.for %i = %c0 to %count step %c1 {
    scf.for %j = %c0 to %count step %c1 {
      %m = tensor.extract %sizes[%i] : tensor<6xindex>
      %n = tensor.extract %sizes[%j] : tensor<6xindex>
      func.call @print_product(%m, %n, %c0) : (index, index, index) -> ()
      func.call @print_product(%m, %n, %n) : (index, index, index) -> ()
      func.call @print_product(%m, %n, %deep) : (index, index, index) -> ()
    }
  }
  return
}
