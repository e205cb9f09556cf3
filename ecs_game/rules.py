"""Tools for writing a rule once, for one action and ten thousand alike."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ecs_game import World, compiled
from ecs_game.battle.living import alive, living
from ecs_game.battle.reach import obstructed, range_of, within
from ecs_game.battle.verdicts import Verdict, report_refusals
from ecs_game.core.arrays import Array

__all__ = [
    "Verdict",
    "alive",
    "compiled_when_busy",
    "living",
    "obstructed",
    "range_of",
    "report_refusals",
    "values_or",
    "within",
]

F = TypeVar("F", bound=Callable[..., Any])


def compiled_when_busy(function: F) -> F:
    """`@compiled`, for a function of arrays."""
    return compiled(function)


def values_or(world: World, field: Any) -> Array:
    """A copy of a number field's column, with its default where the component is lacking."""
    values: Array = np.where(world.mask(field.owner), world.column(field), _default(field))
    return values


@functools.lru_cache(maxsize=256)
def _default(field: Any) -> Any:
    return getattr(field.owner(), field.name)
