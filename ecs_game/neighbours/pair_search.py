"""Searches that give every match."""

from typing import NamedTuple

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Position
from ecs_game.core.arrays import all_true
from ecs_game.neighbours import all_pairs
from ecs_game.neighbours.changeover import Changeover
from ecs_game.neighbours.layout import layouts
from ecs_game.neighbours.plane import Plane, Rows

_ROW_BITS = 32
_GRID = Changeover("grid_pairs")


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
    same_rows = candidates is seekers
    seekers = plane.rows(seekers, "seekers")
    candidates = seekers if same_rows else plane.rows(candidates, "candidates")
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
    points = plane.points(candidates, 2 * radii if discs and plane.bounds else radii)
    if not len(seekers) or not (count := len(points[2])):
        return np.zeros(0, np.int64)

    most = count if limit is None else min(int(limit), count)
    searches = [
        (plane, alike, radii, points, layout, discs, most)
        for alike, layout in layouts(seekers, radii, count, discs)
    ]
    if grid := _GRID.kernels(len(seekers) * count):
        found: list[Ints] = [grid.pairs(*search) for search in searches]
    else:
        with _GRID:
            found = [all_pairs.pairs(*search) for search in searches]
    return found[0] if len(found) == 1 else np.concatenate(found)


def _joined(first: Ints, second: Ints) -> Ints:
    return first << _ROW_BITS | second


def _split(joined: Ints) -> tuple[Ints, Ints]:
    return joined >> _ROW_BITS, joined & (1 << _ROW_BITS) - 1


def _pairs(plane: Plane, joined: Ints) -> Pairs:
    if not len(joined):
        return Pairs(joined, joined.copy(), np.zeros(0), np.zeros(0))
    joined.sort()
    # On a small wrapping field, two can be in reach both ways round.
    if not all_true(fresh := joined[1:] != joined[:-1]):
        joined = joined[np.append(True, fresh)]
    first, second = _split(joined)
    dx, dy = plane.x[second] - plane.x[first], plane.y[second] - plane.y[first]
    return Pairs(first, second, *plane.shortest(dx, dy))
