#!/usr/bin/env python3
"""Reading a Matrix Market file of 5 million unsorted entries into CSR, beside upstream.

Each figure is the least of three times that the program measures around `sparse_tensor.new`.
"""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

LLVM = Path("/usr/lib/llvm-22")
ROWS, ENTRIES = 500_000, 5_000_000

PROGRAM = """
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
func.func private @getTensorFilename(index) -> !llvm.ptr
func.func private @rtclock() -> f64
func.func @main() {
  %c0 = arith.constant 0 : index
  %name = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
  %start = call @rtclock() : () -> f64
  %a = sparse_tensor.new %name : !llvm.ptr to tensor<?x?xf64, #CSR>
  %entries = sparse_tensor.number_of_entries %a : tensor<?x?xf64, #CSR>
  vector.print %entries : index
  %end = call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %seconds : f64
  return
}
"""


def write_matrix(path: Path) -> None:
    random.seed(1)
    with path.open("w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real general\n{ROWS} {ROWS} {ENTRIES}\n")
        for place in random.sample(range(ROWS * ROWS), ENTRIES):
            file.write(f"{place // ROWS + 1} {place % ROWS + 1} {random.uniform(-1, 1)!r}\n")


def seconds(command: list[str | Path], program: str, matrix: Path) -> float:
    env = os.environ | {"TENSOR0": str(matrix)}
    entries, time = subprocess.check_output(command, input=program, env=env, text=True).split()
    if int(entries) != ENTRIES:
        raise SystemExit(f"{command[0]} read {entries} entries")
    return float(time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    mlirc = [parser.parse_args().build / "bin/mlirc", "run", "-"]
    runtime = LLVM / "lib/libmlir_c_runner_utils.so"
    runner = [LLVM / "bin/mlir-runner", "--entry-point-result=void", f"--shared-libs={runtime}"]
    sparsifier = [LLVM / "bin/mlir-opt", "--sparsifier"]
    lowered = subprocess.check_output(sparsifier, input=PROGRAM, text=True)
    with tempfile.TemporaryDirectory() as directory:
        matrix = Path(directory, "matrix.mtx")
        write_matrix(matrix)
        ours = min(seconds(mlirc, PROGRAM, matrix) for _ in range(3))
        theirs = min(seconds(runner, lowered, matrix) for _ in range(3))
    print(f"mlirc {ours:.2f} s, upstream {theirs:.2f} s: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main()
