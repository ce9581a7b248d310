"""Steps that print: integer arithmetic at its edges, and loops over memrefs."""

from contextlib import ExitStack, contextmanager

from program import SMALL, arith, listed

TOTAL_OPS = "addi subi muli andi ori xori maxsi minsi maxui minui".split()
DIVISIONS = "divsi divui remsi remui floordivsi ceildivsi ceildivui".split()
SHIFTS = "shli shrsi shrui".split()
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split()


def edge_value(p, width):
    """Half are hidden from the folder, so that folded and computed results meet."""
    top = 1 << (width - 1)
    number = p.pick(0, 1, -1, 2, 3, -3, top - 1, -top, 1 - top, p.random.randrange(-top, top))
    value = p.constant(number, f"i{width}")
    if p.chance(0.5):
        return value
    zero = p.value(f"arith.index_cast {p.opaque(0)} : index to i{width}")
    return p.value(f"arith.addi {value}, {zero} : i{width}")


def integers(p):
    width = p.pick(4, 8, 13, 16, 32, 64)
    kind = f"i{width}"
    values = [edge_value(p, width) for _ in range(3)]
    for _ in range(6):
        a, b = p.pick(*values), p.pick(*values)
        op = p.pick(*TOTAL_OPS, *DIVISIONS, *SHIFTS, "select", "ctlz", "absi", "ctpop")
        if op in DIVISIONS:
            b = p.constant(p.pick(1, 2, 3, 7, -2, -5, -(1 << (width - 1))), kind)
        elif op in SHIFTS:
            b = p.value(f"arith.remui {b}, {p.constant(width, kind)} : {kind}")
        if op == "select":
            test = p.value(f"arith.cmpi {p.pick(*PREDICATES)}, {a}, {b} : {kind}")
            values.append(p.value(f"arith.select {test}, {a}, {values[0]} : {kind}"))
        elif op in ("ctlz", "absi", "ctpop"):
            values.append(p.value(f"math.{op} {a} : {kind}"))
        else:
            values.append(p.value(f"arith.{op} {a}, {b} : {kind}"))
        p.emit(f"vector.print {values[-1]} : {kind}")


@contextmanager
def square_buffers(p, size, count):
    """Gives memrefs of small numbers and their type, and prints what they hold afterwards."""
    tensors = [p.cast(p.tensor((size, size), SMALL), ()) for _ in range(count)]
    memref = f"memref<{size}x{size}x{p.element}>"
    buffers = [p.value(f"memref.alloc() : {memref}") for _ in tensors]
    for tensor, buffer in zip(tensors, buffers, strict=True):
        p.emit(
            f"bufferization.materialize_in_destination {tensor.name} in writable {buffer} "
            f": ({tensor.type}, {memref}) -> ()"
        )
    yield buffers, memref
    for tensor, buffer in zip(tensors, buffers, strict=True):
        text = f"bufferization.to_tensor {buffer} restrict : {memref} to {{type}}"
        p.print_checksum(p.define(tensor, text))
        p.emit(f"memref.dealloc {buffer} : {memref}")


def affine_nest(p):
    size = p.pick(5, 19, 70, 200)
    with square_buffers(p, size, 2) as (buffers, memref):
        tangled_loops(p, size, buffers, memref)


def tangled_loops(p, size, buffers, memref):
    """Loops whose iterations may depend on each other in any direction."""

    def place(indices):
        chosen = p.random.sample(indices, 2) if p.chance(0.4) else indices[-2:]
        return (
            f"{p.pick(*buffers)}[{listed(i + p.pick('', '', '', ' - 1', ' + 1') for i in chosen)}]"
        )

    def statement(indices):
        target = place(indices)
        loads = [
            p.value(f"affine.load {p.pick(target, place(indices))} : {memref}") for _ in range(3)
        ]
        total = p.constant(1, "i32")
        for load in loads:
            total = p.value(
                f"arith.{p.pick('addi', 'subi')} {p.to_integer(load, p.element)}, {total} : i32"
            )
        p.emit(f"affine.store {p.small_number(total)}, {target} : {memref}")

    def loops(indices, depth):
        for _ in range(p.pick(1, 1, 2)):
            if len(indices) == depth:
                statement(indices)
                continue
            index = p.fresh()
            upper = min(size - 1, 6) if depth == 3 and not indices else size - 1
            with p.region(f"affine.for {index} = 1 to {upper} step {p.pick(1, 1, 1, 2)} {{"):
                loops([*indices, index], depth)

    loops([], p.pick(2, 2, 3))


def product_nest(p):
    """c += 2 a b, with the loops in any order and any operand transposed."""
    size, (i, j, k) = p.pick(19, 70, 133), (p.fresh() for _ in range(3))
    with square_buffers(p, size, 3) as (buffers, memref), ExitStack() as loops:
        headers = [
            f"scf.for {index} = {p.constant(p.pick(0, 0, 1))} "
            f"to {p.pick(p.constant, p.opaque)(size - p.pick(0, 0, 1, 4))} step {p.constant(1)} {{"
            for index in p.random.sample([i, j, k], 3)
        ]
        for header in headers:
            loops.enter_context(p.region(header))
        places = [
            f"{buffer}[{listed(p.pick(at, at, at[::-1]))}] : {memref}"
            for buffer, at in zip(buffers, ([i, k], [k, j], [i, j]), strict=True)
        ]
        a, b, c = (p.value(f"memref.load {place}") for place in places)
        a = p.pick(a, p.value(f"{arith('add', p.element)} {a}, {a} : {p.element}"))
        term = p.value(f"{arith('mul', p.element)} {a}, {b} : {p.element}")
        total = p.value(f"{arith('add', p.element)} {c}, {term} : {p.element}")
        p.emit(f"memref.store {total}, {places[2]}")


STEPS = [integers, affine_nest, product_nest]
