// RUN: mlirc -c %s -o %t.o --emit-header=%t.h 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: FileCheck %s < %t.h
// RUN: %cc -Wall -Wextra -Werror -include %t.h %S/Inputs/call-header.c %t.o -o %t \
// RUN:   -L$(dirname $(which mlirc))/../lib/mlirc -lmlirc_runtime && %valgrind %t

// CHECK-NOT: hidden
func.func private @hidden() {
  return
}

// CHECK: bool _mlir_ciface_is_odd(int8_t arg0);
func.func @is_odd(%x: i8) -> i1 {
  %odd = arith.trunci %x : i8 to i1
  return %odd : i1
}

// CHECK: void _mlir_ciface_mixed(mixed_results *results, float arg0_real, float arg0_imaginary, const mlirc_memref_0d_i16 *arg1);
func.func @mixed(%z: complex<f32>, %cell: memref<i16>) -> (i16, complex<f32>, f64) {
  %number = memref.load %cell[] : memref<i16>
  %half = arith.constant 0.5 : f64
  return %number, %z, %half : i16, complex<f32>, f64
}

// CHECK: int32_t _mlir_ciface_a_b_c(void) __asm__("_mlir_ciface_a.b$c");
func.func @"a.b$c"() -> i32 {
  %seven = arith.constant 7 : i32
  return %seven : i32
}

// WARNING: warning: the header leaves out 'wide', since C has no type like i200
func.func @wide(%x: i200) {
  return
}
