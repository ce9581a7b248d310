// Literals, with and without their type; one value fills the whole.
// RUN: mlirc run %s -e scale --input 2x2xf32=1,2,3,4 --input 0.5 | FileCheck %s --check-prefix=SCALE
// RUN: mlirc %s -e scale -o %t.scale
// RUN: %valgrind %t.scale --input='[[1, 2], [3, 4]]' --input f32=.5 | FileCheck %s --check-prefix=SCALE
// SCALE: 2x2xf32=
// SCALE-NEXT: {{^\[}}[0.5, 1],
// SCALE-NEXT: {{^ }}[1.5, 2]]
// SCALE-NEXT: 2
// RUN: %t.scale --input 1x2xf32=3 --input 2 | grep -F '[[6, 6]]'
// RUN: %t.scale --input 0x2xf32= --input 2 | grep -Fx '[]'

// RUN: %valgrind %t.scale --input 1,2 --input 2 --bench=5 | FileCheck %s --check-prefix=BENCH
// BENCH: {{^\[}}[2, 4]]
// BENCH-NEXT: 1
// BENCH-NEXT: best {{[0-9.]+ .?s}}, median {{[0-9.]+ .?s}}, 5 calls
// RUN: mlirc run %s --bench | grep 'best .* median'

// RUN: not %t.scale --input 1,2 2>&1 | grep "expected 2 --input for 'scale' .*, but found 1"
// RUN: not %t.scale --input 2x3xf32=1 --input 1 2>&1 | grep 'expects ?x2xf32, but found 2x3xf32'
// RUN: not %t.scale --input 2x2xi32=1 --input 1 2>&1 | grep 'expects ?x2xf32, but found 2x2xi32'
// RUN: not %t.scale --input 2x2xf32=1,2,3 --input 1 2>&1 | grep 'expects 4 values .*, but found 3'
// RUN: not %t.scale --input '[[1, 2, 3], [4, 5, 6]]' --input 1 2>&1 | grep 'expects ?x2xf32, but found 2x3xf32'
// RUN: not %t.scale --input '[[1, 2], [3], [4]]' --input 1 2>&1 | grep 'rows of different lengths'
// RUN: not %t.scale --input '[[1, 2]]]' --input 1 2>&1 | grep 'brackets that do not match'
// RUN: not %t.scale --input 1,2 --input x 2>&1 | grep "argument 2 of 'scale' expects f32, but found 'x'"
// RUN: not %t.scale --input 1,2 --input 1 --output a.npy 2>&1 | grep 'expected 2 --output .*, but found 1'
// RUN: not %t.scale --input 1,2 --input 1 --output a.csv --output - 2>&1 | grep "found 'a.csv'"
// RUN: not %t.scale --inptu 1 2>&1 | grep 'expected --input'
func.func @scale(%x: tensor<?x2xf32>, %factor: f32) -> (tensor<?x2xf32>, index) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %factors = tensor.splat %factor[%rows] : tensor<?x2xf32>
  %y = arith.mulf %x, %factors : tensor<?x2xf32>
  return %y, %rows : tensor<?x2xf32>, index
}

func.func @main() {
  return
}

// RUN: mlirc %s -e odd_types -o %t.odd
// RUN: %t.odd --input true,false,1 --input -8,7 --input 1.00390625 --input 1-2j --input 200 --input 65504 \
// RUN:   | FileCheck %s --check-prefix=ODD
// ODD: 3xi1=[1, 0, 1]
// ODD-NEXT: 2xi4=[-8, 7]
// ODD-NEXT: 1xbf16=[1]
// ODD-NEXT: 1-2j
// ODD-NEXT: 200
// ODD-NEXT: 6.550400e+04
// RUN: not %t.odd --input 1 --input 16 --input 1 --input 1 --input 1 --input 1 2>&1 | grep "'16', which is no i4"
// RUN: not %t.odd --input 1 --input 1 --input 1 --input 1 --input -1 --input 1 2>&1 | grep "'-1', which is no ui8"
func.func @odd_types(%a: vector<3xi1>, %b: tensor<2xi4>, %c: memref<1xbf16>, %d: complex<f64>, %e: ui8, %f: f16)
    -> (vector<3xi1>, tensor<2xi4>, memref<1xbf16>, complex<f64>, ui8, f16) {
  return %a, %b, %c, %d, %e, %f : vector<3xi1>, tensor<2xi4>, memref<1xbf16>, complex<f64>, ui8, f16
}

// An argument gets its layout, and a function with no results can have its memrefs written.
// RUN: mlirc %s -e in_place -o %t.in_place
// RUN: %valgrind %t.in_place --input 1,2,3,4,5,6 --input 0 --output - | FileCheck %s --check-prefix=LAYOUT
// LAYOUT: 2x3xi32=
// LAYOUT-NEXT: [1, 2, 3],
// LAYOUT-NEXT: [4, 5, 6]]
func.func @in_place(%from: memref<?x3xi32, strided<[1, ?], offset: 7>>,
                    %to: memref<2x3xi32, strided<[-9, 2], offset: ?>>) {
  memref.copy %from, %to : memref<?x3xi32, strided<[1, ?], offset: 7>>
                        to memref<2x3xi32, strided<[-9, 2], offset: ?>>
  return
}
