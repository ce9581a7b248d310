// A sparse tensor's buffer lasts as long as memory holds it, and no longer.
// RUN: %run-every-way
// RUN: %valgrind %t.exe
// RUN: mlirc %s -O0 -o %t.plain && %valgrind %t.plain
// RUN: mlirc run --sanitize %s | FileCheck %s
// RUN: mlirc %s -e many_times -o %t.many && (ulimit -v 400000; MLIRC_NUM_THREADS=2 %t.many) | FileCheck %s --check-prefix=MANY

#vector = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!sparse = tensor<?xf64, #vector>
!values = memref<?xf64>

memref.global "private" @latest : memref<!values> = uninitialized

func.func private @filled(%x: f64, %size: index) -> !sparse attributes {no_inline} {
  %dense = tensor.splat %x[%size] : tensor<?xf64>
  %sparse = sparse_tensor.convert %dense : tensor<?xf64> to !sparse
  return %sparse : !sparse
}

func.func private @put(%x: f64, %size: index, %cell: memref<!values, strided<[], offset: ?>>) attributes {no_inline} {
  %sparse = call @filled(%x, %size) : (f64, index) -> !sparse
  %values = sparse_tensor.values %sparse : !sparse to !values
  memref.store %values, %cell[] : memref<!values, strided<[], offset: ?>>
  return
}

func.func private @put_at(%x: f64, %cells: memref<?x!values>, %i: index) attributes {no_inline} {
  %size = arith.constant 3 : index
  %cell = memref.subview %cells[%i] [1] [1] : memref<?x!values> to memref<!values, strided<[], offset: ?>>
  call @put(%x, %size, %cell) : (f64, index, memref<!values, strided<[], offset: ?>>) -> ()
  return
}

func.func private @remember(%x: f64, %size: index) attributes {no_inline} {
  %global = memref.get_global @latest : memref<!values>
  %cell = memref.cast %global : memref<!values> to memref<!values, strided<[], offset: ?>>
  call @put(%x, %size, %cell) : (f64, index, memref<!values, strided<[], offset: ?>>) -> ()
  return
}

func.func private @recall() -> !values attributes {no_inline} {
  %global = memref.get_global @latest : memref<!values>
  %values = memref.load %global[] : memref<!values>
  return %values : !values
}

func.func private @show(%values: !values) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %first = memref.load %values[%c0] : !values
  vector.print %first : f64
  return
}

func.func private @show_at(%cells: memref<?x!values>, %i: index) attributes {no_inline} {
  %values = memref.load %cells[%i] : memref<?x!values>
  call @show(%values) : (!values) -> ()
  return
}

func.func private @from_the_stack(%x: f64, %size: index) -> !values attributes {no_inline} {
  %slot = memref.alloca() : memref<!values>
  %cell = memref.cast %slot : memref<!values> to memref<!values, strided<[], offset: ?>>
  call @put(%x, %size, %cell) : (f64, index, memref<!values, strided<[], offset: ?>>) -> ()
  %values = memref.load %slot[] : memref<!values>
  return %values : !values
}

func.func private @lend(%x: f64, %function: (!values) -> ()) attributes {no_inline} {
  %size = arith.constant 3 : index
  %sparse = call @filled(%x, %size) : (f64, index) -> !sparse
  %values = sparse_tensor.values %sparse : !sparse to !values
  call_indirect %function(%values) : (!values) -> ()
  return
}

!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>

func.func private @through_a_descriptor(%x: f64) attributes {no_inline} {
  %size = arith.constant 3 : index
  %one = arith.constant 1 : i64
  %sparse = call @filled(%x, %size) : (f64, index) -> !sparse
  %values = sparse_tensor.values %sparse : !sparse to !values
  %descriptor = builtin.unrealized_conversion_cast %values : !values to !descriptor
  %inner = llvm.alloca %one x !descriptor : (i64) -> !llvm.ptr
  %outer = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %inner, %outer : !llvm.ptr, !llvm.ptr
  llvm.store %descriptor, %inner : !descriptor, !llvm.ptr
  %again = llvm.load %outer : !llvm.ptr -> !llvm.ptr
  %loaded = llvm.load %again : !llvm.ptr -> !descriptor
  %aligned = llvm.extractvalue %loaded[1] : !descriptor
  %first = llvm.load %aligned : !llvm.ptr -> f64
  vector.print %first : f64
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %three = arith.constant 3.0 : f64

  // What was loaded outlives its cell's contents.
  call @remember(%one, %c4) : (f64, index) -> ()
  %before = call @recall() : () -> !values
  call @remember(%two, %c4) : (f64, index) -> ()
  %after = call @recall() : () -> !values
  // CHECK: 1
  call @show(%before) : (!values) -> ()
  // CHECK-NEXT: 2
  call @show(%after) : (!values) -> ()

  // Cells share a buffer, hold one of the program's own, stay empty, and are copied.
  %cells = memref.alloc(%c4) : memref<?x!values>
  %copies = memref.alloc(%c4) : memref<?x!values>
  %more = memref.alloc(%c4) : memref<?x!values>
  %own = memref.alloc(%c1) : !values
  memref.store %three, %own[%c0] : !values
  call @put_at(%one, %cells, %c0) : (f64, memref<?x!values>, index) -> ()
  call @put_at(%two, %cells, %c2) : (f64, memref<?x!values>, index) -> ()
  %shared = memref.load %cells[%c0] : memref<?x!values>
  memref.store %shared, %cells[%c0] : memref<?x!values>
  memref.store %shared, %cells[%c1] : memref<?x!values>
  memref.store %own, %cells[%c0] : memref<?x!values>
  memref.copy %cells, %copies : memref<?x!values> to memref<?x!values>
  memref.dealloc %cells : memref<?x!values>
  linalg.copy ins(%copies : memref<?x!values>) outs(%more : memref<?x!values>)
  memref.dealloc %copies : memref<?x!values>
  // CHECK-NEXT: 3
  call @show_at(%more, %c0) : (memref<?x!values>, index) -> ()
  // CHECK-NEXT: 1
  call @show_at(%more, %c1) : (memref<?x!values>, index) -> ()
  // CHECK-NEXT: 2
  call @show_at(%more, %c2) : (memref<?x!values>, index) -> ()
  %mine = memref.load %more[%c0] : memref<?x!values>
  memref.dealloc %mine : !values

  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @put_at(%three, %more, %i) : (f64, memref<?x!values>, index) -> ()
  }
  // CHECK-NEXT: 3
  call @show_at(%more, %c2) : (memref<?x!values>, index) -> ()
  memref.dealloc %more : memref<?x!values>

  %kept = call @from_the_stack(%two, %c4) : (f64, index) -> !values
  // CHECK-NEXT: 2
  call @show(%kept) : (!values) -> ()
  %show = constant @show : (!values) -> ()
  // CHECK-NEXT: 1
  call @lend(%one, %show) : (f64, (!values) -> ()) -> ()
  // CHECK-NEXT: 3
  call @through_a_descriptor(%three) : (f64) -> ()
  return
}

// The copies would take 1.6 GB together.
func.func @many_times() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 10000 : index
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %zero) -> f64 {
    func.call @remember(%one, %count) : (f64, index) -> ()
    %global = func.call @recall() : () -> !values
    %local = func.call @from_the_stack(%one, %count) : (f64, index) -> !values
    %a = memref.load %global[%i] : !values
    %b = memref.load %local[%i] : !values
    %both = arith.addf %a, %b : f64
    %next = arith.addf %sum, %both : f64
    scf.yield %next : f64
  }
  // MANY: 20000
  vector.print %total : f64
  return
}
