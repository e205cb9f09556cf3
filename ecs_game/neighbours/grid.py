"""A counting-sort grid, and the searches that run on it.

The plane's cells are numbered row after row and folded onto a table about as long as the list of
points. So distance costs no memory, and a row of cells is one run of the sorted points. A far cell
may share a slot with a near one, which only adds candidates that are then too far away.

These functions stay in one file because Numba's cache watches only the caller's file.
"""

import math
from typing import Any

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.core.compiled import inlined, jit

_POINTS_A_CELL = 1.3
_BUDGET = 400
"""The candidates that one seeker may look at before it is left to the tree."""
_SAMPLE = 33
_UNSETTLED = -2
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
    """The points in order of slot, and where each slot's run starts. `slots` is a power of two."""
    count = len(rows)
    slot_of, starts = np.empty(count, np.int32), np.zeros(slots + 1, np.int32)
    for index in range(count):
        slot_of[index] = (_cell(ys[index], scale) * stride + _cell(xs[index], scale)) & (slots - 1)
    for index in range(count):
        starts[slot_of[index]] += 1
    total = 0
    for slot in range(slots + 1):
        total += starts[slot]
        starts[slot] = total
    sorted_x, sorted_y, sorted_rows = np.empty(count), np.empty(count), np.empty(count, np.int64)
    for index in range(count - 1, -1, -1):
        starts[slot_of[index]] -= 1
        place = starts[slot_of[index]]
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
    slots = len(starts) - 1
    first &= slots - 1
    last = first + min(cells, slots)
    if last <= slots:
        return int(starts[first]), int(starts[last])
    return int(starts[first]), int(starts[slots]) + int(starts[last - slots])


@jit
def nearest(
    seekers: Ints, x: Floats, y: Floats, reach: Floats, xs: Floats, ys: Floats, rows: Ints
) -> Ints:
    """Each seeker's nearest other point: its row, -1 for none, or -2 if that was too much work."""
    found, count = np.full(len(seekers), -1), len(rows)
    if not count:
        return found
    # The cells suit the bulk of the points, whatever a few strays do.
    along, across = _sample(xs), _sample(ys)
    width, height = 1.15 * (along[-2] - along[1]), 1.15 * (across[-2] - across[1])
    share = _POINTS_A_CELL / count
    size = min(max(math.sqrt(width * height * share), max(width, height) * share, 1e-9), 1e100)
    scale, stride = 1 / size, int(min(width / size, count)) + 2 | 1
    xs, ys, rows, starts = _sort(xs, ys, rows, scale, stride, _slots_for(count))

    for index, seeker in enumerate(seekers):
        own_x, own_y, radius = x[seeker], y[seeker], reach[min(seeker, len(reach) - 1)]
        best, best_row, searched, work = radius * radius, len(x), min(0.999 * size, radius), 0
        while radius >= 0:
            box = _padded(searched)
            left, bottom = _cell(own_x - box, scale), _cell(own_y - box, scale)
            cells = _cell(own_x + box, scale) - left + 1
            for line in range(bottom, _cell(own_y + box, scale) + 1):
                start, end = _run(starts, line * stride + left, cells)
                work += end - start + 1
                if work > _BUDGET:
                    break
                for place in range(start, end):
                    place = place if place < count else place - count
                    dx, dy, row = xs[place] - own_x, ys[place] - own_y, rows[place]
                    squared = dx * dx + dy * dy
                    if (squared < best or (squared == best and row < best_row)) and row != seeker:
                        best, best_row = squared, row
            if work > _BUDGET:
                found[index] = _UNSETTLED
                break
            if searched >= math.sqrt(best):
                found[index] = best_row if best_row < len(x) else -1
                break
            searched = min(math.sqrt(best), 3 * searched + 1e-100)
    return found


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
