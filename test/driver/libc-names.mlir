// A program's symbols may have the names of C functions that its ops turn into.
// RUN: %run-every-way
// RUN: mlirc -c %s -o %t.o && mlirc %t.o -o %t.linked && %t.linked | FileCheck %s
// RUN: sed 's/private @memmove/@memmove/' %s | not mlirc -c - -o %t.o 2>&1 | grep "C library's 'memmove'"

memref.global "private" @log : memref<f64> = dense<0.5>

func.func @tanh(%x: f64) -> f64 attributes {no_inline} {
  %0 = math.tanh %x : f64
  %1 = arith.addf %0, %0 : f64
  return %1 : f64
}

func.func private @expf(%x: f32, %y: f32) -> f32 attributes {no_inline} {
  %0 = math.exp %y : f32
  %1 = arith.addf %0, %x : f32
  return %1 : f32
}

func.func @fmod(%x: vector<2xf64>, %y: vector<2xf64>) -> vector<2xf64> attributes {no_inline} {
  %0 = arith.remf %y, %x : vector<2xf64>
  return %0 : vector<2xf64>
}

// LLVM would compute both in one call of sincos.
func.func @sincos(%x: f64) -> f64 attributes {no_inline} {
  %0 = math.sin %x : f64
  %1 = math.cos %x : f64
  %2 = arith.addf %0, %1 : f64
  return %2 : f64
}

func.func @cexp(%x: f64) -> f64 attributes {no_inline} {
  %0 = complex.create %x, %x : complex<f64>
  %1 = complex.exp %0 : complex<f64>
  %2 = complex.im %1 : complex<f64>
  return %2 : f64
}

func.func private @memmove(%x: memref<?xf64>, %y: memref<?xf64>) attributes {no_inline} {
  memref.copy %x, %y : memref<?xf64> to memref<?xf64>
  return
}

func.func @main() -> i32 {
  %global = memref.get_global @log : memref<f64>
  %x = memref.load %global[] : memref<f64>
  %half = arith.constant 0.5 : f64
  // CHECK: 0.924234
  // CHECK-NEXT: 0.924234
  %0 = call @tanh(%x) : (f64) -> f64
  vector.print %0 : f64
  %1 = call @tanh(%half) : (f64) -> f64
  vector.print %1 : f64
  // CHECK-NEXT: 2.14872
  %narrow = arith.truncf %x : f64 to f32
  %2 = call @expf(%narrow, %narrow) : (f32, f32) -> f32
  vector.print %2 : f32
  // CHECK-NEXT: ( 0.25, 0.125 )
  %halves = vector.broadcast %x : f64 to vector<2xf64>
  %numbers = arith.constant dense<[1.25, 2.125]> : vector<2xf64>
  %3 = call @fmod(%halves, %numbers) : (vector<2xf64>, vector<2xf64>) -> vector<2xf64>
  vector.print %3 : vector<2xf64>
  // CHECK-NEXT: 1.35701
  %4 = call @sincos(%x) : (f64) -> f64
  vector.print %4 : f64
  // CHECK-NEXT: 0.790439
  %5 = call @cexp(%x) : (f64) -> f64
  vector.print %5 : f64
  // CHECK-NEXT: -0.693147
  %6 = math.log %x : f64
  vector.print %6 : f64
  // CHECK-NEXT: 0.5
  %n = arith.constant 1000 : index
  %last = arith.constant 999 : index
  %from = memref.alloc(%n) : memref<?xf64>
  %to = memref.alloc(%n) : memref<?xf64>
  linalg.fill ins(%x : f64) outs(%from : memref<?xf64>)
  call @memmove(%from, %to) : (memref<?xf64>, memref<?xf64>) -> ()
  %7 = memref.load %to[%last] : memref<?xf64>
  vector.print %7 : f64
  memref.store %7, %global[] : memref<f64>
  %status = arith.constant 0 : i32
  return %status : i32
}
