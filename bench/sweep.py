#!/usr/bin/env python3
"""Matrix products beside OpenBLAS and convolutions beside oneDNN, over many shapes.

Ratios are the library's time over mlirc's. docs/performance.md has the method.
"""

import argparse
import sys
from typing import NamedTuple

import measure
from kernels.harness import Program
from kernels.linalg import named
from measure import Row


class Product(NamedTuple):
    m: int
    n: int
    k: int
    a_transposed: bool = False
    b_transposed: bool = False
    bits: int = 32

    def program(self) -> Program:
        m, n, k, ta, tb, bits = self
        subscripts = ["k, m" if ta else "m, k", "n, k" if tb else "k, n", "m, n"]
        maps = ", ".join(f"affine_map<(m, n, k) -> ({each})>" for each in subscripts)
        a, b = (k, m) if ta else (m, k), (n, k) if tb else (k, n)
        name, elem = f"product-{m}x{n}x{k}-{'nt'[ta]}{'nt'[tb]}-f{bits}", f"f{bits}"
        return named(name, name, "matmul", a, b, (m, n), f" indexing_maps = [{maps}]", elem, elem)


class Convolution(NamedTuple):
    batch: int
    channels: int
    filters: int
    out: int
    window: int
    stride: int = 1
    dilation: int = 1
    channels_last: bool = False

    def program(self) -> Program:
        n, c, f, out, window, stride, dilation, last = self
        size = (out - 1) * stride + (window - 1) * dilation + 1
        if last:
            layout = "nhwc_hwcf"
            shapes = (n, size, size, c), (window, window, c, f), (n, out, out, f)
        else:
            layout = "nchw_fchw"
            shapes = (n, c, size, size), (f, c, window, window), (n, f, out, out)
        name = f"conv-{layout[:4]}-{n}x{c}x{f}x{out}-w{window}s{stride}d{dilation}"
        attrs = (
            f" {{strides = dense<{stride}> : tensor<2xi64>,"
            f" dilations = dense<{dilation}> : tensor<2xi64>}}"
        )
        return named(name, name, f"conv_2d_{layout}", *shapes, attrs)


PEERS = {Product: ("openblas", "product"), Convolution: ("onednn", "convolution")}

SQUARE = [4, 7, 16, 31, 64, 127, 256, 509, 1024, 2048]
SKINNY = [(4, 2048, 2048), (2048, 4, 2048), (2048, 2048, 4), (13, 1021, 769), (1021, 13, 769)]
DEEP = [(4, 4, 2048), (32, 32, 2048), (61, 67, 16381), (128, 768, 3072)]
CONVOLUTIONS = [
    (1, 3, 64, 112, 7, 2, 1),
    (1, 64, 128, 28, 3, 2, 1),
    (1, 512, 512, 7, 3, 1, 1),
    (1, 256, 64, 56, 1, 1, 1),
    (1, 256, 512, 14, 1, 2, 1),
    (2, 32, 48, 29, 3, 1, 2),
    (4, 17, 23, 19, 5, 3, 1),
]
SHAPES = [
    *(Product(n, n, n) for n in SQUARE),
    *(Product(*sizes) for sizes in SKINNY + DEEP),
    *(Product(*sizes, bits=64) for sizes in [(23, 29, 31), (1024, 1024, 256), (8, 997, 499)]),
    *(
        Product(*sizes, a, b)
        for sizes in [(97, 101, 103), (1024, 512, 1024), (8, 1000, 512)]
        for a, b in [(False, True), (True, False), (True, True)]
    ),
    *(Convolution(*sizes, last) for sizes in CONVOLUTIONS for last in (False, True)),
]


def compare(shape: Product | Convolution, args: argparse.Namespace) -> Row:
    program, (library, kernel) = shape.program(), PEERS[type(shape)]
    file = measure.workspace(args) / f"{program.name}.mlir"
    file.write_text(program.text)
    command = [file.parent / library, kernel, *(str(int(size)) for size in shape)]
    ours, theirs = [], []
    for _ in range(args.rounds):
        ours += measure.measure_mlirc(file, args)
        theirs += measure.measure(command, measure.peer_environment(args.threads))
    times = {"mlirc": measure.fastest(ours, theirs), "library": measure.fastest(theirs, theirs)}
    return Row(program.name, times)


def main() -> int:
    args = measure.argument_parser(__doc__).parse_args()
    measure.build_libraries((library for library, _ in PEERS.values()), measure.workspace(args))
    wanted = [shape for shape in SHAPES if measure.is_wanted(shape.program().name, args)]
    return measure.report((compare(shape, args) for shape in wanted), ["library"], args)


if __name__ == "__main__":
    sys.exit(main())
