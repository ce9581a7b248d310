"""Writes a program that runs kernels on random formats and compares each with its dense twin.

usage: twins.py SEED ROUNDS [large]. The program prints a line for each case, which ends with the
number of elements that differ. Values are small integers, so sums are exact in any order. Large
cases are worth vectors and threads.
"""

import math
import random
import sys

LEVELS = {
    1: ["i: compressed", "i: dense", "i: loose_compressed", "i: compressed(nonordered)"],
    2: [
        "i: dense, j: compressed",
        "j: dense, i: compressed",
        "i: compressed, j: compressed",
        "j: compressed, i: compressed",
        "i: compressed, j: dense",
        "j: dense, i: dense",
        "i: batch, j: compressed",
        "i: dense, j: loose_compressed",
        "i: compressed(nonunique), j: singleton",
        "j: compressed(nonunique), i: singleton(soa)",
        "i: compressed(nonunique, nonordered), j: singleton(nonordered)",
        "i floordiv 2: dense, j floordiv 3: compressed, i mod 2: dense, j mod 3: dense",
        "j floordiv 2: compressed, i floordiv 2: compressed, j mod 2: dense, i mod 2: dense",
        "i: dense, j floordiv 2: dense, j mod 2: structured[2, 2]",
    ],
    3: [
        "i: compressed, j: compressed, k: compressed",
        "i: dense, j: dense, k: compressed",
        "k: dense, i: compressed, j: compressed",
        "j: compressed, k: dense, i: compressed",
        "i: compressed(nonunique), j: singleton(nonunique), k: singleton",
        "i: dense, k: compressed(nonunique), j: singleton(soa)",
    ],
}
WIDTHS = ["", "", ", posWidth = 32, crdWidth = 32", ", posWidth = 16, crdWidth = 8"]

# The subscripts of the inputs and the output, and the body over %a, %b, %c and %o.
SUM_OF_PRODUCTS = "p = mulf a b; r = addf o p"
KERNELS = {
    "add": ("i,j i,j i,j", "r = addf a b"),
    "multiply": ("i,j i,j i,j", "r = mulf a b"),
    "add-transposed": ("i,j j,i i,j", "r = subf a b"),
    "three-way": ("i,j i,j i,j i,j", "p = mulf a b; r = addf p c"),
    "add-row": ("i,j j i,j", "r = addf a b"),
    "add-one": ("i,j i,j", "r = addf a one"),
    "maximum": ("i,j i,j i,j", "r = maximumf a b"),
    "scale-output": ("i,j i,j", "r = mulf o a"),
    "accumulate": ("i,j i,j i,j", SUM_OF_PRODUCTS),
    "negate": ("i,j i,j", "r = negf a"),
    "scale-by-number": ("- i,j", "r = mulf o a"),
    "transpose": ("i,j j,i", "r = negf a"),
    "outer": ("i j i,j", "r = mulf a b"),
    "diagonal": ("i,i i", "r = negf a"),
    "dot": ("i,j i,j -", SUM_OF_PRODUCTS),
    "row-maximum": ("i,j i", "r = maximumf o a"),
    "minimum": ("i,j -", "r = minimumf a o"),
    "column-sum": ("i,j j", "r = addf o a"),
    "matvec": ("i,j j i", SUM_OF_PRODUCTS),
    "matmul": ("i,k k,j i,j", SUM_OF_PRODUCTS),
    "sampled": ("i,j i,k j,k i,j", "q = mulf b c; p = mulf a q; r = addf o p"),
    "convolution": ("i+k,j+l k,l i,j", SUM_OF_PRODUCTS),
    "strided": ("i*2+k,j*3+l k,l i,j", SUM_OF_PRODUCTS),
    "add-3d": ("i,j,k k,j,i i,j,k", "r = addf a b"),
    "tensor-vector": ("i,j,k k i,j", SUM_OF_PRODUCTS),
    "mttkrp": ("i,j,k j,l k,l i,l", "q = mulf b c; p = mulf a q; r = addf o p"),
}


def tensor(shape, encoding=""):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f64{encoding}>"


def random_encoding(rank):
    if not rank or random.random() < (0.4 if is_large else 0.25):
        return ""
    levels, width = random.choice(LEVELS[rank]), random.choice(WIDTHS[:-1] if is_large else WIDTHS)
    return f", #sparse_tensor.encoding<{{map = ({', '.join('ijk'[:rank])}) -> ({levels}){width}}}>"


def random_constant(shape):
    density = random.choice([0, 0.15, 0.4, 0.4, 1])

    def nested(sizes):
        if not sizes:
            return f"{random.randint(-4, 4) if random.random() < density else 0}.0"
        return f"[{', '.join(nested(sizes[1:]) for _ in range(sizes[0]))}]"

    return f"arith.constant dense<{nested(shape) if math.prod(shape) else ''}> : {tensor(shape)}"


def random_pattern(name, shape):
    """Too large for a constant, so the elements are hashed from their coordinates."""
    args = ", ".join(f"%i{dim}: index" for dim in range(len(shape)))
    print(f"  {name} = tensor.generate {{ ^bb0({args}):")
    print(f"    %h0 = arith.constant {random.getrandbits(30)} : index")
    for dim in range(len(shape)):
        print(f"    %m{dim} = arith.addi %h{dim}, %i{dim} : index")
        print(f"    %h{dim + 1} = func.call @hash(%m{dim}) : (index) -> index")
    print(f"""    %v = func.call @element(%h{len(shape)}) : (index) -> f64
    tensor.yield %v : f64
  }} : {tensor(shape)}""")


HASH = """func.func private @hash(%x: index) -> index {
  %odd = arith.constant 0x2545F4914F6CDD1D : index
  %half = arith.constant 29 : index
  %product = arith.muli %x, %odd : index
  %high = arith.shrui %product, %half : index
  %mixed = arith.xori %product, %high : index
  return %mixed : index
}
func.func private @element(%hash: index) -> f64 {
  %zero = arith.constant 0 : i8
  %most = arith.constant 7 : i8
  %byte = arith.index_cast %hash : index to i8
  %small = arith.remsi %byte, %most : i8
  %kept = arith.maxsi %small, %zero : i8
  %value = arith.sitofp %kept : i8 to f64
  return %value : f64
}"""


def generic(loops, subscripts, body, operands, types):
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(own)})>" for own in subscripts]
    kinds = ['"parallel"' if loop in subscripts[-1] else '"reduction"' for loop in loops]
    args = [f"%{name}: f64" for name in [*"abc"[: len(operands) - 1], "o"]]
    steps = [step.split() for step in body.split(";")]
    ops = " ".join(f"%{r} = arith.{op} %{', %'.join(rest)} : f64" for r, _, op, *rest in steps)
    return (
        f"linalg.generic {{indexing_maps = [{', '.join(maps)}], "
        f"iterator_types = [{', '.join(kinds)}]}} "
        f"ins({', '.join(operands[:-1])} : {', '.join(types[:-1])}) "
        f"outs({operands[-1]} : {types[-1]}) "
        f"{{ ^bb0({', '.join(args)}): {ops} linalg.yield %r : f64 }} -> {types[-1]}"
    )


def extent(subscript, sizes):
    terms = [[*term.split("*"), "1"] for term in subscript.split("+")]
    return 1 + sum((sizes[term[0]] - 1) * int(term[1]) for term in terms)


def write_case(number, name):
    operands, body = KERNELS[name]
    subscripts = [own.split(",") if own != "-" else [] for own in operands.split()]
    loops = [loop for loop in "ijkl" if loop in operands]
    choices = [1, 2, 3, 4, 5, 6, 7] + ([] if "+" in operands else [0])
    sizes = {loop: random.choice(choices) for loop in loops}
    if is_large:
        least = {1: 450, 2: 450, 3: 70, 4: 33}[len(loops)]
        sizes = {loop: random.randrange(least, least * 3 // 2) for loop in loops}
    shapes = [[extent(subscript, sizes) for subscript in own] for own in subscripts]
    is_dynamic, starts_empty = random.random() < 0.5, random.random() < 0.6
    dense = [tensor(shape) for shape in shapes]
    sparse = [tensor("?" * len(s) if is_dynamic else s, random_encoding(len(s))) for s in shapes]
    if subscripts[0] == subscripts[-1] and random.random() < 0.5:
        sparse[-1] = sparse[0]
    print(f"func.func @case{number}() attributes {{no_inline}} {{")
    print("  %one = arith.constant 1.0 : f64")
    for i, shape in enumerate(shapes):
        if i + 1 == len(shapes) and starts_empty and "#" in sparse[i]:
            for dim, size in enumerate(shape):
                print(f"  %size{dim} = arith.constant {size} : index")
            dims = ", ".join(f"%size{dim}" for dim in range(len(shape) * is_dynamic))
            print(f"  %d{i} = arith.constant dense<0.0> : {dense[i]}")
            print(f"  %s{i} = tensor.empty({dims}) : {sparse[i]}")
        else:
            if is_large and shape:
                random_pattern(f"%d{i}", shape)
            else:
                print(f"  %d{i} = {random_constant(shape)}")
            print(f"  %s{i} = sparse_tensor.convert %d{i} : {dense[i]} to {sparse[i]}")
    for result, prefix, types in ("want", "%d", dense), ("got", "%s", sparse):
        values = [f"{prefix}{i}" for i in range(len(shapes))]
        print(f"  %{result} = {generic(loops, subscripts, body, values, types)}")
    rank = len(shapes[-1])
    plain = tensor("?" * rank)
    print(f"""  %left = sparse_tensor.convert %got : {sparse[-1]} to {plain}
  %right = tensor.cast %want : {dense[-1]} to {plain}
  vector.print str "{number} {name} differs in "
  call @compare{rank}(%left, %right) : ({plain}, {plain}) -> ()
  return
}}""")


def write_comparison(rank):
    plain, loops = tensor("?" * rank), ", ".join("ijk"[:rank])
    same, kinds = f"affine_map<({loops}) -> ({loops})>", ", ".join(['"reduction"'] * rank)
    print(f"""func.func @compare{rank}(%x: {plain}, %y: {plain}) attributes {{no_inline}} {{
  %none = arith.constant dense<0> : tensor<i32>
  %count = linalg.generic {{indexing_maps = [{same}, {same}, affine_map<({loops}) -> ()>],
      iterator_types = [{kinds}]}} ins(%x, %y : {plain}, {plain}) outs(%none : tensor<i32>) {{
  ^bb0(%a: f64, %b: f64, %o: i32):
    %differs = arith.cmpf une, %a, %b : f64
    %step = arith.extui %differs : i1 to i32
    %r = arith.addi %o, %step : i32
    linalg.yield %r : i32
  }} -> tensor<i32>
  %n = tensor.extract %count[] : tensor<i32>
  vector.print %n : i32
  return
}}""")


random.seed(int(sys.argv[1]))
is_large = sys.argv[3:] == ["large"]
print(HASH)
names = list(KERNELS) * int(sys.argv[2])
for rank in range(4):
    write_comparison(rank)
for number, name in enumerate(names):
    write_case(number, name)
print("func.func @main() {")
for number in range(len(names)):
    print(f"  call @case{number}() : () -> ()")
print('  vector.print str "done\\n"\n  return\n}')
