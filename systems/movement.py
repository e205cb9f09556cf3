"""Walking in four directions, steered by four switches through a state machine."""

import numpy as np

from ecs_game import Floats, Ints, Phase, World, compiled
from ecs_game.components import Bounds, Dead, Edge, Heading, MovementState, Position, Switches
from ecs_game.machines import Machine, when

__all__ = ["MACHINE", "plugin"]

SPEED = 120.0


def walk_right(world: World, rows: Ints) -> None:
    _walk(world, rows, Position.x, SPEED)


def walk_left(world: World, rows: Ints) -> None:
    _walk(world, rows, Position.x, -SPEED)


def walk_up(world: World, rows: Ints) -> None:
    _walk(world, rows, Position.y, SPEED)


def walk_down(world: World, rows: Ints) -> None:
    _walk(world, rows, Position.y, -SPEED)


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
    during={R: walk_right, L: walk_left, U: walk_up, D: walk_down},
    without=[Dead],
)


def plugin(world: World) -> None:
    MACHINE.add_to(world, Phase.MOVE)


def _walk(world: World, rows: Ints, axis: float, speed: float) -> None:
    length, stops, wraps = 0.0, False, False
    if Bounds in world:
        bounds = world[Bounds]
        length = bounds.width if axis is Position.x else bounds.height
        stops, wraps = bounds.edge is not Edge.WRAP, bounds.edge is Edge.WRAP
    _advance(world.column(axis), rows, speed * world.dt, length, stops, wraps)


@compiled
def _advance(
    places: Floats, rows: Ints, step: float, length: float, stops: bool, wraps: bool
) -> None:
    for row in rows.view(np.uint64):  # Unsigned, to spare the test for a negative index.
        place = places[row] + step
        if stops:
            place = min(max(place, 0.0), length)
        elif wraps and not 0 <= place < length:
            # Twice, because a tiny negative number wraps to the length itself.
            place = place % length % length
        places[row] = place
