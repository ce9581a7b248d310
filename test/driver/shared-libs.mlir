// Hooks run around the program, and the first definition of a symbol wins.
// RUN: %cc -shared -fPIC -DNUMBER=1 %S/Inputs/plugin.c -o %t1.so
// RUN: %cc -shared -fPIC -DNUMBER=2 %S/Inputs/plugin.c -o %t2.so
// RUN: mlirc-runner %s -entry-point-result=i32 -shared-libs=%t1.so,%t2.so | FileCheck %s
// CHECK: init 1
// CHECK-NEXT: init 2
// CHECK-NEXT: {{^1$}}
// CHECK-NEXT: destroy 2
// CHECK-NEXT: destroy 1

// RUN: not mlirc-runner %s -entry-point-result=i32 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// UNDEFINED: shared-libs.mlir:[[@LINE+1]]:1: error: undefined function 'number'
func.func private @number() -> i32

func.func @main() -> i32 {
  %number = call @number() : () -> i32
  return %number : i32
}
