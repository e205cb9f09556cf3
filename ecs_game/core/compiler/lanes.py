"""The inner loops of the spatial searches. Their fast forms take eight points at a time.

A processor cannot predict which point is nearest, so a branch for each is several times as slow.
Points are three lists, of x, y and id, which go on for `LANES` items past the last that is used.
"""

import math
from typing import TypeAlias

LANES = 8
NOBODY = 2**63 - 1
"""Stands for an id, and comes after all the real ones."""

Columns: TypeAlias = tuple[list[float], list[float], list[int]]


def nearest_in_lanes(
    points: Columns, starts: tuple[int, ...], seeker: tuple[float, float, int]
) -> tuple[float, int]:
    """The least squared distance, and whose it is, among `LANES` points from each start."""
    (xs, ys, ids), (x, y, own), least, found = points, seeker, math.inf, NOBODY
    for start in starts:
        for place in range(start, start + LANES):
            dx, dy = xs[place] - x, ys[place] - y
            squared = dx * dx + dy * dy
            if squared <= least and ids[place] != own and (squared < least or ids[place] < found):
                least, found = squared, ids[place]
    return least, found


def nearest_in_runs(
    points: Columns,
    starts: list[int],
    runs: tuple[int, int, int, int],
    seeker: tuple[float, float, int],
    least: float,
    patience: int,
) -> tuple[float, int, int]:
    """The least squared distance up to `least`, whose it is, and the patience that is left.

    `runs` is the first of `starts`, how many of them a run spans, the step to the next run, and
    how many runs there are. It stops at a run that it has no patience for, which is then below 0.
    """
    (xs, ys, ids), (first, span, step, count), (x, y, own), found = points, runs, seeker, NOBODY
    for run in range(count):
        start, end = starts[first + run * step], starts[first + run * step + span]
        patience -= end - start + LANES
        if patience < 0:
            break
        for place in range(start, end):
            dx, dy = xs[place] - x, ys[place] - y
            squared = dx * dx + dy * dy
            if squared <= least and ids[place] != own and (squared < least or ids[place] < found):
                least, found = squared, ids[place]
    return least, found, patience


def gather_within(
    found: list[int],
    points: Columns,
    run: tuple[int, int],
    circle: tuple[float, float, float],
    field: tuple[float, float],
) -> None:
    """Append the ids in a circle of x, y and squared radius, on a field that wraps at this size."""
    (xs, ys, ids), (x, y, most), (width, height) = points, circle, field
    for place in range(run[0], run[1]):
        dx, dy = abs(xs[place] - x), abs(ys[place] - y)
        dx, dy = width - dx if width - dx < dx else dx, height - dy if height - dy < dy else dy
        if dx * dx + dy * dy <= most:
            found.append(ids[place])


def sort_few(ids: list[int]) -> None:
    """`ids.sort()`, for a list that is usually short."""
    ids.sort()
