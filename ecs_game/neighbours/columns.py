"""The searches on whole columns: rows in, rows out."""

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Position
from ecs_game.core.arrays import all_true
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import rehearsal_of
from ecs_game.neighbours.closest import nearest_points
from ecs_game.neighbours.pairs import matches
from ecs_game.neighbours.plane import Plane, Rows
from ecs_game.neighbours.points import Point, factions_of, or_else

_ROW_BITS = 32
_NO_SCORES, _NO_IDS = np.zeros(1), np.zeros(0, np.int64)


class Pairs(NamedTuple):
    """Rows in pairs, sorted, with the offset from each `first` to its `second`."""

    first: Ints
    second: Ints
    dx: Floats
    dy: Floats


def nearest(
    world: World,
    seekers: Rows,
    candidates: Rows,
    radius: float | Floats = math.inf,
    *,
    allied: bool | None = None,
    lowest: Floats | None = None,
    wrap: bool = False,
) -> Ints:
    """Each seeker's nearest other candidate within `radius`: a row, or -1, which is no index.

    In a column, -1 is the youngest entity, so leave those out first: `found = rows >= 0`,
    then `health[rows[found]] -= 1`.

    `radius` is inclusive, and is one number or a column. `allied=False` takes only enemies, and
    `allied=True` only allies. With a column as `lowest`, the candidate in reach with the lowest
    value wins, and distance breaks ties. Other ties go to the oldest. `wrap` looks across the edges
    of the world's `Bounds`.
    """
    plane = Plane(world, wrap)
    are_same = candidates is seekers and lowest is None and not wrap
    seekers = plane.rows(seekers, "seekers")
    candidates = seekers if are_same else plane.rows(candidates, "candidates")
    reach = plane.per_row(radius, "radius")
    scores = _NO_SCORES if lowest is None else plane.per_row(lowest, "lowest")
    if lowest is not None:
        candidates = candidates[~np.isnan(scores.take(candidates, mode="clip"))]
    ids = _NO_IDS if allied is None else world.entities(np.arange(len(plane.x)))
    here, found = plane.places(seekers), np.empty(len(seekers), np.int64)
    there = here if are_same else plane.points(candidates, reach)
    _nearest(world, found, *here, *there, reach, scores, ids, bool(allied), are_same)
    return found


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


@rehearsal_of(nearest, within, overlapping)
def _rehearse(search: Any) -> None:
    world = World()
    world.spawn(Position())
    search(world, [0], radius=1.0, **({} if search is overlapping else {"candidates": [0]}))


@compiled
def _nearest(
    world: World,
    found: Ints,
    x: Floats,
    y: Floats,
    rows: Ints,
    other_x: Floats,
    other_y: Floats,
    other_rows: Ints,
    reach: Floats,
    scores: Floats,
    ids: Ints,
    allied: bool,
    are_same: bool,
) -> None:
    seekers = _points(world, x, y, rows, reach, scores, ids)
    candidates = (
        seekers if are_same else _points(world, other_x, other_y, other_rows, reach, scores, ids)
    )
    for index, row in enumerate(nearest_points(seekers, candidates, allied)):
        found[index] = row


def _find(
    plane: Plane, seekers: Ints, candidates: Ints, radii: Floats, limit: int | None, discs: bool
) -> Ints:
    if limit is not None and limit < 1:
        raise ValueError(f"limit must be 1 or more, not {limit}")
    points = plane.points(candidates, 2 * radii if discs and plane.bounds else radii)
    most = len(points[2]) if limit is None else min(int(limit), len(points[2]))
    return _matches(*plane.places(seekers), *points, radii, most, discs)


@compiled
def _matches(
    x: Floats,
    y: Floats,
    rows: Ints,
    other_x: Floats,
    other_y: Floats,
    other_rows: Ints,
    radii: Floats,
    limit: int,
    discs: bool,
) -> Ints:
    seekers = _points(None, x, y, rows, radii, _NO_SCORES, _NO_IDS)
    candidates = _points(None, other_x, other_y, other_rows, radii, _NO_SCORES, _NO_IDS)
    found = matches(seekers, candidates, limit, discs)
    joined = np.empty(len(found), np.int64)
    for index in range(len(found)):
        joined[index] = found[index][0] << _ROW_BITS | found[index][1]
    return joined


@compiled
def _points(
    world: World | None, x: Floats, y: Floats, rows: Ints, radii: Floats, scores: Floats, ids: Ints
) -> list[Point]:
    """The last three are columns, or one item for all. Without `ids`, all are enemies."""
    points = []
    for index in range(len(rows)):
        row, place = rows[index], (or_else(x[index], math.inf), or_else(y[index], math.inf))
        radius = or_else(radii[min(row, len(radii) - 1)], -1.0)
        score = or_else(scores[min(row, len(scores) - 1)], 0.0)
        factions = () if world is None else factions_of(world, ids[row] if len(ids) else 0)
        points.append(Point(*place, row, radius, score, factions))
    return points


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
