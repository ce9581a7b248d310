"""The kernels on sparse tensors."""

from collections.abc import Iterator

from kernels.harness import (
    Program,
    Shape,
    checksum_fn,
    dense_check,
    dense_input,
    indent,
    kernel_fn,
    main_fn,
    program,
    random_fn,
    randomize_fn,
    tensor,
    weigh,
)
from kernels.linalg import filled, generic, zero


def sparse_checksum_fn(t: str, elem: str, n: int) -> str:
    return f"""
// Dot product with signed weights that depend on coordinates and storage order.
func.func private @checksum(%t: {t}) -> f64 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant {n} : index
  %zero = arith.constant 0.0 : f64
  %seed = arith.constant 99 : i32
  %pos = sparse_tensor.positions %t {{level = 1 : index}} : {t} to memref<?xi32>
  %crd = sparse_tensor.coordinates %t {{level = 1 : index}} : {t} to memref<?xi32>
  %val = sparse_tensor.values %t : {t} to memref<?x{elem}>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %zero) -> f64 {{
    %i1 = arith.addi %i, %c1 : index
    %lo32 = memref.load %pos[%i] : memref<?xi32>
    %hi32 = memref.load %pos[%i1] : memref<?xi32>
    %lo = arith.index_cast %lo32 : i32 to index
    %hi = arith.index_cast %hi32 : i32 to index
    %base = arith.muli %i, %n : index
    %inner = scf.for %p = %lo to %hi step %c1 iter_args(%sum = %outer) -> f64 {{
      %j32 = memref.load %crd[%p] : memref<?xi32>
      %j = arith.index_cast %j32 : i32 to index
      %ij = arith.addi %base, %j : index
      %key = arith.addi %ij, %p : index
      %v = memref.load %val[%p] : memref<?x{elem}>
{indent(weigh(elem, "%key"), 6)}
    }}
    scf.yield %inner : f64
  }}
  return %r : f64
}}
"""


PATTERN = """
// Positions of a compressed level. Row i has base + spread / (1 + hash % 256)
// entries: mostly short rows and a few long ones.
func.func private @positions(%rows: index, %base: i32, %spread: i32, %stream: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %mask = arith.constant 255 : i32
  %seed = func.call @opaque(%stream) : (i32) -> i32
  %size = arith.addi %rows, %c1 : index
  %empty = tensor.empty(%size) : tensor<?xi32>
  %first = tensor.insert %zero into %empty[%c0] : tensor<?xi32>
  %r:2 = scf.for %i = %c0 to %rows step %c1 iter_args(%t = %first, %at = %zero) -> (tensor<?xi32>, i32) {
    %h = func.call @hash(%i, %seed) : (index, i32) -> i32
    %low = arith.andi %h, %mask : i32
    %rank = arith.addi %low, %one : i32
    %extra = arith.divui %spread, %rank : i32
    %len = arith.addi %base, %extra : i32
    %end = arith.addi %at, %len : i32
    %i1 = arith.addi %i, %c1 : index
    %next = tensor.insert %end into %t[%i1] : tensor<?xi32>
    scf.yield %next, %end : tensor<?xi32>, i32
  }
  return %r#0 : tensor<?xi32>
}

// Sorted, distinct coordinates: a row of n entries takes one from each n-th of the columns.
func.func private @coordinates(%pos: tensor<?xi32>, %cols: i32, %stream: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = func.call @opaque(%stream) : (i32) -> i32
  %size = tensor.dim %pos, %c0 : tensor<?xi32>
  %rows = arith.subi %size, %c1 : index
  %nnz32 = tensor.extract %pos[%rows] : tensor<?xi32>
  %nnz = arith.index_cast %nnz32 : i32 to index
  %empty = tensor.empty(%nnz) : tensor<?xi32>
  %r = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %empty) -> tensor<?xi32> {
    %i1 = arith.addi %i, %c1 : index
    %lo32 = tensor.extract %pos[%i] : tensor<?xi32>
    %hi32 = tensor.extract %pos[%i1] : tensor<?xi32>
    %len = arith.subi %hi32, %lo32 : i32
    %width = arith.divui %cols, %len : i32
    %lo = arith.index_cast %lo32 : i32 to index
    %hi = arith.index_cast %hi32 : i32 to index
    %row = scf.for %p = %lo to %hi step %c1 iter_args(%t = %outer) -> tensor<?xi32> {
      %p32 = arith.index_cast %p : index to i32
      %k = arith.subi %p32, %lo32 : i32
      %start = arith.muli %k, %width : i32
      %h = func.call @hash(%p, %seed) : (index, i32) -> i32
      %offset = arith.remui %h, %width : i32
      %j = arith.addi %start, %offset : i32
      %next = tensor.insert %j into %t[%p] : tensor<?xi32>
      scf.yield %next : tensor<?xi32>
    }
    scf.yield %row : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
"""


ENCODINGS = {
    "#CSR": "(i, j) -> (i : dense, j : compressed)",
    "#CSC": "(i, j) -> (j : dense, i : compressed)",
    "#CSF": "(i, j, k) -> (i : compressed, j : compressed, k : compressed)",
}
I32S = "tensor<?xi32>"


def level(v: str, rows: str, cols: int, base: int, spread: int, seed: int) -> str:
    return f"""{v}_base = arith.constant {base} : i32
{v}_spread = arith.constant {spread} : i32
{v}_cols = arith.constant {cols} : i32
{v}_pos_seed = arith.constant {seed} : i32
{v}_crd_seed = arith.constant {seed + 1} : i32
{v}_pos = func.call @positions({rows}, {v}_base, {v}_spread, {v}_pos_seed) : (index, i32, i32, i32) -> {I32S}
{v}_crd = func.call @coordinates({v}_pos, {v}_cols, {v}_crd_seed) : ({I32S}, i32, i32) -> {I32S}
{v}_nnz = tensor.dim {v}_crd, %c0 : {I32S}
"""


def values(v: str, elem: str, seed: int) -> str:
    t = f"memref<?x{elem}>"
    return (
        f"{v}_val_seed = arith.constant {seed} : i32\n"
        f"{v}_buffer = memref.alloc({v}_nnz) : {t}\n"
        f"func.call @randomize({v}_buffer, {v}_val_seed) : ({t}, i32) -> ()\n"
    )


def csr_parts(v: str, n: int, base: int, spread: int, elem: str, seed: int) -> str:
    return level(v, "%n", n, base, spread, seed) + values(v, elem, seed + 2)


def assemble(v: str, levels: tuple[str, ...], t: str, elem: str) -> str:
    arrays = ", ".join(f"{name}_pos, {name}_crd" for name in levels)
    return (
        f"{v}_val = bufferization.to_tensor {v}_buffer restrict : memref<?x{elem}> to tensor<?x{elem}>\n"
        f"{v} = sparse_tensor.assemble ({arrays}), {v}_val\n"
        f"    : ({', '.join([I32S] * 2 * len(levels))}), tensor<?x{elem}> to {t}\n"
    )


def sparse(
    name: str,
    about: str,
    names: str,
    types: list[str],
    result: str,
    body: str,
    n: int,
    elem: str,
    setup: str,
    args: str,
    out: Shape | None = None,
    levels: tuple[str, ...] = ("%a",),
) -> Program:
    """The first operand is assembled anew, untimed, from the perturbed values.

    `out` is the shape of a dense result; a sparse result is n x n.
    """
    before = f"memref.store %poke, %a_buffer[%c0] : memref<?x{elem}>\n" + assemble(
        "%a", levels, types[0], elem
    )
    check = (
        dense_check(out, elem)
        if out
        else f"%check = func.call @checksum(%result) : ({result}) -> f64"
    )
    main = main_fn(
        f"%n = arith.constant {n} : index\n" + setup,
        elem,
        before,
        f"%result = func.call @kernel({args}) : ({', '.join(types)}) -> {result}",
        check + f"\nbufferization.dealloc_tensor %result : {result}",
    )
    kernel = kernel_fn(names, types, result, body + f"\nreturn %r : {result}")
    aliases = "".join(
        f"{a} = #sparse_tensor.encoding<{{\n  map = {m},\n  posWidth = 32, crdWidth = 32\n}}>\n\n"
        for a, m in ENCODINGS.items()
        if a in kernel
    )
    return program(
        name,
        about,
        aliases + kernel,
        main,
        [
            PATTERN,
            randomize_fn(elem),
            *([random_fn(elem)] if "@random_" in setup else []),
            checksum_fn(elem, "tensor") if out else sparse_checksum_fn(result, elem, n),
        ],
    )


def sparse_kernels() -> Iterator[Program]:
    def square(n: int, elem: str, encoding: str = "#CSR") -> str:
        return f"tensor<{n}x{n}x{elem}, {encoding}>"

    n = 100000
    a, v = square(n, "f64"), tensor((n,), "f64")
    yield sparse(
        "sparse-spmv",
        "CSR times a vector; f64, 100000 rows of 6 to 516 entries, 1.6 M in all.",
        "a x",
        [a, v],
        v,
        zero("f64")
        + filled("%init", (n,), "f64")
        + f"%r = linalg.matvec ins(%a, %x : {a}, {v})\n    outs(%init : {v}) -> {v}",
        n,
        "f64",
        csr_parts("%a", n, 4, 512, "f64", 10) + dense_input("%x", (n,), "f64", 2),
        "%a, %x",
        (n,),
    )

    n = 20000
    a, d = square(n, "f32"), (n, 64)
    t = tensor(d)
    yield sparse(
        "sparse-spmm",
        "CSR times a dense matrix of 64 columns; f32, 20000 rows, 0.3 M entries.",
        "a b",
        [a, t],
        t,
        zero()
        + filled("%init", d)
        + f"%r = linalg.matmul ins(%a, %b : {a}, {t})\n    outs(%init : {t}) -> {t}",
        n,
        "f32",
        csr_parts("%a", n, 4, 512, "f32", 10) + dense_input("%b", d, "f32", 2),
        "%a, %b",
        d,
    )

    yield sparse(
        "sparse-sddmm",
        "Sampled dense product r(i,j) = s(i,j) * sum(a(i,k) * b(j,k)) into CSR; "
        "f32, 20000 rows, 0.3 M entries, depth 64.",
        "s a b",
        [a, t, t],
        a,
        f"%empty = tensor.empty() : {a}\n"
        + generic(
            "%r",
            "i, j, k",
            [("%s", a, "i, j"), ("%a", t, "i, k"), ("%b", t, "j, k")],
            ("%empty", a, "i, j"),
            "e p q acc",
            "%0 = arith.mulf %p, %q : f32\n%1 = arith.mulf %e, %0 : f32\n"
            "%2 = arith.addf %acc, %1 : f32\nlinalg.yield %2 : f32",
        ).rstrip(),
        n,
        "f32",
        csr_parts("%a", n, 4, 512, "f32", 10)
        + dense_input("%u", d, "f32", 2)
        + "\n"
        + dense_input("%v", d, "f32", 3),
        "%a, %u, %v",
    )

    def pair(n: int, base: int, spread: int) -> str:
        return (
            csr_parts("%a", n, base, spread, "f64", 10)
            + csr_parts("%b", n, base, spread, "f64", 20)
            + assemble("%b", ["%b"], square(n, "f64"), "f64")
        )

    n = 15000
    a = square(n, "f64")
    yield sparse(
        "sparse-spgemm",
        "CSR times CSR into sorted CSR; f64, 15000 rows of about 9 entries each side.",
        "a b",
        [a, a],
        a,
        f"%empty = tensor.empty() : {a}\n"
        f"%r = linalg.matmul ins(%a, %b : {a}, {a})\n    outs(%empty : {a}) -> {a}",
        n,
        "f64",
        pair(n, 6, 128),
        "%a, %b",
    )

    n = 50000
    a = square(n, "f64")
    yield sparse(
        "sparse-add",
        "CSR plus CSR into CSR; f64, 50000 rows, 0.5 M entries each side.",
        "a b",
        [a, a],
        a,
        f"%empty = tensor.empty() : {a}\n"
        + generic(
            "%r",
            "i, j",
            [("%a", a, "i, j"), ("%b", a, "i, j")],
            ("%empty", a, "i, j"),
            "p q unused",
            "%0 = arith.addf %p, %q : f64\nlinalg.yield %0 : f64",
            "f64",
        ).rstrip(),
        n,
        "f64",
        pair(n, 4, 256),
        "%a, %b",
    )

    csc = square(n, "f64", "#CSC")
    yield sparse(
        "sparse-csr-to-csc",
        "Conversion from CSR to CSC; f64, 50000 rows, 0.5 M entries.",
        "a",
        [a],
        csc,
        f"%r = sparse_tensor.convert %a : {a} to {csc}",
        n,
        "f64",
        csr_parts("%a", n, 4, 256, "f64", 10),
        "%a",
    )

    n = 4000
    a, d = f"tensor<{n}x{n}x{n}xf32, #CSF>", (n, 32)
    t = tensor(d)
    top = f"""%top_pos_fixed = arith.constant dense<[0, {n}]> : tensor<2xi32>
%top_pos = tensor.cast %top_pos_fixed : tensor<2xi32> to {I32S}
%top_empty = tensor.empty(%n) : {I32S}
%top_crd = scf.for %i = %c0 to %n step %c1 iter_args(%t = %top_empty) -> {I32S} {{
  %i32 = arith.index_cast %i : index to i32
  %next = tensor.insert %i32 into %t[%i] : {I32S}
  scf.yield %next : {I32S}
}}
"""
    yield sparse(
        "sparse-mttkrp",
        "r(i,l) = sum(t(i,j,k) * b(j,l) * c(k,l)) for a 4000^3 CSF tensor; "
        "f32, 0.1 M fibers, 0.7 M entries, rank 32.",
        "t b c",
        [a, t, t],
        t,
        zero()
        + filled("%init", d)
        + generic(
            "%r",
            "i, j, k, l",
            [("%t", a, "i, j, k"), ("%b", t, "j, l"), ("%c", t, "k, l")],
            ("%init", t, "i, l"),
            "e p q acc",
            "%0 = arith.mulf %e, %q : f32\n%1 = arith.mulf %0, %p : f32\n"
            "%2 = arith.addf %acc, %1 : f32\nlinalg.yield %2 : f32",
        ).rstrip(),
        n,
        "f32",
        top
        + level("%fibers", "%n", n, 16, 512, 20)
        + level("%a", "%fibers_nnz", n, 4, 128, 10)
        + values("%a", "f32", 12)
        + dense_input("%b", d, "f32", 2)
        + "\n"
        + dense_input("%c", d, "f32", 3),
        "%a, %b, %c",
        d,
        ("%top", "%fibers", "%a"),
    )
