// RUN: mlirc -c %s -o %t.o
// RUN: %cc -O2 %S/Inputs/measure.c %t.o -lm -o %t.measure
// RUN: %t.measure 65521 40000 | FileCheck %s
//
// Inputs/measure.c fails if a function is more than 4 ULP from libm's in a wider type, or has a NaN,
// an infinity or a zero wrong.
//
// CHECK: exp f32
// CHECK: pow f32

!f32s = vector<8xf32>

func.func @apply_f32(%function: index, %xs: !llvm.ptr, %ys: !llvm.ptr, %results: !llvm.ptr) {
  %x = llvm.load %xs {alignment = 4} : !llvm.ptr -> !f32s
  %y = llvm.load %ys {alignment = 4} : !llvm.ptr -> !f32s
  %result = scf.index_switch %function -> !f32s
  case 0 { %r = math.exp %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 1 { %r = math.exp2 %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 2 { %r = math.expm1 %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 3 { %r = math.log %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 4 { %r = math.log2 %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 5 { %r = math.log10 %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 6 { %r = math.log1p %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 7 { %r = math.tanh %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 8 { %r = math.sinh %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 9 { %r = math.cosh %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 10 { %r = math.erf %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 11 { %r = math.sin %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 12 { %r = math.cos %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  case 13 { %r = math.tan %x fastmath<afn> : !f32s  scf.yield %r : !f32s }
  default { %r = math.powf %x, %y fastmath<afn> : !f32s  scf.yield %r : !f32s }
  llvm.store %result, %results {alignment = 4} : !f32s, !llvm.ptr
  return
}

!f64s = vector<8xf64>

func.func @apply_f64(%function: index, %xs: !llvm.ptr, %ys: !llvm.ptr, %results: !llvm.ptr) {
  %x = llvm.load %xs {alignment = 4} : !llvm.ptr -> !f64s
  %y = llvm.load %ys {alignment = 4} : !llvm.ptr -> !f64s
  %result = scf.index_switch %function -> !f64s
  case 0 { %r = math.exp %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 1 { %r = math.exp2 %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 2 { %r = math.expm1 %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 3 { %r = math.log %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 4 { %r = math.log2 %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 5 { %r = math.log10 %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 6 { %r = math.log1p %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 7 { %r = math.tanh %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 8 { %r = math.sinh %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 9 { %r = math.cosh %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 10 { %r = math.erf %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 11 { %r = math.sin %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 12 { %r = math.cos %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  case 13 { %r = math.tan %x fastmath<afn> : !f64s  scf.yield %r : !f64s }
  default { %r = math.powf %x, %y fastmath<afn> : !f64s  scf.yield %r : !f64s }
  llvm.store %result, %results {alignment = 4} : !f64s, !llvm.ptr
  return
}
