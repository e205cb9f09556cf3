"""A counting-sort grid, and the searches that run on it.

The plane's cells are numbered row after row and folded onto a table about as long as the list of
points. So distance costs no memory, and a row of cells is one run of the sorted points. A far cell
may share a slot with a near one, which only adds candidates that are then too far away.

These functions stay in one file because Numba's cache watches only the caller's file.
"""

import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.core.compiled import inlined, jit
from ecs_game.neighbours.lanes import LANES, nearest_in_lanes

UNSETTLED = -2

_POINTS_A_CELL = 1.2
_BUDGET = 600
"""The candidates that one seeker may look at before it is left to the tree."""
_LONGEST_RUN = 128
_FEW_POINTS = 300
"""Looking at this many costs about as much as choosing which to look at."""
_SAMPLE = 33
_FARTHEST_CELL = 2.0**40


@inlined
def _cell(coordinate: float, scale: float) -> int:
    cell = coordinate * scale
    # Written so that nan is clamped too.
    cell = cell if cell > -_FARTHEST_CELL else -_FARTHEST_CELL
    return math.floor(cell if cell < _FARTHEST_CELL else _FARTHEST_CELL)


@inlined
def _padded(distance: float) -> float:
    """A little more than a distance, so that rounding never leaves a candidate out of a box."""
    return distance * (1 + 1e-9) + 1e-150


@jit
def _sample(values: Floats) -> Floats:
    """A few values from all through the array, in order."""
    sample = np.empty(_SAMPLE)
    for count in range(_SAMPLE):
        value, place = values[count * (len(values) - 1) // (_SAMPLE - 1)], count
        while place and sample[place - 1] > value:
            sample[place] = sample[place - 1]
            place -= 1
        sample[place] = value
    return sample


@jit
def _sort(xs: Floats, ys: Floats, rows: Ints, scale: float, stride: int, slots: int) -> Any:
    """The points in order of slot, and where each slot's run starts. `slots` is a power of two.

    The arrays go on a little past their end, with points that are near to nothing.
    """
    count = len(rows)
    slot_of, starts = np.empty(count, np.uint32), np.zeros(slots + 3, np.int32)
    for index in range(count):
        slot_of[index] = (_cell(ys[index], scale) * stride + _cell(xs[index], scale)) & (slots - 1)
    for index in range(count):
        starts[slot_of[index]] += 1
    total = 0
    for slot in range(len(starts)):
        total += starts[slot]
        starts[slot] = total
    size = count + LANES
    sorted_x, sorted_y, sorted_rows = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for index in range(count, size):
        sorted_x[index], sorted_y[index], sorted_rows[index] = np.nan, np.nan, -1
    for index in range(count - 1, -1, -1):
        starts[slot_of[index]] -= 1
        place = np.uint32(starts[slot_of[index]])
        sorted_x[place], sorted_y[place], sorted_rows[place] = xs[index], ys[index], rows[index]
    return sorted_x, sorted_y, sorted_rows, starts


@inlined
def _slots_for(count: int) -> int:
    slots = 64
    while slots < count:
        slots *= 2
    return slots


@inlined
def _run(starts: Any, first: int, cells: int) -> tuple[int, int]:
    """The points in `cells` cells from `first` on. Past the last point, a run goes on from 0."""
    slots = len(starts) - 3
    first &= slots - 1
    last = first + min(cells, slots)
    if last <= slots:
        return int(starts[first]), int(starts[last])
    return int(starts[first]), int(starts[slots]) + int(starts[last - slots])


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
    ours, kept = np.empty(len(seekers), np.uint32), np.empty(len(rows), np.int64)
    kept_x, kept_y, left = np.empty(len(rows)), np.empty(len(rows)), 0
    for grid in range(first, len(accepts), step):
        seeking, count = np.uint64(0), np.uint64(0)
        for index in range(len(seekers)):
            ours[seeking] = index
            seeking += np.uint64(grid_of[np.uint32(side[np.uint64(seekers[index])])] == grid)
        for index in range(len(rows) if seeking else 0):
            kept_x[count], kept_y[count], kept[count] = xs[index], ys[index], rows[index]
            count += np.uint64(accepts[grid, np.uint32(side[np.uint64(rows[index])])])
        points = kept_x[:count], kept_y[:count], kept[:count]
        left += _search(found, ours[:seeking], seekers, x, y, reach, *points)
    return left


@jit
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
    count, left = len(rows), 0
    if not count:
        for index in ours:
            found[index] = -1
        return left
    # The cells suit the bulk of the points, whatever a few strays do.
    along, across = _sample(xs), _sample(ys)
    width, height = 1.2 * (along[-2] - along[1]), 1.2 * (across[-2] - across[1])
    share = _POINTS_A_CELL / count
    size = min(max(math.sqrt(width * height * share), max(width, height) * share, 1e-9), 1e100)
    scale, stride, slots = 1 / size, int(min(width / size, count)) + 2 | 1, _slots_for(count)
    west, east, south, north = xs[0], xs[0], ys[0], ys[0]
    for index in range(count):
        west, east = min(west, xs[index]), max(east, xs[index])
        south, north = min(south, ys[index]), max(north, ys[index])
    xs, ys, rows, starts = _sort(xs, ys, rows, scale, stride, slots)

    for index in ours:
        me = seekers[index]
        own_x, own_y = x[np.uint64(me)], y[np.uint64(me)]
        radius = reach[np.uint64(min(me, len(reach) - 1))]
        dx, dy = max(west - own_x, own_x - east, 0.0), max(south - own_y, own_y - north, 0.0)
        if not (radius >= 0) & (dx * dx + dy * dy <= radius * radius):
            found[index] = -1
            continue
        # First the nine cells around the seeker: three runs, and reading past one does no harm.
        column, line = _cell(own_x, scale), _cell(own_y, scale)
        slot = line * stride + column - 1
        a, b, c = (slot - stride) & (slots - 1), slot & (slots - 1), (slot + stride) & (slots - 1)
        low, middle, high = _start(starts, a), _start(starts, b), _start(starts, c)
        ends = _start(starts, a + 3), _start(starts, b + 3), _start(starts, c + 3)
        best, row = nearest_in_lanes(xs, ys, rows, (low, middle, high), own_x, own_y, me)
        longest = max(ends[0] - low, ends[1] - middle, ends[2] - high)
        for skip in range(LANES, longest if longest <= _LONGEST_RUN else 0, LANES):
            runs = min(low + skip, count), min(middle + skip, count), min(high + skip, count)
            best, row = _better(best, row, nearest_in_lanes(xs, ys, rows, runs, own_x, own_y, me))
        off_centre = max(abs(own_x * scale - column - 0.5), abs(own_y * scale - line - 0.5))
        seen = max(1.499 - off_centre, 0.0) * size
        if (longest <= _LONGEST_RUN) & (max(a, b, c) + 3 <= slots) & (best < seen * seen):
            found[index] = row if best <= radius * radius else -1
            continue
        best, row = _better(radius * radius, len(x), (best, row))
        row = _look_further(xs, ys, rows, starts, size, stride, own_x, own_y, me, best, row)
        found[index] = row if row < len(x) and own_x - own_x == own_y - own_y else -1
        left += found[index] == UNSETTLED
    return left


@jit
def _look_further(
    xs: Floats,
    ys: Floats,
    rows: Ints,
    starts: Any,
    size: float,
    stride: int,
    x: float,
    y: float,
    me: int,
    best: float,
    row: int,
) -> int:
    """Search ever larger boxes, until one holds the whole circle through the best so far."""
    count, scale, box, work = len(rows) - LANES, 1 / size, 0.0, 0
    while count > _FEW_POINTS and work <= _BUDGET:
        if work and box >= math.sqrt(best):
            return row
        box = _padded(min(math.sqrt(best), 3 * max(box, size)))
        column = _cell(x - box, scale)
        cells = _cell(x + box, scale) - column + 1
        for line in range(_cell(y - box, scale), _cell(y + box, scale) + 1):
            start, end = _run(starts, line * stride + column, cells)
            work += end - start + 2 * LANES
            if work > _BUDGET:
                break
            for run in range(start, min(end, count), LANES):
                best, row = _better(best, row, nearest_in_lanes(xs, ys, rows, (run,), x, y, me))
            for run in range(0, end - count, LANES):
                best, row = _better(best, row, nearest_in_lanes(xs, ys, rows, (run,), x, y, me))
    if count > 4 * _FEW_POINTS:
        return UNSETTLED
    for run in range(0, count, 4 * LANES):
        runs = (
            run,
            min(run + LANES, count),
            min(run + 2 * LANES, count),
            min(run + 3 * LANES, count),
        )
        best, row = _better(best, row, nearest_in_lanes(xs, ys, rows, runs, x, y, me))
    return row


@inlined
def _start(starts: Any, slot: int) -> int:
    # Unsigned, so that Numba does not test for an index from the end.
    return int(starts[np.uint64(slot)])


@inlined
def _better(best: float, row: int, other: tuple[float, int]) -> tuple[float, int]:
    beaten = (other[0] < best) | ((other[0] == best) & (other[1] < row)) | (best != best)
    return other[0] if beaten else best, other[1] if beaten else row


@jit
def pairs(
    seekers: Ints,
    x: Floats,
    y: Floats,
    radii: Floats,
    xs: Floats,
    ys: Floats,
    rows: Ints,
    discs: bool,
    limit: int,
) -> Ints:
    """Each match as `seeker << 32 | row`: points in reach, or else smaller discs that overlap."""
    found, total, count, last = np.empty(4 * len(seekers), np.int64), 0, len(rows), len(radii) - 1
    if not count:
        return found[:0]
    widening = 2.0 if discs else 1.0
    own_radii = np.empty(len(seekers))
    for index, seeker in enumerate(seekers):
        own_radii[index] = radii[min(seeker, last)]
    typical = _sample(own_radii)[_SAMPLE // 2]
    scale = 1 / min(widening * typical if typical > 1e-9 else 1e-3, 1e100)
    slots = _slots_for(2 * count)
    stride = int(math.sqrt(slots) * 1.618) | 1
    xs, ys, rows, starts = _sort(xs, ys, rows, scale, stride, slots)

    for index, seeker in enumerate(seekers):
        own_x, own_y, radius = x[seeker], y[seeker], own_radii[index]
        if not radius >= 0 or own_x - own_x != own_y - own_y:
            continue
        box = _padded(widening * radius)
        left, bottom = _cell(own_x - box, scale), _cell(own_y - box, scale)
        cells, top = _cell(own_x + box, scale) - left + 1, _cell(own_y + box, scale)
        # Lines that are far enough apart would share slots, and give a match twice.
        everything = cells > stride or (top - bottom + 1) * stride > slots
        stop = total + limit
        for line in range(bottom, bottom + 1 if everything else top + 1):
            start, end = _run(starts, line * stride + left, slots if everything else cells)
            if len(found) < total + min(end - start, limit):
                found = np.concatenate((found, np.empty(len(found) + end - start, np.int64)))
            for place in range(start, end):
                if total == stop:
                    break
                place = place if place < count else place - count
                dx, dy, row = xs[place] - own_x, ys[place] - own_y, rows[place]
                squared = dx * dx + dy * dy
                if discs:
                    other = radii[min(row, last)]
                    smaller = (other < radius) | ((other == radius) & (row < seeker))
                    match = smaller & (other >= 0) & (squared < (radius + other) * (radius + other))
                else:
                    match = (squared <= radius * radius) & (row != seeker)
                found[total] = seeker << 32 | row
                total += match
    return found[:total]
