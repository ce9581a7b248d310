// RUN: %round-trip
// RUN: FileCheck %s < %t.custom

// CHECK: memref.global "private" constant @table : memref<2xf32> = dense<[0.1, 0x7F800000]>
memref.global "private" constant @table : memref<2xf32> = dense<[0.1, 0x7F800000]>

// CHECK: llvm.func @take(!llvm.struct<(ptr, array<2 x i64>)>) -> i32
llvm.func @take(!llvm.struct<(ptr, array<2 x i64>)>) -> i32

func.func @loops(%n: index, %m: memref<?x8xf32>) -> f32 attributes {"odd name" = -1 : i128} {
  %zero = arith.constant 0.0 : f32
  // CHECK: scf.for {{.*}} iter_args({{.*}}) -> (f32) {
  %sum = scf.for %i = %n to %n step %n iter_args(%partial = %zero) -> f32 {
    // CHECK: memref.subview {{.*}}[%arg{{.*}}, 0] [1, 8] [1, 1]
    %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<?x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    %x = memref.load %row[%i] : memref<8xf32, strided<[1], offset: ?>>
    // CHECK: arith.addf {{.*}} fastmath<nnan,contract> : f32
    %next = arith.addf %partial, %x fastmath<contract,nnan> : f32
    scf.yield %next : f32
  }
  cf.br ^defines
^uses:
  return %later : f32
^defines:
  %later = arith.negf %sum : f32
  cf.br ^uses
}
