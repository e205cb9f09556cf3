"""Every point in reach, found on the grid."""

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.neighbours.cells import matches, run_of, runs_around, sort_into_slots, start_of
from ecs_game.neighbours.layout import LANES, Layout
from ecs_game.neighbours.plane import Plane, Points
from ecs_game.neighbours.signatures import FloatRows, Indices, OutInts, kernel, signed

_PATIENCE = 12
"""The candidates that a seeker with a limit may look at for each match that it is allowed."""


def pairs(
    plane: Plane,
    seekers: Ints,
    radii: Floats,
    points: Points,
    layout: Layout,
    discs: bool,
    limit: int,
) -> Ints:
    """Each match as `seeker << 32 | row`: points in reach, or else smaller discs that overlap."""
    (xs, ys, rows), (scale, stride, slots) = points, layout
    ordered, starts = np.empty((3, len(rows) + LANES)), np.empty(slots + 3, np.uint32)
    slot_of = np.empty(len(rows), np.uint32)
    sort_into_slots(ordered, starts, slot_of, xs, ys, rows.astype(float), scale, stride)
    search = plane.x, plane.y, radii, ordered, starts, scale, stride, discs, limit

    parts, left, waiting = [], np.empty(len(seekers), np.int64), 0
    room = 4 * len(seekers) + limit
    while len(seekers):
        found = np.empty(room, np.int64)
        done, total, more = _scan(found, left[waiting:], seekers, *search)
        parts.append(found[:total])
        seekers, waiting, room = seekers[done:], waiting + more, 2 * room
    if waiting:
        from ecs_game.neighbours import heaps  # Few worlds need it compiled.

        parts.append(heaps.pairs(left[:waiting], *search))
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


@kernel
def _scan(
    found: OutInts,
    left: OutInts,
    seekers: Ints,
    x: Floats,
    y: Floats,
    radii: Floats,
    points: FloatRows,
    starts: Indices,
    scale: float,
    stride: int,
    discs: bool,
    limit: int,
) -> tuple[int, int, int]:
    """Go on while there is room. Counts the seekers done, the matches and the seekers left."""
    slots, last, total, waiting = len(starts) - 3, len(radii) - 1, 0, 0
    count = start_of(starts, slots)
    for index in range(len(seekers)):
        seeker = seekers[index]
        own_x, own_y, radius = x[seeker], y[seeker], radii[min(seeker, last)]
        if not radius >= 0 or own_x - own_x != own_y - own_y:
            continue
        stop, patience = total + limit, _PATIENCE * (limit + 4)
        if stop > len(found):
            return index, total, waiting
        reach = 2 * radius if discs else radius
        first, cells, lines = runs_around(own_x, own_y, reach, scale, stride, slots)
        for line in range(lines):
            start, end = run_of(starts, first + line * stride, cells)
            for place in range(start, min(end, start + patience)):
                if total == stop:
                    break
                at = np.uint64(place if place < count else place - count)
                dx, dy, row = points[0, at] - own_x, points[1, at] - own_y, signed(points[2, at])
                other = radii[np.uint64(min(row, last))]
                found[np.uint64(total)] = seeker << 32 | row
                total += matches(dx * dx + dy * dy, seeker, radius, row, other, discs)
            patience -= end - start
            if patience < 0 and total < stop:
                left[waiting], waiting, total = seeker, waiting + 1, stop - limit
                break
    return len(seekers), total, waiting
