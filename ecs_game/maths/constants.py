"""Constants to more bits than a float holds, summed from their series in whole numbers."""

import math
from fractions import Fraction


def arctangent(x: Fraction, bits: int = 128) -> Fraction:
    """By Euler's series, which converges quickly up to 1."""
    above, below = x.numerator**2, x.numerator**2 + x.denominator**2
    term, total, n = (x.numerator * x.denominator << bits) // below, 0, 0
    while term:
        total, n = total + term, n + 2
        term = term * n * above // ((n + 1) * below)
    return Fraction(total, 1 << bits)


def logarithm(x: Fraction, bits: int = 128) -> Fraction:
    """Twice the inverse hyperbolic tangent of (x - 1) / (x + 1)."""
    above, below = abs(x.numerator - x.denominator), x.numerator + x.denominator
    term, total, n = (2 * above << bits) // below, 0, 1
    while term:
        total, n = total + term // n, n + 2
        term = term * above**2 // below**2
    return Fraction(total if x > 1 else -total, 1 << bits)


def in_pieces(value: Fraction, *widths: int) -> tuple[float, ...]:
    """Floats that add up to a value: one with each of these numbers of bits, and then the rest."""
    pieces = []
    for width in widths:
        unit = Fraction(2) ** (math.frexp(value)[1] - width)
        pieces.append(float(round(value / unit) * unit))
        value -= Fraction(pieces[-1])
    return (*pieces, float(value))


QUARTER_TURN = 8 * arctangent(Fraction(1, 5), 1200) - 2 * arctangent(Fraction(1, 239), 1200)
"""Pi / 2 by Machin's formula, exact enough to take whole turns off the largest float."""
