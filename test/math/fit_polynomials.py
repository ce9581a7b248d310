"""Prints lower/legalize/vector_math_polynomials.h. Needs mpmath.

Each polynomial has the least largest weighted error, found by Remez exchange on a grid. The weight
turns an error in the polynomial into the relative error that it causes in the function.
"""

import struct

from mpmath import mp

mp.dps = 60
GRID = 1500
HALF_LN2 = mp.log(2) / 2 * 1.001
LOG_END = ((mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2 * 1.001
TRIG_END = (mp.pi / 4 * 1.01) ** 2


def peaks(errors, count):
    """The largest error of each run of one sign, less the smallest at the ends."""
    found = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[found[-1]] > 0):
            found.append(i)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = i
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def fit(function, weight, low, high, terms):
    angles = [mp.pi * (i + 0.5) / GRID for i in range(GRID)]
    xs = [low + (high - low) * (1 - mp.cos(angle)) / 2 for angle in angles]
    ys, weights = [function(x) for x in xs], [weight(x) for x in xs]
    nodes = [(2 * i + 1) * GRID // (2 * terms + 3) for i in range(terms + 1)]
    for _ in range(40):
        rows = [
            [xs[node] ** power for power in range(terms)] + [(-1) ** i / weights[node]]
            for i, node in enumerate(nodes)
        ]
        coefficients = list(mp.lu_solve(mp.matrix(rows), [ys[node] for node in nodes]))[:terms]
        errors = [(mp.polyval(coefficients[::-1], xs[i]) - ys[i]) * weights[i] for i in range(GRID)]
        nodes, previous = peaks(errors, terms + 1), nodes
        if nodes == previous:
            break
    return coefficients, max(map(abs, errors))


def expm1_tail(r):
    return (mp.expm1(r) - r) / r**2


def log_tail(z):
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z


def sin_tail(z):
    return (mp.sinc(mp.sqrt(z)) - 1) / z


def cos_tail(z):
    return (mp.cos(mp.sqrt(z)) - 1) / z


def erf_tail(a):
    return -mp.log(mp.erfc(a)) / a - 1


def erf_weight(a):
    return a * mp.erfc(a) / mp.erf(a)


def problems(terms, erf_end):
    """For each polynomial: its name, what `fit` needs, and its number of terms."""
    # Weights stay off zero, so that the error alternates across the middle of an interval.
    return zip(
        ["exp", "expm1", "log", "sin", "cos", "erf"],
        [
            (expm1_tail, lambda r: (r * r + 1e-3) / mp.exp(r), -HALF_LN2, HALF_LN2),
            (expm1_tail, lambda r: abs(r * r / mp.expm1(r)) + 0.03, -HALF_LN2, HALF_LN2),
            (log_tail, lambda z: z / 2, 0, LOG_END),
            (sin_tail, lambda z: z, 0, TRIG_END),
            (cos_tail, lambda z: z / mp.cos(mp.sqrt(z)), 0, TRIG_END),
            (erf_tail, erf_weight, 0, erf_end),
        ],
        terms,
        strict=True,
    )


def as_float(value):
    return f"{struct.unpack('f', struct.pack('f', value))[0]:.9g}"


def main():
    print("// Written by test/math/fit_polynomials.py. The constant term comes first.")
    print("#pragma once")
    for name, show, terms, erf_end in [
        ("f32", as_float, [4, 5, 3, 3, 4, 8], 4),
        ("f64", repr, [10, 11, 7, 6, 7, 23], 6),
    ]:
        for function, problem, count in problems(terms, erf_end):
            coefficients, error = fit(*problem, count)
            listed = ", ".join(show(float(c)) for c in coefficients)
            print(f"\n// Relative error {float(error):.1e}")
            print(f"static const double {name}_{function}[] = {{{listed}}};")


if __name__ == "__main__":
    main()
