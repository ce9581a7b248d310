"""Runs each public function of a file on generated inputs, and compares every element.

The default build must be close to -O0 (equal, for integers), and give the same bits with 1, 2 and 7
threads. With --strict, --strict-fp must give the bits of -O0. A line `// sizes: 3x4 4x5 | ...`
before a function gives its dynamic arguments their shapes, for one call or several. `WEIGHTS :
tensor<...>` stands for a constant with generated elements.
"""

import math
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

FUNCTION = re.compile(
    r"(?:// sizes: (.*)\n)?func\.func @(\w+)\(([^)]*)\)\s*->\s*\(?([^{)]*)\)?\s*(?:attributes|\{)"
)
TENSOR = re.compile(r"tensor<((?:[\d?]+x)*)(\w+)>")
TOLERANCES = {"f64": 1e-12, "f32": 2e-5, "f16": 1e-2, "bf16": 1e-1}

# The number of calls is read from memory, so that no kernel counts as too cheap to optimize.
PRELUDE = """
memref.global @calls : memref<index> = dense<1>
func.func private @printMemrefI64(tensor<*xi64>)
func.func private @noise(%n: index, %seed: i32) -> tensor<?xi32> attributes {no_inline} {
  %odd = arith.constant 0x7FEB352D : i32
  %half = arith.constant 15 : i32
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %0 = arith.index_cast %i : index to i32
    %1 = arith.addi %0, %seed : i32
    %2 = arith.muli %1, %odd : i32
    %3 = arith.shrui %2, %half : i32
    %4 = arith.xori %2, %3 : i32
    %5 = arith.muli %4, %odd : i32
    %6 = arith.shrsi %5, %half : i32
    tensor.yield %6 : i32
  } : tensor<?xi32>
  return %r : tensor<?xi32>
}
"""


def converters(element):
    """Functions from noise to elements, and from elements to printed bits."""
    line, wide = f"tensor<?x{element}>", "tensor<?xf64>"
    if element in TOLERANCES:
        make = """%0 = arith.sitofp %n : i32 to f64
            %scale = arith.constant 65536.0 : f64
            %1 = arith.divf %0, %scale : f64"""
        make += "" if element == "f64" else f"\n%2 = arith.truncf %1 : f64 to {element}"
        made = "%1" if element == "f64" else "%2"
        show = "" if element == "f64" else f"%w = arith.extf %x : {line} to {wide}\n"
        show += f"%r = arith.bitcast {'%w' if show else '%x'} : {wide} to tensor<?xi64>"
    else:
        cast = "extsi" if element == "i64" else "bitcast" if element == "i32" else "trunci"
        make, made = f"%0 = arith.{cast} %n : i32 to {element}", "%0"
        cast = "bitcast" if element == "i64" else "extsi"
        show = f"%r = arith.{cast} %x : {line} to tensor<?xi64>"
    return f"""
    func.func private @make_{element}(%size: index, %seed: i32) -> {line} attributes {{no_inline}} {{
      %noise = func.call @noise(%size, %seed) : (index, i32) -> tensor<?xi32>
      %r = tensor.generate %size {{
      ^bb0(%i: index):
        %n = tensor.extract %noise[%i] : tensor<?xi32>
        {make}
        tensor.yield {made} : {element}
      }} : {line}
      return %r : {line}
    }}
    func.func private @show_{element}(%x: {line}) attributes {{no_inline}} {{
      {show}
      %any = tensor.cast %r : tensor<?xi64> to tensor<*xi64>
      func.call @printMemrefI64(%any) : (tensor<*xi64>) -> ()
      return
    }}"""


def argument(name, tensor, shape, seed):
    element, size = tensor[2], math.prod(shape)
    static = f"tensor<{''.join(f'{n}x' for n in shape)}{element}>"
    groups = [list(range(len(shape)))]
    reshape = (
        f"expand_shape {name}b {groups} output_shape {shape}"
        if shape
        else f"collapse_shape {name}b []"
    )
    return f"""
      {name}n = arith.constant {size} : index
      {name}s = arith.constant {seed} : i32
      {name}a = func.call @make_{element}({name}n, {name}s) : (index, i32) -> tensor<?x{element}>
      {name}b = tensor.cast {name}a : tensor<?x{element}> to tensor<{size}x{element}>
      {name}c = tensor.{reshape} : tensor<{size}x{element}> into {static}
      {name} = tensor.cast {name}c : {static} to {tensor[0]}"""


def result(value, name, tensor):
    rank, element = tensor[1].count("x"), tensor[2]
    size = "?" if "?" in tensor[1] else math.prod(map(int, tensor[1].split("x")[:-1]))
    line = f"tensor<{size}x{element}>"
    reshape = (
        f"collapse_shape {value} {[list(range(rank))]}"
        if rank
        else f"expand_shape {value} [] output_shape [1]"
    )
    return f"""
      {name}a = tensor.{reshape} : {tensor[0]} into {line}
      {name}b = tensor.cast {name}a : {line} to tensor<?x{element}>
      func.call @show_{element}({name}b) : (tensor<?x{element}>) -> ()"""


def call(tag, name, arguments, results, sizes):
    text, given = "", iter(sizes.split())
    for i, tensor in enumerate(arguments):
        shape = re.findall(r"\d+", next(given) if "?" in tensor[1] else tensor[1])
        text += argument(f"%{tag}_{i}", tensor, list(map(int, shape)), 1000003 * (i + 1))
    text += f"""
      %{tag}:{len(results)} = func.call @{name}({", ".join(f"%{tag}_{i}" for i in range(len(arguments)))})
          : ({", ".join(t[0] for t in arguments)}) -> ({", ".join(t[0] for t in results)})"""
    return text + "".join(result(f"%{tag}#{i}", f"%{tag}_r{i}", t) for i, t in enumerate(results))


def weights(match):
    count = math.prod(map(int, match[1].split("x")[:-1]))
    if match[2] in TOLERANCES:
        code = {"f64": "d", "f32": "f", "f16": "e"}[match[2]]
        data = struct.pack(f"<{count}{code}", *(random.uniform(-1, 1) for _ in range(count)))
    else:
        data = random.randbytes(count * int(match[2][1:]) // 8)
    return f'dense<"0x{data.hex()}"> : tensor<{match[1]}{match[2]}>'


def program(source):
    """The source with a main function, and the name and element type of each result it prints."""
    calls, printed = "", []
    for sizes, name, arguments, results in FUNCTION.findall(source):
        arguments, results = list(TENSOR.finditer(arguments)), list(TENSOR.finditer(results))
        for shapes in sizes.split("|"):
            calls += call(f"c{len(printed)}", name, arguments, results, shapes)
            printed += [(f"@{name} {shapes.strip()}", tensor[2]) for tensor in results]
    helpers = "".join(map(converters, sorted(set(re.findall(r"@(?:make|show)_(\w+)", calls)))))
    source = re.sub(r"(func\.func @[^{]*)\{", r"\1 attributes {no_inline} {", source)
    main = f"""
    func.func @main() {{
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %global = memref.get_global @calls : memref<index>
      %calls = memref.load %global[] : memref<index>
      scf.for %i = %zero to %calls step %one {{ {calls} }}
      return
    }}"""
    return re.sub(
        "WEIGHTS : " + TENSOR.pattern, weights, source
    ) + PRELUDE + helpers + main, printed


def run(*command, threads=2):
    environment = os.environ | {"MLIRC_NUM_THREADS": str(threads)}
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return re.findall(r"data = \n\[(.*)\]", output.stdout)


def elements(text, element):
    bits = [int(word) for word in text.split(",") if word]
    if element not in TOLERANCES:
        return bits
    return struct.unpack(f"{len(bits)}d", struct.pack(f"{len(bits)}q", *bits))


def difference(got, wanted, element):
    """Rounding is judged against the largest finite value."""
    got, wanted = elements(got, element), elements(wanted, element)
    slack = TOLERANCES.get(element, 0) * max(map(abs, filter(math.isfinite, wanted)), default=0)
    for i, (x, y) in enumerate(zip(got, wanted, strict=True)):
        if not (x == y or abs(x - y) <= slack or (math.isnan(x) and math.isnan(y))):
            return f"element {i} is {x}, not {y}"
    return None


def main(path, temporary, *flags):
    random.seed(0)
    text, printed = program(Path(path).read_text())
    source, executable = temporary + ".mlir", temporary + ".exe"
    Path(source).write_text(text)
    plain = run("mlirc", "run", "-O0", source)
    run("mlirc", source, "-o", executable, "--remarks")
    fast = run(executable, threads=1)
    faults = [
        f"{name}: {fault}"
        for (name, element), got, wanted in zip(printed, fast, plain, strict=True)
        if got != wanted and (fault := difference(got, wanted, element))
    ]
    exact = {f"{n} threads": (run(executable, threads=n), fast) for n in (2, 7)}
    if "--strict" in flags:
        exact["--strict-fp"] = (run("mlirc", "run", "--strict-fp", source), plain)
    for way, (got, wanted) in exact.items():
        rows = zip(printed, got, wanted, strict=True)
        faults += [f"{name}: other bits with {way}" for (name, _), x, y in rows if x != y]
    print("\n".join(faults) or f"{len(printed)} results agree")
    return bool(faults) or not printed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
