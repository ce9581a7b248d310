// RUN: %run-every-way
// RUN: %round-trip

!mixed = !llvm.struct<packed (i8, array<2 x struct<(i32, f64)>>, ptr)>

llvm.mlir.global internal constant @numbers(dense<[10, 20, 30]> : tensor<3xi32>) : !llvm.array<3 x i32>
llvm.mlir.global internal @pair([1 : i16, 2.5 : f32]) : !llvm.struct<(i16, f32)>
llvm.mlir.global internal thread_local @counter(5 : i32) : i32
llvm.mlir.global internal constant @last() : !llvm.ptr {
  %first = llvm.mlir.addressof @numbers : !llvm.ptr
  %last = llvm.getelementptr inbounds %first[2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.return %last : !llvm.ptr
}
llvm.mlir.alias internal @same_numbers : i32 {
  %0 = llvm.mlir.addressof @numbers : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// CHECK: 30
// CHECK-NEXT: 10
// CHECK-NEXT: 2.5
llvm.func @globals() {
  %0 = llvm.mlir.addressof @last : !llvm.ptr
  %1 = llvm.load %0 : !llvm.ptr -> !llvm.ptr
  %2 = llvm.load %1 : !llvm.ptr -> i32
  vector.print %2 : i32
  %3 = llvm.mlir.addressof @same_numbers : !llvm.ptr
  %4 = llvm.load volatile %3 : !llvm.ptr -> i32
  vector.print %4 : i32
  %5 = llvm.mlir.addressof @pair : !llvm.ptr
  %6 = llvm.load %5 : !llvm.ptr -> !llvm.struct<(i16, f32)>
  %7 = llvm.extractvalue %6[1] : !llvm.struct<(i16, f32)>
  vector.print %7 : f32
  llvm.return
}

// CHECK-NEXT: 7.5
llvm.func @aggregates() {
  %one = llvm.mlir.constant(1 : index) : i64
  %x = llvm.mlir.constant(7.5) : f64
  %zero = llvm.mlir.zero : !mixed
  %filled = llvm.insertvalue %x, %zero[1, 1, 1] : !mixed
  %slot = llvm.alloca %one x !mixed : (i64) -> !llvm.ptr
  llvm.store %filled, %slot : !mixed, !llvm.ptr
  %field = llvm.getelementptr %slot[0, 1, %one, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !mixed
  %y = llvm.load %field {alignment = 1} : !llvm.ptr -> f64
  vector.print %y : f64
  llvm.return
}

!table = !llvm.array<50 x struct<(i32, i32)>>

// CHECK-NEXT: 2
// CHECK-NEXT: 9
llvm.func @tables(%unknown: i32) attributes {no_inline} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.mlir.constant(2 : i32) : i32
  %0 = llvm.mlir.zero : !table
  %1 = llvm.insertvalue %one, %0[49, 1] : !table
  %2 = llvm.insertvalue %two, %1[49, 1] : !table
  %3 = llvm.insertvalue %one, %2[49, 0] : !table
  %row = llvm.extractvalue %3[49] : !table
  %latest = llvm.extractvalue %row[1] : !llvm.struct<(i32, i32)>
  vector.print %latest : i32
  %4 = llvm.insertvalue %unknown, %3[7, 0] : !table
  %5 = llvm.insertvalue %one, %4[7, 1] : !table
  %other = llvm.extractvalue %5[7] : !table
  %given = llvm.extractvalue %other[0] : !llvm.struct<(i32, i32)>
  vector.print %given : i32
  llvm.return
}

// CHECK-NEXT: 5
// CHECK-NEXT: 0
// CHECK-NEXT: 10
llvm.func @atomics() {
  %global = llvm.mlir.addressof @counter : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%global) : (!llvm.ptr) -> !llvm.ptr
  %five = llvm.mlir.constant(5 : i32) : i32
  %old = llvm.atomicrmw add %p, %five acq_rel : !llvm.ptr, i32
  vector.print %old : i32
  llvm.fence syncscope("singlethread") seq_cst
  %tried = llvm.cmpxchg %p, %five, %five seq_cst monotonic : !llvm.ptr, i32
  %swapped = llvm.extractvalue %tried[1] : !llvm.struct<(i32, i1)>
  vector.print %swapped : i1
  %now = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
  vector.print %now : i32
  llvm.return
}

llvm.func @main() {
  llvm.call @globals() : () -> ()
  llvm.call @aggregates() : () -> ()
  %nine = llvm.mlir.constant(9 : i32) : i32
  llvm.call @tables(%nine) : (i32) -> ()
  llvm.call @atomics() : () -> ()
  llvm.return
}
