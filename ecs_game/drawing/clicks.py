"""For a game in which one click is a whole move: which clicks the window keeps from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ecs_game import World

_DOUBLE_SECONDS, _DOUBLE_PIXELS = 0.5, 12


@dataclass(frozen=True)
class SingleClicks:
    """A declaration: the world is sent no second half of a double click, and no press at a point
    that it `ignores`. The window sees to that, so the inputs in a save all keep their meaning."""

    ignores: Callable[[World, float, float], bool]


class ClickFilter:
    def __init__(self) -> None:
        self._pixel, self._age = (0.0, 0.0), math.inf
        """Of the last press that was let through."""

    def wait(self, seconds: float) -> None:
        self._age += seconds

    def admits(self, world: World, pixel: tuple[float, float], point: tuple[float, float]) -> bool:
        if not (rules := world.declared(SingleClicks)):
            return True
        if self._age < _DOUBLE_SECONDS and math.dist(pixel, self._pixel) < _DOUBLE_PIXELS:
            return False
        if any(rule.ignores(world, *point) for rule in rules):
            return False
        self._pixel, self._age = pixel, 0.0
        return True
