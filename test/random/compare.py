"""Runs random programs in several ways, and prints the seeds for which the outputs differ.

The reference is -O0. Each program also runs with default options, and in one further way that its
seed picks: as an executable, with other thread counts, or after passes in random order.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from generate import generate

PASSES = """canonicalize cse inline linalg-generalize-named-ops linalg-fuse-elementwise-ops
    one-shot-bufferize sparsification convert-linalg-to-loops lower-affine convert-scf-to-cf""".split()
UPSTREAM_PASSES = """convert-elementwise-to-linalg
    one-shot-bufferize=bufferize-function-boundaries,allow-return-allocs-from-loops,copy-before-write
    convert-linalg-to-loops convert-vector-to-scf scf-forall-to-for expand-strided-metadata
    lower-affine arith-expand convert-scf-to-cf test-lower-to-llvm""".split()


class Failure(Exception):
    pass


def output(command, text="", threads=2, seconds=120):
    environment = os.environ | {"MLIRC_NUM_THREADS": str(threads)}
    try:
        done = subprocess.run(
            command, input=text, env=environment, capture_output=True, text=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise Failure("no answer") from None
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line] or [done.stderr]
        raise Failure(f"status {done.returncode}: {errors[0][:200]}")
    return done.stdout


def run_executable(mlirc, text, checker=()):
    with tempfile.TemporaryDirectory() as folder:
        output([mlirc, "-", "-o", f"{folder}/program"], text)
        return output([*checker, f"{folder}/program"])


def run_upstream(prefix, text):
    """None if upstream refuses the program, or hangs."""
    passes = [f"--{name.replace(',', ' ')}" for name in UPSTREAM_PASSES]
    libraries = f"--shared-libs={prefix}/lib/libmlir_c_runner_utils.so"
    try:
        lowered = output([f"{prefix}/bin/mlir-opt", *passes], text, seconds=3)
        return output(
            [f"{prefix}/bin/mlir-runner", "--entry-point-result=void", libraries],
            lowered,
            seconds=3,
        )
    except Failure:
        return None


def ways_to_run(options, seed, text, upstream_agrees):
    mlirc, chooser = options.mlirc, random.Random(seed)
    passes = [f"--{name}" for name in chooser.sample(PASSES, chooser.randint(1, 4))]
    threads = chooser.choice([1, 3, 7])
    yield "-O0", lambda: output([mlirc, "run", "-O0", "-"], text)
    if not options.quick:
        yield "default", lambda: output([mlirc, "run", "-"], text)
    yield chooser.choice(
        [
            ("executable", lambda: run_executable(mlirc, text)),
            (f"{threads} threads", lambda: output([mlirc, "run", "-"], text, threads)),
            (
                " ".join(passes),
                lambda: output([mlirc, "run", "-"], output([mlirc, "opt", *passes], text)),
            ),
        ]
    )
    if options.valgrind:
        checker = (
            "valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite"
        )
        yield "valgrind", lambda: run_executable(mlirc, text, checker.split())
    if options.upstream and upstream_agrees:
        plain, _ = generate(seed)  # it cannot lower every op whose folds are checked
        yield "upstream", lambda: run_upstream(options.upstream, plain)


def compare(options, seed):
    """What went wrong or None, and the ways that gave the right output."""
    reference, agreeing = None, []
    for name, run in ways_to_run(options, seed, *generate(seed, checks_folds=True)):
        try:
            printed = run()
        except Failure as failure:
            return f"{name}: {failure}", agreeing
        reference = reference or printed
        if printed not in (None, reference):
            return f"{name}: the output differs from that of -O0", agreeing
        agreeing += [name] * (printed is not None)
    return None, agreeing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--mlirc", default="mlirc")
    parser.add_argument("--upstream", metavar="PREFIX", help="also compare with this MLIR 22")
    parser.add_argument("--valgrind", action="store_true", help="also look for leaks")
    parser.add_argument("--quick", action="store_true", help="optimize only in the further way")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    failed = with_upstream = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(lambda seed: compare(options, seed), seeds)
        for seed, (reason, agreeing) in zip(seeds, outcomes, strict=True):
            with_upstream += "upstream" in agreeing
            if reason:
                failed += 1
                print(f"seed {seed}: {reason}", flush=True)
    print(
        f"random: {len(seeds) - failed} passed, {failed} failed, {with_upstream} agree with upstream"
    )
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
