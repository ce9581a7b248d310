// RUN: %run-every-way
// RUN: mlirc run %s --print-ir-after=legalize 2>&1 | FileCheck %s --check-prefix=IR

// The loop is split into a part with plain loads and a masked rest.
// IR-LABEL: @sum
// IR: scf.for
// IR-NOT: masked
// IR: vector.load
// IR: scf.for
// IR: vector.maskedload
func.func @sum(%x: memref<?xi32>, %from: index, %count: index) attributes {no_inline} {
  %c4 = arith.constant 4 : index
  %pad = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : vector<4xi32>
  %sums = scf.for %i = %from to %count step %c4 iter_args(%acc = %zeros) -> vector<4xi32> {
    %left = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%count]
    %mask = vector.create_mask %left : vector<4xi1>
    %lanes = vector.transfer_read %x[%i], %pad, %mask : memref<?xi32>, vector<4xi32>
    %next = arith.addi %acc, %lanes : vector<4xi32>
    scf.yield %next : vector<4xi32>
  }
  vector.print %sums : vector<4xi32>
  return
}

memref.global "private" constant @numbers : memref<10xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c20 = arith.constant 20 : index
  %numbers = memref.get_global @numbers : memref<10xi32>
  %x = memref.cast %numbers : memref<10xi32> to memref<?xi32>
  call @sum(%x, %c0, %c8) : (memref<?xi32>, index, index) -> ()
  // CHECK: ( 6, 8, 10, 12 )
  call @sum(%x, %c0, %c7) : (memref<?xi32>, index, index) -> ()
  // CHECK-NEXT: ( 6, 8, 10, 4 )
  call @sum(%x, %c0, %c20) : (memref<?xi32>, index, index) -> ()
  // CHECK-NEXT: ( 15, 18, 10, 12 )
  call @sum(%x, %c7, %c20) : (memref<?xi32>, index, index) -> ()
  // CHECK-NEXT: ( 8, 9, 10, 0 )
  call @sum(%x, %c8, %c7) : (memref<?xi32>, index, index) -> ()
  // CHECK-NEXT: ( 0, 0, 0, 0 )
  return
}
