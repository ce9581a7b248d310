"""usage: cases.py integers|small-floats|math|spirv-formulas PROGRAM EXPECTED

Writes a program that applies ops to edge values, and the output that Python computes for it. Each
op runs on constants, where it folds, and on a table that hides them from the folder.
"""

import ctypes
import itertools
import math
import struct
import sys
from fractions import Fraction
from pathlib import Path

functions, expected = [], []


def add_case(op, operand_types, result_type, rows):
    """`op` has {0}, {1}... for its operands. A row is their literals, and then what is printed."""
    name, count = f"case{len(functions)}", len(rows)
    names = [f"%a{i}" for i in range(len(operand_types))]
    head, body = [], []
    for i, kind in enumerate(operand_types):
        values = ", ".join(row[i] for row in rows)
        table = f"memref<{count}x{kind}>"
        head.append(f'memref.global "private" @{name}_{i} : {table} = dense<[{values}]>')
        body.append(f"%t{i} = memref.get_global @{name}_{i} : {table}")
        body.append(f"%a{i} = memref.load %t{i}[%i] : {table}")
    results = "%r_low, %r" if "_extended" in op else "%r"
    show = f"{results} = {op.format(*names)}\nvector.print %r : {result_type}"
    lines = [*head, f"func.func @{name}() {{", f'vector.print str "{op.format(*names)}\\n"']
    lines += [f"affine.for %i = 0 to {count} {{", *body, show, "}"]
    for n, row in enumerate(rows):
        text = [f"%a{i} = arith.constant {row[i]} : {kind}" for i, kind in enumerate(operand_types)]
        lines.append("\n".join([*text, show]).replace("%a", f"%a{n}_").replace("%r", f"%r{n}"))
    functions.append("\n".join([*lines, "return", "}"]))
    expected.extend([op.format(*names), *[row[-1] for row in rows] * 2])


def signed(value, width):
    return (value + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def truncated(a, b):
    return math.trunc(Fraction(a, b))


def integer_power(a, b, width):
    return pow(a, abs(b), 1 << width) if b >= 0 or abs(a) == 1 else 0


def integer_ops(w):
    """Each takes signed operands, and gives None where the op is undefined."""

    def u(x):
        return x % (1 << w)

    def division(compute):
        return lambda a, b: compute(a, b) if b and (a, b) != (-(1 << w - 1), -1) else None

    def shift(compute):
        return lambda a, b: compute(a, u(b)) if u(b) < w else None

    return {
        "arith.divsi": division(truncated),
        "arith.remsi": lambda a, b: a - b * truncated(a, b) if b else None,
        "arith.floordivsi": division(lambda a, b: a // b),
        "arith.ceildivsi": division(lambda a, b: -(-a // b)),
        "arith.ceildivui": lambda a, b: -(-u(a) // u(b)) if b else None,
        "arith.remui": lambda a, b: u(a) % u(b) if b else None,
        "arith.shli": shift(lambda a, b: a << b),
        "arith.shrsi": shift(lambda a, b: a >> b),
        "arith.shrui": shift(lambda a, b: u(a) >> b),
        "arith.muli": lambda a, b: a * b,
        "arith.minui": lambda a, b: min(u(a), u(b)),
        "arith.maxsi": max,
        "math.ipowi": lambda a, b: integer_power(a, b, w) if a or b >= 0 else None,
        "arith.mulsi_extended": lambda a, b: a * b >> w,
        "arith.mului_extended": lambda a, b: u(a) * u(b) >> w,
        "math.absi": abs,
        "math.ctlz": lambda a: w - u(a).bit_length(),
        "math.cttz": lambda a: (a & -a).bit_length() - 1 if a else w,
        "math.ctpop": lambda a: bin(u(a)).count("1"),
    }


def integers():
    for width in (3, 33, 64, 130, 515, 640):
        top, kind = 1 << width - 1, f"i{width}"
        for op, compute in integer_ops(width).items():
            if width > 512 and not any(word in op for word in ("muli", "div", "rem")):
                continue
            arity = 1 if op.startswith(("math.a", "math.c")) else 2
            rows = [
                (*map(str, args), str(signed(compute(*args), width)))
                for args in itertools.product((-top, -1, 0, 2, top - 1), repeat=arity)
                if compute(*args) is not None
            ]
            operands = ", ".join(f"{{{i}}}" for i in range(arity))
            add_case(f"{op} {operands} : {kind}", [kind] * arity, kind, rows)


def bits_of(value, code):
    return "0x" + struct.pack(">" + code, value).hex()


def shown(value):
    return "nan" if math.isnan(value) else f"{value:g}"


# The exponent and fraction bits, the bias, and the bits of the largest number.
SMALL_FLOATS = {
    "f8E5M2": (5, 2, 15, 0x7B),
    "f8E4M3": (4, 3, 7, 0x77),
    "f8E3M4": (3, 4, 3, 0x6F),
    "f8E4M3FN": (4, 3, 7, 0x7E),
    "f8E5M2FNUZ": (5, 2, 16, 0x7F),
    "f8E4M3B11FNUZ": (4, 3, 11, 0x7F),
    "f6E2M3FN": (2, 3, 1, 0x1F),
    "f4E2M1FN": (2, 1, 1, 0x7),
    "tf32": (8, 10, 127, 0x3FBFF),
}


def small_floats():
    for name, (_, fraction, bias, largest) in SMALL_FLOATS.items():

        def value(bits, fraction=fraction, bias=bias):
            exponent, digits = bits >> fraction, bits % (1 << fraction)
            return math.ldexp(
                digits + (exponent and 1 << fraction), max(exponent, 1) - bias - fraction
            )

        rows = []
        for low in (0, 1, (1 << fraction) - 1, 1 << fraction, largest - 2, largest - 1):
            middle = (value(low) + value(low + 1)) / 2
            rows.append((middle, value(low + low % 2)))
            rows.append((math.nextafter(middle, 0), value(low)))
            rows.append((-math.nextafter(middle, math.inf), -value(low + 1)))
        has_infinity = "FN" not in name
        overflow = math.inf if has_infinity else math.nan if "f8" in name else value(largest)
        rows += [(1e300, overflow), (math.inf, overflow)]
        inward = [(-1e300, -value(largest)), (value(3) * 0.99, value(2))]
        down = [(-1e-300, -value(1)), (-1e300, -overflow), (value(3), value(3))]
        for mode, cases in {"": rows, "toward_zero": inward, "downward": down}.items():
            printed = [(bits_of(x, "d"), shown(y)) for x, y in cases]
            add_case(f"arith.truncf {{0}} {mode} : f64 to {name}", ["f64"], name, printed)


EDGES = (0.0, -0.0, 0.5, -2.5, 3.0, 1e30, -1e30, math.inf, -math.inf, math.nan)
UNARY = (
    "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log "
    "log10 log1p log2 round roundeven sin sinh sqrt tan tanh trunc"
)
LIBM = ctypes.CDLL("libm.so.6")


def add_float_case(op, kind, compute, arity, result=None):
    code, edges = "f" if kind == "f32" else "d", EDGES if arity == 1 else EDGES[::3] + (-2.5,)
    rows = [
        (*(bits_of(x, code) for x in args), shown(compute(*args)))
        for args in itertools.product(edges[: len(edges) if arity < 3 else 3], repeat=arity)
    ]
    operands = ", ".join(f"{{{i}}}" for i in range(arity))
    add_case(f"math.{op} {operands} : {kind}", [kind] * arity, result or kind, rows)


def libm_function(op, kind, arity):
    name = {"absf": "fabs", "powf": "pow"}.get(op, op) + ("f" if kind == "f32" else "")
    real = ctypes.c_float if kind == "f32" else ctypes.c_double
    return ctypes.CFUNCTYPE(real, *[real] * arity)((name, LIBM))


def reciprocal_root(x):
    if x == 0:
        return math.copysign(math.inf, x)
    return 1 / math.sqrt(x) if x > 0 else math.nan


def math_ops():
    arities = dict.fromkeys(UNARY.split(), 1) | {"atan2": 2, "copysign": 2, "powf": 2, "fma": 3}
    for kind in ("f32", "f64"):
        for op, arity in arities.items():
            add_float_case(op, kind, libm_function(op, kind, arity), arity)
        add_float_case("rsqrt", kind, reciprocal_root, 1)
        for test in (math.isnan, math.isinf, math.isfinite):
            add_float_case(test.__name__, kind, test, 1, "i1")
        add_float_case("isnormal", kind, lambda x: x != 0 and math.isfinite(x), 1, "i1")


def spirv_formulas():
    """The ops for which upstream writes a formula that is exact."""
    for op, arity in {"round": 1, "copysign": 2}.items():
        add_float_case(op, "f32", libm_function(op, "f32", arity), arity)
    rows = [("-2.0", "3.0", "-8"), ("-2.0", "0.5", "nan"), ("-0.5", "1.0e30", "0")]
    add_case("math.powf {0}, {1} : f32", ["f32"] * 2, "f32", rows)
    rows = [("0", "32"), ("1", "31"), ("256", "23"), ("-1", "0")]
    add_case("math.ctlz {0} : i32", ["i32"], "i32", rows)


{
    "integers": integers,
    "small-floats": small_floats,
    "math": math_ops,
    "spirv-formulas": spirv_formulas,
}[sys.argv[1]]()
calls = [f"func.call @case{i}() : () -> ()" for i in range(len(functions))]
Path(sys.argv[2]).write_text("\n".join([*functions, "func.func @main() {", *calls, "return", "}"]))
Path(sys.argv[3]).write_text("".join(line + "\n" for line in expected))
