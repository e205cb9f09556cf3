"""Walking in four directions, steered by four switches through a state machine."""

import math

from ecs_game import Phase, World, compiled
from ecs_game.components import Bounds, Dead, Edge, Heading, MovementState, Position, Switches
from ecs_game.machines import Machine, for_each, when

__all__ = ["MACHINE", "plugin"]

SPEED = 120.0


@compiled
def walk_right(world: World, entity: int) -> None:
    _walk_across(world, entity, SPEED)


@compiled
def walk_left(world: World, entity: int) -> None:
    _walk_across(world, entity, -SPEED)


@compiled
def walk_up(world: World, entity: int) -> None:
    _walk_along(world, entity, SPEED)


@compiled
def walk_down(world: World, entity: int) -> None:
    _walk_along(world, entity, -SPEED)


NO, R, L, U, D = Heading.NO, Heading.R, Heading.L, Heading.U, Heading.D
a, b, c, d = when(Switches.a), when(Switches.b), when(Switches.c), when(Switches.d)

MACHINE = Machine(
    MovementState.state,
    [
        (NO, a & ~b, R),
        (NO, d, U),
        (NO, c & ~a, L),
        (R, b, NO),
        (R, d, L),
        (L, ~(a | b | d), U),
        (L, b & ~d, D),
        (U, c & ~a, R),
        (D, a & ~c, NO),
    ],
    during={
        R: for_each(walk_right),
        L: for_each(walk_left),
        U: for_each(walk_up),
        D: for_each(walk_down),
    },
    without=[Dead],
)


def plugin(world: World) -> None:
    MACHINE.add_to(world, Phase.MOVE)


@compiled
def _walk_across(world: World, entity: int, speed: float) -> None:
    if world.has(entity, Position):
        position = world.get(entity, Position)
        x = position.x + speed * world.dt
        if Bounds in world:
            x = _inside(x, world[Bounds].width, world[Bounds].edge)
        # A plugin may have left a nan in the column. That must not stop the rest.
        if math.isfinite(x):
            position.x = x


@compiled
def _walk_along(world: World, entity: int, speed: float) -> None:
    if world.has(entity, Position):
        position = world.get(entity, Position)
        y = position.y + speed * world.dt
        if Bounds in world:
            y = _inside(y, world[Bounds].height, world[Bounds].edge)
        if math.isfinite(y):
            position.y = y


@compiled
def _inside(place: float, length: float, edge: Edge) -> float:
    if edge is not Edge.WRAP:
        return min(max(place, 0.0), length)
    # Twice, because a tiny negative number wraps to the length itself.
    return place if 0 <= place < length else place % length % length
