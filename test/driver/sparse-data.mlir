// RUN: rm -rf %t && mkdir %t && cd %t && cp %S/Inputs/symmetric.mtx a.MTX
// RUN: mlirc %s -e twice -o twice

// A symmetric file is the full matrix, for a sparse argument and for a dense one.
// RUN: %valgrind ./twice --input a.MTX --input a.MTX | FileCheck %s
// CHECK: 3x3xf64 with 5 stored
// CHECK-NEXT: (0, 0) = 1
// CHECK-NEXT: (0, 2) = 4
// CHECK-NEXT: (1, 2) = -2
// CHECK-NEXT: (2, 0) = 4
// CHECK-NEXT: (2, 1) = -2
// CHECK-NEXT: 3x3xf32=
// CHECK-NEXT: [0.5, 0, 2],
// CHECK-NEXT: [0, 0, -1],
// CHECK-NEXT: [2, -1, 0]]

// Each kind of file can be written from either, and read back into either.
// RUN: for kind in mtx tns npy; do \
// RUN:   ./twice --input 3x3xf64=0.25,0,1,0,0,-0.5,1,-0.5,0 --input a.MTX --output s.$kind --output d.$kind && \
// RUN:   ./twice --input s.$kind --input d.$kind | FileCheck %s || exit 1; done

// RUN: printf '%%%%%%%%MatrixMarket matrix array integer general\n2 1\n0\n7\n' > column.mtx
// RUN: mlirc run %s -e same --input column.mtx | grep -F '2xi8=[0, 7]'
// RUN: mlirc run %s -e same --input 3,0,5,0 --output vector.mtx
// RUN: mlirc run %s -e same --input vector.mtx | grep -F '4xi8=[3, 0, 5, 0]'
// RUN: mlirc run %s -e twice --input '[[1, 0, 2]]' --input '[[1], [2]]' | grep -F '1x3xf64 with 2 stored'
// RUN: not mlirc run %s -e same --input a.MTX 2>&1 | grep "expects ?xi8, but found 3x3xi8"
// RUN: sed -i s/7/700/ column.mtx && not mlirc run %s -e same --input column.mtx 2>&1 \
// RUN:   | grep 'expects values of i8, but found 700'

// C passes and gets a sparse tensor as its sizes and buffers.
// RUN: mlirc -c %s --emit-header=sparse.h
// RUN: %cc -Wall -Werror -include sparse.h %S/Inputs/call-sparse.c sparse-data.o -o from-c \
// RUN:   -L$(dirname $(which mlirc))/../lib/mlirc -lmlirc_runtime -lm && %valgrind ./from-c

#csr = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), crdWidth = 32 }>

func.func @twice(%a: tensor<?x?xf64, #csr>, %b: tensor<?x?xf32>) -> (tensor<?x?xf64, #csr>, tensor<?x?xf32>) {
  %sum = arith.addf %a, %a : tensor<?x?xf64, #csr>
  return %sum, %b : tensor<?x?xf64, #csr>, tensor<?x?xf32>
}

func.func @same(%x: tensor<?xi8>) -> tensor<?xi8> {
  return %x : tensor<?xi8>
}
