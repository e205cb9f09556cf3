"""One picture, ready for the GPU: the backdrop, the looks and whatever is in front of them."""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from ecs_game import Floats, World
from ecs_game.components import Bounds, Edge
from ecs_game.drawing import Backdrop, Canvas
from ecs_game.drawing.canvas import Area
from ecs_game.drawing.colours import rgba
from ecs_game.drawing.marks import Marks
from ecs_game.drawing.painting import paint_at
from ecs_game.view.rendering.camera import Camera, backdrop_of

_GRID_PIXELS = 24
"""Grid lines are a power of ten apart, and never closer than this."""


@dataclass(frozen=True)
class Ground:
    """What lies behind the world, in pixels."""

    fills: list[tuple[Area, tuple[float, ...]]]
    """Plain areas with their red, green and blue from 0 to 1. A software renderer clears an area
    many times faster than it shades one."""
    grid: list[Marks]


@dataclass(frozen=True)
class Frame:
    camera: Camera
    ground: Ground
    canvas: Canvas
    clip: Area | None
    """In pixels."""
    shifts: list[tuple[float, float]]
    """The world is drawn once for each: more than once where its edges wrap."""


def compose(
    world: World, camera: Camera, behind: float = 0.0, pointer: tuple[float, float] | None = None
) -> Frame:
    """`behind` is the share of the last tick that is not yet shown."""
    backdrop, canvas = backdrop_of(world), camera.canvas()
    if pointer:
        canvas.pointer, canvas.screen.pointer = camera.to_world(*pointer), pointer
    field, clip, shifts = None, None, [(0.0, 0.0)]
    if Bounds in world:
        bounds = world[Bounds]
        field = (*camera.to_screen(0, 0), *camera.to_screen(bounds.width, bounds.height))
        clip = field if backdrop.clip else None
        if clip and bounds.edge is Edge.WRAP:
            sides = itertools.product((-1, 1, 0), repeat=2)
            shifts = [(across * bounds.width, up * bounds.height) for across, up in sides]
            canvas.area = None
    paint_at(world, canvas, world.ticks - behind)
    return Frame(camera, _ground(backdrop, camera, field), canvas, clip, shifts)


@functools.lru_cache(maxsize=2)
def _ground(backdrop: Backdrop, camera: Camera, field: Area | None) -> Ground:
    whole = (0, 0, camera.width, camera.height)
    # Cut to just outside the picture, since the GPU's floats cannot place a far corner exactly.
    corners = np.clip(field or whole, -2, [camera.width + 2, camera.height + 2] * 2)
    left, bottom, right, top = inside = tuple(corners.round().tolist())
    colour = np.divide(rgba(backdrop.colour)[:3], 255)
    ink = 1 if colour.mean() < 0.5 else 0
    fills = [
        (whole, tuple(0.6 * colour)),
        ((left - 1, bottom - 1, right + 1, top + 1), tuple(0.84 * colour + 0.16 * ink)),
        (inside, tuple(colour)),
    ]
    if not backdrop.outline:
        fills = [(whole, tuple(colour))]
    grid = camera.canvas().screen
    if backdrop.grid:
        fine = 10 ** math.ceil(math.log10(_GRID_PIXELS / camera.scale)) * camera.scale
        origin_x, origin_y = camera.to_screen(0, 0)
        # Every tenth line is drawn twice, and so stands out.
        x = np.concatenate([_multiples(step, origin_x, left, right) for step in (fine, 10 * fine)])
        y = np.concatenate([_multiples(step, origin_y, bottom, top) for step in (fine, 10 * fine)])
        grid.rectangles(x, bottom, 1, top - bottom, (255 * ink,) * 3, opacity=0.035)
        grid.rectangles(left, y, right - left, 1, (255 * ink,) * 3, opacity=0.035)
    return Ground(fills, grid.marks)


def _multiples(step: float, origin: float, low: float, high: float) -> Floats:
    pixels = np.arange(low + (origin - low) % step, high, step).round()
    return pixels[(low < pixels) & (pixels < high)]
