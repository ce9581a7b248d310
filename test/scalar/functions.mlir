// RUN: %run-every-way
// RUN: %round-trip
// RUN: mlirc %s -o %t.exe && %valgrind %t.exe

func.func private @divide(%a: index, %b: index) -> (index, i1) {
  %q = index.ceildivs %a, %b
  %less = index.cmp slt(%q, %b)
  return %q, %less : index, i1
}

func.func private @apply(%f: (index, index) -> (index, i1)) attributes {no_inline} {
  %a = index.sizeof
  %b = index.constant 10
  %q, %less = call_indirect %f(%a, %b) : (index, index) -> (index, i1)
  %narrow = index.casts %q : index to i8
  vector.print %narrow : i8
  vector.print %less : i1
  return
}

func.func private @forget_rank(%m: memref<4x5xf32>, %rows: index) -> memref<*xf32>
    attributes {no_inline} {
  %view = memref.subview %m[0, 0] [%rows, 5] [1, 1] : memref<4x5xf32> to memref<?x5xf32, strided<[5, 1]>>
  %any = memref.cast %view : memref<?x5xf32, strided<[5, 1]>> to memref<*xf32>
  return %any : memref<*xf32>
}

func.func @main() {
  // CHECK: 7
  // CHECK-NEXT: 1
  %f = constant @divide : (index, index) -> (index, i1)
  call @apply(%f) : ((index, index) -> (index, i1)) -> ()

  // The descriptor of one iteration is still intact in the next.
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c4 = index.constant 4
  %m = memref.alloca() : memref<4x5xf32>
  %first = call @forget_rank(%m, %c0) : (memref<4x5xf32>, index) -> memref<*xf32>
  scf.for %i = %c1 to %c4 step %c1 iter_args(%previous = %first) -> memref<*xf32> {
    %next = func.call @forget_rank(%m, %i) : (memref<4x5xf32>, index) -> memref<*xf32>
    %rows = memref.dim %previous, %c0 : memref<*xf32>
    vector.print %rows : index
    scf.yield %next : memref<*xf32>
  }
  return
}
