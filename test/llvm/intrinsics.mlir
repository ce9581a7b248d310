// RUN: %run-every-way
// RUN: %round-trip

!v = vector<4xi32>
!mask = vector<4xi1>

llvm.func @vectors(%v: !v, %mask: !mask, %two: i32) attributes {no_inline} {
  // CHECK: 10
  %sum = "llvm.intr.vector.reduce.add"(%v) : (!v) -> i32
  vector.print %sum : i32
  // CHECK-NEXT: 3
  %head = "llvm.intr.vp.reduce.add"(%two, %v, %mask, %two) : (i32, !v, !mask, i32) -> i32
  vector.print %head : i32
  // CHECK-NEXT: ( 7, 10, 15, 22 )
  %square = llvm.intr.matrix.multiply %v, %v
      {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (!v, !v) -> !v
  vector.print %square : !v
  // CHECK-NEXT: ( 1, 10, 3, 22 )
  %slot = llvm.alloca %two x !v : (i32) -> !llvm.ptr
  llvm.intr.masked.store %v, %slot, %mask {alignment = 4 : i32} : !v, !mask into !llvm.ptr
  %merged = llvm.intr.masked.load %slot, %mask, %square {alignment = 4 : i32} : (!llvm.ptr, !mask, !v) -> !v
  vector.print %merged : !v
  // CHECK-NEXT: ( 1, 3 )
  %eight = llvm.mlir.constant(8 : i16) : i16
  %both = llvm.mlir.constant(dense<true> : vector<2xi1>) : vector<2xi1>
  %strided = "llvm.intr.experimental.vp.strided.load"(%slot, %eight, %both, %two)
      : (!llvm.ptr, i16, vector<2xi1>, i32) -> vector<2xi32>
  vector.print %strided : vector<2xi32>
  // CHECK-NEXT: ( 3, 4 )
  %half = llvm.intr.vector.extract %v[2] : vector<2xi32> from !v
  vector.print %half : vector<2xi32>
  // CHECK-NEXT: ( 0, 1 )
  %steps = llvm.intr.stepvector : vector<[2]xi32>
  vector.print %steps : vector<[2]xi32>
  llvm.return
}

llvm.func @scalars(%x: i8, %f: f32) attributes {no_inline} {
  // CHECK-NEXT: 127
  %saturated = llvm.intr.sadd.sat(%x, %x) : (i8, i8) -> i8
  vector.print %saturated : i8
  // CHECK-NEXT: 1
  %checked = "llvm.intr.sadd.with.overflow"(%x, %x) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %overflowed = llvm.extractvalue %checked[1] : !llvm.struct<(i8, i1)>
  vector.print %overflowed : i1
  // CHECK-NEXT: 2
  %zeros = "llvm.intr.cttz"(%x) <{is_zero_poison = false}> : (i8) -> i8
  vector.print %zeros : i8
  // CHECK-NEXT: 3
  %rounded = llvm.call_intrinsic "llvm.round"(%f) : (f32) -> f32
  vector.print %rounded : f32
  // CHECK-NEXT: 8.75
  %fused = llvm.intr.fma(%f, %f, %f) {fastmathFlags = #llvm.fastmath<nnan>} : (f32, f32, f32) -> f32
  vector.print %fused : f32
  llvm.return
}

llvm.func @main() {
  %v = llvm.mlir.constant(dense<[1, 2, 3, 4]> : !v) : !v
  %mask = llvm.mlir.constant(dense<[true, false, true, false]> : !mask) : !mask
  %two = llvm.mlir.constant(2 : i32) : i32
  llvm.call @vectors(%v, %mask, %two) : (!v, !mask, i32) -> ()
  %x = llvm.mlir.constant(100 : i8) : i8
  %f = llvm.mlir.constant(2.5 : f32) : f32
  llvm.call @scalars(%x, %f) : (i8, f32) -> ()
  llvm.return
}
