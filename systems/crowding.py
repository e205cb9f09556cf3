"""Keeping bodies from overlapping. Props stand firm, unless they have a velocity."""

import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints, Phase, World, compiled, maths
from ecs_game.alliances import allied
from ecs_game.components import (
    Body,
    Bounds,
    Dead,
    Edge,
    Fighter,
    Health,
    Neutral,
    Position,
    Velocity,
    Weapon,
)
from ecs_game.neighbours import overlapping
from ecs_game.rules import values_or

__all__ = ["plugin"]

_CONTACTS = 12
"""The most overlaps that one body looks for, so that a heap costs no more than a crowd."""
_ROUNDS = 4
_WITHIN_RANGE = 0.9
_GOLDEN_ANGLE = 2.399963229728653
_NO_WAYS = np.zeros((2, 0))
_NO_ROWS = np.zeros(0, np.int64)


def plugin(world: World) -> None:
    world.add_system(separate, Phase.MOVE, after="motion.move")


def separate(world: World) -> None:
    """Push each overlapping pair apart. Fighters and props are bodies even without a `Body`."""
    solid = world.mask(Body) | world.mask(Fighter) | world.mask(Neutral)
    rows = (solid & world.mask(Position, without=[Dead])).nonzero()[0]
    radius = values_or(world, Body.radius)
    first, second, _, _ = overlapping(world, rows, radius, limit=_CONTACTS)
    if len(first):
        movable = world.mask(Velocity) | world.mask(Body, without=[Neutral])
        x, y = world.column(Position.x), world.column(Position.y)
        enclosed = _enclosed(world)
        pushing = first, second, _gaps(world, first, second, radius), x, y, radius, movable
        if (done := _push_apart(*pushing, _NO_WAYS, 0)) < _ROUNDS:
            # Two stand on one spot, which is rare. They part in a direction that an id gives.
            angle: Any = world.entities(np.arange(len(x))) * _GOLDEN_ANGLE
            _push_apart(*pushing, np.array([maths.cos(angle), maths.sin(angle)]), done)
        if len(enclosed):
            bounds = world[Bounds]
            x[enclosed] = _inside(x[enclosed], bounds.width, bounds.edge)
            y[enclosed] = _inside(y[enclosed], bounds.height, bounds.edge)


def _enclosed(world: World) -> Ints:
    """The bodies within closed `Bounds` that have no velocity, so that `motion` ignores them."""
    if Bounds not in world or (bounds := world[Bounds]).edge is Edge.OPEN:
        return _NO_ROWS
    if not len(rows := world.rows(Body, Position, without=[Velocity, Neutral, Dead])):
        return rows
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    return rows[(x >= 0) & (x <= bounds.width) & (y >= 0) & (y <= bounds.height)]


def _inside(places: Floats, length: float, edge: Edge) -> Floats:
    # Twice, because a tiny negative number wraps to the length itself.
    return places.clip(0, length) if edge is Edge.STOP else places % length % length


def _gaps(world: World, first: Ints, second: Ints, radius: Floats) -> Floats:
    """How far apart to hold each pair: never so far that a fighter cannot strike its target."""
    gaps = radius[first] + radius[second]
    reach = np.where(world.mask(Fighter), _WITHIN_RANGE * values_or(world, Weapon.range), np.inf)
    if gaps.max() > reach.min():
        mortal, foes = world.mask(Health), ~allied(world, first, second)
        for striker, target in (first, second), (second, first):
            np.minimum(gaps, reach[striker], out=gaps, where=foes & mortal[target])
    return gaps


@compiled
def _push_apart(
    first: Ints,
    second: Ints,
    gaps: Floats,
    x: Floats,
    y: Floats,
    radius: Floats,
    movable: Bools,
    ways: Floats,
    done: int,
) -> int:
    """Each round works from the places before it, so the order of the pairs favours nobody.

    Returns the rounds done, which is not all if it needs a row's way to part and has none.
    """
    shift_x, shift_y, contacts = np.zeros(len(x)), np.zeros(len(x)), np.zeros(len(x))
    for turn in range(done, _ROUNDS):
        for index in range(len(first)):
            one, other = first[index], second[index]
            dx, dy = x[other] - x[one], y[other] - y[one]
            distance = math.sqrt(dx * dx + dy * dy)
            depth = max(gaps[index] - distance, 0.0)
            if distance == 0:
                if not ways.size:
                    return turn
                dx, dy, distance = ways[0, other], ways[1, other], 1.0
            push = depth / (distance * (2 if movable[one] and movable[other] else 1))
            shift_x[one], shift_y[one] = shift_x[one] - dx * push, shift_y[one] - dy * push
            shift_x[other], shift_y[other] = shift_x[other] + dx * push, shift_y[other] + dy * push
            contacts[one] += depth > 0
            contacts[other] += depth > 0
        for row in range(len(x)):
            if contacts[row] and movable[row]:
                # Pushes from many sides would add up to a leap, and the crowd would never settle.
                give, most = 1 / math.sqrt(max(contacts[row] / 2, 1.0)), 2 * radius[row] or math.inf
                x[row] += min(max(shift_x[row] * give, -most), most)
                y[row] += min(max(shift_y[row] * give, -most), most)
            shift_x[row] = shift_y[row] = contacts[row] = 0
    return _ROUNDS
