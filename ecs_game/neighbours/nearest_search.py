"""The nearest search: a grid settles nearly every seeker, and a tree takes what is left."""

import functools
import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints, World
from ecs_game.core.arrays import read_only
from ecs_game.core.host import HOST
from ecs_game.neighbours.plane import Plane, Rows
from ecs_game.neighbours.sides import Sides
from ecs_game.neighbours.threads import share_out

_SMALL_SEARCH = 1_000
"""Up to this many pairs, looking at them all is quicker than building a grid."""
_THREADED_SEARCH = 30_000
"""From this many seekers, a second thread saves more than waking it costs."""
_FEW_SIDES = 8
_NO_SCORES = read_only(np.zeros(1))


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
    """For each seeker, the row of the nearest other candidate within `radius`, or -1.

    `radius` is inclusive, and is one number or a column. `allied=False` takes only enemies, and
    `allied=True` only allies. With a column as `lowest`, the candidate in reach with the lowest
    value wins, and distance breaks ties. Other ties go to the oldest. `wrap` looks across the edges
    of the world's `Bounds`.
    """
    plane = Plane(world, wrap)
    same_rows = candidates is seekers
    seekers = plane.rows(seekers, "seekers")
    candidates = seekers if same_rows else plane.rows(candidates, "candidates")
    reach = plane.per_row(radius, "radius")
    scores = _NO_SCORES if lowest is None else plane.per_row(lowest, "lowest")
    if not len(seekers) or not len(candidates):
        return np.full(len(seekers), -1)

    grid, tree = _loops()
    side, sides = HOST.sides(world)
    where = plane.x, plane.y, reach, *plane.points(candidates, reach)
    filters = scores, side, sides.united, sides.bits, -1 if allied is None else int(allied)
    if lowest is not None or len(seekers) * len(candidates) <= _SMALL_SEARCH:
        found: Ints = tree.nearest(seekers, *where, *filters)
        return found

    # Each large side gets a grid of just the candidates that it accepts. The rest share one of all.
    few = allied is None or len(sides.united) <= _FEW_SIDES + 1
    grid_of, accepts = _a_grid_each(sides, allied) if few else _grids(sides, allied, side[seekers])
    found = np.empty(len(seekers), np.int64)
    search = functools.partial(grid.nearest, found, seekers, *where, side, grid_of, accepts)
    left = search(0, 1) if len(seekers) < _THREADED_SEARCH else share_out(search, len(accepts))
    if not few:
        wrong = (found >= 0) & (sides.allied(side[seekers], side[found]) != allied)
        found[wrong] = grid.UNSETTLED
        left += np.count_nonzero(wrong)
    if left:
        unsettled = (found == grid.UNSETTLED).nonzero()[0]
        found[unsettled] = tree.nearest(read_only(seekers[unsettled]), *where, *filters)
    return found


@functools.cache
def _loops() -> tuple[Any, Any]:
    from ecs_game.neighbours import grid_nearest, tree  # They import Numba.

    return grid_nearest, tree


@functools.lru_cache(maxsize=16)
def _a_grid_each(sides: Sides, allied: bool | None) -> tuple[Ints, Bools]:
    """The grid that each side searches, and the sides that each grid holds."""
    everyone = np.arange(len(sides.united))
    if allied is None:
        return np.zeros_like(everyone), np.ones((1, len(everyone)), bool)
    return everyone, np.array([sides.allied(own, everyone) == allied for own in everyone])


def _grids(sides: Sides, allied: bool | None, seeker_sides: Any) -> tuple[Ints, Bools]:
    everyone = np.arange(len(sides.united))
    large = (np.bincount(seeker_sides) > len(seeker_sides) // _FEW_SIDES).nonzero()[0]
    grid_of = np.full_like(everyone, len(large))
    grid_of[large] = np.arange(len(large))
    accepts = [sides.allied(own, everyone) == allied for own in large]
    return grid_of, np.array([*accepts, np.ones(len(everyone), bool)])
