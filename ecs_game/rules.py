"""Tools for writing a rule once, for one action and ten thousand alike."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from ecs_game import World, compiled
from ecs_game.battle.verdicts import Verdict, report_refusals
from ecs_game.core.arrays import Array

__all__ = ["Verdict", "compiled_when_busy", "report_refusals", "values_or"]

F = TypeVar("F", bound=Callable[..., Any])

_ITEMS_WORTH_NUMBA = 100_000
"""Python gets through about this many items in the time that Numba takes to start."""


def compiled_when_busy(function: F) -> F:
    """As `@compiled`, but plain Python until Numba is worth importing. The results are the same.

    So a small test starts at once. The length of the first argument is the measure of the work.
    """
    kernel, items = compiled(function), 0

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal items
        if "numba" not in sys.modules and (items := items + len(arguments[0])) < _ITEMS_WORTH_NUMBA:
            with np.errstate(all="ignore"):
                return function(*arguments)
        return kernel(*arguments)

    return cast(F, call)


def values_or(world: World, field: Any) -> Array:
    """A copy of a number field's column, with its default where the component is lacking."""
    values: Array = np.where(world.mask(field.owner), world.column(field), _default(field))
    return values


@functools.lru_cache(maxsize=256)
def _default(field: Any) -> Any:
    return getattr(field.owner(), field.name)
