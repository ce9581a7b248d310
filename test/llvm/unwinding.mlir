// RUN: %round-trip
// RUN: mlirc -c %s -o %t.o && %cc %S/Inputs/cleanup.c %t.o -pthread -o %t.exe && %t.exe | FileCheck %s

// pthread_exit unwinds the stack, so the landing pad runs.
// CHECK: 7

llvm.func @__gcc_personality_v0(...) -> i32
llvm.func @pthread_exit(!llvm.ptr)
llvm.func @putchar(i32) -> i32

llvm.func @guarded(%arg: !llvm.ptr) -> !llvm.ptr attributes {personality = @__gcc_personality_v0} {
  %seven = llvm.mlir.constant(55 : i32) : i32
  llvm.invoke @pthread_exit(%arg) to ^returned unwind ^unwound(%seven : i32) : (!llvm.ptr) -> ()
^returned:
  llvm.return %arg : !llvm.ptr
^unwound(%digit: i32):
  %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.call @putchar(%digit) : (i32) -> i32
  llvm.resume %exception : !llvm.struct<(ptr, i32)>
}
