// RUN: %run-every-way

// No value of this size reaches LLVM.
// RUN: mlirc -O0 -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
// LLVM-NOT: <10100 x
// LLVM: define {{.*}}@main
// LLVM-NOT: <10100 x

!wide = vector<100x101xi64>
!tall = vector<101x100xi64>
#matmul = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                   affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 10100 : index
  %zero = arith.constant 0 : i64
  %numbers = memref.alloc() : memref<10100xi64>
  scf.for %i = %c0 to %count step %c1 {
    %number = arith.index_cast %i : index to i64
    memref.store %number, %numbers[%i] : memref<10100xi64>
  }
  %flat = vector.load %numbers[%c0] : memref<10100xi64>, vector<10100xi64>
  %ones = arith.constant dense<1> : vector<10100xi64>
  %counted = arith.addi %flat, %ones : vector<10100xi64>
  %total = vector.reduction <add>, %counted : vector<10100xi64> into i64
  vector.print %total : i64
  // CHECK: 51010050

  // The vector keeps its value when the memory that it came from changes.
  vector.store %counted, %numbers[%c0] : memref<10100xi64>, vector<10100xi64>
  %m = vector.shape_cast %flat : vector<10100xi64> to !wide
  %t = vector.transpose %m, [1, 0] : !wide to !tall
  %corner = vector.extract_strided_slice %t {offsets = [99, 1], sizes = [2, 2], strides = [1, 1]}
      : !tall to vector<2x2xi64>
  vector.print %corner : vector<2x2xi64>
  // CHECK-NEXT: ( ( 200, 301 ), ( 201, 302 ) )

  %zeros = vector.broadcast %zero : i64 to vector<100x100xi64>
  %gram = vector.contract #matmul %m, %t, %zeros : !wide, !tall into vector<100x100xi64>
  %squares = vector.extract %gram[0, 0] : i64 from vector<100x100xi64>
  vector.print %squares : i64
  // CHECK-NEXT: 338350

  %start = vector.broadcast %zero : i64 to vector<100xi64>
  %running, %last = vector.scan <add>, %m, %start {inclusive = true, reduction_dim = 1}
      : !wide, vector<100xi64>
  %sums = vector.multi_reduction <add>, %m, %last [1] : !wide to vector<100xi64>
  %twice = vector.extract %sums[0] : i64 from vector<100xi64>
  vector.print %twice : i64
  // CHECK-NEXT: 10100
  memref.dealloc %numbers : memref<10100xi64>
  return
}
