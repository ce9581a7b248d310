// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -c -fPIC -DNUMBER=20 %S/Inputs/plugin.c && llvm-ar rc libplugin.a plugin.o

// Each file keeps its private functions. Objects and libraries work with `run` too.
// RUN: mlirc %s %S/Inputs/twice.mlir plugin.o && ./a.out | FileCheck %s
// RUN: mlirc run %S/Inputs/twice.mlir %s -L. -lplugin | FileCheck %s
// RUN: mlirc -shared %S/Inputs/twice.mlir -o libtwice.so && mlirc run %s libtwice.so plugin.o | FileCheck %s
// RUN: mlirc -c %s %S/Inputs/twice.mlir && mlirc -static %s twice.o libplugin.a -o static
// RUN: ./static | FileCheck %s
// RUN: llvm-readelf -d static | not grep NEEDED
// CHECK: constructed
// CHECK-NEXT: 42
// CHECK-NEXT: destroyed

// A C compiler links the objects, and their constructors run.
// RUN: %cc -pie linking.o twice.o plugin.o -L$(dirname $(which mlirc))/../lib/mlirc -lmlirc_runtime -o by-cc
// RUN: ./by-cc | FileCheck %s

// So does mlirc, when `main` is in an object.
// RUN: mlirc linking.o %S/Inputs/twice.mlir plugin.o -o mixed && ./mixed | FileCheck %s
// RUN: mlirc linking.o plugin.o -L. -ltwice -Wl,-rpath,$PWD -o objects && ./objects | FileCheck %s

// A shared library shows only its own functions, and installs no handlers.
// RUN: llvm-nm -D libtwice.so | FileCheck %s --check-prefix=SHARED --implicit-check-not='{{helper|mlirc|sigaction}}'
// SHARED: T twice

// RUN: not mlirc -c -o both.o %S/Inputs/twice.mlir %S/Inputs/twice.mlir 2>&1 | grep "'twice' is also defined at"
// RUN: echo 'func.func private @twice(f32) -> f32' | not mlirc -c -o both.o - %S/Inputs/twice.mlir 2>&1 \
// RUN:   | grep "'twice' has the type (i32) -> i32 here, but (f32) -> f32 at <stdin>:1:1"

// The bytes do not depend on the run, the folder or the number of threads.
// RUN: mkdir again && (cd again && MLIRC_NUM_THREADS=1 mlirc %s %S/Inputs/twice.mlir ../plugin.o)
// RUN: cmp a.out again/a.out
// RUN: mlirc -c %s -o again/linking.o && cmp linking.o again/linking.o

// A link that fails, a write that fails, and a kill during the write leave the old output alone.
// RUN: not mlirc %s -labsent 2>&1 | grep 'unable to find library -labsent'
// RUN: (trap '' XFSZ && ulimit -f 8 && not mlirc -c %root/examples/graph-layer.mlir -O0 -g -emit-llvm -o a.out) 2>&1 \
// RUN:   | grep "cannot write 'a.out': File too large"
// RUN: (ulimit -f 8 && not --crash mlirc %s twice.o plugin.o)
// RUN: cmp a.out again/a.out
// RUN: not mlirc %s twice.o plugin.o -o /dev/full 2>&1 | grep 'No space left'
// RUN: not mlirc %s twice.o plugin.o -o absent/a.out 2>&1 | grep "cannot write 'absent/a.out'"
// RUN: cp %s copy.mlir && not mlirc -c copy.mlir -o ./copy.mlir 2>&1 | grep 'would replace the input'

// A small program is small, and needs only glibc.
// RUN: test $(stat -c %%s a.out) -lt 300000
// RUN: llvm-readelf -d a.out | grep NEEDED | not grep -v 'lib[cm].so'

func.func private @twice(i32) -> i32
func.func private @number() -> i32

func.func private @helper(%x: i32) -> i32 attributes {no_inline} {
  %one = arith.constant 1 : i32
  %next = arith.addi %x, %one : i32
  return %next : i32
}

func.func @main() -> i32 {
  %twenty = call @number() : () -> i32
  %next = call @helper(%twenty) : (i32) -> i32
  %answer = call @twice(%next) : (i32) -> i32
  vector.print %answer : i32
  %success = arith.constant 0 : i32
  return %success : i32
}

llvm.mlir.global_ctors ctors = [@construct], priorities = [200 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@destroy], priorities = [200 : i32], data = [#llvm.zero]

llvm.func internal @construct() {
  vector.print str "constructed\n"
  llvm.return
}

llvm.func internal @destroy() {
  vector.print str "destroyed\n"
  llvm.return
}
