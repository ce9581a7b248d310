"""Sends arrays through an identity function, saved in each way that NumPy has."""

import itertools
import subprocess
from pathlib import Path

import numpy as np

ELEMENTS = {
    "?": "i1",
    "i1": "i8",
    "u2": "ui16",
    "i4": "i32",
    "i8": "index",
    "f2": "f16",
    "f4": "f32",
    "f8": "f64",
    "c8": "complex<f32>",
    "c16": "complex<f64>",
}
types = ", ".join(f"tensor<?x3x?x{element}>" for element in ELEMENTS.values())
names = [f"%a{i}" for i in range(len(ELEMENTS))]
arguments = ", ".join(
    f"{n}: tensor<?x3x?x{e}>" for n, e in zip(names, ELEMENTS.values(), strict=True)
)
Path("same.mlir").write_text(
    f"func.func @main({arguments}) -> ({types}) {{ return {', '.join(names)} : {types} }}"
)
subprocess.run(["mlirc", "same.mlir", "-o", "same"], check=True)
command = ["./same"]
for i in range(len(ELEMENTS)):
    command += ["--input", f"in{i}.npy", f"--output=out{i}.npy"]

ways = itertools.product([(1, 0), (2, 0), (3, 0)], "CF", "<>", [(2, 3, 4), (0, 3, 1)])
for version, order, byte_order, shape in ways:
    numbers = np.arange(np.prod(shape)).reshape(shape) % 7 * 1.5
    arrays = [(numbers * (1 - 2j if "c" in code else 1)).astype(code) for code in ELEMENTS]
    for i, array in enumerate(arrays):
        with open(f"in{i}.npy", "wb") as file:
            stored = array.astype(array.dtype.newbyteorder(byte_order), order=order)
            np.lib.format.write_array(file, stored, version)
    subprocess.run(command, check=True)
    for i, array in enumerate(arrays):
        result = np.load(f"out{i}.npy")
        assert result.dtype == array.dtype and np.array_equal(result, array), (version, order, i)


def expect_error(words):
    before = Path("out0.npy").read_bytes()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and words in done.stderr, done
    assert Path("out0.npy").read_bytes() == before


np.save("in0.npy", np.zeros((2, 3, 4)))
expect_error("in0.npy: error: argument 1 of 'main' expects ?x3x?xi1, but found 2x3x4xf64")
np.save("in0.npy", np.zeros((2, 4), bool))
expect_error("expects ?x3x?xi1, but found 2x4xi1")
np.save("in0.npy", np.zeros((2, 3, 4), [("a", "f4")]))
expect_error("found one of records")
np.save("in0.npy", np.zeros((2, 3, 4), bool))
whole = Path("in0.npy").read_bytes()
Path("in0.npy").write_bytes(whole[:-4])
expect_error("expected 24 bytes of data for 2x3x4xi1, but found 20")
Path("in0.npy").write_bytes(whole[:40])
expect_error("the header is cut short")
Path("in0.npy").write_text("1, 2, 3, 4, 5")
expect_error("does not start like one")
