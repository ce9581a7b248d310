"""Spelling linalg ops."""

from kernels.harness import Program, Shape, dense, indent, tensor

Operand = tuple[str, str, str]  # value, type, subscripts


def filled(v: str, dims: Shape, elem: str = "f32", value: str = "%zero") -> str:
    t = tensor(dims, elem)
    return (
        f"{v}_empty = tensor.empty() : {t}\n"
        f"{v} = linalg.fill ins({value} : {elem}) outs({v}_empty : {t}) -> {t}\n"
    )


def zero(elem: str = "f32") -> str:
    return f"%zero = arith.constant {'0' if elem[0] == 'i' else '0.0'} : {elem}\n"


def generic(
    dst: str, space: str, ins: list[Operand], out: Operand, args: str, body: str, elem: str = "f32"
) -> str:
    """ins/out are (value, type, subscripts); dimensions absent from out are reductions."""
    dims = space.split(", ")
    maps = (",\n" + " " * 21).join(f"affine_map<({space}) -> ({s})>" for _, _, s in ins + [out])
    kinds = ", ".join('"parallel"' if d in out[2].split(", ") else '"reduction"' for d in dims)
    return f"""{dst} = linalg.generic {{
    indexing_maps = [{maps}],
    iterator_types = [{kinds}]}}
    ins({", ".join(v for v, _, _ in ins)} : {", ".join(t for _, t, _ in ins)})
    outs({out[0]} : {out[1]}) {{
^bb0({", ".join(f"%{a}: {elem}" for a in args.split())}):
{indent(body)}
}} -> {out[1]}
"""


def named(
    name: str,
    about: str,
    op: str,
    a: Shape,
    b: Shape,
    out: Shape,
    attrs: str = "",
    elem: str = "f32",
    out_elem: str = "f32",
) -> Program:
    t = tensor(out, out_elem)
    return dense(
        name,
        about,
        "a b",
        [a, b],
        out,
        zero(out_elem)
        + filled("%init", out, out_elem)
        + f"%r = linalg.{op}{attrs}\n    ins(%a, %b : {tensor(a, elem)}, {tensor(b, elem)})\n"
        f"    outs(%init : {t}) -> {t}",
        elem,
        out_elem,
    )


def softmax(dst: str, src: str, dims: Shape) -> str:
    """Softmax along the last dimension; needs %zero."""
    space = ", ".join("hij"[-len(dims) :])
    rows, t, tr = space[:-3], tensor(dims), tensor(dims[:-1])
    return (
        "%lowest = arith.constant -3.40282347E+38 : f32\n"
        f"%full = tensor.empty() : {t}\n"
        + filled("%max0", dims[:-1], value="%lowest")
        + generic(
            "%max",
            space,
            [(src, t, space)],
            ("%max0", tr, rows),
            "e acc",
            "%0 = arith.maximumf %e, %acc : f32\nlinalg.yield %0 : f32",
        )
        + generic(
            "%exp",
            space,
            [(src, t, space), ("%max", tr, rows)],
            ("%full", t, space),
            "e m unused",
            "%0 = arith.subf %e, %m : f32\n%1 = math.exp %0 : f32\nlinalg.yield %1 : f32",
        )
        + filled("%sum0", dims[:-1])
        + generic(
            "%sum",
            space,
            [("%exp", t, space)],
            ("%sum0", tr, rows),
            "e acc",
            "%0 = arith.addf %e, %acc : f32\nlinalg.yield %0 : f32",
        )
        + generic(
            dst,
            space,
            [("%exp", t, space), ("%sum", tr, rows)],
            ("%full", t, space),
            "e s unused",
            "%0 = arith.divf %e, %s : f32\nlinalg.yield %0 : f32",
        )
    )


def mac(elem: str) -> str:
    return f"%0 = arith.mulf %p, %q : {elem}\n%1 = arith.addf %acc, %0 : {elem}\nlinalg.yield %1 : {elem}"
