// RUN: not mlirc main.c 2>&1 | grep "only MLIR; make an object file of 'main.c'"
// RUN: not mlirc run main.o 2>&1 | grep "expected an MLIR file as well as 'main.o'"
// RUN: mlirc --help | FileCheck %s --check-prefix=HELP
// RUN: mlirc --version | FileCheck %s --check-prefix=VERSION
// HELP: usage: mlirc
// VERSION: mlirc {{[0-9.]+}} (LLVM 22

// An i32 from main is the exit status; other results are printed.
// RUN: mlirc run %s || test $? = 7
// RUN: mlirc -o %t %s && (%t || test $? = 7)
// RUN: mlirc run -e half - < %s | FileCheck %s --check-prefix=HALF
// HALF: 5.000000e-01

// RUN: mlirc -c %s -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix=OBJECT
// OBJECT: T half

// A rejected input leaves the old output alone.
// RUN: echo old > %t.out && not mlirc %s -e hlaf -o %t.out 2>&1 | FileCheck %s --check-prefix=ENTRY
// RUN: grep -x old %t.out
// ENTRY: error: there is no function 'hlaf' {{.*}} did you mean 'half'?

// RUN: not mlirc opt %s --canonicalise 2>&1 | FileCheck %s --check-prefix=PASS
// PASS: unknown pass {{.*}} did you mean 'canonicalize'?

func.func @main() -> i32 {
  %status = arith.constant 7 : i32
  return %status : i32
}

func.func @half() -> f32 {
  %half = arith.constant 0.5 : f32
  return %half : f32
}
