"""The kernels that are loops as users write them."""

import math
from collections.abc import Iterator

from kernels.harness import (
    Program,
    Shape,
    checksum_fn,
    indent,
    kernel_fn,
    main_fn,
    program,
    randomize_fn,
    reshape_from_flat,
    shape,
)


def loops(name: str, about: str, names: str, ins: list[Shape], elem: str, body: str) -> Program:
    """Memrefs updated in place, refilled before each call. The first one is checked."""
    types = [f"memref<{shape(d, elem)}>" for d in ins]
    flat = f"memref<?x{elem}>"
    setup = "\n".join(
        f"%in{i}_size = arith.constant {math.prod(d)} : index\n"
        f"%in{i}_seed = arith.constant {i + 1} : i32\n"
        f"%in{i}_flat = memref.alloc(%in{i}_size) {{alignment = 64 : i64}} : {flat}\n"
        + reshape_from_flat("memref", f"%in{i}", f"%in{i}_flat", d, elem)
        for i, d in enumerate(ins)
    )
    before = "".join(
        f"func.call @randomize(%in{i}_flat, %in{i}_seed) : ({flat}, i32) -> ()\n"
        for i in range(len(ins))
    )
    before += f"memref.store %poke, %in{len(ins) - 1}_flat[%c1] : {flat}"
    args = ", ".join(f"%in{i}" for i in range(len(ins)))
    main = main_fn(
        setup,
        elem,
        before,
        f"func.call @kernel({args}) : ({', '.join(types)}) -> ()",
        f"%check = func.call @checksum(%in0_flat) : ({flat}) -> f64",
    )
    return program(
        name,
        about,
        kernel_fn(names, types, None, body + "\nreturn"),
        main,
        [randomize_fn(elem), checksum_fn(elem, "memref")],
    )


def loop_kernels() -> Iterator[Program]:
    yield loops(
        "loops-gemm",
        "c = 1.2 c + 1.5 a b as an affine i-k-j nest; f64, 400x440x480, 169 MFLOP.",
        "c a b",
        [(400, 440), (400, 480), (480, 440)],
        "f64",
        """
%alpha = arith.constant 1.5 : f64
%beta = arith.constant 1.2 : f64
affine.for %i = 0 to 400 {
  affine.for %j = 0 to 440 {
    %0 = affine.load %c[%i, %j] : memref<400x440xf64>
    %1 = arith.mulf %0, %beta : f64
    affine.store %1, %c[%i, %j] : memref<400x440xf64>
  }
  affine.for %k = 0 to 480 {
    affine.for %j = 0 to 440 {
      %0 = affine.load %a[%i, %k] : memref<400x480xf64>
      %1 = arith.mulf %alpha, %0 : f64
      %2 = affine.load %b[%k, %j] : memref<480x440xf64>
      %3 = arith.mulf %1, %2 : f64
      %4 = affine.load %c[%i, %j] : memref<400x440xf64>
      %5 = arith.addf %4, %3 : f64
      affine.store %5, %c[%i, %j] : memref<400x440xf64>
    }
  }
}""",
    )

    def sweep(src: str, dst: str) -> str:
        m = "memref<650x650xf64>"
        taps = ["%i, %j", "%i, %j - 1", "%i, %j + 1", "%i + 1, %j", "%i - 1, %j"]
        body = "".join(f"%v{n} = affine.load {src}[{at}] : {m}\n" for n, at in enumerate(taps))
        body += "".join(
            f"%s{n} = arith.addf %{'s' if n > 1 else 'v'}{n - 1}, %v{n} : f64\n"
            for n in range(1, 5)
        )
        body += f"%mean = arith.mulf %s4, %fifth : f64\naffine.store %mean, {dst}[%i, %j] : {m}"
        return f"affine.for %i = 1 to 649 {{\n  affine.for %j = 1 to 649 {{\n{indent(body, 4)}\n  }}\n}}\n"

    yield loops(
        "loops-jacobi-2d",
        "Five-point Jacobi stencil on 650x650 f64, 40 sweeps.",
        "a b",
        [(650, 650)] * 2,
        "f64",
        "%fifth = arith.constant 0.2 : f64\naffine.for %t = 0 to 20 {\n"
        + indent(sweep("%a", "%b") + sweep("%b", "%a"))
        + "\n}",
    )

    yield loops(
        "loops-shellsort",
        "Shell sort of 100000 i32 (gaps 29524, 9841, ..., 4, 1): branchy scalar code.",
        "a",
        [(100000,)],
        "i32",
        """
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
%n = arith.constant 100000 : index
%first_gap = arith.constant 29524 : index
%false = arith.constant false
%done = scf.while (%gap = %first_gap) : (index) -> index {
  %more = arith.cmpi ugt, %gap, %c0 : index
  scf.condition(%more) %gap : index
} do {
^bb0(%gap: index):
  scf.for %i = %gap to %n step %c1 {
    %v = memref.load %a[%i] : memref<100000xi32>
    %hole = scf.while (%j = %i) : (index) -> index {
      %inside = arith.cmpi uge, %j, %gap : index
      %shift = scf.if %inside -> i1 {
        %left = arith.subi %j, %gap : index
        %u = memref.load %a[%left] : memref<100000xi32>
        %larger = arith.cmpi sgt, %u, %v : i32
        scf.yield %larger : i1
      } else {
        scf.yield %false : i1
      }
      scf.condition(%shift) %j : index
    } do {
    ^bb0(%j: index):
      %left = arith.subi %j, %gap : index
      %u = memref.load %a[%left] : memref<100000xi32>
      memref.store %u, %a[%j] : memref<100000xi32>
      scf.yield %left : index
    }
    memref.store %v, %a[%hole] : memref<100000xi32>
  }
  %next = arith.divui %gap, %c3 : index
  scf.yield %next : index
}""",
    )

    yield loops(
        "loops-vector-fir",
        "64-tap f32 filter over 500000 samples in the vector dialect, with a partial last "
        "vector; 64 MFLOP.",
        "y x taps",
        [(500000,), (500063,), (64,)],
        "f32",
        """
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c64 = arith.constant 64 : index
%n = arith.constant 500000 : index
%pad = arith.constant 0.0 : f32
%zeros = arith.constant dense<0.0> : vector<64xf32>
scf.for %i = %c0 to %n step %c64 {
  %sum = scf.for %k = %c0 to %c64 step %c1 iter_args(%acc = %zeros) -> vector<64xf32> {
    %at = arith.addi %i, %k : index
    %window = vector.transfer_read %x[%at], %pad : memref<500063xf32>, vector<64xf32>
    %tap = memref.load %taps[%k] : memref<64xf32>
    %spread = vector.broadcast %tap : f32 to vector<64xf32>
    %next = vector.fma %window, %spread, %acc : vector<64xf32>
    scf.yield %next : vector<64xf32>
  }
  vector.transfer_write %sum, %y[%i] : vector<64xf32>, memref<500000xf32>
}""",
    )
