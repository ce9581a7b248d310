"""The text of a random program, and the values that are in scope while it is written.

Every number is an integer, and floats stay small enough to be exact. So any order of the sums gives
the same result, and outputs can be compared as text.
"""

import random
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import prod

SMALL = 8  # the bound on a tensor's elements after `shrink`

PRELUDE = """memref.global "private" @zero : memref<index> = dense<0>
func.func private @opaque(%n: index) -> index attributes {no_inline} {
  %global = memref.get_global @zero : memref<index>
  %zero = memref.load %global[] : memref<index>
  %sum = arith.addi %n, %zero : index
  return %sum : index
}"""


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple  # the real sizes
    element: str
    hidden: tuple = ()  # the dimensions that its type leaves dynamic
    bound: int = SMALL
    encoding: str = ""

    @property
    def type(self):
        sizes = "".join("?x" if i in self.hidden else f"{n}x" for i, n in enumerate(self.shape))
        return f"tensor<{sizes}{self.element}{self.encoding and ', '}{self.encoding}>"

    @property
    def rank(self):
        return len(self.shape)


def listed(items):
    return ", ".join(map(str, items))


def names(tensors):
    return listed(t.name for t in tensors)


def types(tensors):
    return listed(t.type for t in tensors)


def arith(name, element):
    """The op for `add`, `sub`, `mul`, `max` or `min` on this element type."""
    suffix = {"max": ("si", "imumf"), "min": ("si", "imumf")}.get(name, ("i", "f"))
    return f"arith.{name}{suffix[element[0] == 'f']}"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions = []
        self.lines = []
        self.tensors = []
        self.count = 0
        self.depth = 0
        self.upstream_agrees = True  # false once it relies on a promise that only mlirc makes
        self.element = self.pick("i32", "f32", "f32", "f64")
        self.sizes = self.pick((1, 2, 3, 4), (1, 3, 5, 8, 9), (2, 7, 16, 17, 33), (3, 31, 64, 130))

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def value(self, text):
        name = self.fresh()
        self.emit(f"{name} = {text}")
        return name

    def constant(self, number, element="index"):
        return self.value(f"arith.constant {number}{'.0' * (element[0] == 'f')} : {element}")

    def opaque(self, number):
        """An index that the compiler cannot know."""
        return self.value(f"func.call @opaque({self.constant(number)}) : (index) -> index")

    @contextmanager
    def region(self, opening, closing="}"):
        self.emit(opening)
        in_scope = len(self.tensors)
        self.depth += 1
        yield
        self.depth -= 1
        del self.tensors[in_scope:]
        if closing:
            self.emit(closing)

    @contextmanager
    def function(self, header, parameters):
        outer = self.lines, self.tensors
        self.lines, self.tensors = [], list(parameters)
        yield
        self.functions.append("\n".join([f"func.func {header} {{", *self.lines, "}"]))
        self.lines, self.tensors = outer

    def define(self, like, text, **changes):
        """A tensor like `like`. `text` has {type} for its type."""
        tensor = replace(like, name=self.fresh(), **changes)
        self.emit(f"{tensor.name} = {text.replace('{type}', tensor.type)}")
        return tensor

    def shape(self, rank=None, most=40_000):
        rank = self.pick(1, 2, 2, 2, 3, 4) if rank is None else rank
        shape = [self.pick(*self.sizes) for _ in range(rank)]
        while prod(shape) > most:
            shape[shape.index(max(shape))] //= 2
        return tuple(shape)

    def empty(self, shape, element=None, encoding=""):
        hidden = tuple(i for i in range(len(shape)) if self.chance(0.2))
        sizes = listed(self.pick(self.constant, self.opaque)(shape[i]) for i in hidden)
        like = Tensor("", tuple(shape), element or self.element, hidden, 0, encoding)
        return self.define(like, f"tensor.empty({sizes}) : {{type}}")

    def cast(self, tensor, hidden):
        if tuple(hidden) == tensor.hidden:
            return tensor
        text = f"tensor.cast {tensor.name} : {tensor.type} to {{type}}"
        return self.define(tensor, text, hidden=tuple(hidden))

    def generic(self, inputs, output, subscripts, loops, body, bound):
        """`body` takes the scalar arguments and gives the one to yield."""
        dims = listed(f"d{i}" for i in range(loops))
        maps = listed(f"affine_map<({dims}) -> ({listed(s)})>" for s in subscripts)
        kinds = ('"parallel"' if f"d{i}" in subscripts[-1] else '"reduction"' for i in range(loops))
        result = replace(output, name=self.fresh(), bound=bound)
        ins = f"ins({names(inputs)} : {types(inputs)})" if inputs else ""
        header = (
            f"{result.name} = linalg.generic {{indexing_maps = [{maps}], "
            f"iterator_types = [{listed(kinds)}]}} {ins} outs({output.name} : {output.type}) {{"
        )
        with self.region(header, f"}} -> {output.type}"):
            operands = [*inputs, output]
            scalars = [self.fresh() for _ in operands]
            arguments = (f"{s}: {t.element}" for s, t in zip(scalars, operands, strict=True))
            self.emit(f"^bb0({listed(arguments)}):")
            self.emit(f"linalg.yield {body(*scalars)} : {output.element}")
        return result

    def elementwise(self, inputs, output, body, bound):
        dims = [f"d{i}" for i in range(output.rank)]
        return self.generic(inputs, output, [dims] * (len(inputs) + 1), output.rank, body, bound)

    def to_integer(self, scalar, element):
        if element == "i32":
            return scalar
        op = "arith.index_cast" if element == "index" else "arith.fptosi"
        return self.value(f"{op} {scalar} : {element} to i32")

    def small_number(self, integer):
        """An element below SMALL, made from an i32."""
        small = self.value(f"arith.remsi {integer}, {self.constant(SMALL - 1, 'i32')} : i32")
        if self.element == "i32":
            return small
        return self.value(f"arith.sitofp {small} : i32 to {self.element}")

    def shrink(self, tensor, limit=SMALL):
        if tensor.bound <= limit:
            return tensor
        return self.elementwise(
            [], tensor, lambda x: self.small_number(self.to_integer(x, self.element)), SMALL
        )

    def pattern(self, shape):
        def body(_):
            total = self.constant(self.random.randrange(100))
            for dim in range(len(shape)):
                index = self.value(f"linalg.index {dim} : index")
                scaled = self.value(f"arith.muli {total}, {self.constant(31)} : index")
                total = self.value(f"arith.xori {scaled}, {index} : index")
            number = self.to_integer(total, "index")
            return self.small_number(self.value(f"arith.muli {number}, {number} : i32"))

        return self.elementwise([], self.empty(shape), body, SMALL)

    def filled(self, shape):
        value, output = self.constant(self.pick(0, 0, 3), self.element), self.empty(shape)
        text = (
            f"linalg.fill ins({value} : {self.element}) outs({output.name} : {{type}}) -> {{type}}"
        )
        return self.define(output, text, bound=SMALL)

    def accumulator(self, shape):
        return self.filled(shape) if self.chance(0.6) else self.tensor(shape, SMALL)

    def new_tensor(self, shape):
        like = Tensor("", tuple(shape), self.element)
        kind = self.pick("pattern", "pattern", "pattern", "constant", "fill", "empty")
        if kind == "constant" and prod(shape) < 300:
            return self.define(like, f"arith.constant dense<{self.literal(shape)}> : {{type}}")
        if kind == "fill":
            return self.filled(shape)
        if kind == "empty" and self.chance(0.3):
            self.upstream_agrees = False
            return self.empty(shape)
        return self.pattern(shape)

    def literal(self, shape):
        if not shape:
            return f"{self.pick(0, 0, 0, 1, -2, 5, -7)}{'.0' * (self.element[0] == 'f')}"
        return f"[{listed(self.literal(shape[1:]) for _ in range(shape[0]))}]"

    def tensor(self, shape=None, limit=SMALL**3):
        """One that is in scope, if any fits: sharing is what tests the bufferizer."""
        fitting = [t for t in self.tensors if shape is None or t.shape == tuple(shape)]
        if fitting and self.chance(0.9):
            return self.shrink(self.pick(fitting[-1], *fitting), limit)
        self.tensors.append(self.new_tensor(self.shape() if shape is None else shape))
        return self.tensors[-1]

    def ranked(self):
        tensor = self.tensor()
        return tensor if tensor.rank else self.tensor(self.shape())

    def output(self, shape):
        """For an op that does not read it."""
        return self.pick(self.empty, self.tensor)(shape)

    def print_checksum(self, tensor):
        def add_elements(total, indices):
            if len(indices) == tensor.rank:
                x = self.value(f"tensor.extract {tensor.name}[{listed(indices)}] : {tensor.type}")
                scaled = self.value(f"arith.muli {total}, {self.constant(31, 'i32')} : i32")
                return self.value(f"arith.addi {scaled}, {self.to_integer(x, self.element)} : i32")
            result, index, carried = self.fresh(), self.fresh(), self.fresh()
            lower, upper, step = map(self.constant, (0, tensor.shape[len(indices)], 1))
            with self.region(
                f"{result} = scf.for {index} = {lower} to {upper} step {step} "
                f"iter_args({carried} = {total}) -> i32 {{"
            ):
                self.emit(f"scf.yield {add_elements(carried, [*indices, index])} : i32")
            return result

        self.emit(f"vector.print {add_elements(self.constant(1, 'i32'), [])} : i32")
