"""Where each fighter walks."""

import math
import sys

from ecs_game import World, compiled
from ecs_game.components import (
    Activity,
    Body,
    Bounds,
    Dead,
    Edge,
    Fighter,
    GoTo,
    Health,
    Position,
    Route,
    Stunned,
    Terrain,
    Velocity,
)
from ecs_game.paths import LEAST_COST
from ecs_game.systems.tactics.orders import holds
from ecs_game.systems.tactics.routes import next_stop, on_foot

_BARE_RADIUS = Body().radius
_NEAR = 4
"""Within so many of its own radii, a fighter that gets no nearer to its point has arrived."""
_HEADWAY = 1e-6
"""Metres."""


@compiled
def halt(world: World) -> None:
    for _, health, velocity, _, _, _ in world.query(
        Health, Velocity, Activity, Fighter, Position, without=[Dead]
    ):
        if health.current > 0:
            velocity.x = velocity.y = 0.0


@compiled
def advance(world: World, entity: int, target: int | None) -> None:
    """Walk towards a target, or to the point that the fighter was sent."""
    if target is not None:
        if holds(world, entity, target):
            return
        there = world.get(target, Position)
        # At most half the way, so that two who are fast meet and do not swap places.
        x, y, share, has_arrived = there.x, there.y, 0.5, False
    elif world.has(entity, GoTo) and not world.has(entity, Stunned):
        (x, y, has_arrived), share = _destination(world, entity), 1.0
    else:
        return
    if (has_arrived or _walk(world, entity, x, y, share)) and target is None:
        world.remove(entity, GoTo)


@compiled
def _destination(world: World, entity: int) -> tuple[float, float, bool]:
    """Where its order takes it, and whether it has come as near as it can."""
    order, here = world.get(entity, GoTo), world.get(entity, Position)
    x, y = order.x, order.y
    if Bounds in world and world[Bounds].edge is not Edge.OPEN:
        # A point beyond the edge would never be reached.
        x, y = min(max(x, 0.0), world[Bounds].width), min(max(y, 0.0), world[Bounds].height)
    radius = world.get(entity, Body).radius if world.has(entity, Body) else _BARE_RADIUS
    unhindered = True
    if on_foot(world, entity):
        x, y = world[Terrain].standing_place(x, y, radius)
        unhindered = world.get(entity, Route).clear
    left = math.sqrt((x - here.x) * (x - here.x) + (y - here.y) * (y - here.y))
    # Several who are sent to one point hold each other off it for ever.
    stopped = 0 < order.left < left + _HEADWAY and left < _NEAR * radius
    # A way round a wall may lead away from the point, which is not being held up.
    order.left = min(left, sys.float_info.max) if unhindered else 0.0
    return x, y, stopped and unhindered


@compiled
def _walk(world: World, entity: int, x: float, y: float, share: float) -> bool:
    """Set the velocity for one step towards a point, of at most this share of the way there.

    True if the step goes that far. Every step of every fighter is taken here.
    """
    position, velocity = world.get(entity, Position), world.get(entity, Velocity)
    most, is_last = share / world.dt, True
    if on_foot(world, entity):
        x, y, is_last = next_stop(world, entity, x, y)
    dx, dy = x - position.x, y - position.y
    pace = world.get(entity, Fighter).speed / math.sqrt(dx * dx + dy * dy + 1e-300)
    # `terrain` divides the step by the cost, which matters only this near.
    if on_foot(world, entity) and pace >= most * LEAST_COST:
        most *= world[Terrain].cost_at(position.x, position.y)
    # Adding 0.0 turns -0.0 into 0.0.
    velocity.x, velocity.y = dx * min(pace, most) + 0.0, dy * min(pace, most) + 0.0
    return is_last and pace >= most
