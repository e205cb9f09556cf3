"""Tools for writing a rule once, for one action and ten thousand alike."""

import functools
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar, cast

import numpy as np

from ecs_game import Bools, Ints, World, batch, compiled
from ecs_game.components import Action, Reason, Refused
from ecs_game.core.arrays import Array

__all__ = ["Verdict", "compiled_when_busy", "report_refusals", "values_or"]

F = TypeVar("F", bound=Callable[..., Any])

_ITEMS_WORTH_NUMBA = 100_000
"""Python gets through about this many items in the time that Numba takes to start."""


class Verdict(IntEnum):
    """A `Reason`, or none, as a number that a compiled loop can store."""

    STANDS = 0
    MISSING = 1
    NEUTRAL = 2
    SOURCE_DEAD = 3
    SELF_TARGET = 4
    ALLY = 5
    OUT_OF_RANGE = 6
    TARGET_DEAD = 7
    NOT_ALLY = 8

    @property
    def reason(self) -> Reason | None:
        return Reason[self.name] if self else None


_REASONS = np.array([verdict.reason for verdict in Verdict], object)


def report_refusals(
    world: World, kind: Action, sources: Ints, targets: Ints, verdicts: Ints
) -> Bools | slice:
    """Send `Refused` for each action with a reason, and return the index of those that stand."""
    if not np.count_nonzero(verdicts):
        return slice(None)
    refused: Bools = verdicts != 0
    sources, targets, reasons = sources[refused], targets[refused], _REASONS[verdicts[refused]]
    world.send(batch(Refused, kind=kind, source=sources, target=targets, reason=reasons))
    return ~refused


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
