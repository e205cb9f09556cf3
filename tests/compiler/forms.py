"""Running one system undecorated, interpreted and compiled, and a small world to run it in."""

import traceback
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated

import numpy as np
import pytest

from ecs_game import Limits, NonNegative, World, compiled, component, event
from ecs_game.core.compiler import checking


class Mood(Enum):
    CALM = 1
    ANGRY = 5
    AFRAID = 9


@component
class Spot:
    x: float = 0.0
    y: float = 0.0


@component
class Beast:
    energy: NonNegative = 5.0
    age: Annotated[int, Limits(at_least=0)] = 0
    awake: bool = True
    mood: Mood = Mood.CALM
    name: str = ""
    friend: int | None = None
    tags: tuple[str, ...] = ()

    @property
    def is_old(self):
        return self.age > 3

    def feed(self, amount=1):
        self.energy += amount


@component
class Mark:
    level: int = 1


@component(requires=[Mark])
class Crown:
    pass


@event
class Cry:
    source: int
    loudness: float = 1.0
    word: str = "hey"
    target: int | None = None


@dataclass
class Weather:
    rain: float = 0
    days: int = 0
    season: str = "spring"
    heights: np.ndarray = field(default_factory=lambda: np.arange(12.0).reshape(3, 4))
    counts: np.ndarray = field(default_factory=lambda: np.zeros(5, np.int64))

    def height_at(self, x, y):
        return float(self.heights[y % 3, x % 4])


def meadow(seed=0):
    world = World(seed=seed)
    world[Weather] = Weather()
    for n in range(12):
        parts = [Spot(n * 1.5 - 6, n % 3 - 1.0)] if n % 5 else []
        if n % 4:
            name, tags = ("ada", "bo", "")[n % 3], ("wild", "red")[: n % 3]
            friend = n if n % 2 else None
            parts.append(Beast(n / 2, n % 6, n % 2 == 0, list(Mood)[n % 3], name, friend, tags))
        world.spawn(*parts, *[Mark(n)] * (n % 3 == 0))
    world.despawn(7)
    return world


def outcome(system, mode, make=meadow, ticks=3):
    """The digest after some ticks, or the error, its text and the system's line that raised it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECS_GAME_COMPILE", mode)
        world = make()
        world.add_system(system, name="system")
        try:
            world.tick(ticks)
        except Exception as error:
            file = getattr(system, "__wrapped__", system).__code__.co_filename
            frames = traceback.extract_tb(error.__traceback__)
            lines = [each.lineno for each in frames if each.filename == file]
            return type(error), str(error), lines[-1:]
    return world.digest()


def agreed(function, make=meadow, ticks=3):
    """What all three forms give. They must give the same."""
    fast = compiled(function)
    plain = outcome(function, "never", make, ticks)
    for mode in ("never", "always"):
        assert (found := outcome(fast, mode, make, ticks)) == plain, f"{mode}: {found}, not {plain}"
    assert fast.__compiled__.system.programs
    return plain


def ir_of(function, world):
    """The system's IR, after every pass."""
    return checking.ir_of(compiled(function).__compiled__, world)
