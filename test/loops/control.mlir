// RUN: %run-every-way
// RUN: %round-trip
// RUN: mlirc opt %s --convert-scf-to-cf > %t.cf
// RUN: not grep scf %t.cf
// RUN: mlirc run %t.cf | FileCheck %s

func.func private @pick(%i: index) -> i32 attributes {no_inline} {
  %r = scf.index_switch %i -> i32
  case -1 {
    %a = arith.constant 10 : i32
    scf.yield %a : i32
  }
  case 4294967296 {
    %b = arith.constant 20 : i32
    scf.yield %b : i32
  }
  default {
    %c = arith.constant 30 : i32
    scf.yield %c : i32
  }
  return %r : i32
}

func.func private @classify(%x: i8) -> i8 attributes {no_inline} {
  %seven = arith.constant 7 : i8
  %r = scf.execute_region -> i8 {
    cf.switch %x : i8, [default: ^done(%x : i8), 0: ^done(%seven : i8), -3: ^double]
  ^double:
    %twice = arith.addi %x, %x : i8
    scf.yield %twice : i8
  ^done(%y: i8):
    scf.yield %y : i8
  }
  return %r : i8
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %minus = arith.constant -1 : index
  %wide = arith.constant 4294967296 : index
  // CHECK: 10
  // CHECK-NEXT: 20
  // CHECK-NEXT: 30
  %a = call @pick(%minus) : (index) -> i32
  %b = call @pick(%wide) : (index) -> i32
  %c = call @pick(%c0) : (index) -> i32
  vector.print %a : i32
  vector.print %b : i32
  vector.print %c : i32

  // CHECK-NEXT: -6
  // CHECK-NEXT: 7
  // CHECK-NEXT: 3
  %from = arith.constant -3 : i8
  %to = arith.constant 4 : i8
  %by = arith.constant 3 : i8
  scf.for %x = %from to %to step %by : i8 {
    %r = func.call @classify(%x) : (i8) -> i8
    vector.print %r : i8
  }

  // The next index would not fit the type.
  // CHECK-NEXT: -3
  // CHECK-NEXT: 97
  %last = arith.constant 127 : i8
  %leap = arith.constant 100 : i8
  scf.for %x = %from to %last step %leap : i8 {
    vector.print %x : i8
  }

  // A loop that prints keeps its order.
  // CHECK-NEXT: 1
  // CHECK-NEXT: 4
  // CHECK-NEXT: 2
  // CHECK-NEXT: 5
  scf.forall (%i, %j) = (0, 1) to (2, 5) step (1, 3) {
    %sum = arith.addi %i, %j : index
    vector.print %sum : index
  }

  // CHECK-NEXT: 128
  %limit = arith.constant 100 : index
  %power = scf.while (%x = %c1) : (index) -> index {
    %small = arith.cmpi slt, %x, %limit : index
    scf.condition(%small) %x : index
  } do {
  ^bb0(%x: index):
    %next = arith.addi %x, %x : index
    scf.yield %next : index
  }
  vector.print %power : index
  return
}
