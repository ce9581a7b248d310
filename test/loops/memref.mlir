// RUN: %run-every-way
// RUN: %round-trip
// RUN: mlirc -O0 %s -o %t.exe && %valgrind %t.exe | FileCheck %s

memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" constant @shape : memref<3xi32> = dense<[3, 1, 2]>
func.func private @printMemrefI32(memref<*xi32>)

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
!tiled = memref<2x3xi32, affine_map<(i, j) -> (j floordiv 2, i, j mod 2)>>
!spaced = memref<2x3xi32, affine_map<(i, j)[s] -> (i * s + j * 2 + 5)>>

func.func private @show(%m: !any) {
  %u = memref.cast %m : !any to memref<*xi32>
  call @printMemrefI32(%u) : (memref<*xi32>) -> ()
  return
}

// A group whose inner size turns out to be 1 has the stride of its outer dimension.
func.func private @second_of_column(%m: memref<2x?xi32, strided<[3, 1]>>) -> i32
    attributes {no_inline} {
  %c1 = arith.constant 1 : index
  %flat = memref.collapse_shape %m [[0, 1]]
      : memref<2x?xi32, strided<[3, 1]>> into memref<?xi32, strided<[?]>>
  %v = memref.load %flat[%c1] : memref<?xi32, strided<[?]>>
  return %v : i32
}

func.func private @views() {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<2x3xi32>
  // CHECK: sizes = [3, 2] strides = [1, 3]
  // CHECK-NEXT: 1, 4
  %t = memref.transpose %table (i, j) -> (j, i) : memref<2x3xi32> to memref<3x2xi32, strided<[1, 3]>>
  %any = memref.cast %t : memref<3x2xi32, strided<[1, 3]>> to !any
  call @show(%any) : (!any) -> ()

  // CHECK: rank = 3 offset = 0 sizes = [3, 1, 2] strides = [2, 2, 1]
  %shape = memref.get_global @shape : memref<3xi32>
  %list = memref.cast %shape : memref<3xi32> to memref<?xi32>
  %r = memref.reshape %table(%list) : (memref<2x3xi32>, memref<?xi32>) -> memref<*xi32>
  call @printMemrefI32(%r) : (memref<*xi32>) -> ()

  // CHECK: {{^}}4
  %column = memref.subview %table[0, 0] [2, %c1] [1, 1]
      : memref<2x3xi32> to memref<2x?xi32, strided<[3, 1]>>
  %v = call @second_of_column(%column) : (memref<2x?xi32, strided<[3, 1]>>) -> i32
  vector.print %v : i32
  return
}

func.func private @layouts() {
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %table = memref.get_global @table : memref<2x3xi32>
  %tiled = memref.alloc() : !tiled
  %spaced = memref.alloc()[%c7] : !spaced
  %bytes = memref.alloc() {alignment = 32} : memref<32xi8>
  %aligned = memref.assume_alignment %bytes, 32 : memref<32xi8>
  %view = memref.view %aligned[%c8][] : memref<32xi8> to memref<2x3xi32>
  memref.copy %table, %tiled : memref<2x3xi32> to !tiled
  memref.copy %tiled, %spaced : !tiled to !spaced
  %from = memref.cast %spaced : !spaced to memref<*xi32>
  %to = memref.cast %view : memref<2x3xi32> to memref<*xi32>
  memref.copy %from, %to : memref<*xi32> to memref<*xi32>
  // CHECK: offset = 5 sizes = [2, 3] strides = [7, 2]
  call @printMemrefI32(%from) : (memref<*xi32>) -> ()
  // CHECK: strides = [3, 1]
  // CHECK-NEXT: 1, 2, 3
  // CHECK-NEXT: 4, 5, 6
  call @printMemrefI32(%to) : (memref<*xi32>) -> ()
  memref.dealloc %tiled : !tiled
  memref.dealloc %spaced : !spaced
  memref.dealloc %bytes : memref<32xi8>
  return
}

func.func private @atomics() {
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3 : i12
  %f = memref.alloca() : memref<f32>
  %i = memref.alloca() : memref<i12>
  memref.store %two, %f[] : memref<f32>
  memref.store %three, %i[] : memref<i12>
  %old = memref.atomic_rmw mulf %two, %f[] : (f32, memref<f32>) -> f32
  %before = memref.generic_atomic_rmw %f[] : memref<f32> {
  ^bb0(%x: f32):
    %square = arith.mulf %x, %x : f32
    memref.atomic_yield %square : f32
  }
  %unused = memref.atomic_rmw addi %three, %i[] : (i12, memref<i12>) -> i12
  %after = memref.load %f[] : memref<f32>
  %sum = memref.load %i[] : memref<i12>
  // CHECK-NEXT: 2
  // CHECK-NEXT: 4
  // CHECK-NEXT: 16
  // CHECK-NEXT: 6
  vector.print %old : f32
  vector.print %before : f32
  vector.print %after : f32
  vector.print %sum : i12
  return
}

func.func private @touch(%m: memref<?xindex>, %i: index) -> index attributes {no_inline} {
  %c0 = arith.constant 0 : index
  memref.store %i, %m[%c0] : memref<?xindex>
  %size = memref.dim %m, %c0 : memref<?xindex>
  return %size : index
}

// Each iteration gives its stack back.
func.func private @stack(%n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
    %fixed = memref.alloca() : memref<4000xindex>
    %cast = memref.cast %fixed : memref<4000xindex> to memref<?xindex>
    %a = func.call @touch(%cast, %i) : (memref<?xindex>, index) -> index
    %sized = memref.alloca(%a) : memref<?xindex>
    %b = memref.alloca_scope -> index {
      %size = func.call @touch(%sized, %i) : (memref<?xindex>, index) -> index
      memref.alloca_scope.return %size : index
    }
    %next = arith.addi %sum, %b : index
    scf.yield %next : index
  }
  // CHECK-NEXT: 40000000
  vector.print %total : index
  %end = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi slt, %i, %total : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    %sized = memref.alloca(%n) : memref<?xindex>
    %size = func.call @touch(%sized, %i) : (memref<?xindex>, index) -> index
    %next = arith.addi %i, %size : index
    scf.yield %next : index
  }
  // CHECK-NEXT: 40000000
  vector.print %end : index
  return
}

// An unranked memref that a loop carries keeps its own descriptor.
func.func private @carried(%n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<8xi32>
  %first = memref.cast %m : memref<8xi32> to memref<*xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %first, %b = %first)
      -> (memref<*xi32>, memref<*xi32>) {
    %part = memref.subview %m[0] [%i] [1] : memref<8xi32> to memref<?xi32, strided<[1]>>
    %next = memref.cast %part : memref<?xi32, strided<[1]>> to memref<*xi32>
    scf.yield %b, %next : memref<*xi32>, memref<*xi32>
  }
  %size = memref.dim %r#0, %c0 : memref<*xi32>
  // CHECK-NEXT: 3
  vector.print %size : index
  return
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %many = arith.constant 10000 : index
  call @views() : () -> ()
  call @layouts() : () -> ()
  call @atomics() : () -> ()
  call @stack(%many) : (index) -> ()
  call @carried(%c5) : (index) -> ()
  return
}
