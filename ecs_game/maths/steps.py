"""The steps that the functions are made of. Each treats a number and an array alike."""

import math
from typing import Any, TypeVar

import numpy as np

from ecs_game import Floats

Real = TypeVar("Real", float, Floats)

_NO_FRACTION = float(3 << 51)
"""Floats near this are whole numbers, so adding it rounds."""
_HALF_THE_BITS = float((1 << 27) + 1)


def real(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return np.asarray(x, np.float64) if x.ndim else float(x)
    return float(x)


def choose(condition: Any, if_so: Any, if_not: Any) -> Any:
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_so, if_not)
    return if_so if condition else if_not


def look_up(table: Floats, index: Any) -> Any:
    """The item at an index that is a whole float."""
    if isinstance(index, np.ndarray):
        return table[index.astype(np.int64)]
    return float(table[int(index)])


def root(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return np.sqrt(x)
    return math.sqrt(x)


def sign(x: Any) -> Any:
    """1 or -1, for a zero too."""
    if isinstance(x, np.ndarray):
        return np.copysign(1.0, x)
    return math.copysign(1.0, x)


def fraction_and_exponent(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return np.frexp(x)
    return math.frexp(x)


def rounded(x: Any) -> Any:
    """The nearest whole number, as a float, for anything below 2**51."""
    return x + _NO_FRACTION - _NO_FRACTION


def polynomial(x: Any, highest_first: tuple[float, ...]) -> Any:
    total = 0.0
    for coefficient in highest_first:
        total = total * x + coefficient
    return total


def exact_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded sum, and what the rounding lost (Knuth's method)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def exact_product(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded product, and what the rounding lost (Dekker's method)."""
    product, a_high, b_high = a * b, _high_half(a), _high_half(b)
    a_low, b_low = a - a_high, b - b_high
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _high_half(x: Any) -> Any:
    spread = x * _HALF_THE_BITS
    return spread - (spread - x)
