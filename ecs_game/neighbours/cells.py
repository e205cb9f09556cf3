"""A counting-sort grid.

The plane's cells are numbered row after row and folded onto a table about as long as the list of
points. So distance costs no memory, and a row of cells is one run of the sorted points. A far cell
may share a slot with a near one, which only adds candidates that are then too far away.
"""

import math

import numpy as np

from ecs_game import Floats
from ecs_game.neighbours.layout import FARTHEST_CELL, LANES
from ecs_game.neighbours.signatures import FloatRows, Indices, inlined, kernel, signed


@inlined
def cell_of(coordinate: float, scale: float) -> int:
    cell = coordinate * scale
    # Written so that nan is clamped too.
    cell = cell if cell > -FARTHEST_CELL else -FARTHEST_CELL
    return math.floor(cell if cell < FARTHEST_CELL else FARTHEST_CELL)


@inlined
def padded(distance: float) -> float:
    """A little more than a distance, so that rounding never leaves a candidate out of a box."""
    return distance * (1 + 1e-9) + 1e-150


@inlined
def end_with_nobody(points: FloatRows, count: int) -> None:
    for place in range(count, count + LANES):
        points[0, place], points[1, place], points[2, place] = np.nan, np.nan, -1.0


@kernel
def sort_into_slots(
    points: FloatRows,
    starts: Indices,
    slot_of: Indices,
    xs: Floats,
    ys: Floats,
    rows: Floats,
    scale: float,
    stride: int,
) -> None:
    """Fill `points` with x, y and row in order of slot, and `starts` with where each slot begins.

    There are three more starts than slots, of which there are a power of two. The rows are floats
    for the sake of `nearest_in_lanes`. `slot_of` is room to work in.
    """
    count, last = len(rows), len(starts) - 4
    for slot in range(len(starts)):
        starts[slot] = 0
    for index in range(count):
        slot_of[index] = (cell_of(ys[index], scale) * stride + cell_of(xs[index], scale)) & last
    for index in range(count):
        starts[slot_of[index]] += 1
    total = 0
    for slot in range(len(starts)):
        total += starts[slot]
        starts[slot] = total
    for back in range(count):
        at = np.uint64(count - 1 - back)
        place = np.uint32(starts[slot_of[at]] - 1)
        starts[slot_of[at]] = place
        points[0, place], points[1, place], points[2, place] = xs[at], ys[at], rows[at]
    end_with_nobody(points, count)


@inlined
def start_of(starts: Indices, slot: int) -> int:
    return signed(starts[np.uint64(slot)])


@inlined
def run_of(starts: Indices, first: int, cells: int) -> tuple[int, int]:
    """The points in `cells` cells from `first` on. Past the last point, a run goes on from 0."""
    slots = len(starts) - 3
    first &= slots - 1
    last = first + min(cells, slots)
    if last <= slots:
        return start_of(starts, first), start_of(starts, last)
    return start_of(starts, first), start_of(starts, slots) + start_of(starts, last - slots)


@inlined
def runs_around(
    x: float, y: float, reach: float, scale: float, stride: int, slots: int
) -> tuple[int, int, int]:
    """The first cell of a box around a point, the cells in each of its lines, and the lines."""
    box = padded(reach)
    left, bottom = cell_of(x - box, scale), cell_of(y - box, scale)
    cells, lines = cell_of(x + box, scale) - left + 1, cell_of(y + box, scale) - bottom + 1
    # Lines that are far enough apart would share slots, and give a match twice.
    if cells > stride or lines * stride > slots:
        cells, lines = slots, 1
    return bottom * stride + left, cells, lines


@inlined
def matches(
    squared: float, seeker: int, radius: float, row: int, other_radius: float, discs: bool
) -> bool:
    if not discs:
        return (squared <= radius * radius) & (row != seeker)
    smaller = (other_radius < radius) | ((other_radius == radius) & (row < seeker))
    gap = radius + other_radius
    return smaller & (other_radius >= 0) & (squared < gap * gap)
