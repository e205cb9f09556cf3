"""Moving by velocity, and what happens at the edge of the field."""

import numpy as np

from ecs_game import Bools, Floats, Phase, World
from ecs_game.components import Bounds, Dead, Edge, Position, Velocity
from ecs_game.rules import compiled_when_busy

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(move, Phase.MOVE)
    world.add_system(edges, Phase.MOVE, after=[move, "crowding"])


def move(world: World) -> None:
    """Move everything with a velocity, but for the dead."""
    _advance(
        world.mask(Position, Velocity, without=[Dead]),
        world.column(Position.x),
        world.column(Position.y),
        world.column(Velocity.x),
        world.column(Velocity.y),
        world.dt,
    )


@compiled_when_busy
def _advance(moving: Bools, x: Floats, y: Floats, vx: Floats, vy: Floats, dt: float) -> None:
    for row in range(len(moving)):
        # Adding -0.0 changes no number, and unlike a branch it compiles to plain vector code.
        dx, dy = vx[row] * dt, vy[row] * dt
        x[row] += dx if moving[row] else -0.0
        y[row] += dy if moving[row] else -0.0


def edges(world: World) -> None:
    """Stop or wrap whatever has moved out of the `Bounds`."""
    if Bounds not in world or (bounds := world[Bounds]).edge is Edge.OPEN:
        return
    movers = world.mask(Position, Velocity)
    for field, length in (Position.x, bounds.width), (Position.y, bounds.height):
        place = world.column(field)
        outside = (((place < 0) | (place >= length)) & movers).nonzero()[0]
        if bounds.edge is Edge.STOP:
            place[outside] = np.clip(place[outside], 0, length)
        else:
            # Twice, because a tiny negative number wraps to the length itself.
            place[outside] = place[outside] % length % length
