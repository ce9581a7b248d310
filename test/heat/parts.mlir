// RUN: awk '/repeated$/ { for (i = 1; i < 60; i++) print } { print }' %s > %t.mlir
// RUN: mlirc run %t.mlir --print-ir-after=partition 2> %t.parts | FileCheck %s
// RUN: FileCheck %s --check-prefix=PARTS < %t.parts
// RUN: mlirc %t.mlir -o %t && %t | FileCheck %s

// Only the loop whose length cannot be bounded is hot, and it leaves the long function.
// PARTS: func.func private @small(
// PARTS-NOT: mlirc.part
// PARTS: func.func private @main.loop({{.*}} attributes {mlirc.part = 1
// PARTS-NOT: mlirc.part

memref.global "private" @length : memref<index> = dense<1000>

func.func private @small(%n: index) -> index attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %c0) -> index {
    %next = arith.addi %partial, %i : index
    scf.yield %next : index
  }
  return %sum : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  // CHECK: 45
  %first = call @small(%c10) : (index) -> index
  vector.print %first : index

  // The loop uses this slot both whole and through a view, so the slot must stay outside it.
  %slot = memref.alloca() : memref<2xindex>
  %global = memref.get_global @length : memref<index>
  %n = memref.load %global[] : memref<index>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%previous = %first) -> index {
    %view = memref.subview %slot[1] [1] [1] : memref<2xindex> to memref<1xindex, strided<[1], offset: 1>>
    %sum = arith.addi %previous, %i : index
    memref.store %sum, %view[%c0] : memref<1xindex, strided<[1], offset: 1>>
    %stored = memref.load %slot[%c1] : memref<2xindex>
    scf.yield %stored : index
  }
  // CHECK-COUNT-60: 499545
  vector.print %last : index // repeated
  return
}
