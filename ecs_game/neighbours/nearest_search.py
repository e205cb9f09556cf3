"""The nearest search: a grid settles nearly every seeker, and a tree takes what is left."""

import math

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.alliances import sides_of
from ecs_game.core.arrays import read_only
from ecs_game.neighbours.plane import Plane, Points, Rows

_SMALL_SEARCH = 10_000
"""Up to this many pairs, looking at them all is quicker than building anything."""
_FEW_SIDES = 8
"""Up to this many, each side gets a grid of just the candidates that it accepts."""
_NO_SCORES = read_only(np.zeros(1))
_UNSETTLED = -2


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

    from ecs_game.neighbours import grid, tree

    side, sides = sides_of(world)
    wanted = -1 if allied is None else int(allied)
    points = plane.points(candidates, reach)

    def by_tree(rows: Ints, among: Points) -> Ints:
        return tree.nearest(
            read_only(rows), plane.x, plane.y, reach, *among, scores, side, *sides, wanted
        )

    def by_grid(rows: Ints, among: Points, all_accepted: bool) -> Ints:
        found = grid.nearest(read_only(rows), plane.x, plane.y, reach, *among)
        if not all_accepted:
            found[(found >= 0) & (sides.allied(side[rows], side[found]) != allied)] = _UNSETTLED
        if len(left := (found == _UNSETTLED).nonzero()[0]):
            found[left] = by_tree(rows[left], among)
        return found

    if lowest is not None or len(seekers) * len(candidates) <= _SMALL_SEARCH:
        return by_tree(seekers, points)
    if allied is None:
        return by_grid(seekers, points, all_accepted=True)
    seeker_sides = side[seekers]
    present = np.bincount(seeker_sides).nonzero()[0].tolist()
    if len(present) > _FEW_SIDES:
        return by_grid(seekers, points, all_accepted=False)
    found = np.empty(len(seekers), np.int64)
    point_sides = side[points[2]]
    for own in present:
        ours, accepted = seeker_sides == own, sides.allied(own, point_sides) == allied
        x, y, rows = (array[accepted] for array in points)
        found[ours] = by_grid(seekers[ours], (x, y, rows), all_accepted=True)
    return found
