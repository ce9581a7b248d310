// Large vectors in calls, loops, branches, insertions, shuffles and masked accesses.
// RUN: %run-every-way
// RUN: %valgrind %t.exe

// No value of this size reaches LLVM.
// RUN: mlirc -O0 -emit-llvm %s -o - | FileCheck %s --check-prefix=LLVM
// LLVM-NOT: <1100 x
// LLVM: define {{.*}}@main
// LLVM-NOT: <1100 x

!row = vector<1100xi32>
!mask = vector<1100xi1>

// The sum of each element times its place.
func.func private @show(%v: !row) attributes {no_inline} {
  %steps = vector.step : vector<1100xindex>
  %places = arith.index_cast %steps : vector<1100xindex> to !row
  %terms = arith.muli %v, %places : !row
  %sum = vector.reduction <add>, %terms : !row into i32
  vector.print %sum : i32
  return
}

func.func private @swap_and_add(%a: !row, %b: !row, %n: index) -> (!row, !row) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!row, !row) {
    %skips = arith.cmpi eq, %i, %c1 : index
    %z = scf.if %skips -> !row {
      scf.yield %x : !row
    } else {
      %sum = arith.addi %x, %y : !row
      scf.yield %sum : !row
    }
    scf.yield %y, %z : !row, !row
  }
  %many = arith.cmpi ugt, %n, %c1 : index
  cf.cond_br %many, ^done(%r#0, %r#1 : !row, !row), ^done(%b, %a : !row, !row)
^done(%first: !row, %second: !row):
  return %first, %second : !row, !row
}

func.func private @work(%n: index, %bound: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %steps = vector.step : vector<1100xindex>
  %a = arith.index_cast %steps : vector<1100xindex> to !row
  %b = vector.broadcast %seven : i32 to !row
  %r:2 = call @swap_and_add(%a, %b, %n) : (!row, !row, index) -> (!row, !row)
  call @show(%r#0) : (!row) -> ()
  call @show(%r#1) : (!row) -> ()

  // The second insertion must not change the result of the first.
  %once = vector.insert %seven, %a[%bound] : i32 into !row
  %twice = vector.insert %seven, %once[900] : i32 into !row
  %part = vector.broadcast %seven : i32 to vector<5xi32>
  %thrice = vector.insert_strided_slice %part, %twice {offsets = [1095], strides = [1]}
      : vector<5xi32> into !row
  call @show(%once) : (!row) -> ()
  call @show(%thrice) : (!row) -> ()

  %halves = vector.bitcast %a : !row to vector<2200xi16>
  %low, %high = vector.deinterleave %halves : vector<2200xi16> -> vector<1100xi16>
  %swapped = vector.interleave %high, %low : vector<1100xi16> -> vector<2200xi16>
  %shifted = vector.bitcast %swapped : vector<2200xi16> to !row
  call @show(%shifted) : (!row) -> ()

  %rows = vector.shape_cast %a : !row to vector<4x275xi32>
  %others = vector.shape_cast %b : !row to vector<4x275xi32>
  %mixed = vector.shuffle %rows, %others [3, 5, 0, 3] : vector<4x275xi32>, vector<4x275xi32>
  %line = vector.shape_cast %mixed : vector<4x275xi32> to !row
  call @show(%line) : (!row) -> ()

  %memory = memref.alloc() : memref<1100xi32>
  %mask = vector.create_mask %bound : !mask
  vector.store %b, %memory[%c0] : memref<1100xi32>, !row
  vector.maskedstore %memory[%n], %mask, %a : memref<1100xi32>, !mask, !row
  %loaded = vector.maskedload %memory[%c0], %mask, %a : memref<1100xi32>, !mask, !row into !row
  call @show(%loaded) : (!row) -> ()
  %last = arith.constant dense<1099> : !row
  %reversed = arith.subi %last, %a : !row
  %gathered = vector.gather %memory[%c0][%reversed], %mask, %b
      : memref<1100xi32>, !row, !mask, !row into !row
  call @show(%gathered) : (!row) -> ()
  vector.scatter %memory[%c0][%reversed], %mask, %a : memref<1100xi32>, !row, !mask, !row
  %all = vector.load %memory[%c0] : memref<1100xi32>, !row
  call @show(%all) : (!row) -> ()
  %corner = vector.create_mask %n, %n : vector<100x11xi1>
  %grid = vector.shape_cast %reversed : !row to vector<100x11xi32>
  %picked = vector.gather %memory[%c0][%grid], %corner, %grid
      : memref<1100xi32>, vector<100x11xi32>, vector<100x11xi1>, vector<100x11xi32> into vector<100x11xi32>
  %flat = vector.shape_cast %picked : vector<100x11xi32> to !row
  call @show(%flat) : (!row) -> ()
  memref.dealloc %memory : memref<1100xi32>
  return
}

func.func @main() {
  %n = arith.constant 4 : index
  %bound = arith.constant 1001 : index
  call @work(%n, %bound) : (index, index) -> ()
  return
}

// CHECK: 451524150
// CHECK-NEXT: 455755300
// CHECK-NEXT: 442066856
// CHECK-NEXT: 435284496
// CHECK-NEXT: -1772486656
// CHECK-NEXT: 322615425
// CHECK-NEXT: 441059902
// CHECK-NEXT: 210365025
// CHECK-NEXT: 216515197
// CHECK-NEXT: 220927436
