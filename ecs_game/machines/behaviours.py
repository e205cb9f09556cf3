"""What a machine does to the entities in a state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from ecs_game import Ints, World

Behaviour: TypeAlias = Callable[[World, Ints], object]
"""A function of `(world, rows)`. It is called only when there are some rows."""


@dataclass(frozen=True)
class ForEach:
    func: Callable[[World, int], object]
    """Named as in `functools.partial`, which diagrams look into."""

    def __call__(self, world: World, rows: Ints) -> None:
        for entity in world.entities(rows).tolist():
            self.func(world, entity)


def for_each(function: Callable[[World, int], object], /) -> Behaviour:
    """A behaviour from a function of `(world, entity)`. It lets the machine be compiled."""
    if not callable(function):
        raise TypeError(f"for_each takes a function of (world, entity), not {function!r}")
    return ForEach(function)
