"""What random programs use. None of it is `@compiled`."""

import contextlib
import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ecs_game import component, event
from tests.compiler.forms import Beast, Cry, Mark, Mood, Spot, Weather


@event
class Echo:
    times: int
    mood: Mood


@component
class Blow:
    target: int
    force: float
    refusal: str = ""


class Step(NamedTuple):
    dx: float
    dy: float

    @property
    def length(self):
        return abs(self.dx) + abs(self.dy)


@dataclass
class Box:
    weight: float = 0.0
    parts: list[int] = field(default_factory=list)

    def grow(self, by):
        self.weight += by
        return self.weight


@dataclass
class Notes:
    level: float = 1.0
    last: Any = None
    stock: dict[str, int] = field(default_factory=lambda: {"ada": 3})
    history: list[float] = field(default_factory=lambda: [0.5])
    kept: list[Any] = field(default_factory=lambda: [[0.0]])
    line: Any = field(default_factory=lambda: np.arange(40.0) % 7, repr=False)
    inner: Box = field(default_factory=Box)
    mirror: Box = field(default_factory=Box)

    def bump(self, by):
        self.level += by
        return self.level


def opaque(function):
    """The compiler cannot look into what this gives, and so has to call Python."""
    return functools.partial(function)


@opaque
def meddle(world, number):
    """Changes the world behind the back of machine code."""
    entities = list(world)
    entity = entities[number % len(entities)] if entities else None
    match number % 7:
        case 0 if len(world) < 40:
            world.spawn(Spot(number % 9), Beast())
        case 1 if entity:
            world.add(entity, Mark(number % 9))
        case 2 if entity and entity % 2:
            world.despawn(entity)
        case 3:
            world.send(Cry(1, 2.0, f"word {number % 5}"))
        case 4:
            world.column(Spot.x)[:] += 1
        case 5:
            world[Notes].mirror = world[Notes].inner
        case 6:
            world[Notes] = Notes(level=world[Notes].level / 2)
    return world[Weather].rain % 5


@opaque
def retype(world, number):
    value = (2, 2.5, True, 0)[number % 4]
    world[Weather].rain = world[Notes].level = world[Notes].stock["ada"] = value
    world[Weather].heights = world[Weather].heights.astype(("f8", "f4")[number % 2])
    return value


@opaque
def spoil(items):
    items[:1] = [7.0]


@opaque
def poke(spot, beast):
    spot.y, beast.name = spot.x, f"poked {beast.age}"


def total_of(items):
    return sum(map(float, items))


def apply(function, value):
    return function(value)


def halves(value):
    yield value / 2
    yield value / 4


def risky(key, missing):
    return {missing + 1: 1.5, 1: 2}.get(key, 0) if not missing else {0: 1, 1: 2.5}[key]


@contextlib.contextmanager
def Noted(world):
    world[Weather].days += 1
    try:
        yield world[Weather].days % 9
    finally:
        world[Weather].rain /= 2
