"""A counting-sort grid.

The plane's cells are numbered row after row and folded onto a table about as long as the list of
points. So distance costs no memory, and a row of cells is one run of the sorted points. A far cell
may share a slot with a near one, which only adds candidates that are then too far away.
"""

import math
from typing import Any

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.core.compiler.kernels import helper, inlined
from ecs_game.neighbours.lanes import LANES

SAMPLE = 33
_FARTHEST_CELL = 2.0**40


@inlined
def cell_of(coordinate: float, scale: float) -> int:
    cell = coordinate * scale
    # Written so that nan is clamped too.
    cell = cell if cell > -_FARTHEST_CELL else -_FARTHEST_CELL
    return math.floor(cell if cell < _FARTHEST_CELL else _FARTHEST_CELL)


@inlined
def padded(distance: float) -> float:
    """A little more than a distance, so that rounding never leaves a candidate out of a box."""
    return distance * (1 + 1e-9) + 1e-150


@helper
def sample_of(values: Floats) -> Floats:
    """A few values from all through the array, in order."""
    sample = np.empty(SAMPLE)
    for count in range(SAMPLE):
        value, place = values[count * (len(values) - 1) // (SAMPLE - 1)], count
        while place and sample[place - 1] > value:
            sample[place] = sample[place - 1]
            place -= 1
        sample[place] = value
    return sample


@helper
def sort_into_slots(
    xs: Floats, ys: Floats, rows: Ints, scale: float, stride: int, slots: int
) -> Any:
    """The points in order of slot, and where each slot's run starts. `slots` is a power of two.

    The arrays go on a little past their end, with points that are near to nothing. The rows come
    back as floats, for `nearest_in_lanes`.
    """
    count = len(rows)
    slot_of, starts = np.empty(count, np.uint32), np.zeros(slots + 3, np.int32)
    for index in range(count):
        slot_of[index] = (cell_of(ys[index], scale) * stride + cell_of(xs[index], scale)) & (
            slots - 1
        )
    for index in range(count):
        starts[slot_of[index]] += 1
    total = 0
    for slot in range(len(starts)):
        total += starts[slot]
        starts[slot] = total
    size = count + LANES
    sorted_x, sorted_y, sorted_rows = np.empty(size), np.empty(size), np.empty(size)
    for index in range(count, size):
        sorted_x[index], sorted_y[index], sorted_rows[index] = np.nan, np.nan, -1
    for index in range(count - 1, -1, -1):
        starts[slot_of[index]] -= 1
        place = np.uint32(starts[slot_of[index]])
        sorted_x[place], sorted_y[place], sorted_rows[place] = xs[index], ys[index], rows[index]
    return sorted_x, sorted_y, sorted_rows, starts


@inlined
def slots_for(count: int) -> int:
    slots = 64
    while slots < count:
        slots *= 2
    return slots


@inlined
def run_of(starts: Any, first: int, cells: int) -> tuple[int, int]:
    """The points in `cells` cells from `first` on. Past the last point, a run goes on from 0."""
    slots = len(starts) - 3
    first &= slots - 1
    last = first + min(cells, slots)
    if last <= slots:
        return int(starts[first]), int(starts[last])
    return int(starts[first]), int(starts[slots]) + int(starts[last - slots])
