"""Tools for writing a rule once, for one action and ten thousand alike."""

import functools
import math
from typing import Any

import numpy as np

from ecs_game import Bools, Ints, World, batch
from ecs_game.components import Action, Dead, Health, Reason, Refused
from ecs_game.core.arrays import Array

__all__ = ["Verdicts", "are_dead", "ticks_in", "values_or"]


class Verdicts:
    """For each of a batch of actions, the first reason to refuse it."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._judged: Ints | slice = slice(None)
        self._refusals: list[tuple[Reason, Ints]] = []

    @classmethod
    def of_present(
        cls, present: Bools, source: Ints, target: Ints
    ) -> tuple["Verdicts", Ints, Ints]:
        """Refuse as `missing` each pair with a row outside a mask, and give the other pairs."""
        verdicts = cls(len(source))
        found = np.minimum(source, target) >= 0
        if len(present):
            found &= present[source] & present[target]
        if np.count_nonzero(found) == len(found):
            return verdicts, source, target
        verdicts.refuse(Reason.MISSING, ~found)
        verdicts._judged = found.nonzero()[0]
        return verdicts, source[found], target[found]

    def refuse(self, reason: Reason, where: Bools) -> None:
        """Refuse these of the actions still being judged, unless an earlier reason holds."""
        if np.count_nonzero(where):
            self._refusals.append((reason, np.arange(self._count)[self._judged][where]))

    def reason(self) -> Reason | None:
        """The verdict on a batch of one."""
        return self._refusals[0][0] if self._refusals else None

    def report(self, world: World, kind: Action, sources: Ints, targets: Ints) -> Bools | slice:
        """Send `Refused` for each refusal, and return the index of the actions that stand."""
        if not self._refusals:
            return slice(None)
        reasons, refused = np.empty(self._count, object), np.zeros(self._count, bool)
        for reason, which in reversed(self._refusals):
            reasons[which], refused[which] = np.array(reason, object), True
        sources, targets, reasons = sources[refused], targets[refused], reasons[refused]
        world.send(batch(Refused, kind=kind, source=sources, target=targets, reason=reasons))
        return ~refused


def are_dead(world: World, rows: Ints) -> Bools:
    """Which of these rows with `Health` have none left, or are marked `Dead`."""
    return (world.column(Health.current)[rows] <= 0) | world.mask(Dead)[rows]


def values_or(world: World, field: Any, rows: Ints | None = None) -> Array:
    """A number field at these rows, or at all, with its default where the component is lacking."""
    values: Array = world.column(field)
    has = world.mask(field.owner)
    if rows is not None:
        values, has = values[rows], has[rows]
    return np.where(has, values, _default(field))


@functools.lru_cache(maxsize=256)
def _default(field: Any) -> Any:
    return getattr(field.owner(), field.name)


def ticks_in(seconds: Any, hz: float) -> Any:
    """The whole ticks that a delay takes. 1.1 s at 50 Hz is 55, though the product is just over."""
    exact = seconds * hz * (1 - 1e-12)
    return np.ceil(exact) if isinstance(exact, np.ndarray) else math.ceil(exact)
