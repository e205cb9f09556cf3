"""Moving by velocity, what happens at the edge of the field, and carrying children along."""

import math

from ecs_game import ChildOf, Phase, World, compiled
from ecs_game.components import Bounds, Dead, Edge, Offset, Position, Velocity

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(move, Phase.MOVE)
    world.add_system(edges, Phase.MOVE, after=[move, "crowding"])
    world.add_system(carry, Phase.MOVE, after=edges)


@compiled(strict=True)
def move(world: World) -> None:
    """Move everything with a velocity, but for the dead."""
    for _, position, velocity in world.query(Position, Velocity, without=[Dead]):
        _place(position, position.x + velocity.x * world.dt, position.y + velocity.y * world.dt)


@compiled(strict=True)
def edges(world: World) -> None:
    """Stop or wrap whatever has moved out of the `Bounds`."""
    if Bounds not in world or world[Bounds].edge is Edge.OPEN:
        return
    width, height, edge = world[Bounds].width, world[Bounds].height, world[Bounds].edge
    for _, position, _ in world.query(Position, Velocity):
        if not (0 <= position.x < width and 0 <= position.y < height):
            _place(position, _inside(position.x, width, edge), _inside(position.y, height, edge))


@compiled
def _inside(place: float, length: float, edge: Edge) -> float:
    if edge is Edge.STOP:
        return min(max(place, 0.0), length)
    # Twice, because a tiny negative number wraps to the length itself.
    return place % length % length


@compiled(strict=True)
def carry(world: World) -> None:
    """Put each child that has an `Offset` that far from its parent."""
    # Oldest first settles them all in one pass, but for a child that is older than its parent.
    for _ in range(len(world)):
        moved = reordered = False
        for child, link, offset, position in world.query(ChildOf, Offset, Position):
            if world.has(link.parent, Position):
                parent = world.get(link.parent, Position)
                x, y = parent.x + offset.x, parent.y + offset.y
                moved = moved or abs(x - position.x) + abs(y - position.y) > 0
                _place(position, x, y)
                reordered = reordered or link.parent > child
        if not (moved and reordered):
            return


@compiled
def _place(position: Position, x: float, y: float) -> None:
    # Columns are not checked, so a plugin may have left a nan in one. That must not stop the rest.
    if math.isfinite(x) and math.isfinite(y):
        position.x, position.y = x, y
