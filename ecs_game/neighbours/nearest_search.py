"""The nearest search: a grid settles nearly every seeker, and a tree takes what is left."""

import functools
import math
from typing import Any

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.core.host import HOST
from ecs_game.neighbours import all_pairs
from ecs_game.neighbours.changeover import Changeover
from ecs_game.neighbours.plane import Plane, Rows, flat_rows
from ecs_game.neighbours.sides import Sides
from ecs_game.neighbours.threads import share_out

_THREADED_SEARCH = 30_000
"""From this many seekers, a second thread saves more than waking it costs."""
_FEW_SIDES = 8
_GRID, _TREE = Changeover("grid_nearest"), Changeover("tree")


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
    same_rows = candidates is seekers
    seekers = flat_rows(seekers, "seekers")
    candidates = seekers if same_rows else flat_rows(candidates, "candidates")
    reach = plane.per_row(radius, "radius")
    scores = None if lowest is None else plane.per_row(lowest, "lowest")
    side, sides = HOST.sides(world)
    search = plane, candidates, reach, side, sides, allied
    if scores is not None:
        return _off_the_grid(_TREE, seekers, scores, *search)
    if not (grid := _GRID.kernels(len(seekers) * len(candidates))):
        return _off_the_grid(_GRID, seekers, None, *search)
    found = np.empty(len(seekers), np.int64)
    if _on_the_grid(grid, found, seekers, *search):
        unsettled = found == grid.UNSETTLED
        found[unsettled] = _off_the_grid(_TREE, seekers[unsettled], None, *search)
    return found


def _off_the_grid(
    waiting_for: Changeover,
    seekers: Ints,
    scores: Floats | None,
    plane: Plane,
    candidates: Ints,
    reach: Floats,
    side: Any,
    sides: Sides,
    allied: bool | None,
) -> Ints:
    """In the tree if that pays, and else by looking at every pair."""
    plane.rows(seekers, "seekers")
    points = plane.points(plane.rows(candidates, "candidates"), reach)
    if not (pairs := len(seekers) * len(points[2])):
        return np.full(len(seekers), -1)
    if waiting_for is _TREE and (tree := _TREE.kernels(pairs)):
        found: Ints = tree.nearest(plane, seekers, reach, points, scores, side, sides, allied)
        return found
    with waiting_for:
        accepted = None
        if allied is not None:
            accepted = sides.allied(side[seekers][:, None], side[points[2]]) == allied
        return all_pairs.nearest(plane, seekers, reach, points, accepted, scores)


def _on_the_grid(
    grid: Any,
    found: Ints,
    seekers: Ints,
    plane: Plane,
    candidates: Ints,
    reach: Floats,
    side: Any,
    sides: Sides,
    allied: bool | None,
) -> int:
    """Fill in `found`, and count the seekers that are left unsettled."""
    xs, ys, rows, at = plane.x, plane.y, candidates, candidates
    if plane.bounds:
        xs, ys, rows = plane.points(plane.rows(candidates, "candidates"), reach)
        at = np.arange(len(rows))
    # Each large side gets a grid of just the candidates that it accepts. The rest share one of all.
    if few := allied is None or len(sides.united) <= _FEW_SIDES + 1:
        grid_of, held_by, grids = _a_grid_each(sides, allied)
    else:
        grid_of, held_by, grids = _grids(sides, allied, side[plane.rows(seekers, "seekers")])
    where = plane.placed, plane.x, plane.y, reach, xs, ys, at
    search = found, seekers, rows, *where, side, grid_of, held_by
    if len(seekers) < _THREADED_SEARCH:
        left: int = grid.nearest(search, 0, 1)
    else:
        left = share_out(functools.partial(grid.nearest, search), grids)
    if left < 0:
        # The kernel met a bad row. Checking beforehand would double a small search's time.
        plane.rows(seekers, "seekers")
        plane.rows(candidates, "candidates")
    if not few:
        wrong = (found >= 0) & (sides.allied(side[seekers], side[found.clip(0)]) != allied)
        found[wrong] = grid.UNSETTLED
        left += int(np.count_nonzero(wrong))
    return left


@functools.lru_cache(maxsize=16)
def _a_grid_each(sides: Sides, allied: bool | None) -> tuple[Ints, Ints, int]:
    """The grid that each side searches, a bit for each grid that holds it, and how many grids."""
    everyone = np.arange(len(sides.united))
    if allied is None:
        return np.zeros_like(everyone), np.ones_like(everyone), 1
    return everyone, _held_by(sides, allied, everyone), len(everyone)


def _grids(sides: Sides, allied: bool | None, seeker_sides: Any) -> tuple[Ints, Ints, int]:
    large = (np.bincount(seeker_sides) > len(seeker_sides) // _FEW_SIDES).nonzero()[0]
    grid_of = np.full(len(sides.united), len(large))
    grid_of[large] = np.arange(len(large))
    return grid_of, _held_by(sides, allied, large) | 1 << len(large), len(large) + 1


def _held_by(sides: Sides, allied: bool | None, owners: Ints) -> Ints:
    everyone = np.arange(len(sides.united))
    bits = np.zeros_like(everyone)
    for grid, own in enumerate(owners):
        bits[sides.allied(own, everyone) == allied] |= 1 << grid
    return bits
