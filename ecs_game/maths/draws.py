"""Random draws. NumPy's own normal draws call the C library in their tails."""

import math
from typing import Any, overload

import numpy as np

from ecs_game import Floats
from ecs_game.maths.angles import cos
from ecs_game.maths.powers import log
from ecs_game.maths.steps import real, root

_NEGATIVE = "the deviation of a normal draw must be 0 or more"


@overload
def normal(
    rng: np.random.Generator, mean: float = 0.0, deviation: float = 1.0, size: None = None
) -> float: ...
@overload
def normal(
    rng: np.random.Generator,
    mean: Floats | float = 0.0,
    deviation: Floats | float = 1.0,
    size: int | tuple[int, ...] | None = None,
) -> Floats: ...
def normal(
    rng: np.random.Generator, mean: Any = 0.0, deviation: Any = 1.0, size: Any = None
) -> Any:
    """A normal draw from `world.rng`, or an array of `size`, which holds what single draws give."""
    if size is not None or isinstance(mean, np.ndarray) or isinstance(deviation, np.ndarray):
        return _many(rng, mean, deviation, size)
    if deviation < 0:
        raise ValueError(_NEGATIVE)
    return real(mean) + real(deviation) * _box_muller(rng.random(), rng.random())


def _many(rng: np.random.Generator, mean: Any, deviation: Any, size: Any) -> Any:
    shape = np.broadcast(mean, deviation).shape if size is None else np.broadcast_shapes(size)
    mean, deviation = np.broadcast_to(mean, shape), np.broadcast_to(deviation, shape)
    if (deviation < 0).any():
        raise ValueError(_NEGATIVE)
    draws = rng.random((*shape, 2))
    return real(mean) + real(deviation) * _box_muller(draws[..., 0], draws[..., 1])


def _box_muller(first: Any, second: Any) -> Any:
    return root(-2 * log(1 - first)) * cos(math.tau * second)
