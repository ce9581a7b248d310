// A fault keeps the output so far, and names each call on the way, also those that were inlined.
// DEFINE: %{entry} =
// DEFINE: %{check} =
// DEFINE: %{every-way} = \
// DEFINE:   not mlirc run %s -e %{entry} 2>&1 | FileCheck %s --check-prefix=%{check} && \
// DEFINE:   not mlirc run -O0 - -e %{entry} < %s 2>&1 | FileCheck %s --check-prefix=%{check} && \
// DEFINE:   mlirc %s -e %{entry} -o %t && not %t 2>&1 | FileCheck %s --check-prefix=%{check}

func.func private @getpid() -> i32
func.func private @abort()

// LLVM cannot tell that this is zero.
func.func private @zero() -> index {
  %pid = call @getpid() : () -> i32
  %c31 = arith.constant 31 : i32
  %sign = arith.shrui %pid, %c31 : i32
  %zero = arith.index_cast %sign : i32 to index
  return %zero : index
}

memref.global "private" @cells : memref<4xi32> = dense<1>

// REDEFINE: %{entry} = segfault
// REDEFINE: %{check} = SEGFAULT
// RUN: %{every-way}
// RUN: mlirc -static %s -e segfault -o %t && llvm-strip %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=SEGFAULT
// RUN: not --crash mlirc-runner %s -e segfault -entry-point-result=void 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEGFAULT
// SEGFAULT: {{^0$}}
// SEGFAULT-NEXT: error: segmentation fault
func.func private @read(%at: index) -> i32 {
  %cells = memref.get_global @cells : memref<4xi32>
  // SEGFAULT-NEXT: #0 read at {{.*}}:[[@LINE+1]]:12
  %value = memref.load %cells[%at] : memref<4xi32>
  return %value : i32
}

func.func private @read_far(%zero: index) -> i32 attributes {no_inline} {
  %distance = arith.constant 1099511627776 : index
  %at = arith.addi %zero, %distance : index
  // SEGFAULT-NEXT: #1 read_far at {{.*}}:[[@LINE+1]]:12
  %value = call @read(%at) : (index) -> i32
  return %value : i32
}

func.func @segfault() {
  %zero = call @zero() : () -> index
  vector.print %zero : index
  // SEGFAULT-NEXT: #2 segfault at {{.*}}:[[@LINE+2]]:12
  // SEGFAULT-NOT: #
  %value = call @read_far(%zero) : (index) -> i32
  vector.print %value : i32
  return
}

// REDEFINE: %{entry} = assertion
// REDEFINE: %{check} = ASSERTION
// RUN: %{every-way}
func.func private @require(%holds: i1) {
  // ASSERTION: error: {{.*}}must be positive
  // ASSERTION-NEXT: #0 require at {{.*}}:[[@LINE+1]]:3
  cf.assert %holds, "must be positive"
  return
}

func.func @assertion() {
  %zero = call @zero() : () -> index
  %c0 = arith.constant 0 : index
  %positive = arith.cmpi sgt, %zero, %c0 : index
  // ASSERTION-NEXT: #1 assertion at {{.*}}:[[@LINE+1]]:3
  call @require(%positive) : (i1) -> ()
  return
}

// REDEFINE: %{entry} = division
// REDEFINE: %{check} = DIVISION
// RUN: %{every-way}
func.func @division() {
  %zero = call @zero() : () -> index
  %c7 = arith.constant 7 : index
  // DIVISION: error: integer division by zero
  // DIVISION-NEXT: #0 division at {{.*}}:[[@LINE+1]]:15
  %quotient = arith.divsi %c7, %zero : index
  vector.print %quotient : index
  return
}

// REDEFINE: %{entry} = aborts
// REDEFINE: %{check} = ABORT
// RUN: %{every-way}
func.func @aborts() {
  // ABORT: error: aborted
  // ABORT: abort in libc.so
  // ABORT-NEXT: aborts at {{.*}}:[[@LINE+1]]:3
  call @abort() : () -> ()
  return
}

// REDEFINE: %{entry} = overflow
// REDEFINE: %{check} = OVERFLOW
// RUN: %{every-way}
func.func @overflow() {
  // OVERFLOW: error: stack overflow
  // OVERFLOW: overflow at {{.*}}:[[@LINE+2]]:3
  // OVERFLOW: more like it
  call @overflow() : () -> ()
  vector.print str "never"
  return
}

// One of the iterations fails, on whichever thread has it.
// REDEFINE: %{entry} = in_parallel
// REDEFINE: %{check} = PARALLEL
// RUN: export MLIRC_NUM_THREADS=4 && %{every-way}
func.func @in_parallel() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 4000000 : index
  %last = arith.constant 3999999 : index
  %distance = arith.constant 1099511627776 : index
  %zero = call @zero() : () -> index
  %far = arith.addi %zero, %distance : index
  %cells = memref.alloc(%count) : memref<?xindex>
  scf.parallel (%i) = (%c0) to (%count) step (%c1) {
    %is_last = arith.cmpi eq, %i, %last : index
    %at = arith.select %is_last, %far, %i : index
    // PARALLEL: error: segmentation fault
    // PARALLEL-NEXT: #0 in_parallel at {{.*}}:[[@LINE+1]]:5
    memref.store %i, %cells[%at] : memref<?xindex>
  }
  %first = memref.load %cells[%zero] : memref<?xindex>
  vector.print %first : index
  return
}
