"""Splats, after Ron Jeffries's Asteroids: ten dots that fly apart, shrink, redden and fade."""

from typing import NamedTuple

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Position, Splat, Timer, Tween
from ecs_game.drawing.canvas import Canvas, Numbers
from ecs_game.drawing.colours import Rgba

_PATTERN = np.array(
    [(-2, 0), (-2, -2), (2, -2), (3, 1), (2, -1), (0, 2), (1, 3), (-1, 3), (-4, -1), (-3, 1)], float
)
_GROWTH = Tween(1, 5)
_DOT_RADIUS = Tween(0.7, 0.25)
_OPACITY = Tween(1, 0)
_GREEN = Tween(255, 0)  # With full red and no blue: from yellow to red.
REACH = 22.0
"""No dot gets further than this from the centre of a splat of scale 1."""
_FINEST_PIXELS = 0.8
"""A dot of a smaller radius on the screen is drawn up to twice its size."""


class SplatDots(NamedTuple):
    """`x` and `y` are ten offsets from each splat's centre. The others are one for each splat."""

    x: Floats
    y: Floats
    radius: Floats
    colour: Rgba
    """Its alpha is the opacity."""


def splat_dots(progress: Numbers, angle: Numbers = 0.0, scale: Numbers = 1.0) -> SplatDots:
    """How a splat, or each of an array, looks at this progress from 0 to 1."""
    share, turn, size = np.broadcast_arrays(np.asarray(progress, float), angle, scale)
    spread = _GROWTH(share) * size
    cos, sin = np.cos(turn) * spread, np.sin(turn) * spread
    colour = np.zeros((*share.shape, 4), np.uint8)
    colour[..., 0] = 255
    colour[..., 1] = _GREEN(share) + 0.5
    colour[..., 3] = 255 * _OPACITY(share) + 0.5
    return SplatDots(
        x=np.stack([cos, -sin], axis=-1) @ _PATTERN.T,
        y=np.stack([sin, cos], axis=-1) @ _PATTERN.T,
        radius=_DOT_RADIUS(share) * size,
        colour=colour,
    )


def draw_splats(world: World, canvas: Canvas, rows: Ints) -> None:
    if not len(rows):
        return
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    scale = world.column(Splat.scale)[rows]
    seen = canvas.visible(x, y, margin=REACH * np.fmax.reduce(scale)).nonzero()[0]
    rows = rows[seen]
    dots = splat_dots(
        world.column(Timer.progress)[rows], world.column(Splat.angle)[rows], scale[seen]
    )
    canvas.shapes(
        (dots.x + x[seen, None]).ravel(),
        (dots.y + y[seen, None]).ravel(),
        np.clip(_FINEST_PIXELS / canvas.scale, dots.radius, 2 * dots.radius).repeat(len(_PATTERN)),
        dots.colour.repeat(len(_PATTERN), axis=0),
    )
