"""Keeping bodies from overlapping. Props stand firm, unless they have a velocity."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ecs_game import Phase, World, compiled, maths
from ecs_game.alliances import allies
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
)
from ecs_game.neighbours import overlapping_discs
from ecs_game.rules import range_of

__all__ = ["plugin"]

_BARE_RADIUS = Body().radius
_CONTACTS = 12
"""The most overlaps that one body looks for, so that a heap costs no more than a crowd."""
_ROUNDS = 4
_WITHIN_RANGE = 0.9
_GOLDEN_ANGLE = 2.399963229728653


@dataclass
class _Pushed:
    entity: int
    x: float
    y: float
    radius: float
    moves: bool
    reach: float
    """How near it must stay to an enemy that it could strike."""
    is_mortal: bool
    shift_x: float = 0.0
    shift_y: float = 0.0
    contacts: int = 0


class _Contact(NamedTuple):
    one: _Pushed
    other: _Pushed
    gap: float
    """How far apart to hold them."""


def plugin(world: World) -> None:
    world.add_system(separate, Phase.MOVE, after="motion.move")


@compiled(strict=True)
def separate(world: World) -> None:
    """Push each overlapping pair apart. Fighters and props are bodies even without a `Body`."""
    bodies, discs = [], []
    for entity, here in world.query(Position, without=[Dead]):
        if world.has(entity, Body) or world.has(entity, Fighter) or world.has(entity, Neutral):
            radius = world.get(entity, Body).radius if world.has(entity, Body) else _BARE_RADIUS
            if not math.isnan(here.x + here.y + radius):
                bodies.append(entity)
                discs.append((here.x, here.y, radius))
    pairs = overlapping_discs(discs, _CONTACTS)
    if not pairs:
        return

    place_of, contacts = [-1] * len(bodies), []
    pushed: list[_Pushed] = []
    for pair in pairs:
        for index in pair:
            if place_of[index] < 0:
                place_of[index] = len(pushed)
                pushed.append(_pushed(world, bodies[index], *discs[index]))
        one, other = pushed[place_of[pair[0]]], pushed[place_of[pair[1]]]
        contacts.append(_Contact(one, other, _gap(world, one, other)))
    for _ in range(_ROUNDS):
        _push_apart(pushed, contacts)

    enclosed = _enclosed(world)
    for body in pushed:
        position = world.get(body.entity, Position)
        position.x, position.y = body.x, body.y
    for position in enclosed:
        bounds = world[Bounds]
        position.x = _inside(position.x, bounds.width, bounds.edge)
        position.y = _inside(position.y, bounds.height, bounds.edge)


def _pushed(world: World, entity: int, x: float, y: float, radius: float) -> _Pushed:
    is_loose = world.has(entity, Body) and not world.has(entity, Neutral)
    reach = _WITHIN_RANGE * range_of(world, entity) if world.has(entity, Fighter) else math.inf
    moves = is_loose or world.has(entity, Velocity)
    return _Pushed(entity, x, y, radius, moves, reach, world.has(entity, Health))


def _gap(world: World, one: _Pushed, other: _Pushed) -> float:
    """Never so far that a fighter cannot strike its target."""
    gap = one.radius + other.radius
    reach = min(one.reach if other.is_mortal else gap, other.reach if one.is_mortal else gap)
    return reach if reach < gap and not allies(world, one.entity, other.entity) else gap


def _push_apart(bodies: list[_Pushed], contacts: list[_Contact]) -> None:
    """A round works from the places before it, so the order of the pairs favours nobody."""
    for one, other, gap in contacts:
        dx, dy = other.x - one.x, other.y - one.y
        distance = math.sqrt(dx * dx + dy * dy)
        depth = max(gap - distance, 0.0)
        if distance == 0:
            # Two on one spot part in a direction that an id gives.
            angle = other.entity * _GOLDEN_ANGLE
            dx, dy, distance = maths.cos(angle), maths.sin(angle), 1.0
        push = depth / (distance * (2.0 if one.moves & other.moves else 1.0))
        one.shift_x, one.shift_y = one.shift_x - dx * push, one.shift_y - dy * push
        other.shift_x, other.shift_y = other.shift_x + dx * push, other.shift_y + dy * push
        one.contacts += depth > 0
        other.contacts += depth > 0
    for body in bodies:
        if body.contacts and body.moves:
            # Pushes from many sides would add up to a leap, and the crowd would never settle.
            give, most = 1 / math.sqrt(max(body.contacts / 2, 1.0)), 2 * body.radius or math.inf
            body.x += min(max(body.shift_x * give, -most), most)
            body.y += min(max(body.shift_y * give, -most), most)
        body.shift_x, body.shift_y, body.contacts = 0.0, 0.0, 0


def _enclosed(world: World) -> list[Position]:
    """The bodies within closed `Bounds` that have no velocity, so that `motion` ignores them."""
    found = []
    if Bounds in world and world[Bounds].edge is not Edge.OPEN:
        for _, here, _ in world.query(Position, Body, without=[Velocity, Neutral, Dead]):
            if 0 <= here.x <= world[Bounds].width and 0 <= here.y <= world[Bounds].height:
                found.append(here)
    return found


def _inside(place: float, length: float, edge: Edge) -> float:
    # Twice, because a tiny negative number wraps to the length itself.
    return min(max(place, 0.0), length) if edge is Edge.STOP else place % length % length
