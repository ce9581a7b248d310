// Constructors run by rising priority and destructors by falling, also when the program calls exit.
// RUN: %run-every-way
// RUN: mlirc-runner -entry-point-result=void %s | FileCheck %s
// CHECK: abc-cba

llvm.mlir.global_ctors ctors = [@c, @a, @b], priorities = [300 : i32, 200 : i32, 200 : i32],
    data = [#llvm.zero, #llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@b, @c, @a], priorities = [250 : i32, 300 : i32, 200 : i32],
    data = [#llvm.zero, #llvm.zero, #llvm.zero]

llvm.func @exit(i32)

llvm.func @a() {
  vector.print str "a"
  llvm.return
}

llvm.func @b() {
  vector.print str "b"
  llvm.return
}

llvm.func @c() {
  vector.print str "c"
  llvm.return
}

llvm.func @main() {
  vector.print str "-"
  %success = llvm.mlir.constant(0 : i32) : i32
  llvm.call @exit(%success) : (i32) -> ()
  llvm.return
}
