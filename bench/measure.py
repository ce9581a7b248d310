"""Running mlirc and its peers on one program, and reporting the ratios of their times."""

import argparse
import csv
import fnmatch
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 32)}

Command = list[str | Path]


class Result(NamedTuple):
    checksum: float
    seconds: float  # per call


class Row(NamedTuple):
    kernel: str
    seconds: dict[str, float | None]  # for mlirc and each peer; None if it failed


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("patterns", nargs="*", default=["*"], help="globs over kernel names")
    parser.add_argument("--build", type=Path, default=ROOT.parent / "build", help="mlirc's build")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=1, help="runs of each; the fastest counts")
    parser.add_argument("--save", type=Path, metavar="TSV", help="write the times, for chart.py")
    goal = {"nargs": "+", "default": [], "metavar": "PEER=RATIO"}
    parser.add_argument("--at-least", **goal, help="geometric means to reach")
    parser.add_argument("--lowest", **goal, help="what every kernel must reach")
    return parser


def is_wanted(name: str, args: argparse.Namespace) -> bool:
    return any(fnmatch.fnmatch(name, pattern) for pattern in args.patterns)


def workspace(args: argparse.Namespace) -> Path:
    directory = args.build.resolve() / "bench"
    directory.mkdir(exist_ok=True)
    return directory


def build_libraries(names: Iterable[str], directory: Path) -> None:
    targets = [directory / name for name in names]
    subprocess.run(["make", "-sC", ROOT / "library", f"OUT={directory}", *targets], check=True)


def peer_environment(threads: int) -> dict[str, str]:
    counts = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
    return KEEP_FREED_MEMORY | counts


def output(command: Command, env: dict[str, str], stdin: str = "") -> str:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    return subprocess.check_output(
        command, input=stdin, env=inherited | env, cwd=ROOT, timeout=120, text=True
    )


def measure(command: Command, env: dict[str, str], stdin: str = "") -> list[Result]:
    """The one result, or none if the program fails."""
    try:
        checksum, seconds = map(float, output(command, env, stdin).split())
    except (ValueError, subprocess.SubprocessError):
        return []
    return [Result(checksum, seconds)]


def measure_mlirc(file: Path, args: argparse.Namespace) -> list[Result]:
    mlirc = args.build.resolve() / "bin/mlirc"
    return measure([mlirc, "run", file], {"MLIRC_NUM_THREADS": str(args.threads)})


def fastest(results: list[Result], reference: list[Result]) -> float | None:
    """A time counts only with the reference's checksum."""
    right = [
        result.seconds
        for result in results
        for wanted in reference[:1]
        if abs(result.checksum - wanted.checksum) <= 1e-3 * abs(wanted.checksum)
    ]
    return min(right, default=None)


def reaches(figures: dict[str, float], goals: list[str]) -> bool:
    pairs = (goal.split("=") for goal in goals)
    return all(figures.get(peer, 0) >= float(ratio) for peer, ratio in pairs)


def save(rows: list[Row], path: Path) -> None:
    with open(path, "w") as file:
        table = csv.writer(file, delimiter="\t", lineterminator="\n")
        table.writerow(["kernel", *rows[0].seconds])
        table.writerows([row.kernel, *row.seconds.values()] for row in rows)


def report(rows: Iterable[Row], peers: list[str], args: argparse.Namespace) -> int:
    """Prints each row as it comes, then the means. Gives the exit status."""
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    done = []
    print(f"{'kernel':40}{'mlirc ms':>10}" + "".join(f"{p + ' ms':>13}{'ratio':>8}" for p in peers))
    for row in rows:
        done.append(row)
        ours = row.seconds["mlirc"]
        line = f"{row.kernel:40}" + (f"{1e3 * ours:10.4f}" if ours else f"{'failed':>10}")
        for peer in peers if ours else []:
            theirs = row.seconds[peer]
            ratios[peer] += [theirs / ours] if theirs else []
            line += f"{1e3 * theirs:13.4f}{theirs / ours:8.2f}" if theirs else f"{'failed':>21}"
        print(line, flush=True)
    if not done:
        raise SystemExit(f"no kernel matches {' '.join(args.patterns)}")
    if args.save:
        save(done, args.save)

    means = {peer: geometric_mean(values) for peer, values in ratios.items() if values}
    lowest = {peer: min(ratios[peer]) for peer in means}
    failed = sum(None in row.seconds.values() for row in done)
    summary = [f"{means[peer]:.2f}x {peer} (lowest {lowest[peer]:.2f})" for peer in means]
    print(", ".join([*summary, f"{failed} failed"]))
    return int(failed > 0 or not reaches(means, args.at_least) or not reaches(lowest, args.lowest))
