"""Searches that give every match."""

from typing import NamedTuple

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Position
from ecs_game.core.arrays import read_only
from ecs_game.neighbours.plane import Plane, Rows

_ROW_BITS = 32
_FEW_SEEKERS = 64


class Pairs(NamedTuple):
    """Rows in pairs, sorted, with the offset from each `first` to its `second`."""

    first: Ints
    second: Ints
    dx: Floats
    dy: Floats


def within(
    world: World,
    seekers: Rows,
    candidates: Rows,
    radius: float | Floats,
    *,
    limit: int | None = None,
    wrap: bool = False,
) -> Pairs:
    """Each seeker with every other candidate within `radius`: one number or a column, inclusive.

    With a `limit`, a seeker stops after that many, so that a crowd cannot cost its size squared.
    Which it keeps is repeatable but arbitrary. `wrap` looks across the edges of the `Bounds`.
    """
    plane = Plane(world, wrap)
    seekers, candidates = plane.rows(seekers, "seekers"), plane.rows(candidates, "candidates")
    reach = plane.per_row(radius, "radius")
    return _pairs(plane, _find(plane, seekers, candidates, reach, limit, discs=False))


def overlapping(
    world: World,
    rows: Rows,
    radius: float | Floats,
    others: Rows | None = None,
    *,
    limit: int | None = None,
    wrap: bool = False,
) -> Pairs:
    """The pairs of discs that overlap; touching is not enough. `radius` is one number or a column.

    Among `rows` alone each pair comes once, oldest first. With `others`, `first` is from `rows` and
    `second` from `others`. `limit` and `wrap` are as for `within`.
    """
    plane = Plane(world, wrap)
    rows, radii = plane.rows(rows, "rows"), plane.per_row(radius, "radius")
    # The larger disc of a pair finds it, so that one giant does not widen everybody's search.
    if others is None:
        larger, smaller = _split(_find(plane, rows, rows, radii, limit, discs=True))
        return _pairs(plane, _joined(np.minimum(larger, smaller), np.maximum(larger, smaller)))
    others = plane.rows(others, "others")
    forwards = _find(plane, rows, others, radii, limit, discs=True)
    larger, smaller = _split(_find(plane, others, rows, radii, limit, discs=True))
    return _pairs(plane, np.concatenate([forwards, _joined(smaller, larger)]))


def around(
    world: World,
    x: float,
    y: float,
    radius: float,
    candidates: Rows | None = None,
    *,
    wrap: bool = False,
) -> Ints:
    """The rows within `radius` of a point, nearest first. By default, any with a Position."""
    if not radius >= 0:
        raise ValueError(f"radius must be 0 or more, not {radius}")
    plane = Plane(world, wrap)
    rows = plane.rows(world.rows(Position) if candidates is None else candidates, "candidates")
    dx, dy = plane.shortest(plane.x[rows] - x, plane.y[rows] - y)
    squared = dx * dx + dy * dy
    near = squared <= radius * radius
    return rows[near][np.lexsort((rows[near], squared[near]))]


def _find(
    plane: Plane, seekers: Ints, candidates: Ints, radii: Floats, limit: int | None, discs: bool
) -> Ints:
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be 1 or more, not {limit}")
    if not len(seekers) or not len(candidates):
        return np.zeros(0, np.int64)

    from ecs_game.neighbours import grid_pairs  # It imports Numba.

    points = plane.points(candidates, 2 * radii if discs else radii)
    most = len(points[2]) if limit is None else int(limit)
    found = [
        grid_pairs.pairs(alike, plane.x, plane.y, radii, *points, discs, most)
        for alike in _by_size(seekers, radii)
    ]
    return found[0] if len(found) == 1 else np.concatenate(found)


def _by_size(seekers: Ints, radii: Floats) -> list[Ints]:
    """Groups whose radii are within a factor of eight, since no one size of cell suits all."""
    if len(radii) > 1 and len(seekers) > _FEW_SEEKERS:
        size = np.frexp(radii[seekers])[1] // 3
        if size.min() < size.max():
            return [read_only(seekers[size == each]) for each in np.unique(size)]
    return [seekers]


def _joined(first: Ints, second: Ints) -> Ints:
    return first << _ROW_BITS | second


def _split(joined: Ints) -> tuple[Ints, Ints]:
    return joined >> _ROW_BITS, joined & (1 << _ROW_BITS) - 1


def _pairs(plane: Plane, joined: Ints) -> Pairs:
    joined.sort()
    # On a small wrapping field, two can be in reach both ways round.
    fresh = np.ones(len(joined), bool)
    fresh[1:] = joined[1:] != joined[:-1]
    first, second = _split(joined[fresh])
    dx, dy = plane.x[second] - plane.x[first], plane.y[second] - plane.y[first]
    return Pairs(first, second, *plane.shortest(dx, dy))
