// RUN: %run-every-way
// RUN: %valgrind %t.exe
// RUN: mlirc opt %s --func-bufferize --convert-func-to-llvm 2> %t.note | mlirc run - | FileCheck %s
// RUN: grep -c 'left to codegen' %t.note | grep -x 1

func.func @show(%t: tensor<2xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %padding = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %padding : tensor<2xi32>, vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32

  // An update does not show in the tensor that it was made from, which reads as zeros.
  %empty = tensor.empty() : tensor<2xi32>
  %updated = tensor.insert %nine into %empty[%c1] : tensor<2xi32>
  // CHECK: ( 0, 9 )
  // CHECK-NEXT: ( 0, 0 )
  call @show(%updated) : (tensor<2xi32>) -> ()
  call @show(%empty) : (tensor<2xi32>) -> ()

  // Fibonacci numbers: the loop swaps its tensors, and both start as one constant.
  %ones = arith.constant dense<[1, 2]> : tensor<2xi32>
  %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %ones, %b = %ones) -> (tensor<2xi32>, tensor<2xi32>) {
    %sum = arith.addi %a, %b : tensor<2xi32>
    scf.yield %b, %sum : tensor<2xi32>, tensor<2xi32>
  }
  // CHECK-NEXT: ( 5, 10 )
  call @show(%last#1) : (tensor<2xi32>) -> ()

  // One path takes a buffer over, and the other must free it.
  %first = tensor.extract %last#0[%c0] : tensor<2xi32>
  %small = arith.cmpi slt, %first, %nine : i32
  cf.cond_br %small, ^show(%updated : tensor<2xi32>), ^show(%last#0 : tensor<2xi32>)
^show(%chosen: tensor<2xi32>):
  // CHECK-NEXT: ( 0, 9 )
  call @show(%chosen) : (tensor<2xi32>) -> ()
  return
}
