"""Finding the entity under the pointer, and putting its components into words."""

import dataclasses
import reprlib
from enum import Enum

import numpy as np

from ecs_game import World
from ecs_game.components import Appearance, Body, Position, Splat

_REACH_PIXELS = 12


def entity_at(world: World, x: float, y: float, scale: float) -> int | None:
    """The nearest entity, if the point is on it or within a few pixels."""
    rows = world.rows(Position, without=[Splat])
    distance = np.hypot(world.column(Position.x)[rows] - x, world.column(Position.y)[rows] - y)
    reach = np.full(len(rows), max(_REACH_PIXELS / scale, 0.5))
    for kind in (Body, Appearance):
        reach = np.fmax(reach, world.column(kind.radius)[rows] * world.mask(kind)[rows])
    near = np.flatnonzero(distance <= reach)
    return int(world.entities(rows[near])[distance[near].argmin()]) if len(near) else None


def describe(world: World, entity: int) -> list[tuple[str, list[tuple[str, str]]]]:
    """The name of each component, with the name and value of each of its fields."""
    described = []
    for held in world.components(entity):
        if dataclasses.is_dataclass(held):
            names = [field.name for field in dataclasses.fields(held)]
        else:
            names = [name for name in getattr(held, "__dict__", ()) if not name.startswith("_")]
        fields = [(name, _in_words(getattr(held, name, None))) for name in names]
        described.append((type(held).__name__, fields))
    return described


def _in_words(value: object) -> str:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple) and value and all(isinstance(each, str) for each in value):
        return ", ".join(value[:10]) + ", …" * (len(value) > 10)
    return reprlib.repr(value)
