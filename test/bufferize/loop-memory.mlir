// A million iterations that each make temporary tensors go to the heap only a few times in all.
// RUN: mlirc %s -o %t.exe
// RUN: mlirc opt %s --one-shot-bufferize | FileCheck %s --check-prefix=IR
// RUN: (ulimit -v 1000000 && MLIRC_NUM_THREADS=1 %t.exe) | FileCheck %s

// IR-LABEL: @count(
// IR: memref.alloca() : memref<2xi64>
// IR: scf.for
// IR-NOT: memref.alloc
// IR: return
func.func @count(%size: index) -> i64 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %million = arith.constant 1000000 : index
  %zero = arith.constant 0 : i64
  %start = tensor.splat %zero[%size] : tensor<?xi64>
  %end = scf.for %i = %c0 to %million step %c1 iter_args(%old = %start) -> tensor<?xi64> {
    %parity = arith.andi %i, %c1 : index
    %wide = arith.index_cast %parity : index to i64
    %pair = tensor.from_elements %zero, %wide : tensor<2xi64>
    %step = tensor.extract %pair[%parity] : tensor<2xi64>
    %first = tensor.extract %old[%c0] : tensor<?xi64>
    %sum = arith.addi %first, %step : i64
    %changed = tensor.insert %sum into %old[%c1] : tensor<?xi64>
    %rotated = tensor.generate %size {
    ^bb0(%k: index):
      %next = arith.addi %k, %c1 : index
      %from = arith.remui %next, %size : index
      %x = tensor.extract %changed[%from] : tensor<?xi64>
      tensor.yield %x : i64
    } : tensor<?xi64>
    scf.yield %rotated : tensor<?xi64>
  }
  %total = tensor.extract %end[%c0] : tensor<?xi64>
  return %total : i64
}

// Kept alive, these would take 2 GB.
func.func private @page(%x: i64) -> tensor<256xi64> attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<256xi64>
  %page = tensor.insert %x into %empty[%c0] : tensor<256xi64>
  return %page : tensor<256xi64>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %million = arith.constant 1000000 : index
  %odd = call @count(%c4) : (index) -> i64
  // CHECK: 500000
  vector.print %odd : i64
  %total = scf.for %i = %c0 to %million step %c1 iter_args(%sum = %odd) -> i64 {
    %page = func.call @page(%odd) : (i64) -> tensor<256xi64>
    %x = tensor.extract %page[%c0] : tensor<256xi64>
    %next = arith.addi %sum, %x : i64
    scf.yield %next : i64
  }
  // CHECK-NEXT: 500000500000
  vector.print %total : i64
  return
}
