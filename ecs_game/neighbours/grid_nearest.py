"""The nearest point, found on the grid."""

import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.neighbours.cells import (
    cell_of,
    end_with_nobody,
    padded,
    run_of,
    sort_into_slots,
    start_of,
)
from ecs_game.neighbours.lanes import NOBODY, nearest_in_lanes
from ecs_game.neighbours.layout import LANES, SAMPLE
from ecs_game.neighbours.signatures import (
    Codes,
    FloatRows,
    IndexRows,
    Indices,
    OutFloats,
    OutInts,
    helper,
    inlined,
    kernel,
    signed,
)

UNSETTLED = -2
_OWN_GRID, _HELD_BY, _OURS, _KEPT, _SLOT, _CORNER, _DOUBTFUL = range(7)

_MOST_GRIDS = 32
_POINTS_A_CELL = 1.0
_BUDGET = 600
"""The candidates that one seeker may look at before it is left to the tree."""
_TOO_FEW_TO_SORT = 72
_FEW_POINTS = 150
"""Looking at this many costs about as much as choosing which to look at."""
_MANY_POINTS = 1200
"""Looking at this many costs about as much as asking the tree."""


def nearest(search: tuple[Any, ...], first: int, step: int) -> int:
    """Search every `step`th grid. `search` is the first arguments of `_nearest`."""
    room = max(len(search[1]), len(search[2]), _TOO_FEW_TO_SORT) + LANES
    scratch = np.empty((6, room)), np.empty((7, room), np.uint32), np.empty(2 * room, np.uint32)
    arguments: tuple[Any, ...] = (*search, first, step, *scratch)
    return _nearest(*arguments)


@inlined
def _better(best: float, row: int, other: tuple[float, int]) -> tuple[float, int]:
    beaten = (other[0] < best) | ((other[0] == best) & (other[1] < row))
    return other[0] if beaten else best, other[1] if beaten else row


@helper
def _bulk_of(values: OutFloats, count: int, sample: OutFloats) -> Any:
    """How far the values spread, whatever a few strays do."""
    for taken in range(SAMPLE):
        value, place = values[taken * (count - 1) // (SAMPLE - 1)], taken
        while place and sample[place - 1] > value:
            sample[place] = sample[place - 1]
            place -= 1
        sample[place] = value
    return 1.2 * (sample[SAMPLE - 2] - sample[1])


@helper
def _look_around(
    found: OutInts,
    ours: Indices,
    seekers: Ints,
    x: Floats,
    y: Floats,
    reach: Floats,
    floats: FloatRows,
    indices: IndexRows,
    starts: Indices,
    size: float,
    stride: int,
) -> int:
    """Search the nine cells around each seeker, and count those who are left in doubt."""
    xs, ys, owners, scale, slots = floats[0], floats[1], floats[2], 1 / size, len(starts) - 3
    own_x, own_y, seen = floats[3], floats[4], floats[5]
    corner, doubtful = indices[_CORNER], indices[_DOUBTFUL]

    # Short loops without branches, so that the processor works on several seekers at once.
    for place in range(len(ours)):
        at = np.uint64(seekers[ours[place]])
        own_x[place], own_y[place] = x[at], y[at]
    for place in range(len(ours)):
        column, line = cell_of(own_x[place], scale), cell_of(own_y[place], scale)
        corner[place] = ((line - 1) * stride + column - 1) & (slots - 1)
        off_x, off_y = own_x[place] * scale - column - 0.5, own_y[place] * scale - line - 0.5
        margin = max(1.499 - max(abs(off_x), abs(off_y)), 0.0) * size
        seen[place] = margin * margin
    doubts = 0
    for place in range(len(ours)):
        index = ours[place]
        # The nine cells around the seeker are three runs, and reading past one does no harm.
        me, slot, last = seekers[index], signed(corner[place]), slots - 1
        a, b, c = slot & last, (slot + stride) & last, (slot + 2 * stride) & last
        runs = start_of(starts, a), start_of(starts, b), start_of(starts, c)
        ends = start_of(starts, a + 3), start_of(starts, b + 3), start_of(starts, c + 3)
        best, row = nearest_in_lanes(xs, ys, owners, runs, own_x[place], own_y[place], me)
        radius = reach[np.uint64(min(me, len(reach) - 1))]
        found[index] = row if (best <= radius * radius) & (radius >= 0) & (row < NOBODY) else -1
        longest = max(max(ends[0] - runs[0], ends[1] - runs[1]), ends[2] - runs[2])
        sure = (longest <= LANES) & (max(max(a, b), c) + 3 <= slots) & (best < seen[place])
        doubtful[np.uint64(doubts)] = index
        doubts += not sure
    return doubts


@helper
def _look_further(
    found: OutInts,
    ours: Indices,
    seekers: Ints,
    all_x: Floats,
    all_y: Floats,
    reach: Floats,
    points: FloatRows,
    count: int,
    starts: Indices,
    size: float,
    stride: int,
) -> int:
    """Search ever larger boxes, until one holds the whole circle through the best so far."""
    xs, ys, rows, scale, left = points[0], points[1], points[2], 1 / size, 0
    west, east, south, north = -np.inf, np.inf, -np.inf, np.inf
    if len(ours) > count // 2:
        # So many are in doubt that they may be out of reach of all the points.
        west, east, south, north = xs[0], xs[0], ys[0], ys[0]
        for place in range(count):
            west, east = min(west, xs[place]), max(east, xs[place])
            south, north = min(south, ys[place]), max(north, ys[place])
    for turn in range(len(ours)):
        index = ours[turn]
        me, row = seekers[index], found[index]
        x, y, radius = all_x[me], all_y[me], reach[min(me, len(reach) - 1)]
        dx, dy = max(max(west - x, x - east), 0.0), max(max(south - y, y - north), 0.0)
        if not (radius >= 0 and x - x == y - y and dx * dx + dy * dy <= radius * radius):
            found[index] = -1
            continue
        # The first look's find only sizes the box: on a wrapping field it may have been a copy.
        first_x, first_y = all_x[row] - x, all_y[row] - y
        hope = math.sqrt(first_x * first_x + first_y * first_y) if row >= 0 else np.inf
        best, row, box, work = radius * radius, signed(NOBODY), 0.0, 0
        while count > _FEW_POINTS and work <= _BUDGET and (not work or box < math.sqrt(best)):
            box = padded(min(min(math.sqrt(best), 3 * max(box, size)), np.inf if work else hope))
            column = cell_of(x - box, scale)
            cells = cell_of(x + box, scale) - column + 1
            for line in range(cell_of(y - box, scale), cell_of(y + box, scale) + 1):
                start, end = run_of(starts, line * stride + column, cells)
                work += end - start + 2 * LANES
                if work > _BUDGET:
                    break
                while True:
                    other = nearest_in_lanes(
                        xs, ys, rows, (start, min(start + LANES, count)), x, y, me
                    )
                    best, row = _better(best, row, other)
                    start += 2 * LANES
                    if start >= min(end, count):
                        if end <= count:
                            break
                        start, end = 0, end - count
        if count > _FEW_POINTS and work <= _BUDGET:
            found[index] = row if row < NOBODY else -1
        elif count <= _MANY_POINTS:
            for run in range(0, count, 3 * LANES):
                runs = run, min(run + LANES, count), min(run + 2 * LANES, count)
                best, row = _better(best, row, nearest_in_lanes(xs, ys, rows, runs, x, y, me))
            found[index] = row if row < NOBODY else -1
        else:
            found[index] = UNSETTLED
            left += 1
    return left


@kernel
def _nearest(
    found: OutInts,
    seekers: Ints,
    rows: Ints,
    placed: Bools,
    x: Floats,
    y: Floats,
    reach: Floats,
    xs: Floats,
    ys: Floats,
    at: Ints,
    side: Codes,
    grid_of: Ints,
    held_by: Ints,
    first: int,
    step: int,
    floats: FloatRows,
    indices: IndexRows,
    all_starts: Indices,
) -> int:
    """Count the seekers left UNSETTLED, or give -1 for a bad row. Point n is at `xs[at[n]]`."""
    own_grid, holders, kept = indices[_OWN_GRID], indices[_HELD_BY], indices[_KEPT]
    ours, loose, wanted, left = indices[_OURS], floats[3:], 0, 0
    for index in range(len(seekers)):
        row = np.uint64(seekers[index])
        if not (row < np.uint64(len(placed)) and placed[row]):
            return -1
        own_grid[index] = grid = grid_of[np.uint32(side[row])]
        wanted |= 1 << grid
    for index in range(len(rows)):
        row = np.uint64(rows[index])
        if not (row < np.uint64(len(placed)) and placed[row]):
            return -1
        holders[index] = held_by[np.uint32(side[row])]

    for grid in range(first, _MOST_GRIDS, step):
        if not wanted >> grid & 1:
            continue
        # Given a plain number, Numba would first compile each helper for that very value.
        seeking = accepted = count = signed(0)
        for index in range(len(seekers)):
            ours[np.uint64(seeking)] = index
            seeking += own_grid[index] == grid
        for index in range(len(rows)):
            kept[np.uint64(accepted)] = index
            accepted += holders[index] >> grid & 1
        for index in range(accepted):
            point, place = np.uint64(at[kept[index]]), np.uint64(count)
            point_x, point_y = xs[point], ys[point]
            loose[0, place], loose[1, place], loose[2, place] = point_x, point_y, rows[kept[index]]
            # The differences are nan for nan and the infinities, which are near to nothing.
            count += point_x - point_x == point_y - point_y

        points, doubtful, starts, size, stride = loose, ours[:seeking], all_starts, 1.0, signed(1)
        if count <= _TOO_FEW_TO_SORT:
            end_with_nobody(loose, count)
            for index in range(seeking):
                found[ours[index]] = -1
        else:
            width = _bulk_of(loose[0], count, floats[0])
            height = _bulk_of(loose[1], count, floats[0])
            share, slots = _POINTS_A_CELL / count, 64
            size = max(math.sqrt(width * height * share), max(width, height) * share)
            size = min(size if size > 1e-9 else 1e-9, 1e100)
            while slots < count:
                slots *= 2
            stride = int(min(width / size, float(count))) + 2 | 1
            points, starts = floats, all_starts[: slots + 3]
            sort_into_slots(
                points,
                starts,
                indices[_SLOT],
                loose[0],
                loose[1],
                loose[2][:count],
                1 / size,
                stride,
            )
            doubts = _look_around(
                found, doubtful, seekers, x, y, reach, floats, indices, starts, size, stride
            )
            doubtful = indices[_DOUBTFUL][:doubts]
        left += _look_further(
            found, doubtful, seekers, x, y, reach, points, count, starts, size, stride
        )
    return left
