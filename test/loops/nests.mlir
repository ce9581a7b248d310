// Reordered nests give the bits of the plain ones: at awkward sizes, on any number of threads, and
// when their memrefs overlap.
// RUN: mlirc run -O0 %s > %t.plain
// RUN: mlirc --remarks %s -o %t.exe 2>&1 | FileCheck %s
// RUN: env MLIRC_NUM_THREADS=1 %t.exe | diff - %t.plain
// RUN: env MLIRC_NUM_THREADS=2 %t.exe | diff - %t.plain
// RUN: env MLIRC_NUM_THREADS=7 %t.exe | diff - %t.plain

!matrix = memref<?x?xf32>

func.func private @kernels(%c: !matrix, %a: !matrix, %b: !matrix, %m: index, %n: index, %k: index)
    attributes {no_inline} {
  %zero = arith.constant 0.0 : f32
  %scale = arith.constant 0.3 : f32
  // CHECK: [[@LINE+1]]:3: remark: this loop is run in register tiles of 5 x {{[0-9]+}}, in vectors
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %old = affine.load %c[%i, %j] : !matrix
      %new = arith.mulf %old, %scale : f32
      affine.store %new, %c[%i, %j] : !matrix
    }
    affine.for %p = 0 to %k {
      %x = affine.load %a[%i, %p] : !matrix
      affine.for %j = 0 to %n {
        %y = affine.load %b[%p, %j] : !matrix
        %term = arith.mulf %x, %y : f32
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.addf %old, %term : f32
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is run in register tiles of 1 x 4{{$}}
  affine.parallel (%i) = (0) to (symbol(%m)) {
    %sum = affine.for %j = 0 to %n iter_args(%partial = %zero) -> f32 {
      %x = affine.load %c[%i, %j] : !matrix
      %next = arith.addf %partial, %x : f32
      affine.yield %next : f32
    }
    affine.store %sum, %a[%i, 0] : !matrix
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is tiled
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %x = affine.load %c[%i, %j] : !matrix
      affine.store %x, %b[%j, %i] : !matrix
    }
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is interchanged
  affine.for %j = 1 to %n {
    affine.for %i = 0 to %m {
      %x = affine.load %b[%i, %j - 1] : !matrix
      affine.store %x, %a[%i, %j] : !matrix
    }
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is run in register tiles of 5 x {{[0-9]+}}, in vectors
  affine.for %i = 1 to %m {
    affine.for %j = 0 to %n {
      %above = affine.load %b[%i - 1, %j] : !matrix
      %own = affine.load %b[%i, %j] : !matrix
      %slope = arith.subf %own, %above : f32
      affine.store %slope, %c[%i, %j] : !matrix
    }
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is kept in order
  affine.for %i = 1 to %m {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i - 1, %j + 1] : !matrix
      %y = affine.load %a[%i, %j] : !matrix
      %new = arith.subf %y, %x : f32
      affine.store %new, %a[%i, %j] : !matrix
    }
  }
  return
}

// Rows of n + 1 elements overlap, and rows of n do not.
func.func private @flat(%c: !matrix, %a: !matrix, %m: index, %n: index) attributes {no_inline} {
  %out = memref.collapse_shape %c [[0, 1]] : !matrix into memref<?xf32>
  // CHECK: [[@LINE+1]]:3: remark: this loop is kept in order
  affine.for %i = 0 to %m {
    affine.for %j = 0 to affine_map<()[n] -> (n + 1)>()[%n] {
      %x = affine.load %a[%i, %j] : !matrix
      affine.store %x, %out[%i * symbol(%n) + %j] : memref<?xf32>
    }
  }
  // CHECK: [[@LINE+1]]:3: remark: this loop is run in register tiles
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.for %p = 0 to 20 {
        %x = affine.load %a[%p, %j] : !matrix
        %old = affine.load %out[%i * symbol(%n) + %j] : memref<?xf32>
        %new = arith.addf %old, %x : f32
        affine.store %new, %out[%i * symbol(%n) + %j] : memref<?xf32>
      }
    }
  }
  return
}

func.func private @stages(%a: !matrix, %n: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %last = scf.while (%gap = %c8) : (index) -> index {
    %more = arith.cmpi ugt, %gap, %c1 : index
    scf.condition(%more) %gap : index
  } do {
  ^bb0(%gap: index):
    scf.for %j = %gap to %n step %c1 {
      %left = arith.subi %j, %gap : index
      %x = memref.load %a[%c0, %left] : !matrix
      %y = memref.load %a[%c0, %j] : !matrix
      %new = arith.subf %y, %x : f32
      memref.store %new, %a[%c0, %j] : !matrix
    }
    %half = arith.shrui %gap, %c1 : index
    scf.yield %half : index
  }
  vector.print %last : index
  return
}

func.func private @pattern(%seed: index) -> !matrix attributes {no_inline} {
  %divisor = arith.constant 77.3 : f32
  %m = memref.alloc() : memref<600x600xf32>
  affine.parallel (%i, %j) = (0, 0) to (600, 600) {
    %h = affine.apply affine_map<(i, j)[s] -> ((i * 31 + j * 17 + s) mod 101 - 50)>(%i, %j)[%seed]
    %whole = arith.index_cast %h : index to i32
    %x = arith.sitofp %whole : i32 to f32
    %v = arith.divf %x, %divisor : f32
    affine.store %v, %m[%i, %j] : memref<600x600xf32>
  }
  %result = memref.cast %m : memref<600x600xf32> to !matrix
  return %result : !matrix
}

func.func private @print_hash(%m: !matrix) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %prime = arith.constant 1000003 : i32
  %hash = affine.for %at = 0 to 360000 iter_args(%partial = %zero) -> i32 {
    %v = affine.load %m[%at floordiv 600, %at mod 600] : !matrix
    %bits = arith.bitcast %v : f32 to i32
    %shifted = arith.muli %partial, %prime : i32
    %next = arith.addi %shifted, %bits : i32
    affine.yield %next : i32
  }
  vector.print %hash : i32
  return
}

// m, n, k, and whether the output is also an input
memref.global "private" @cases : memref<6x4xindex> = dense<[
    [1, 1, 1, 0], [5, 9, 0, 0], [64, 256, 3, 0], [37, 293, 531, 0], [299, 70, 41, 0], [23, 19, 5, 1]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %cases = memref.get_global @cases : memref<6x4xindex>
  affine.for %case = 0 to 6 {
    %m = affine.load %cases[%case, 0] : memref<6x4xindex>
    %n = affine.load %cases[%case, 1] : memref<6x4xindex>
    %k = affine.load %cases[%case, 2] : memref<6x4xindex>
    %flag = affine.load %cases[%case, 3] : memref<6x4xindex>
    %a = func.call @pattern(%m) : (index) -> !matrix
    %b = func.call @pattern(%n) : (index) -> !matrix
    %c = func.call @pattern(%k) : (index) -> !matrix
    %is_apart = arith.cmpi eq, %flag, %c0 : index
    %out = arith.select %is_apart, %c, %b : !matrix
    func.call @kernels(%out, %a, %b, %m, %n, %k)
        : (!matrix, !matrix, !matrix, index, index, index) -> ()
    func.call @print_hash(%c) : (!matrix) -> ()
    func.call @stages(%a, %n) : (!matrix, index) -> ()
    func.call @flat(%out, %a, %m, %n) : (!matrix, !matrix, index, index) -> ()
    func.call @print_hash(%a) : (!matrix) -> ()
    func.call @print_hash(%b) : (!matrix) -> ()
    func.call @print_hash(%c) : (!matrix) -> ()
    memref.dealloc %a : !matrix
    memref.dealloc %b : !matrix
    memref.dealloc %c : !matrix
  }
  return
}
