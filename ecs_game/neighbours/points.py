"""What every search is made of."""

import math
from typing import NamedTuple

from ecs_game import World
from ecs_game.components import FactionMember, Position


class Point(NamedTuple):
    """One who seeks within `radius`, or is sought. A low `score` counts before nearness."""

    x: float
    y: float
    id: int
    radius: float = math.inf
    score: float = 0.0
    factions: tuple[str, ...] = ()


def point_of(world: World, entity: int, radius: float = math.inf, score: float = 0.0) -> Point:
    """An entity's place and factions."""
    here = world.get(entity, Position)
    x, y = or_else(here.x, math.inf), or_else(here.y, math.inf)
    return Point(x, y, entity, or_else(radius, -1.0), score, factions_of(world, entity))


def factions_of(world: World, entity: int) -> tuple[str, ...]:
    if world.has(entity, FactionMember):
        return world.get(entity, FactionMember).factions
    return FactionMember().factions  # Machine code would take a bare () for another type.


def or_else(number: float, stand_in: float) -> float:
    """Columns are not checked, so one may hold a nan, which a list in machine code cannot."""
    return stand_in if math.isnan(number) else number


def is_somewhere(x: float, y: float) -> bool:
    """A point that is not finite is near to nothing."""
    return math.isfinite(x) & math.isfinite(y)


def share_any(names: tuple[str, ...], others: tuple[str, ...]) -> bool:
    for name in names:  # noqa: SIM110
        if name in others:
            return True
    return False


def padded(distance: float) -> float:
    """A little more than a distance, so that rounding never leaves a point out of a box."""
    return distance * (1 + 1e-9) + 1e-150
