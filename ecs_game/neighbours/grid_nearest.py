"""The nearest point, found on the grid."""

import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.core.compiler.kernels import helper, inlined, jit
from ecs_game.neighbours.cells import (
    cell_of,
    padded,
    run_of,
    sample_of,
    slots_for,
    sort_into_slots,
)
from ecs_game.neighbours.lanes import LANES, NOBODY, nearest_in_lanes

UNSETTLED = -2

_POINTS_A_CELL = 1.0
_BUDGET = 600
"""The candidates that one seeker may look at before it is left to the tree."""
_FEW_POINTS = 150
"""Looking at this many costs about as much as choosing which to look at."""
_MANY_POINTS = 1200
"""Looking at this many costs about as much as asking the tree."""


@jit
def nearest(
    found: Ints,
    seekers: Ints,
    x: Floats,
    y: Floats,
    reach: Floats,
    xs: Floats,
    ys: Floats,
    rows: Ints,
    side: Any,
    grid_of: Ints,
    accepts: Bools,
    first: int,
    step: int,
) -> int:
    """Fill in `found` for the seekers of every `step`th grid, and count those left UNSETTLED."""
    own_grid, point_side = np.empty(len(seekers), np.uint8), np.empty(len(rows), np.uint32)
    for index, row in enumerate(seekers.view(np.uint64)):
        own_grid[index] = grid_of[np.uint32(side[row])]
    for index, row in enumerate(rows.view(np.uint64)):
        point_side[index] = side[row]
    ours, kept, left = np.empty(len(seekers), np.int64), np.empty(len(rows), np.int64), 0
    for grid in range(first, len(accepts), step):
        seeking, count, accepted = np.uint64(0), np.uint64(0), accepts[grid]
        if not np.sum(own_grid == np.uint8(grid)):
            continue
        for index in range(len(seekers)):
            ours[seeking] = index
            seeking += np.uint64(own_grid[index] == grid)
        for index in range(len(rows)):
            kept[count] = index
            count += np.uint64(accepted[point_side[index]])
        kept_x, kept_y = np.empty(count), np.empty(count)
        for place in range(len(kept_x)):
            at = np.uint64(kept[place])
            kept_x[place], kept_y[place], kept[place] = xs[at], ys[at], rows[at]
        points = kept_x, kept_y, kept[:count]
        left += _search(found, ours[:seeking], seekers, x, y, reach, *points)
    return left


@helper
def _search(
    found: Ints,
    ours: Any,
    seekers: Ints,
    x: Floats,
    y: Floats,
    reach: Floats,
    xs: Floats,
    ys: Floats,
    rows: Ints,
) -> int:
    count = len(rows)
    if not count:
        for index in ours:
            found[index] = -1
        return 0
    # The cells suit the bulk of the points, whatever a few strays do.
    along, across = sample_of(xs), sample_of(ys)
    width, height = 1.2 * (along[-2] - along[1]), 1.2 * (across[-2] - across[1])
    share = _POINTS_A_CELL / count
    size = min(max(math.sqrt(width * height * share), max(width, height) * share, 1e-9), 1e100)
    scale, stride, slots = 1 / size, int(min(width / size, count)) + 2 | 1, slots_for(count)
    xs, ys, owners, starts = sort_into_slots(xs, ys, rows, scale, stride, slots)

    # Short loops without branches, so that the processor works on several seekers at once.
    own_x, own_y, seen = np.empty(len(ours)), np.empty(len(ours)), np.empty(len(ours))
    corner, doubtful = np.empty(len(ours), np.int64), np.empty(len(ours), np.uint32)
    for place, index in enumerate(ours):
        at = np.uint64(seekers[np.uint64(index)])
        own_x[place], own_y[place] = x[at], y[at]
    for place in range(len(ours)):
        column, line = cell_of(own_x[place], scale), cell_of(own_y[place], scale)
        corner[place] = (line - 1) * stride + column - 1
        off_x, off_y = own_x[place] * scale - column - 0.5, own_y[place] * scale - line - 0.5
        seen[place] = (max(1.499 - max(abs(off_x), abs(off_y)), 0.0) * size) ** 2
    doubts = np.uint64(0)
    for place, index in enumerate(ours):
        # The nine cells around the seeker are three runs, and reading past one does no harm.
        me, slot, last = seekers[np.uint64(index)], corner[place], slots - 1
        a, b, c = slot & last, (slot + stride) & last, (slot + 2 * stride) & last
        runs = _start(starts, a), _start(starts, b), _start(starts, c)
        ends = _start(starts, a + 3), _start(starts, b + 3), _start(starts, c + 3)
        best, row = nearest_in_lanes(xs, ys, owners, runs, own_x[place], own_y[place], me)
        radius = reach[np.uint64(min(me, len(reach) - 1))]
        found[np.uint64(index)] = (
            row if (best <= radius * radius) & (radius >= 0) & (row < NOBODY) else -1
        )
        longest = max(ends[0] - runs[0], ends[1] - runs[1], ends[2] - runs[2])
        sure = (longest <= LANES) & (max(a, b, c) + 3 <= slots) & (best < seen[place])
        doubtful[doubts] = index
        doubts += np.uint64(not sure)
    grid = xs, ys, owners, starts, size, stride
    return _look_further(found, doubtful[:doubts], seekers, x, y, reach, *grid)


@helper
def _look_further(
    found: Ints,
    ours: Any,
    seekers: Ints,
    all_x: Floats,
    all_y: Floats,
    reach: Floats,
    xs: Floats,
    ys: Floats,
    rows: Floats,
    starts: Any,
    size: float,
    stride: int,
) -> int:
    """Search ever larger boxes, until one holds the whole circle through the best so far."""
    count, scale, left = len(rows) - LANES, 1 / size, 0
    west, east, south, north = -np.inf, np.inf, -np.inf, np.inf
    if len(ours) > count // 2:
        # So many are in doubt that they may be out of reach of all the points.
        west, east, south, north = xs[0], xs[0], ys[0], ys[0]
        for place in range(count):
            west, east = min(west, xs[place]), max(east, xs[place])
            south, north = min(south, ys[place]), max(north, ys[place])
    for index in ours:
        me, row = seekers[index], found[index]
        x, y, radius = all_x[me], all_y[me], reach[min(me, len(reach) - 1)]
        dx, dy = max(west - x, x - east, 0.0), max(south - y, y - north, 0.0)
        if not (radius >= 0 and x - x == y - y and dx * dx + dy * dy <= radius * radius):
            found[index] = -1
            continue
        # The first look's find only sizes the box: on a wrapping field it may have been a copy.
        first_x, first_y = all_x[row] - x, all_y[row] - y
        hope = math.sqrt(first_x * first_x + first_y * first_y) if row >= 0 else np.inf
        best, row, box, work = radius * radius, NOBODY, 0.0, 0
        while count > _FEW_POINTS and work <= _BUDGET and (not work or box < math.sqrt(best)):
            box = padded(min(math.sqrt(best), 3 * max(box, size), np.inf if work else hope))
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


@inlined
def _start(starts: Any, slot: int) -> int:
    # Unsigned, so that Numba does not test for an index from the end.
    return int(starts[np.uint64(slot)])


@inlined
def _better(best: float, row: int, other: tuple[float, int]) -> tuple[float, int]:
    beaten = (other[0] < best) | ((other[0] == best) & (other[1] < row))
    return other[0] if beaten else best, other[1] if beaten else row
