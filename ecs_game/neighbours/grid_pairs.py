"""Every point in reach, found on the grid."""

import math

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.core.compiler.kernels import jit
from ecs_game.neighbours.cells import (
    SAMPLE,
    cell_of,
    padded,
    run_of,
    sample_of,
    slots_for,
    sort_into_slots,
)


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
    typical = sample_of(own_radii)[SAMPLE // 2]
    scale = 1 / min(widening * typical if typical > 1e-9 else 1e-3, 1e100)
    slots = slots_for(2 * count)
    stride = int(math.sqrt(slots) * 1.618) | 1
    xs, ys, owners, starts = sort_into_slots(xs, ys, rows, scale, stride, slots)

    for index, seeker in enumerate(seekers):
        own_x, own_y, radius = x[seeker], y[seeker], own_radii[index]
        if not radius >= 0 or own_x - own_x != own_y - own_y:
            continue
        box = padded(widening * radius)
        left, bottom = cell_of(own_x - box, scale), cell_of(own_y - box, scale)
        cells, top = cell_of(own_x + box, scale) - left + 1, cell_of(own_y + box, scale)
        # Lines that are far enough apart would share slots, and give a match twice.
        everything = cells > stride or (top - bottom + 1) * stride > slots
        stop = total + limit
        for line in range(bottom, bottom + 1 if everything else top + 1):
            start, end = run_of(starts, line * stride + left, slots if everything else cells)
            if len(found) < total + min(end - start, limit):
                found = np.concatenate((found, np.empty(len(found) + end - start, np.int64)))
            for place in range(start, end):
                if total == stop:
                    break
                place = place if place < count else place - count
                dx, dy, row = xs[place] - own_x, ys[place] - own_y, int(owners[place])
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
