"""What surrounds each kernel: inputs, a checksum and the timing loop, as in library/bench.h."""

import math
import textwrap
from typing import NamedTuple

Shape = tuple[int, ...]


class Program(NamedTuple):
    name: str
    text: str


def indent(text: str, n: int = 2) -> str:
    return textwrap.indent(text.strip("\n"), " " * n)


def shape(dims: Shape, elem: str) -> str:
    return "x".join([str(d) for d in dims] + [elem])


def tensor(dims: Shape, elem: str = "f32") -> str:
    return f"tensor<{shape(dims, elem)}>"


COMMON = """
func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printNewline()

func.func private @hash(%i: index, %seed: i32) -> i32 {
  %k0 = arith.constant 0x1E3779B1 : i32
  %k1 = arith.constant 0x7FEB352D : i32
  %k2 = arith.constant 0x2C1B3C6D : i32
  %s15 = arith.constant 15 : i32
  %s16 = arith.constant 16 : i32
  %0 = arith.index_cast %i : index to i32
  %1 = arith.muli %seed, %k0 : i32
  %2 = arith.addi %0, %1 : i32
  %3 = arith.shrui %2, %s16 : i32
  %4 = arith.xori %2, %3 : i32
  %5 = arith.muli %4, %k1 : i32
  %6 = arith.shrui %5, %s15 : i32
  %7 = arith.xori %5, %6 : i32
  %8 = arith.muli %7, %k2 : i32
  %9 = arith.shrui %8, %s16 : i32
  %10 = arith.xori %8, %9 : i32
  return %10 : i32
}

// In (-1, 1), never zero, exact in f32.
func.func private @uniform(%i: index, %seed: i32) -> f64 {
  %s8 = arith.constant 8 : i32
  %odd = arith.constant 1 : i32
  %scale = arith.constant 8388608.0 : f64
  %0 = func.call @hash(%i, %seed) : (index, i32) -> i32
  %1 = arith.shrsi %0, %s8 : i32
  %2 = arith.ori %1, %odd : i32
  %3 = arith.sitofp %2 : i32 to f64
  %4 = arith.divf %3, %scale : f64
  return %4 : f64
}

// n, in a form that is known only at run time.
func.func private @opaque(%n: i32) -> i32 {
  %zero = arith.constant 0.0 : f64
  %other = arith.constant 0 : i32
  %now = func.call @rtclock() : () -> f64
  %never = arith.cmpf olt, %now, %zero : f64
  %r = arith.select %never, %other, %n : i32
  return %r : i32
}
"""


def draw(elem: str, dst: str, index: str, seed: str) -> str:
    """Defines `dst` as pseudo-random element number `index`."""
    if elem == "f64":
        return f"{dst} = func.call @uniform({index}, {seed}) : (index, i32) -> f64"
    if elem == "f32":
        return (
            f"{dst}_wide = func.call @uniform({index}, {seed}) : (index, i32) -> f64\n"
            f"{dst} = arith.truncf {dst}_wide : f64 to f32"
        )
    if elem == "i32":
        return f"{dst} = func.call @hash({index}, {seed}) : (index, i32) -> i32"
    return (
        f"{dst}_wide = func.call @hash({index}, {seed}) : (index, i32) -> i32\n"
        f"{dst} = arith.trunci {dst}_wide : i32 to {elem}"
    )


def random_fn(elem: str) -> str:
    t = f"tensor<?x{elem}>"
    return f"""
func.func private @random_{elem}(%n: index, %stream: i32) -> {t} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = func.call @opaque(%stream) : (i32) -> i32
  %empty = tensor.empty(%n) : {t}
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %empty) -> {t} {{
{indent(draw(elem, "%v", "%i", "%seed"), 4)}
    %next = tensor.insert %v into %t[%i] : {t}
    scf.yield %next : {t}
  }}
  return %r : {t}
}}
"""


def randomize_fn(elem: str) -> str:
    t = f"memref<?x{elem}>"
    return f"""
func.func private @randomize(%m: {t}, %stream: i32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = func.call @opaque(%stream) : (i32) -> i32
  %n = memref.dim %m, %c0 : {t}
  scf.for %i = %c0 to %n step %c1 {{
{indent(draw(elem, "%v", "%i", "%seed"), 4)}
    memref.store %v, %m[%i] : {t}
  }}
  return
}}
"""


def weigh(elem: str, position: str) -> str:
    """Yields %sum + %v * weight(position), in any order as for the libraries.

    A slower checksum would give other users of a shared cache more time to evict the inputs.
    """
    cast = {
        "f32": "%wide = arith.extf %v : f32 to f64\n",
        "f64": "",
        "i32": "// Only the low bits: they differ between nearly equal values.\n"
        "%low = arith.trunci %v : i32 to i16\n%wide = arith.sitofp %low : i16 to f64\n",
    }[elem]
    return f"""{cast}%w = func.call @uniform({position}, %seed) : (index, i32) -> f64
%term = arith.mulf {"%wide" if cast else "%v"}, %w : f64
%next = arith.addf %sum, %term fastmath<reassoc> : f64
scf.yield %next : f64"""


def checksum_fn(elem: str, kind: str) -> str:
    t = f"{kind}<?x{elem}>"
    load = "tensor.extract" if kind == "tensor" else "memref.load"
    return f"""
// Dot product with pseudo-random signed weights.
func.func private @checksum(%t: {t}) -> f64 {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %seed = arith.constant 99 : i32
  %n = {kind}.dim %t, %c0 : {t}
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f64 {{
    %v = {load} %t[%i] : {t}
{indent(weigh(elem, "%i"), 4)}
  }}
  return %r : f64
}}
"""


def main_fn(
    setup: str,
    elem: str,
    before: str,
    call: str,
    after: str,
    carried: tuple[str, str] | None = None,
) -> str:
    """`before` stores %poke in an input, `call` is timed, `after` defines %check.

    `carried` is (initial value, type) of a tensor that `before` turns from %cur to %poked.
    """
    init, t = carried or (None, None)
    arg = f", %cur = {init}" if carried else ""
    cur, poked, more = (", %cur", ", %poked", f", {t}") if carried else ("", "", "")
    block = f", %cur: {t}" if carried else ""
    types = f"index, f64, f64, f64{more}"
    return f"""
// One warm-up call, then at least 4 timed calls and at least 0.5 s. One input
// element alternates between two values, so the mid-range of all checksums
// does not depend on the number of calls. Prints it, then the best time.
func.func @main() {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %min_calls = arith.constant 5 : index
  %min_seconds = arith.constant 0.5 : f64
  %half = arith.constant 0.5 : f64
  %huge = arith.constant 1.0e300 : f64
  %tiny = arith.constant -1.0e300 : f64
  %poke_seed = arith.constant 98 : i32

{indent(setup)}

  %start = func.call @rtclock() : () -> f64
  %deadline = arith.addf %start, %min_seconds : f64
  %end:{5 if carried else 4} = scf.while (%call = %c0, %best = %huge, %low = %huge, %high = %tiny{arg})
      : ({types}) -> ({types}) {{
    %now = func.call @rtclock() : () -> f64
    %early = arith.cmpf olt, %now, %deadline : f64
    %few = arith.cmpi ult, %call, %min_calls : index
    %again = arith.ori %early, %few : i1
    scf.condition(%again) %call, %best, %low, %high{cur} : {types}
  }} do {{
  ^bb0(%call: index, %best: f64, %low: f64, %high: f64{block}):
    %parity = arith.andi %call, %c1 : index
{indent(draw(elem, "%poke", "%parity", "%poke_seed"), 4)}
{indent(before, 4)}

    %t0 = func.call @rtclock() : () -> f64
{indent(call, 4)}
    %t1 = func.call @rtclock() : () -> f64

{indent(after, 4)}
    %elapsed = arith.subf %t1, %t0 : f64
    %warm_up = arith.cmpi eq, %call, %c0 : index
    %counted = arith.select %warm_up, %huge, %elapsed : f64
    %next_best = arith.minimumf %best, %counted : f64
    %next_low = arith.minimumf %low, %check : f64
    %next_high = arith.maximumf %high, %check : f64
    %next_call = arith.addi %call, %c1 : index
    scf.yield %next_call, %next_best, %next_low, %next_high{poked} : {types}
  }}

  %range = arith.addf %end#2, %end#3 : f64
  %mid = arith.mulf %range, %half : f64
  func.call @printF64(%mid) : (f64) -> ()
  func.call @printNewline() : () -> ()
  func.call @printF64(%end#1) : (f64) -> ()
  func.call @printNewline() : () -> ()
  return
}}
"""


def program(name: str, about: str, kernel: str, main: str, helpers: list[str]) -> Program:
    head = "\n".join("// " + line for line in textwrap.wrap(about, 88))
    parts = [head, kernel, "// ---- Harness", main, *helpers, COMMON]
    return Program(name, "\n\n".join(p.strip("\n") for p in parts) + "\n")


def groups(dims: Shape) -> str:
    return "[[" + ", ".join(str(i) for i in range(len(dims))) + "]]"


def reshape_from_flat(kind: str, dst: str, flat: str, dims: Shape, elem: str) -> str:
    n, t = math.prod(dims), f"{kind}<{shape(dims, elem)}>"
    if len(dims) == 1:
        return f"{dst} = {kind}.cast {flat} : {kind}<?x{elem}> to {t}"
    return (
        f"{dst}_sized = {kind}.cast {flat} : {kind}<?x{elem}> to {kind}<{n}x{elem}>\n"
        f"{dst} = {kind}.expand_shape {dst}_sized {groups(dims)} output_shape {list(dims)}"
        f" : {kind}<{n}x{elem}> into {t}"
    )


def dense_input(v: str, dims: Shape, elem: str, seed: int) -> str:
    return (
        f"{v}_size = arith.constant {math.prod(dims)} : index\n"
        f"{v}_seed = arith.constant {seed} : i32\n"
        f"{v}_flat = func.call @random_{elem}({v}_size, {v}_seed) : (index, i32) -> tensor<?x{elem}>\n"
        + reshape_from_flat("tensor", v, f"{v}_flat", dims, elem)
    )


def dense_check(dims: Shape, elem: str) -> str:
    n, src, text = math.prod(dims), "%result", ""
    if len(dims) > 1:
        text = (
            f"%line = tensor.collapse_shape %result {groups(dims)}"
            f" : {tensor(dims, elem)} into tensor<{n}x{elem}>\n"
        )
        src = "%line"
    return (
        text + f"%flat = tensor.cast {src} : tensor<{n}x{elem}> to tensor<?x{elem}>\n"
        f"%check = func.call @checksum(%flat) : (tensor<?x{elem}>) -> f64"
    )


def kernel_fn(names: str, types: list[str], result: str | None, body: str) -> str:
    args = ", ".join(f"%{n}: {t}" for n, t in zip(names.split(), types, strict=True))
    arrow = f" -> {result}" if result else ""
    return f"func.func @kernel({args}){arrow}\n    attributes {{no_inline}} {{\n{indent(body)}\n}}"


def dense(
    name: str,
    about: str,
    names: str,
    ins: list[Shape],
    out: Shape,
    body: str,
    elem: str = "f32",
    out_elem: str | None = None,
) -> Program:
    """Static tensors in, a tensor out. Input number i uses seed i + 1."""
    out_elem = out_elem or elem
    types, result = [tensor(d, elem) for d in ins], tensor(out, out_elem)
    setup = "\n".join(dense_input(f"%in{i}", d, elem, i + 1) for i, d in enumerate(ins))
    args = ", ".join(["%poked"] + [f"%in{i}" for i in range(1, len(ins))])
    main = main_fn(
        setup,
        elem,
        f"%poked = tensor.insert %poke into %cur[{', '.join(['%c0'] * len(ins[0]))}] : {types[0]}",
        f"%result = func.call @kernel({args}) : ({', '.join(types)}) -> {result}",
        dense_check(out, out_elem),
        ("%in0", types[0]),
    )
    return program(
        name,
        about,
        kernel_fn(names, types, result, body + f"\nreturn %r : {result}"),
        main,
        [random_fn(elem), checksum_fn(out_elem, "tensor")],
    )
