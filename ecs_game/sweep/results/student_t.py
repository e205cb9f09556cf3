"""Student's t distribution, as far as the interval of a mean needs it."""

import functools
import math
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


@functools.lru_cache(maxsize=256)
def t_95(freedom: int) -> float:
    """95% of the distribution lies within this of 0."""
    if freedom > 200:
        # Fisher's expansion, good to six figures from here on.
        return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _within(middle, freedom) < 0.95 else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _within(angle: float, freedom: int) -> float:
    """The share within sqrt(freedom) * tan(angle) of 0, which is a finite series."""
    cosine, is_odd = math.cos(angle), freedom % 2
    total, term = 0.0, cosine if is_odd else 1.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if is_odd else total
