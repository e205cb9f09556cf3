"""Exponentials and logarithms, by Taylor's series over a short range."""

import math
from fractions import Fraction
from typing import Any, overload

import numpy as np

from ecs_game import Floats
from ecs_game.maths.constants import in_pieces, logarithm
from ecs_game.maths.steps import (
    Real,
    choose,
    exact_product,
    exact_sum,
    fraction_and_exponent,
    look_up,
    polynomial,
    real,
    rounded,
    sign,
)

_EXPONENTIAL = tuple(1 / math.factorial(n) for n in range(14, 1, -1))
_LOGARITHM = tuple(2 / n for n in range(13, 1, -2))

# With 40 bits, a multiple by any exponent is exact.
_LOG_2, _LOG_2_REST = in_pieces(logarithm(Fraction(2)), 40)
_SIXTEENTHS, _SIXTEENTHS_REST = np.array(
    [in_pieces(logarithm(Fraction(n, 16)), 53) for n in range(12, 25)]
).T.copy()
_OUT_OF_RANGE = 800.0
"""Its exponential is infinite, and that of its negative is 0."""
_TWO_TO_THE = np.ldexp(1.0, np.arange(-600, 601))
_ALL_WHOLE = float(1 << 52)
"""No float from here on has a fraction."""


def exp(x: Real) -> Real:
    """e to the power of x."""
    given = real(x)
    known = given == given
    result: Real = choose(known, _exponential(choose(known, given, 0.0), 0.0), math.nan)
    return result


def log(x: Real) -> Real:
    """The natural logarithm."""
    given = real(x)
    plain = (given > 0) & (given < math.inf)
    otherwise = choose(given > 0, math.inf, choose(given == 0, -math.inf, math.nan))
    result: Real = choose(plain, _logarithm(choose(plain, given, 1.0))[0], otherwise)
    return result


@overload
def power(base: float, exponent: float) -> float: ...  # type: ignore[overload-overlap]
@overload
def power(base: Floats | float, exponent: Floats | float) -> Floats: ...
def power(base: Any, exponent: Any) -> Any:
    """`base ** exponent`. For a square, `x * x` is quicker, and as portable."""
    x, given = real(base), real(exponent)
    size, known = abs(x), (x == x) & (given == given)
    # A larger exponent gives the same result, and would overflow on the way.
    y = choose(abs(given) < 1e30, given, sign(given) * 1e30)
    plain = (size > 0) & (size < math.inf)
    high, low = _logarithm(choose(plain, size, 1.0))
    product, lost = exact_product(high, y)
    extreme = choose((size > 1) == (y > 0), math.inf, 0.0)
    result = choose(plain, _exponential(choose(known, product, 0.0), lost + low * y), extreme)

    whole = _is_whole(y)
    result = result * choose(choose(_is_whole(y / 2), False, whole), sign(x), 1.0)
    result = choose(known & choose(plain & (x < 0), whole, True), result, math.nan)
    return choose((given == 0) | (x == 1), 1.0, result)


def _is_whole(x: Any) -> Any:
    return (abs(x) >= _ALL_WHOLE) | (abs(x) + _ALL_WHOLE - _ALL_WHOLE == abs(x))


def _exponential(high: Any, low: Any) -> Any:
    """Of a number that is given as two floats."""
    in_range = abs(high) < _OUT_OF_RANGE
    x = choose(in_range, high, sign(high) * _OUT_OF_RANGE)
    twos = rounded(x * (1 / _LOG_2))
    left, rest = exact_sum(x - twos * _LOG_2, choose(in_range, low, 0.0) - twos * _LOG_2_REST)
    start = 1 + left
    rest = (1 - start + left) + rest * start + left * left * polynomial(left, _EXPONENTIAL)
    # In two steps, since the whole power of two may be out of range where the result is not.
    half = rounded(twos / 2)
    grown = (start + rest) * look_up(_TWO_TO_THE, half + 600)
    return grown * look_up(_TWO_TO_THE, twos - half + 600)


def _logarithm(x: Any) -> tuple[Any, Any]:
    """As two floats, because `power` multiplies the error by its exponent."""
    fraction, exponent = fraction_and_exponent(x)
    doubled = choose(fraction < 0.75, 1.0, 0.0)
    fraction, twos = fraction * (1 + doubled), exponent - doubled
    sixteenths = rounded(16 * fraction)

    # log(f / c) is 2s + 2s^3 / 3 + ..., where s is (f - c) / (f + c).
    above = fraction - sixteenths / 16
    below, below_rest = exact_sum(fraction, sixteenths / 16)
    s = above / below
    product, lost = exact_product(s, below)
    rest = 2 * (above - product - lost - s * below_rest) / below
    rest = rest + s * s * (s * polynomial(s * s, _LOGARITHM) + rest)

    total, lost = exact_sum(twos * _LOG_2, look_up(_SIXTEENTHS, sixteenths - 12))
    total, more = exact_sum(total, 2 * s)
    rest = rest + (twos * _LOG_2_REST + look_up(_SIXTEENTHS_REST, sixteenths - 12))
    return exact_sum(total, lost + more + rest)
