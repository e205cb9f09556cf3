"""From an angle to a direction and back, by Taylor's series over a short range."""

import math
from fractions import Fraction
from typing import Any, overload

import numpy as np

from ecs_game import Floats
from ecs_game.core.compiler.marks import in_python
from ecs_game.maths.constants import QUARTER_TURN, arctangent, in_pieces
from ecs_game.maths.steps import (
    Real,
    choose,
    exact_product,
    exact_sum,
    look_up,
    polynomial,
    real,
    root,
    rounded,
    sign,
)

_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(9, 1, -1))
_ARCTANGENT = tuple((-1) ** n / (2 * n + 1) for n in range(12, 0, -1))

_FIRST, _SECOND, _THIRD, _FOURTH = in_pieces(QUARTER_TURN, 26, 26, 26)
_MANY_TURNS = 1e8
"""Below this, the count of quarter turns times a piece of 26 bits is exact."""
_RIGHT_ANGLE, _RIGHT_ANGLE_REST = in_pieces(QUARTER_TURN, 53)
_EIGHTHS, _EIGHTHS_REST = np.array(
    [in_pieces(arctangent(Fraction(n, 8)), 53) for n in range(9)]
).T.copy()
_HUGE, _TINY = float(1 << 500), 1 / (1 << 500)
_GROW, _SHRINK = float(1 << 600), 1 / (1 << 600)


def sin(x: Real) -> Real:
    """The sine of an angle in radians."""
    angle = real(x)
    sine: Real = choose(angle == 0, angle, _sine(angle, 0.0))
    return sine


def cos(x: Real) -> Real:
    """The cosine of an angle in radians."""
    cosine: Real = _sine(real(x), 1.0)
    return cosine


@overload
def atan2(y: float, x: float) -> float: ...  # type: ignore[overload-overlap]
@overload
def atan2(y: Floats | float, x: Floats | float) -> Floats: ...
def atan2(y: Any, x: Any) -> Any:
    """The angle of the direction (x, y), from -pi to pi."""
    up, along = real(y), real(x)
    rise, run = abs(up), abs(along)
    steep, known = rise > run, (rise == rise) & (run == run)
    short, long = choose(steep, run, rise), choose(steep, rise, run)
    plain = known & (long > 0) & (short < math.inf)
    slope = choose(plain, short, choose(short > 0, 1.0, 0.0)) / choose(plain, long, 1.0)

    # What is left after turning back by a known angle is small enough for the series.
    eighths = choose(slope < 0.1875, 0.0, rounded(8 * slope))
    left = (slope - eighths / 8) / (1 + slope * (eighths / 8))
    squared = left * left
    rest = left + (left * squared * polynomial(squared, _ARCTANGENT))

    backward = sign(along) < 0
    right_angles = choose(steep, 1.0, choose(backward, 2.0, 0.0))
    way = choose(steep == backward, 1.0, -1.0)
    angle, lost = exact_sum(right_angles * _RIGHT_ANGLE, way * look_up(_EIGHTHS, eighths))
    lost = lost + right_angles * _RIGHT_ANGLE_REST + way * look_up(_EIGHTHS_REST, eighths)
    return choose(known, sign(up) * (angle + (way * rest + lost)), math.nan)


@overload
def hypot(x: float, y: float) -> float: ...  # type: ignore[overload-overlap]
@overload
def hypot(x: Floats | float, y: Floats | float) -> Floats: ...
def hypot(x: Any, y: Any) -> Any:
    """The length of (x, y), even where the squares would overflow or vanish."""
    a, b = abs(real(x)), abs(real(y))
    scale = choose((a > _HUGE) | (b > _HUGE), _SHRINK, 1.0)
    scale = choose((a < _TINY) & (b < _TINY), _GROW, scale)
    along, across = a * scale, b * scale
    length = root(along * along + across * across) / scale
    return choose((a == math.inf) | (b == math.inf), math.inf, length)


def _sine(angle: Any, quarters_on: float) -> Any:
    finite = abs(angle) < math.inf
    quarters, x, rest = _in_quarters(choose(finite, angle, 0.0))
    squared, lost = exact_product(x, x)
    sine = x + (x * squared * polynomial(squared, _SINE) + rest * (1 - squared / 2))
    start = 1 - squared / 2
    lost = (1 - start - squared / 2) - (lost / 2 + rest * x)
    cosine = start + (squared * squared * polynomial(squared, _COSINE) + lost)

    quarters = quarters + quarters_on
    quarters = quarters - 4 * rounded(quarters / 4)  # From -2 to 2.
    size = choose(abs(quarters) == 1, cosine, sine)
    return choose(finite, choose((quarters == 0) | (quarters == 1), size, -size), math.nan)


def _in_quarters(angle: Any) -> Any:
    """The nearest count of quarter turns, and the angle that is left over as two floats."""
    if isinstance(angle, np.ndarray):
        large = abs(angle) >= _MANY_TURNS
        parts = _in_few_quarters(np.where(large, 0.0, angle))
        for index in np.flatnonzero(large):
            for part, value in zip(parts, _in_many_quarters(angle.flat[index]), strict=True):
                part.flat[index] = value
        return parts
    if abs(angle) >= _MANY_TURNS:
        return _in_many_quarters(angle)
    return _in_few_quarters(angle)


def _in_few_quarters(angle: Any) -> Any:
    quarters = rounded(angle * (1 / _RIGHT_ANGLE))
    left, lost = exact_sum(angle - quarters * _FIRST, -quarters * _SECOND)
    left, more = exact_sum(left, -quarters * _THIRD)
    left, rest = exact_sum(left, lost + more - quarters * _FOURTH)
    return quarters, left, rest


@in_python
def _in_many_quarters(angle: float) -> tuple[float, float, float]:
    quarters = round(Fraction(angle) / QUARTER_TURN)
    left, rest = in_pieces(Fraction(angle) - quarters * QUARTER_TURN, 53)
    return float(quarters % 4), left, rest
