"""Marks as the GPU takes them: each field a run of 32-bit words, all in one array."""

import functools
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ecs_game.drawing.canvas import Area
from ecs_game.drawing.marks import Marks
from ecs_game.view.rendering.camera import Camera

Place = tuple[int, bool, int]
"""A field's offset in bytes, whether it is a colour, and how many marks share each value."""

_AXES = {"x": 0, "to_x": 0, "y": 1, "to_y": 1}
_EXACT_PIXELS = 2**15


def anchor_near(camera: Camera) -> tuple[float, float]:
    """A point to measure from, close enough for 32-bit floats to place things within a pixel."""
    step = _EXACT_PIXELS / camera.scale
    return round(camera.x / step) * step, round(camera.y / step) * step


@functools.lru_cache(maxsize=16)
def pixel_box(area: Area, size: tuple[int, int], real: tuple[int, int]) -> tuple[int, ...]:
    """The left, bottom, width and height, in real pixels, of an area's part in the picture."""
    sides = zip(area, size * 2, real * 2, strict=True)
    left, bottom, right, top = (
        round(min(max(side / whole, 0), 1) * pixels) for side, whole, pixels in sides
    )
    return left, bottom, right - left, top - bottom


def words_needed(marks: Marks) -> int:
    return sum(len(values) if values.strides[0] else 1 for values in vars(marks).values())


def pack(
    marks: Marks, names: Iterable[str], anchor: tuple[float, float], words: NDArray[np.float32]
) -> list[Place]:
    """Write these fields into `words`. A value that all the marks share is written once."""
    count, places, start = len(marks), [], 0
    with np.errstate(over="ignore"):
        for name in names:
            values = getattr(marks, name)
            shared = not values.strides[0]
            end = start + (1 if shared else count)
            values = values[:1] if shared else values
            if is_colour := values.ndim == 2:
                words.view(np.uint8)[4 * start : 4 * end] = values.ravel()
            elif name in _AXES and (origin := anchor[_AXES[name]]):
                np.subtract(values, np.float64(origin), out=words[start:end])
            else:
                words[start:end] = values
            places.append((4 * start, is_colour, count if shared else 1))
            start = end
    return places
