// The result is printed after the program's output, and is never the exit status.
// RUN: mlirc-runner %s | FileCheck %s --check-prefix=F32
// RUN: mlirc-runner --e=status -entry-point-result i32 -O0 < %s | FileCheck %s --check-prefix=I32
// F32: 3
// F32-NEXT: 4.250000e+01
// I32: -7

// RUN: not mlirc-runner %s -e status 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: Error: only single f32 function result supported
// KIND: runner.mlir:{{.*}} 'status' returns {{.*}}i32
// RUN: not mlirc-runner %s -entry-point-result=void 2>&1 | grep 'Error: expected void function'
// RUN: not mlirc-runner %s -entry-point-result=f64 2>&1 | grep 'Error: unsupported function type'
// RUN: not mlirc-runner %s -e absent 2>&1 | grep 'Error: entry point not found'
// RUN: not mlirc-runner %s -c
// RUN: mlirc-runner %s -mattr=+nonsense 2>&1 | grep "warning: '+nonsense' is not a recognized feature"
// RUN: mlirc-runner %s -mattr=+nonsense,+sse2,-other 2>&1 | grep -c 'recognized feature' | grep -x 2
// RUN: mlirc-runner -host-supports-jit | grep -x true

// A missing library is only a warning, and upstream's are not even opened while nothing needs them.
// RUN: mlirc-runner %s -shared-libs=absent.so,/absent/libmlir_c_runner_utils.so 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING --implicit-check-not=libmlir
// MISSING: warning: cannot load ./absent.so
// MISSING: 4.250000e+01

// RUN: mlirc-runner %s -dump-object-file -object-filename=%t.o | FileCheck %s --check-prefix=F32
// RUN: llvm-nm %t.o | grep 'T status'

func.func @main() -> f32 {
  %three = arith.constant 3 : i32
  vector.print %three : i32
  %result = arith.constant 42.5 : f32
  return %result : f32
}

func.func @status() -> i32 {
  %status = arith.constant -7 : i32
  return %status : i32
}
