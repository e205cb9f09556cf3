"""The grid on which pairs are found. With a limit, its order decides which pairs are kept."""

import math
from typing import NamedTuple

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.core.arrays import highest, lowest

FARTHEST_CELL = 2.0**40
SAMPLE = 33
LANES = 8
"""The points that one vector instruction tests. Arrays of points go on this far past their end."""
_FEW_SEEKERS = 64


class Layout(NamedTuple):
    scale: float
    """Cells to a metre."""
    stride: int
    """From a cell's slot to that of the cell above it."""
    slots: int


def layouts(seekers: Ints, radii: Floats, points: int, discs: bool) -> list[tuple[Ints, Layout]]:
    """The seekers in groups whose radii are within a factor of eight, and a grid to suit each."""
    own = radii[seekers] if len(radii) > 1 else radii
    if (least := lowest(own)) == highest(own):
        return [(seekers, _layout(least, points, discs))]
    groups = [seekers]
    if len(seekers) > _FEW_SEEKERS:
        size = np.frexp(own)[1] // 3
        if lowest(size) < highest(size):
            groups = [seekers[size == each] for each in np.unique(size)]
    return [(group, _layout(_typical(radii, group), points, discs)) for group in groups]


def _typical(radii: Floats, seekers: Ints) -> float:
    sample = radii[seekers[np.arange(SAMPLE) * (len(seekers) - 1) // (SAMPLE - 1)]]
    sample.sort()
    return float(sample[SAMPLE // 2])


def _layout(radius: float, points: int, discs: bool) -> Layout:
    size = min(radius * (2 if discs else 1) if radius > 1e-9 else 1e-3, 1e100)
    slots = max(64, 1 << (2 * points - 1).bit_length())
    return Layout(1 / size, int(math.sqrt(slots) * 1.618) | 1, slots)
