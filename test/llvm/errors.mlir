// RUN: %expect-errors %s -emit-llvm -o -

llvm.func @f(%p: !llvm.ptr) {
  %0 = llvm.load %p atomic release {alignment = 4} : !llvm.ptr -> i32 // error: cannot release
  llvm.return
}
// -----
llvm.func @f(%x: i32 {llvm.noalias}) // error: cannot have 'llvm.noalias' on i32
// -----
llvm.mlir.global @g(dense<1> : tensor<3xi32>) : !llvm.array<4 x i32> // error: cannot make
// -----
llvm.mlir.global @g() : i64 { // error: not known before the program runs
  %0 = llvm.mlir.addressof @g : !llvm.ptr
  %1 = llvm.ptrtoint %0 : !llvm.ptr to i64
  %2 = llvm.udiv %1, %1 : i64
  llvm.return %2 : i64
}
// -----
llvm.func @f(%x: i32) -> i32 {
  %0 = llvm.call_intrinsic "llvm.sqrt"(%x, %x) : (i32, i32) -> i32 // error: refused by LLVM
  llvm.return %0 : i32
}
// -----
llvm.func @f() {
  llvm.call_intrinsic "llvm.no.such.thing"() : () -> () // error: LLVM
  llvm.return
}
// -----
llvm.func @f(%x: i32) {
  llvm.inline_asm "nop", "=r,r,r" %x : (i32) -> () // error: refused by LLVM
  llvm.return
}
