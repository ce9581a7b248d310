"""Compile time: beside upstream MLIR, and as programs grow. Times are the best of a few runs."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from programs import DIRECTIONS, ops

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "test/random"))
from generate import generate  # noqa: E402

LOWER = (
    "--convert-elementwise-to-linalg "
    "--one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' "
    "--convert-linalg-to-loops --convert-vector-to-scf --scf-forall-to-for "
    "--expand-strided-metadata --lower-affine --arith-expand --test-lower-to-llvm"
)


def measure(script: str, runs: int = 3) -> tuple[float, float]:
    """Milliseconds, and the megabytes of the largest process."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "--format=%M", "sh", "-c", script],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        times.append(1e3 * (time.perf_counter() - start))
        if done.returncode:
            raise ChildProcessError(script)
    return min(times), int(done.stderr.split()[-1]) / 1024


def small_programs(folder: Path, count: int) -> Iterator[Path]:
    for seed in range(count):
        text, upstream_agrees = generate(seed, hot=False)
        if upstream_agrees:
            (folder / "small.mlir").write_text(text)
            yield folder / "small.mlir"


def latency(mlirc: str, llvm: Path, folder: Path) -> None:
    opt = f"{llvm}/bin/mlir-opt {LOWER}"
    library = f"{llvm}/lib/libmlir_c_runner_utils.so"
    flags = f"--entry-point-result=void --shared-libs={library}"
    translate = f"{llvm}/bin/mlir-translate --mlir-to-llvmir"
    clang = f"{llvm}/bin/clang -O2 -x ir - -x none {library} -o {folder}/theirs"
    lowered = folder / "lowered.mlir"
    ratios: dict[str, list[float]] = {}
    for file in small_programs(folder, 60):
        pairs = {
            "run": (f"{opt} {file} | {llvm}/bin/mlir-runner {flags}", f"{mlirc} run {file}"),
            "runner": (
                f"{llvm}/bin/mlir-runner {flags} {lowered}",
                f"{mlirc}-runner {flags} {lowered}",
            ),
            "executable": (
                f"{opt} {file} | {translate} | {clang}",
                f"{mlirc} {file} -o {folder}/a",
            ),
        }
        try:
            measure(f"{opt} {file} -o {lowered}", runs=1)
            theirs = {way: measure(pair[0])[0] for way, pair in pairs.items()}
        except ChildProcessError:
            continue  # upstream refuses some valid programs
        for way, pair in pairs.items():
            ratios.setdefault(way, []).append(theirs[way] / measure(pair[1])[0])
    for way, found in ratios.items():
        mean = geometric_mean(found)
        print(f"{way:12}{mean:5.1f}x upstream (lowest {min(found):.1f}x, {len(found)} programs)")


def front_end(mlirc: str, llvm: Path, folder: Path) -> None:
    file = folder / "large.mlir"
    file.write_text(ops(500_000))
    theirs, ours = measure(f"{llvm}/bin/mlir-opt {file}"), measure(f"{mlirc} opt {file}")
    print(f"500,000 ops: mlir-opt {theirs[0]:.0f} ms, {theirs[1]:.0f} MB; ", end="")
    print(f"mlirc opt {ours[0]:.0f} ms, {ours[1]:.0f} MB")


def scaling(mlirc: str, _: Path, folder: Path) -> None:
    file = folder / "scaled.mlir"
    print(f"{'mlirc run':18}{'1x':>22}{'10x':>22}{'100x':>22}{'last step':>16}")
    for direction, usual in DIRECTIONS.items():
        figures = []
        for scale in (1, 10, 100):
            file.write_text(direction(usual * scale))
            figures.append(measure(f"{mlirc} run {file}", runs=2))
        cells = "".join(f"{ms:11.0f} ms{megabytes:5.0f} MB" for ms, megabytes in figures)
        steps = "".join(f"{b / a:7.1f}x" for a, b in zip(*figures[1:], strict=True))
        print(f"{direction.__name__:18}{cells}{steps}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (latency, front_end, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}")
    parser.add_argument("--mlirc", default=str(ROOT / "build/bin/mlirc"))
    parser.add_argument(
        "--llvm", type=Path, default=os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22")
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts or parts:
            parts[name](shlex.quote(options.mlirc), options.llvm, Path(folder))


if __name__ == "__main__":
    main()
