"""Marks as the GPU takes them: each field a run of 32-bit words, all in one array."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ecs_game.drawing.marks import Marks
from ecs_game.view.camera import Camera

Place = tuple[int, bool, int]
"""A field's offset in bytes, whether it is a colour, and how many marks share each value."""

_AXES = {"x": 0, "to_x": 0, "y": 1, "to_y": 1}
_EXACT_PIXELS = 2**15


def anchor_near(camera: Camera) -> tuple[float, float]:
    """A point to measure from, close enough for 32-bit floats to place things within a pixel."""
    step = _EXACT_PIXELS / camera.scale
    return round(camera.x / step) * step, round(camera.y / step) * step


class Packer:
    def __init__(self) -> None:
        self._words = np.empty(0, np.float32)

    def pack(
        self, marks: Marks, names: Iterable[str], anchor: tuple[float, float]
    ) -> tuple[NDArray[np.float32], list[Place]]:
        """The array holds until the next call. A value that all the marks share is in it once."""
        count = len(marks)
        if len(self._words) < (most := count * len(vars(marks))):
            self._words = np.empty(most + most // 2, np.float32)
        words, places, start = self._words, [], 0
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
        return words[:start], places
