"""One picture, ready for the GPU: the backdrop, the looks and whatever is in front of them."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from ecs_game import World
from ecs_game.components import Bounds, Edge
from ecs_game.drawing import Backdrop, Canvas, paint
from ecs_game.drawing.canvas import Area
from ecs_game.drawing.colours import rgba
from ecs_game.view.camera import Camera, backdrop_of

_GRID_PIXELS = 24
"""Grid lines are a power of ten apart, and never closer than this."""


@dataclass(frozen=True)
class Frame:
    camera: Camera
    ground: Canvas
    """In pixels, behind the world."""
    canvas: Canvas
    clip: Area | None
    """In pixels."""
    shifts: list[tuple[float, float]]
    """The world is drawn once for each: more than once where its edges wrap."""


def compose(world: World, camera: Camera) -> Frame:
    backdrop, canvas = backdrop_of(world), camera.canvas()
    field, clip, shifts = None, None, [(0.0, 0.0)]
    if Bounds in world:
        bounds = world[Bounds]
        field = (*camera.to_screen(0, 0), *camera.to_screen(bounds.width, bounds.height))
        clip = field if backdrop.clip else None
        if clip and bounds.edge is Edge.WRAP:
            sides = itertools.product((-1, 1, 0), repeat=2)
            shifts = [(across * bounds.width, up * bounds.height) for across, up in sides]
            canvas.area = None
    return Frame(camera, _ground(backdrop, camera, field), paint(world, canvas), clip, shifts)


@functools.lru_cache(maxsize=2)
def _ground(backdrop: Backdrop, camera: Camera, field: Area | None) -> Canvas:
    ground, width, height = camera.canvas().screen, camera.width, camera.height
    red, green, blue, _ = rgba(backdrop.colour)
    ink = "white" if red + green + blue < 384 else "black"
    # Cut to just outside the picture, since the GPU's floats cannot place a far corner exactly.
    corners = np.clip(field or (-2, -2, math.inf, math.inf), -2, [width + 2, height + 2] * 2)
    left, bottom, right, top = corners.round().tolist()
    if field:
        ground.rectangles(0, 0, width, height, (red * 3 // 5, green * 3 // 5, blue * 3 // 5))
        ground.rectangles(
            left - 1, bottom - 1, right - left + 2, top - bottom + 2, ink, opacity=0.16
        )
    ground.rectangles(left, bottom, right - left, top - bottom, (red, green, blue))
    if backdrop.grid:
        fine = 10 ** math.ceil(math.log10(_GRID_PIXELS / camera.scale)) * camera.scale
        origin_x, origin_y = camera.to_screen(0, 0)
        for step in (fine, 10 * fine):
            x = np.arange(left + (origin_x - left) % step, right, step).round()
            y = np.arange(bottom + (origin_y - bottom) % step, top, step).round()
            ground.rectangles(x, bottom, 1, top - bottom, ink, opacity=0.035)
            ground.rectangles(left, y, right - left, 1, ink, opacity=0.035)
    return ground
