"""What a plugin adds to each row."""

import numbers
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ecs_game import InputError, World

Reading: TypeAlias = int | float | str | None

IN_A_MEASURE = "in the measure"


@dataclass(frozen=True)
class Measure:
    """A column of a sweep: `world.declare(Measure("survivors", count_survivors))`.

    `read(world)` is called when a run has ended. It gives a number, a bool, text or None.
    """

    name: str
    read: Callable[[World], object]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise TypeError(f"a measure's name is text, not {self.name!r}")
        if not callable(self.read):
            raise TypeError(f"a measure is read by a function of the world, not {self.read!r}")


def measure_names(world: World, taken: Collection[str]) -> list[str]:
    names = [measure.name for measure in world.declared(Measure)]
    for name in names:
        if name in taken or names.count(name) > 1:
            raise InputError(f"a measure cannot be called {name!r}, since another column is")
    return names


def readings(world: World, expected: Collection[str]) -> dict[str, Reading]:
    found = {}
    for measure in world.declared(Measure):
        try:
            if measure.name not in expected:
                raise ValueError("it was declared too late to get a column; do it in plugin(world)")
            found[measure.name] = _as_reading(measure.read(world))
        except Exception as error:
            error.add_note(f"{IN_A_MEASURE} {measure.name}")
            raise
    return found


def _as_reading(value: object) -> Reading:
    if value is None:
        return None
    if isinstance(value, str):
        return str(value)
    # True and False become 1 and 0, so that their mean is a share.
    if isinstance(value, numbers.Integral | np.bool_):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"a measure is a number, a bool, text or None, not {type(value).__name__}")
