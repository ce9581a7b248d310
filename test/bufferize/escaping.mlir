// A buffer from to_buffer is freed once, wherever it goes. The loops would need 4 GB otherwise.
// RUN: %run-every-way
// RUN: %valgrind %t.exe
// RUN: sed 's/constant 5 : index/constant 1001 : index/; s/constant 3 : index/constant 1000000 : index/' %s > %t.large.mlir
// RUN: mlirc %t.large.mlir -o %t.large
// RUN: (ulimit -v 1000000 && MLIRC_NUM_THREADS=1 %t.large)

!t = tensor<?xi32>
!m = memref<?xi32>

func.func private @tensor(%i: index) -> !t attributes {no_inline} {
  %size = arith.constant 3 : index
  %c0 = arith.constant 0 : index
  %x = arith.index_cast %i : index to i32
  %zeros = tensor.empty(%size) : !t
  %t = tensor.insert %x into %zeros[%c0] : !t
  return %t : !t
}

func.func private @show(%m: !m) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

// Gives a new buffer for an odd number, and otherwise the old one.
func.func @renew(%i: index, %old: !m) -> !m attributes {no_inline} {
  %odd = arith.index_cast %i : index to i1
  %m = scf.if %odd -> !m {
    %t = func.call @tensor(%i) : (index) -> !t
    %new = bufferization.to_buffer %t : !t to !m
    scf.yield %new : !m
  } else {
    scf.yield %old : !m
  }
  return %m : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 5 : index
  %own = memref.alloca(%c1) : !m
  %nine = arith.constant 9 : i32
  memref.store %nine, %own[%c0] : !m

  // CHECK: 3
  // CHECK-NEXT: 4
  %a, %b = scf.for %i = %c0 to %n step %c1 iter_args(%x = %own, %y = %own) -> (!m, !m) {
    %renewed = func.call @renew(%i, %x) : (index, !m) -> !m
    %t = func.call @tensor(%i) : (index) -> !t
    %new = bufferization.to_buffer %t : !t to !m
    %first = arith.cmpi eq, %i, %c0 : index
    %chosen = arith.select %first, %y, %new : !m
    scf.yield %renewed, %chosen : !m, !m
  }
  call @show(%a) : (!m) -> ()
  call @show(%b) : (!m) -> ()
  memref.dealloc %b : !m

  // CHECK-NEXT: 3
  %c, %end = scf.while (%i = %c0, %x = %a) : (index, !m) -> (!m, index) {
    %more = arith.cmpi ult, %i, %n : index
    scf.condition(%more) %x, %i : !m, index
  } do {
  ^body(%x: !m, %i: index):
    %renewed = func.call @renew(%i, %x) : (index, !m) -> !m
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %renewed : index, !m
  }
  call @show(%c) : (!m) -> ()

  // CHECK-NEXT: 10
  %zero = arith.constant 0 : i32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %zero) -> i32 {
    %t = func.call @tensor(%i) : (index) -> !t
    %m = bufferization.to_buffer %t : !t to !m
    %address = memref.extract_aligned_pointer_as_index %m : !m -> index
    %bits = arith.index_cast %address : index to i64
    %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
    %x = llvm.load %pointer : !llvm.ptr -> i32
    %next = arith.addi %total, %x : i32
    scf.yield %next : i32
  }
  vector.print %sum : i32

  // CHECK-NEXT: 1
  %box = memref.alloca() : memref<!m>
  %boxed = call @renew(%c1, %own) : (index, !m) -> !m
  memref.store %boxed, %box[] : memref<!m>
  %unboxed = memref.load %box[] : memref<!m>
  call @show(%unboxed) : (!m) -> ()
  memref.dealloc %unboxed : !m

  // CHECK-NEXT: 1
  %function = func.constant @renew : (index, !m) -> !m
  %given = func.call_indirect %function(%c1, %own) : (index, !m) -> !m
  call @show(%given) : (!m) -> ()
  memref.dealloc %given : !m

  // CHECK-NEXT: 4
  // CHECK-NEXT: 9
  cf.br ^loop(%c0, %own : index, !m)
^loop(%i: index, %previous: !m):
  %t = call @tensor(%i) : (index) -> !t
  %m = bufferization.to_buffer %t : !t to !m
  %next = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %i, %n : index
  cf.cond_br %more, ^loop(%next, %m : index, !m), ^done
^done:
  call @show(%previous) : (!m) -> ()
  call @show(%own) : (!m) -> ()
  return
}
