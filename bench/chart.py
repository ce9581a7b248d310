#!/usr/bin/env python3
"""Draws the times that `compare.py --save` wrote, as speeds relative to the library's, in SVG."""

import argparse
import csv
import math
from html import escape
from pathlib import Path

LEFT, PLOT, TOP, ROW = 190, 560, 44, 18
OCTAVES = range(-7, 4)
SERIES = {
    "plain": ("upstream", "#999999"),
    "tuned": ("upstream, tuned", "#e69f00"),
    "mlirc": ("mlirc", "#0072b2"),
}


def position(speed: float) -> float:
    octave = min(max(math.log2(speed), OCTAVES[0]), OCTAVES[-1])
    return round(LEFT + PLOT * (octave - OCTAVES[0]) / (len(OCTAVES) - 1), 1)


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}"/>'


def draw(rows: list[dict[str, str]]) -> str:
    bottom = TOP + ROW * len(rows)
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for octave in OCTAVES:
        x, colour = position(2**octave), "#dddddd" if octave else "black"
        parts.append(f'<path d="M{x} {TOP - 10}V{bottom}" stroke="{colour}"/>')
        label = f"{2**octave}" if octave >= 0 else f"1/{2**-octave}"
        parts.append(text(x, bottom + 10, label, "middle"))
    parts.append(text(LEFT + PLOT / 2, bottom + 30, "speed over the fastest library's", "middle"))
    for i, (label, colour) in enumerate(SERIES.values()):
        parts += [dot(LEFT + 150 * i, 16, colour), text(LEFT + 150 * i + 10, 16, label, "start")]
    for i, row in enumerate(rows):
        parts.append(text(LEFT - 12, TOP + ROW * i, row["kernel"], "end"))
        for name, (_, colour) in SERIES.items():
            if row.get(name) and row.get("library"):
                speed = float(row["library"]) / float(row[name])
                parts.append(dot(position(speed), TOP + ROW * i, colour))
    style = (
        f'width="{LEFT + PLOT + 20}" height="{bottom + 44}" font-family="sans-serif" font-size="12"'
    )
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {style}>'
    return "\n".join([head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path)
    parser.add_argument("svg", type=Path)
    args = parser.parse_args()
    with open(args.times) as file:
        args.svg.write_text(draw(list(csv.DictReader(file, delimiter="\t"))))


if __name__ == "__main__":
    main()
