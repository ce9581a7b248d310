// RUN: %run-every-way
// RUN: %round-trip

// CHECK: before
// CHECK-NEXT: between
// CHECK-NEXT: 42

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @pause(%kept: i32) -> !llvm.ptr attributes {passthrough = ["presplitcoroutine"]} {
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.zero : i32
  %false = llvm.mlir.constant(false) : i1
  %id = llvm.intr.coro.id %zero, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %size = llvm.intr.coro.size : i64
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %handle = llvm.intr.coro.begin %id, %memory : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  vector.print str "before\n"
  %saved = llvm.intr.coro.save %handle : (!llvm.ptr) -> !llvm.token
  %next = llvm.intr.coro.suspend %saved, %false : i8
  llvm.switch %next : i8, ^leave [0: ^resume, 1: ^clean]
^resume:
  vector.print %kept : i32
  llvm.br ^clean
^clean:
  %frame = llvm.intr.coro.free %id, %handle : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.call @free(%frame) : (!llvm.ptr) -> ()
  llvm.br ^leave
^leave:
  %none = llvm.mlir.none : !llvm.token
  llvm.intr.coro.end %handle, %false, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return %handle : !llvm.ptr
}

llvm.func @main() {
  %kept = llvm.mlir.constant(42 : i32) : i32
  %handle = llvm.call @pause(%kept) : (i32) -> !llvm.ptr
  vector.print str "between\n"
  llvm.intr.coro.resume %handle : !llvm.ptr
  llvm.return
}
