"""Which part of the world is in the picture."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ecs_game import World
from ecs_game.components import Bounds, Position
from ecs_game.drawing import Backdrop, Canvas, GameWindow
from ecs_game.drawing.aiming import aim_of
from ecs_game.drawing.canvas import Area
from ecs_game.view.rendering.extent import corners_drawn

STATUS_HEIGHT = 32
_MARGIN = 12
_SMALLEST_FIELD = 20.0
_SCALES = (1e-9, 1e6)


@dataclass(frozen=True)
class Camera:
    """`x` and `y` are at the middle of the picture, and `scale` is in pixels a unit."""

    x: float
    y: float
    scale: float
    width: int
    height: int

    @classmethod
    def opening(cls, world: World, width: int, height: int) -> Self:
        """What the world's own Camera shows, or else the whole field."""
        if aim := aim_of(world, width, height):
            return cls(aim.x, aim.y, _allowed(aim.scale), width, height)
        return cls.framing(world, width, height)

    @classmethod
    def framing(cls, world: World, width: int, height: int) -> Self:
        """The whole field, in the room above the status line. A game has all of the picture."""
        left, bottom, right, top = _field(world)
        beyond = backdrop_of(world).margins
        left, bottom = left - beyond[0], bottom - beyond[1]
        right, top = right + beyond[2], top + beyond[3]
        margin, status = (0, 0) if game_window_of(world) else (_MARGIN, STATUS_HEIGHT)
        room = max(width - 2 * margin, 1), max(height - 2 * margin - status, 1)
        scale = _allowed(min(room[0] / (right - left), room[1] / (top - bottom)))
        y = (bottom + top) / 2 - status / 2 / scale
        return cls((left + right) / 2, y, scale, width, height)

    @property
    def area(self) -> Area:
        return (*self.to_world(0, 0), *self.to_world(self.width, self.height))

    def canvas(self) -> Canvas:
        return Canvas(self.width, self.height, self.scale, self.area)

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        """From pixels, counted from the lower left corner."""
        return (
            self.x + (x - self.width / 2) / self.scale,
            self.y + (y - self.height / 2) / self.scale,
        )

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        return (
            (x - self.x) * self.scale + self.width / 2,
            (y - self.y) * self.scale + self.height / 2,
        )

    def panned(self, dx: float, dy: float) -> Self:
        """With the world moved by so many pixels."""
        return replace(self, x=self.x - dx / self.scale, y=self.y - dy / self.scale)

    def zoomed(self, factor: float, x: float, y: float) -> Self:
        """Closer by `factor`, with whatever is at this pixel staying there."""
        closer = replace(self, scale=_allowed(self.scale * factor))
        moved_x, moved_y = closer.to_screen(*self.to_world(x, y))
        return closer.panned(x - moved_x, y - moved_y)

    def resized(self, width: int, height: int) -> Self:
        """Showing at least as much of the world, in a picture of another size."""
        scale = self.scale * min(width / self.width, height / self.height)
        return replace(self, scale=_allowed(scale), width=width, height=height)

    def towards(self, other: Self, share: float) -> Self:
        x, y = self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share
        return replace(self, x=x, y=y, scale=self.scale * (other.scale / self.scale) ** share)

    def carried(self, start: Self, end: Self) -> Self:
        """Moved and zoomed by as much as another camera was."""
        if self == start:
            return end
        x, y = self.x + (end.x - start.x), self.y + (end.y - start.y)
        return replace(self, x=x, y=y, scale=_allowed(self.scale * (end.scale / start.scale)))


def game_window_of(world: World) -> GameWindow | None:
    return next(reversed(world.declared(GameWindow)), None)


def backdrop_of(world: World) -> Backdrop:
    return (world.declared(Backdrop) or [Backdrop()])[-1]


def _allowed(scale: float) -> float:
    return min(max(scale, _SCALES[0]), _SCALES[1])


def _field(world: World) -> Area:
    if area := backdrop_of(world).area:
        return area
    if Bounds in world:
        return 0, 0, world[Bounds].width, world[Bounds].height
    rows = world.rows(Position)
    points = np.column_stack([world.column(Position.x)[rows], world.column(Position.y)[rows]])
    points, drawn = (p[np.abs(p).max(axis=1) < 1e12] for p in (points, corners_drawn(world)))
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
    middle, half = (low + high) / 2, np.maximum(1.2 * (high - low), _SMALLEST_FIELD) / 2
    low, high = middle - half, middle + half
    if len(drawn) and len(points):
        low, high = np.minimum(low, drawn.min(axis=0)), np.maximum(high, drawn.max(axis=0))
    elif len(drawn):
        low, high = drawn.min(axis=0), drawn.max(axis=0)
        margin = 0.02 * (high - low).max() or _SMALLEST_FIELD / 2
        low, high = low - margin, high + margin
    left, bottom, right, top = np.concatenate([low, high]).tolist()
    return left, bottom, right, top
