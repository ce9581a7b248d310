"""usage: compare.py FOLDER [MODEL...]

Compiles and runs the models that export.py left in FOLDER, beside IREE and PyTorch eager. Ratios
are the other's time over mlirc's. Run it with the Python of the benchmark's virtual environment.
"""

import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import torch
from export import MODELS

MLIRC = os.environ.get("MLIRC", Path(__file__).resolve().parents[2] / "build/bin/mlirc")
TOOLS = Path(sys.executable).parent
THREADS = (1, 2)
IREE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-data-tiling",
    "--iree-llvmcpu-fail-on-out-of-bounds-stack-allocation=false",  # or it refuses layer norm
]


@dataclass
class Run:
    output: str
    seconds: float
    megabytes: float


def run(command: list[str | Path], threads: int | None = None) -> Run:
    environment = os.environ | ({"MLIRC_NUM_THREADS": str(threads)} if threads else {})
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "--format=%M", *command], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise ChildProcessError(f"{Path(command[0]).name} failed: {done.stderr[:300]}")
    peak = int(done.stderr.split()[-1]) / 1024
    return Run(done.stdout + done.stderr, time.perf_counter() - start, peak)


def compile_twice(command: list[str | Path]) -> Run:
    """Gives the faster run, since the first may have to fetch the model from the disk."""
    return min(run(command), run(command), key=lambda done: done.seconds)


def mlirc_run(folder: Path, inputs: list[Path], threads: int) -> tuple[float, float]:
    """Milliseconds and megabytes."""
    arguments = [f"--input={path}" for path in inputs]
    done = run([folder / "model", *arguments, f"--output={folder}/found.npy", "--bench"], threads)
    return float(re.search(r"median ([\d.]+) ms", done.output)[1]), done.megabytes


def iree_milliseconds(folder: Path, inputs: list[Path], threads: int) -> float:
    device = (
        ["local-sync"] if threads == 1 else ["local-task", f"--task_topology_group_count={threads}"]
    )
    done = run(
        [
            TOOLS / "iree-benchmark-module",
            f"--module={folder}/model.vmfb",
            "--function=main",
            f"--device={device[0]}",
            *device[1:],
            *(f"--input=@{path}" for path in inputs),
            "--benchmark_min_warmup_time=0.1",
        ]
    )
    return float(re.search(r"real_time\s+([\d.]+) ms", done.output)[1])


def torch_milliseconds(name: str) -> dict[int, float]:
    model, medians = MODELS[name](), {}
    model.module.eval()
    for threads in THREADS:
        torch.set_num_threads(threads)
        times = []
        while len(times) < 5 or sum(times) < 0.7:
            start = time.perf_counter()
            with torch.inference_mode():
                model.module(*model.inputs)
            times.append(time.perf_counter() - start)
        medians[threads] = 1e3 * float(np.median(times[1:]))
    return medians


def compare(folder: Path, ratios: dict[str, list[float]]) -> None:
    source, inputs = folder / "model.mlir", sorted(folder.glob("input*.npy"))
    ours = compile_twice([MLIRC, source, "-o", folder / "model"])
    size = source.stat().st_size / 2**20
    print(f"{folder.name}: {size:.0f} MB compiles in {ours.seconds:.2f} s, {ours.megabytes:.0f} MB")
    try:
        iree = compile_twice(
            [TOOLS / "iree-compile", source, *IREE_FLAGS, "-o", folder / "model.vmfb"]
        )
        ratios.setdefault("iree-compile", []).append(iree.seconds / ours.seconds)
        print(f"  IREE compiles it in {iree.seconds:.1f} s")
    except ChildProcessError as error:
        iree = None
        print(f"  {str(error).splitlines()[0]}")
    eager = torch_milliseconds(folder.name)
    for threads in THREADS:
        milliseconds, megabytes = mlirc_run(folder, inputs, threads)
        expected, found = np.load(folder / "expected.npy"), np.load(folder / "found.npy")
        error = np.abs(found - expected).max() / np.abs(expected).max()
        line = (
            f"  {threads} thread(s): {milliseconds:.1f} ms, {megabytes:.0f} MB, error {error:.1e}"
        )
        peers = {"IREE": iree_milliseconds(folder, inputs, threads)} if iree else {}
        peers["PyTorch"] = eager[threads]
        for peer, theirs_ms in peers.items():
            ratios.setdefault(f"{peer}, {threads} thread(s)", []).append(theirs_ms / milliseconds)
            line += f"; {peer} {theirs_ms:.1f} ms"
        print(line, flush=True)


def main() -> int:
    ratios: dict[str, list[float]] = {}
    failed = 0
    for name in sys.argv[2:] or MODELS:
        try:
            compare(Path(sys.argv[1], name), ratios)
        except ChildProcessError as error:
            print(f"{name}: {error}")
            failed += 1
    for peer, found in ratios.items():
        print(f"{geometric_mean(found):.2f}x {peer} (lowest {min(found):.2f})")
    return failed


if __name__ == "__main__":
    sys.exit(main())
