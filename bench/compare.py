#!/usr/bin/env python3
"""Speed of generated code: mlirc's default options beside upstream MLIR and the libraries.

Ratios are the other's time over mlirc's, so above 1 means that mlirc is faster.
docs/performance.md has the method.
"""

import argparse
import csv
import os
import shlex
import sys
from pathlib import Path

import measure
from kernels.dense import dense_kernels
from kernels.harness import Program
from kernels.loops import loop_kernels
from kernels.sparse import sparse_kernels
from measure import Result, Row

UPSTREAM = Path(os.environ.get("UPSTREAM_MLIR", "/usr/lib/llvm-22"))
LIBRARIES = ["openblas", "onednn", "graphblas", "eigen", "handwritten"]
PEERS = ["plain", "tuned", "library"]


def measure_upstream(file: Path, labels: list[str], env: dict[str, str]) -> list[Result]:
    with open(measure.ROOT / "upstream-pipelines.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    results = []
    for row in rows:
        if row["kernel"] != file.stem or row["label"] not in labels:
            continue
        lowering = [UPSTREAM / "bin/mlir-opt", file, *shlex.split(row["pipeline"])]
        libraries = ["libmlir_c_runner_utils.so"] + ["libomp.so"] * ("openmp" in row["pipeline"])
        runner = [
            UPSTREAM / "bin/mlir-runner",
            *shlex.split(row["runner_flags"]),
            "--entry-point-result=void",
            "--shared-libs=" + ",".join(str(UPSTREAM / "lib" / name) for name in libraries),
        ]
        results += measure.measure(runner, env, measure.output(lowering, {}))
    return results


def measure_libraries(file: Path, env: dict[str, str]) -> list[Result]:
    results = []
    for library in (file.parent / name for name in LIBRARIES):
        if file.stem in measure.output([library], {}).split():
            results += measure.measure([library, file.stem], env)
    return results


def compare(program: Program, args: argparse.Namespace) -> Row:
    file = measure.workspace(args) / f"{program.name}.mlir"
    file.write_text(program.text)
    env = measure.peer_environment(args.threads)
    tuned = ["best", "scheduled"] + ["best-mt"] * (args.threads > 1)
    plain = measure_upstream(file, ["plain"], {})
    runs = {
        "mlirc": lambda: measure.measure_mlirc(file, args),
        "plain": lambda: plain,
        "tuned": lambda: measure_upstream(file, tuned, env),
        "library": lambda: measure_libraries(file, env),
    }
    results: dict[str, list[Result]] = {name: [] for name in ["mlirc", *args.peers]}
    for _ in range(args.rounds):
        for name, found in results.items():
            found += runs[name]()
    return Row(program.name, {name: measure.fastest(results[name], plain) for name in results})


def main() -> int:
    parser = measure.argument_parser(__doc__)
    parser.add_argument(
        "--peers", type=lambda text: text.split(","), default=PEERS, help="of " + ",".join(PEERS)
    )
    args = parser.parse_args()
    if not set(args.peers) <= set(PEERS):
        parser.error("the peers are " + ",".join(PEERS))
    if "library" in args.peers:
        measure.build_libraries(LIBRARIES, measure.workspace(args))
    programs = sorted([*dense_kernels(), *loop_kernels(), *sparse_kernels()])
    rows = (compare(each, args) for each in programs if measure.is_wanted(each.name, args))
    return measure.report(rows, args.peers, args)


if __name__ == "__main__":
    sys.exit(main())
