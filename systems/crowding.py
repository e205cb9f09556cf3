"""Keeping bodies from overlapping. Props stand firm, unless they have a velocity."""

import numpy as np

from ecs_game import Phase, World
from ecs_game.components import Body, Dead, Fighter, Neutral, Position, Velocity
from ecs_game.neighbours import overlapping
from ecs_game.rules import values_or

__all__ = ["plugin"]

_CONTACTS = 12
"""The most overlaps that one body looks for, so that a heap costs no more than a crowd."""
_GOLDEN_ANGLE = 2.399963229728653


def plugin(world: World) -> None:
    world.add_system(separate, Phase.MOVE, after="motion.move")


def separate(world: World) -> None:
    """Push each overlapping pair apart. Fighters and props are bodies even without a `Body`."""
    solid = world.mask(Body) | world.mask(Fighter) | world.mask(Neutral)
    rows = (solid & world.mask(Position, without=[Dead])).nonzero()[0]
    radius = values_or(world, Body.radius)
    first, second, dx, dy = overlapping(world, rows, radius, limit=_CONTACTS)
    if not len(first):
        return
    distance = np.sqrt(dx * dx + dy * dy)
    depth = radius[first] + radius[second] - distance
    if len(coincident := (distance == 0).nonzero()[0]):
        angle = world.entities(second[coincident]) * _GOLDEN_ANGLE
        dx[coincident], dy[coincident], distance[coincident] = np.cos(angle), np.sin(angle), 1

    movable = world.mask(Velocity) | world.mask(Body, without=[Neutral])
    sharing = np.maximum(movable[first].astype(np.float64) + movable[second], 1)
    push, size = depth / distance / sharing, len(radius)
    # Pushes from many sides would add up to a leap, and the crowd would never settle.
    contacts = np.bincount(first, minlength=size) + np.bincount(second, minlength=size)
    give = movable / np.sqrt(np.maximum(contacts / 2, 1))
    for field, offset in (Position.x, dx * push), (Position.y, dy * push):
        shift = (np.bincount(second, offset, size) - np.bincount(first, offset, size)) * give
        place = world.column(field)
        place += np.clip(shift, -2 * radius, 2 * radius)
