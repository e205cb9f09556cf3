"""Walking in four directions, steered by four switches through a state machine."""

import math

from ecs_game import Phase, World, compiled
from ecs_game.components import Bounds, Dead, Edge, Heading, MovementState, Position, Switches
from ecs_game.machines import Machine, for_each, when

__all__ = ["MACHINE", "plugin"]

SPEED = 120.0


NO, R, L, U, D = Heading.NO, Heading.R, Heading.L, Heading.U, Heading.D
a, b, c, d = when(Switches.a), when(Switches.b), when(Switches.c), when(Switches.d)


@compiled
def walk(world: World, entity: int) -> None:
    if not world.has(entity, Position):
        return
    position, state = world.get(entity, Position), world.get(entity, MovementState).state
    is_across = (state is R) | (state is L)
    place = position.x if is_across else position.y
    place += (SPEED if (state is R) | (state is U) else -SPEED) * world.dt
    if Bounds in world:
        bounds = world[Bounds]
        place = _inside(place, bounds.width if is_across else bounds.height, bounds.edge)
    # A plugin may have left a nan in the column. That must not stop the rest.
    if math.isfinite(place):
        if is_across:
            position.x = place
        else:
            position.y = place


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
    during=dict.fromkeys([R, L, U, D], for_each(walk)),
    without=[Dead],
)


def plugin(world: World) -> None:
    MACHINE.add_to(world, Phase.MOVE)


@compiled
def _inside(place: float, length: float, edge: Edge) -> float:
    if edge is not Edge.WRAP:
        return min(max(place, 0.0), length)
    if 0 <= place < length or not math.isfinite(place):
        return place
    # Not by `%`, whose shortcuts every row of a vectorised loop would pay for.
    wrapped = math.fmod(place, length) + (length if place < 0 else 0.0)
    return wrapped if wrapped < length else 0.0
