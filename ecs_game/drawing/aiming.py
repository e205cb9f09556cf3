"""Where a world's Camera points."""

from typing import NamedTuple

from ecs_game import World
from ecs_game.components import Bounds, Camera, Position
from ecs_game.core.tooling import any_has


class Aim(NamedTuple):
    x: float
    y: float
    scale: float
    lag: float


def aim_of(world: World, width: int, height: int) -> Aim | None:
    """For a picture of this size. None if no entity has a Camera."""
    if not any_has(world, Camera):
        return None
    row = world.rows(Camera)[-1]
    x, y, span, lag = (
        float(world.column(field)[row]) for field in (Camera.x, Camera.y, Camera.height, Camera.lag)
    )
    if world.mask(Position)[row]:
        x, y = x + float(world.column(Position.x)[row]), y + float(world.column(Position.y)[row])
    if world.column(Camera.confined)[row] and Bounds in world:
        x = _within(x, span * width / height, world[Bounds].width)
        y = _within(y, span, world[Bounds].height)
    return Aim(x, y, height / span, lag)


def _within(middle: float, span: float, length: float) -> float:
    return min(max(middle, span / 2), length - span / 2) if span < length else length / 2
