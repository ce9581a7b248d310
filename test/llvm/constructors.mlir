// RUN: %run-every-way
// RUN: mlirc -c %s -o %t.o && %cc %t.o -o %t.linked && %t.linked | FileCheck %s

// CHECK: A
// CHECK-NEXT: B
// CHECK-NEXT: M
// CHECK-NEXT: B
// CHECK-NEXT: A

llvm.func @putchar(i32) -> i32

llvm.func internal @line(%letter: i32) {
  %newline = llvm.mlir.constant(10 : i32) : i32
  llvm.call @putchar(%letter) : (i32) -> i32
  llvm.call @putchar(%newline) : (i32) -> i32
  llvm.return
}

llvm.func internal @a() {
  %0 = llvm.mlir.constant(65 : i32) : i32
  llvm.call @line(%0) : (i32) -> ()
  llvm.return
}

llvm.func internal @b() {
  %0 = llvm.mlir.constant(66 : i32) : i32
  llvm.call @line(%0) : (i32) -> ()
  llvm.return
}

llvm.mlir.global_ctors ctors = [@b, @a], priorities = [300 : i32, 200 : i32], data = [#llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@b, @a], priorities = [300 : i32, 200 : i32], data = [#llvm.zero, #llvm.zero]

llvm.func @main() -> i32 {
  %0 = llvm.mlir.constant(77 : i32) : i32
  llvm.call @line(%0) : (i32) -> ()
  %status = llvm.mlir.zero : i32
  llvm.return %status : i32
}
