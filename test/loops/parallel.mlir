// Parallel loops give the bits of the plain loops on any number of threads, also by way of OpenMP.
// RUN: mlirc run -O0 %s > %t.plain
// RUN: FileCheck %s < %t.plain
// RUN: %round-trip
// RUN: mlirc --remarks %s -o %t.exe 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: env MLIRC_NUM_THREADS=1 %t.exe | diff - %t.plain
// RUN: env MLIRC_NUM_THREADS=2 %t.exe | diff - %t.plain
// RUN: env MLIRC_NUM_THREADS=7 %t.exe | diff - %t.plain
// RUN: mlir-opt %s --convert-scf-to-openmp > %t.omp
// RUN: mlirc opt %t.omp | mlir-opt --mlir-print-op-generic | mlirc run - | diff - %t.plain

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 700001 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %m = memref.alloc() : memref<3x700001xi64>
  %count = memref.alloca() : memref<i64>
  memref.store %zero, %count[] : memref<i64>

  // REMARK: [[@LINE+1]]:3: remark: this loop runs on threads
  scf.forall (%i, %j) in (3, 700001) {
    %sum = arith.addi %i, %j : index
    %v = arith.index_cast %sum : index to i64
    memref.store %v, %m[%i, %j] : memref<3x700001xi64>
    %old = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
  }
  // CHECK: 2100003
  %visits = memref.load %count[] : memref<i64>
  vector.print %visits : i64

  // REMARK: [[@LINE+1]]:{{.*}} remark: this loop runs on threads
  %r:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %n) step (%c1, %c3) init (%one, %zero)
      -> (i64, i64) {
    %v = memref.load %m[%i, %j] : memref<3x700001xi64>
    scf.reduce(%v, %v : i64, i64) {
    ^bb0(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      scf.reduce.return %sum : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      %either = arith.ori %a, %b : i64
      scf.reduce.return %either : i64
    }
  }
  // CHECK-NEXT: 245001750004
  // CHECK-NEXT: 1048575
  vector.print %r#0 : i64
  vector.print %r#1 : i64

  // These terms must be added in order.
  %start = arith.constant 0.5 : f32
  // REMARK: [[@LINE+1]]:{{.*}} remark: this loop runs on threads
  %total = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%start) -> f32 {
    %v = memref.load %m[%c1, %j] : memref<3x700001xi64>
    %x = arith.sitofp %v : i64 to f32
    %root = math.sqrt %x : f32
    %term = math.sqrt %root : f32
    scf.reduce(%term : f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }
  }
  %bits = arith.bitcast %total : f32 to i32
  vector.print %bits : i32

  // REMARK: [[@LINE+1]]:3: remark: {{.*}} one thread because the effects of 'vector.print'
  scf.forall (%j) in (700001) {
    %rare = arith.constant 300000 : index
    %rest = arith.remui %j, %rare : index
    %is_due = arith.cmpi eq, %rest, %c0 : index
    scf.if %is_due {
      vector.print %j : index
    }
  }
  // CHECK: {{^}}0
  // CHECK-NEXT: 300000
  // CHECK-NEXT: 600000
  memref.dealloc %m : memref<3x700001xi64>
  return
}
