// RUN: %run-every-way
// RUN: %round-trip
// RUN: mlirc opt %s --lower-affine > %t.scf
// RUN: not grep -F affine. %t.scf
// RUN: mlirc run %t.scf | FileCheck %s

func.func private @show(%x: index) {
  %signed = arith.index_cast %x : index to i64
  vector.print %signed : i64
  return
}

func.func private @indices(%x: index) attributes {no_inline} {
  %floor = affine.apply affine_map<(d) -> (d floordiv 4)>(%x)
  %ceil = affine.apply affine_map<(d) -> (d ceildiv 4)>(%x)
  %rest = affine.apply affine_map<(d) -> (d mod 4)>(%x)
  %least = affine.min affine_map<(d)[s] -> (d, s, 0)>(%floor)[%ceil]
  %most = affine.max affine_map<(d)[s] -> (d, s, 0)>(%ceil)[%rest]
  %digits:3 = affine.delinearize_index %x into (2, 3) : index, index, index
  %back = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (2, 3) : index
  call @show(%least) : (index) -> ()
  call @show(%most) : (index) -> ()
  call @show(%digits#0) : (index) -> ()
  call @show(%digits#2) : (index) -> ()
  call @show(%back) : (index) -> ()
  return
}

func.func @main() {
  // CHECK: -2
  // CHECK-NEXT: 1
  // CHECK-NEXT: -2
  // CHECK-NEXT: 2
  // CHECK-NEXT: -7
  %x = arith.constant -7 : index
  call @indices(%x) : (index) -> ()

  // CHECK-NEXT: ( 0, 1, 2, 0, 4, 0, 6, 7 )
  %m = memref.alloca() : memref<8xi32>
  %zero = arith.constant 0 : i32
  affine.for %i = max affine_map<()[s] -> (s, 0)>()[%x] to 8 {
    %v = affine.if affine_set<(d) : (d mod 2 - 1 == 0, d >= 2, d <= 5)>(%i) -> i32 {
      affine.yield %zero : i32
    } else {
      %own = arith.index_cast %i : index to i32
      affine.yield %own : i32
    }
    affine.prefetch %m[%i], write, locality<3>, data : memref<8xi32>
    affine.store %v, %m[%i] : memref<8xi32>
  }
  %all = affine.vector_load %m[0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>

  // CHECK-NEXT: 13
  // CHECK-NEXT: 1
  %r:2 = affine.parallel (%i, %j) = (1, 0) to (min(8, 20), 1) step (5, 1) reduce ("addi", "mins")
      -> (i32, i32) {
    %v = affine.load %m[%i + %j] : memref<8xi32>
    %w = affine.load %m[7 - %i] : memref<8xi32>
    %three = arith.constant 3 : i32
    %term = arith.addi %v, %three : i32
    affine.yield %term, %w : i32, i32
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32

  // An empty reduction gives its neutral value.
  // CHECK-NEXT: -128
  // CHECK-NEXT: inf
  %empty:2 = affine.parallel (%i) = (0) to (symbol(%x)) reduce ("maxs", "minimumf") -> (i8, f32) {
    %a = arith.constant 1 : i8
    %b = arith.constant 1.0 : f32
    affine.yield %a, %b : i8, f32
  }
  vector.print %empty#0 : i8
  vector.print %empty#1 : f32

  // CHECK-NEXT: ( 1, 2, 0, 6 )
  %near = memref.alloca() : memref<4xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  affine.dma_start %m[1], %near[0], %tag[0], %c4, %c4, %c2
      : memref<8xi32>, memref<4xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c4 : memref<1xi32>
  %moved = affine.vector_load %near[0] : memref<4xi32, 1>, vector<4xi32>
  vector.print %moved : vector<4xi32>
  return
}
