"""Small searches, in NumPy, by looking at every pair. They give exactly what the kernels give."""

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.core.arrays import highest
from ecs_game.neighbours.layout import FARTHEST_CELL, Layout
from ecs_game.neighbours.plane import Plane, Points

_NOBODY = np.iinfo(np.int64).max


@np.errstate(all="ignore")
def nearest(
    plane: Plane,
    seekers: Ints,
    reach: Floats,
    points: Points,
    accepted: Bools | None,
    scores: Floats | None,
) -> Ints:
    """`accepted` has a row for each seeker and a column for each point."""
    rows, radius = points[2], reach.take(seekers, mode="clip")[:, None]
    squared, able = _squares(plane, seekers, radius, points)
    best = able & (squared <= radius * radius) & (rows != seekers[:, None])
    if accepted is not None:
        best &= accepted
    for rank in [squared] if scores is None else [scores.take(rows, mode="clip"), squared]:
        best &= rank == np.fmin.reduce(np.where(best, rank, np.inf), axis=1, keepdims=True)
    found: Ints = np.where(best, rows, _NOBODY).min(axis=1)
    found[found == _NOBODY] = -1
    return found


@np.errstate(all="ignore")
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
    (xs, ys, rows), radius = points, radii.take(seekers, mode="clip")[:, None]
    squared, able = _squares(plane, seekers, radius, points)
    if discs:
        other = radii.take(rows, mode="clip")
        smaller = (other < radius) | ((other == radius) & (rows < seekers[:, None]))
        match = smaller & (other >= 0) & (squared < (radius + other) * (radius + other))
    else:
        match = (squared <= radius * radius) & (rows != seekers[:, None])
    seeker, point = (match & able).nonzero()

    if len(seeker) > limit and highest(np.bincount(seeker)) > limit:
        # Each keeps those that it would have met first on the grid, from the corner of its box.
        box = radius[:, 0] * (2 if discs else 1) * (1 + 1e-9) + 1e-150
        corner = _cells(plane.x[seekers] - box, plane.y[seekers] - box, layout)
        order = np.lexsort(
            ((_cells(xs, ys, layout)[point] - corner[seeker]) % layout.slots, seeker)
        )
        kept = order[np.arange(len(seeker)) - seeker.searchsorted(seeker) < limit]
        seeker, point = seeker[kept], point[kept]
    joined: Ints = seekers[seeker] << 32 | rows[point]
    return joined


def _squares(plane: Plane, seekers: Ints, radius: Floats, points: Points) -> tuple[Floats, Bools]:
    """The squared distance of every pair, and which seekers can find anything at all."""
    x, y = plane.x[seekers][:, None], plane.y[seekers][:, None]
    dx, dy = points[0] - x, points[1] - y
    return dx * dx + dy * dy, (radius >= 0) & (x - x == y - y)


def _cells(x: Floats, y: Floats, layout: Layout) -> Ints:
    cells = np.floor(
        np.fmin(np.fmax(np.array([x, y]) * layout.scale, -FARTHEST_CELL), FARTHEST_CELL)
    )
    column, line = cells.astype(np.int64)
    numbers: Ints = line * layout.stride + column
    return numbers
