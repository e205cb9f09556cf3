"""What a plugin offers to series, charts and sweeps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecs_game import World


@dataclass(frozen=True)
class Measure:
    """A figure for series, charts and sweeps: `world.declare(Measure("sheep", count_sheep))`.

    `read(world)` gives a number, a bool, text or None. It must not change the world.
    """

    name: str
    read: Callable[["World"], object]

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise TypeError(f"a measure's name is text, not {self.name!r}")
        if not callable(self.read):
            raise TypeError(f"a measure is read by a function of the world, not {self.read!r}")
