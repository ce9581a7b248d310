"""usage: folds.py SEED

Prints a program that asserts, for each scalar op, that folding it at edge values gives what computing
it at run time does. Every way of running a program folds alike, so the program makes this comparison itself.
"""

import math
import re
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from program import PRELUDE, Program, listed

OPS_IN_A_PROGRAM = 2
MOST_CASES = 40

INTEGERS = "i1 i4 i8 i13 i16 i32 i64 index".split()
FLOATS = "f16 bf16 f32 f64".split()


def width(kind):
    return 64 if kind == "index" else int(kind.lstrip("ibf"))


def lowest(kind):
    return -(1 << (width(kind) - 1))


def wrapped(number, kind):
    return (number - lowest(kind)) % (1 << width(kind)) + lowest(kind)


def float_bits(x, kind):
    if kind == "bf16":
        return float_bits(x, "f32") >> 16
    return int.from_bytes(struct.pack({"f16": ">e", "f32": ">f", "f64": ">d"}[kind], x), "big")


def float_value(bits, kind):
    if kind == "bf16":
        return float_value(bits << 16, "f32")
    code = {"f16": ">e", "f32": ">f", "f64": ">d"}[kind]
    return struct.unpack(code, bits.to_bytes(width(kind) // 8, "big"))[0]


def edge_value(p, kind):
    """A signed integer, or the bits of a float."""
    low = lowest(kind)
    if kind in INTEGERS:
        edges = (0, 1, -1, low, low + 1, -low - 1, width(kind) - 1, p.random.randrange(low, -low))
        return wrapped(p.pick(p.pick(*edges), p.random.randint(-9, 9)), kind)
    infinity = float_bits(math.inf, kind)
    plain = float_bits(p.pick(0, 0.5, 1, 1, 1.5, 2, 2.5, 3, 0.1, 127.5, 128, 255.5, 1000), kind)
    edges = (0, 1, infinity - 1, infinity, float_bits(math.nan, kind), p.random.randrange(infinity))
    return p.pick(p.pick(*edges), plain) | p.pick(0, -low)


def literal(number, kind):
    if kind == "i1":
        return "true" if number else "false"
    return str(number) if kind in INTEGERS else f"0x{number:X}"


@dataclass(frozen=True)
class Op:
    text: str  # with {0}, {1} and so on for the operands
    operands: tuple
    result: str
    is_defined: Callable = lambda *_: True


def integer_ops(kind, names):
    """`names` are those of the arith or the index dialect, for the same ops."""
    suffix = f" : {kind}" * (names[0] == "arith.addi")
    conditions = [
        *[lambda a, b: True] * 10,
        *[lambda a, b: b and (a, b) != (lowest(kind), -1)] * 4,
        *[lambda a, b: b] * 3,
        *[lambda a, b: 0 <= b < width(kind)] * 3,
    ]
    for name, is_defined in zip(names, conditions, strict=True):
        yield Op(name + " {0}, {1}" + suffix, (kind, kind), kind, is_defined)


def all_integer_ops(p):
    arith = """addi subi muli andi ori xori maxsi minsi maxui minui divsi remsi floordivsi ceildivsi
        divui remui ceildivui shli shrsi shrui"""
    index = """add sub mul and or xor maxs mins maxu minu divs rems floordivs ceildivs
        divu remu ceildivu shl shrs shru"""
    kind = p.pick(*INTEGERS)
    yield from integer_ops(kind, [f"arith.{name}" for name in arith.split()])
    yield from integer_ops("index", [f"index.{name}" for name in index.split()])
    for test in "eq ne slt sle sgt sge ult ule ugt uge".split():
        compare = p.pick(
            f"arith.cmpi {test}, {{0}}, {{1}} : {kind}", f"index.cmp {test}({{0}}, {{1}})"
        )
        yield Op(compare, ("index" if "index" in compare else kind,) * 2, "i1")
    for name in "absi ctlz cttz ctpop".split():
        yield Op(f"math.{name} {{0}} : {kind}", (kind,), kind)
    yield Op(f"arith.select {{0}}, {{1}}, {{2}} : {kind}", ("i1", kind, kind), kind)


def float_ops(p):
    kind = p.pick(*FLOATS)
    binary = """arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf
        math.atan2 math.copysign math.powf"""
    for name in binary.split():
        yield Op(f"{name} {{0}}, {{1}} : {kind}", (kind, kind), kind)
    zeros = {0, -lowest(kind)}
    for name in ("maxnumf", "minnumf"):
        text = f"arith.{name} {{0}}, {{1}} : {kind}"
        yield Op(text, (kind, kind), kind, lambda a, b: {a, b} != zeros)
    for test in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split():
        yield Op(f"arith.cmpf {test}, {{0}}, {{1}} : {kind}", (kind, kind), "i1")
    unary = """absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor
        log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"""
    for name in ("arith.negf", *(f"math.{name}" for name in unary.split())):
        yield Op(f"{name} {{0}} : {kind}", (kind,), kind)


def casts(p):
    def cast(name, source, result, is_defined=lambda _: True):
        return Op(f"{name} {{0}} : {source} to {result}", (source,), result, is_defined)

    def within(low, high):
        return lambda bits: low - 1 < float_value(bits, real) < high

    narrow, wide = sorted(p.random.sample(INTEGERS[:-1], 2), key=width)
    integer, real = p.pick(narrow, wide), p.pick(*FLOATS)
    short, long = p.pick(("f16", "f32"), ("bf16", "f32"), *((kind, "f64") for kind in FLOATS[:-1]))
    yield cast("arith.extsi", narrow, wide)
    yield cast("arith.extui", narrow, wide)
    yield cast("arith.trunci", wide, narrow)
    yield cast("arith.extf", short, long)
    yield cast("arith.truncf", long, short)
    yield cast("arith.sitofp", integer, real)
    yield cast("arith.uitofp", integer, real)
    yield cast("arith.fptosi", real, integer, within(lowest(integer), -lowest(integer)))
    yield cast("arith.fptoui", real, integer, within(0, -2 * lowest(integer)))
    yield cast("arith.bitcast", f"i{width(real)}", real)
    for name in ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu"):
        yield cast(name, *p.random.sample([integer, "index"], 2))


def affine_ops():
    def apply(name, results, count, is_defined):
        symbols = listed(f"s{i}" for i in range(count))
        operands = listed(f"{{{i}}}" for i in range(count))
        text = f"affine.{name} affine_map<()[{symbols}] -> ({results})>()[{operands}]"
        return Op(text, ("index",) * count, "index", is_defined)

    def is_small(*numbers):
        return numbers[1] > 0 and all(abs(number) < 100 for number in numbers)

    for division in ("floordiv", "ceildiv", "mod"):
        yield apply("apply", f"s0 {division} s1", 2, lambda a, b: b > 0 and a > lowest("index"))
        yield apply("apply", f"(s0 * s2 + s3) {division} s1", 4, is_small)
    for name in ("min", "max"):
        yield apply(name, "s0, s1", 2, lambda a, b: a > lowest("index") < b)


def apply_op(p, op, operands):
    """Each operand is a name or a number. Gives the result's bits, with one value for all NaNs."""
    text, names = op.text, []
    for i, (operand, kind) in enumerate(zip(operands, op.operands, strict=True)):
        if isinstance(operand, int):
            if "affine" in text and p.chance(
                0.5
            ):  # a number in a map is folded elsewhere than an operand is
                text = re.sub(rf"s{i}\b(?=.*\)>)(?!.*->)", f"({operand})", text)
            suffix = f" : {kind}" * (kind != "i1")
            operand = p.value(f"arith.constant {literal(operand, kind)}{suffix}")
        names.append(operand)
    result, kind = p.value(text.format(*names)), op.result
    if kind in FLOATS:
        is_nan = p.value(f"arith.cmpf uno, {result}, {result} : {kind}")
        bits = p.value(f"arith.bitcast {result} : {kind} to i{width(kind)}")
        kind = f"i{width(kind)}"
        result = p.value(f"arith.select {is_nan}, {p.constant(-1, kind)}, {bits} : {kind}")
    if kind == "index":
        return result
    return p.value(f"arith.index_castui {result} : {kind} to index")


def digest(p, total, bits, factor, shift):
    """The odd factor loses no bit, and the shift keeps wrong signs from cancelling."""
    high = p.value(f"arith.shrui {total}, {shift} : index")
    mixed = p.value(f"arith.xori {total}, {high} : index")
    scaled = p.value(f"arith.muli {mixed}, {factor} : index")
    return p.value(f"arith.addi {scaled}, {bits} : index")


def hidden_operands(p, op, cases, case):
    """Loads the operands of the case with this index."""
    for kind, column in zip(op.operands, zip(*cases, strict=True), strict=True):
        name, memref = "@table" + p.fresh()[2:], f"memref<{len(cases)}x{kind}>"
        elements = listed(literal(number, kind) for number in column)
        p.functions.append(f'memref.global "private" {name} : {memref} = dense<[{elements}]>')
        table = p.value(f"memref.get_global {name} : {memref}")
        yield p.value(f"memref.load {table}[{case}] : {memref}")


def half_known(op, numbers, names):
    """The operands, with a small one made known, or else with equal ones made the same value."""
    for i, (number, kind) in reversed(list(enumerate(zip(numbers, op.operands, strict=True)))):
        if number in ((0, 1, -1, 2) if kind in INTEGERS else (0, float_bits(1, kind))):
            return (*names[:i], number, *names[i + 1 :])
    if numbers[-1] == numbers[-2]:
        return (*names[:-1], names[-2])
    return tuple(names)


def define_computation(p, op, cases):
    """A function of a case's index and operands. Some cases reach the folds of identities."""
    name, case, parameters = "@compute" + p.fresh()[2:], p.fresh(), [p.fresh() for _ in op.operands]
    declared = listed(f"{a}: {kind}" for a, kind in zip(parameters, op.operands, strict=True))
    forms = {}
    for i, numbers in enumerate(cases if len(parameters) > 1 else []):
        forms.setdefault(half_known(op, numbers, parameters), i)
    header = f"private {name}({case}: index, {declared}) -> index attributes {{no_inline}}"
    with p.function(header, []):
        result = apply_op(p, op, parameters)
        for operands, i in forms.items():
            is_case = p.value(f"arith.cmpi eq, {case}, {p.constant(i)} : index")
            chosen = p.fresh()
            with p.region(f"{chosen} = scf.if {is_case} -> index {{", closing=""):
                p.emit(f"scf.yield {apply_op(p, op, operands)} : index")
            p.emit(f"}} else {{ scf.yield {result} : index }}")
            result = chosen
        p.emit(f"func.return {result} : index")
    return name


def check_op(p, op):
    drawn = (tuple(edge_value(p, kind) for kind in op.operands) for _ in range(10 * MOST_CASES))
    cases = list(
        dict.fromkeys(islice(filter(lambda case: op.is_defined(*case), drawn), MOST_CASES))
    )
    name, computed, case, total = define_computation(p, op, cases), p.fresh(), p.fresh(), p.fresh()
    zero, one, *mixers = map(p.constant, (0, 1, 1_000_003, 29))
    with p.region(
        f"{computed} = scf.for {case} = {zero} to {p.opaque(len(cases))} step {one} "
        f"iter_args({total} = {zero}) -> index {{"
    ):
        arguments = listed([case, *hidden_operands(p, op, cases, case)])
        bits = p.value(f"func.call {name}({arguments}) : (index, {listed(op.operands)}) -> index")
        p.emit(f"scf.yield {digest(p, total, bits, *mixers)} : index")
    folded = zero
    for numbers in cases:
        folded = digest(p, folded, apply_op(p, op, numbers), *mixers)
    same = p.value(f"arith.cmpi eq, {folded}, {computed} : index")
    p.emit(f'cf.assert {same}, "a fold differs: {op.text}"')


def fold_checks(seed, count=OPS_IN_A_PROGRAM):
    """@check_folds and what it needs. Successive seeds go through the ops in turn; 0 takes all."""
    p = Program(seed)
    ops = [*all_integer_ops(p), *float_ops(p), *casts(p), *affine_ops()]
    with p.function("private @check_folds() attributes {no_inline}", []):
        for i in range(count or len(ops)):
            check_op(p, ops[(seed * count + i) % len(ops)])
        p.emit("func.return")
    return p.functions


if __name__ == "__main__":
    MAIN = "func.func @main() {\n  func.call @check_folds() : () -> ()\n  func.return\n}"
    print(PRELUDE, *fold_checks(int(sys.argv[1]), count=0), MAIN, sep="\n")
