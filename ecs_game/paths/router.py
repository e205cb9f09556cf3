"""Steering crowds: where each unit should make for next, from flow fields that they share."""

import math
from collections import OrderedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_game.core.arrays import Bools, Ints
from ecs_game.core.compiler.marks import rehearsal_of
from ecs_game.paths import loops
from ecs_game.paths.ground import Ground

_KEPT_BYTES = 32 << 20
_FEWEST_KEPT = 8
_EXACT_UP_TO = 64 * 64
"""On a larger map, goals that lie close together share a field."""
_BLOCKS_ACROSS = 16


class Router:
    """Waypoints across one array of costs. Its answers never depend on what it was asked before.

    Cells are given and returned as arrays of `y * width + x`. A goal in a wall is reached from
    beside it. From anywhere in a cell, the line to the centre of its waypoint meets no wall.
    """

    def __init__(self, cost: ArrayLike) -> None:
        self._ground = ground = Ground(cost)
        cells = ground.width * ground.height
        side = math.isqrt(cells) // _BLOCKS_ACROSS if cells > _EXACT_UP_TO else 1
        self._block = 1 << side.bit_length() - 1
        self._fields: OrderedDict[bytes, NDArray[np.uint8]] = OrderedDict()
        self._bytes = 0

    def straight(self, cells: Ints, goals: Ints) -> Bools:
        """Whether each can go straight to its own goal, and so needs no waypoint."""
        return self._straight(self._inward(cells), self._inward(goals))

    def towards(self, cells: Ints, goals: Ints) -> Ints:
        """A waypoint for each, towards its own goal; -1, no index, if it is there or has no way."""
        cells, anchors = self._inward(cells), self._anchors(self._inward(goals))
        found, order = np.empty_like(cells), np.argsort(anchors, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(anchors[order])) + 1):
            found[group] = self._waypoints(cells[group], self._outward(anchors[group[:1]]))
        return found

    def towards_any(self, cells: Ints, goals: Ints) -> Ints:
        """As `towards`, to whichever of all the goals is nearest."""
        return self._waypoints(self._inward(cells), np.asarray(goals, np.int64))

    def _straight(self, cells: Ints, goals: Ints) -> Bools:
        ground, straight = self._ground, loops.straight
        return straight(
            ground.cost, ground.stride, ground.cheapest, max(self._block, 2), cells, goals
        )

    def _anchors(self, goals: Ints) -> Ints:
        """For each goal, the middle of the largest block from which it lies straight ahead."""
        ground, anchors, pending = self._ground, goals.copy(), np.arange(len(goals))
        size = self._block
        while size > 1 and len(pending):
            y, x = np.divmod(goals[pending], ground.stride)
            middles = ground.numbered(
                np.minimum((x - 1) // size * size + size // 2, ground.width - 1),
                np.minimum((y - 1) // size * size + size // 2, ground.height - 1),
            )
            suits = self._straight(middles, goals[pending])
            anchors[pending[suits]], pending, size = middles[suits], pending[~suits], size // 2
        return anchors

    def _waypoints(self, cells: Ints, goals: Ints) -> Ints:
        if not (len(cells) and len(goals)):
            return np.full_like(cells, -1)
        ground, waypoints = self._ground, loops.waypoints
        found = waypoints(ground.cost, ground.stride, self._field(goals), cells)
        return np.where(found < 0, -1, self._outward(found))

    def _field(self, goals: Ints) -> NDArray[np.uint8]:
        ground, key = self._ground, goals.tobytes()
        if key not in self._fields:
            goals = self._inward(goals)
            walled = ground.cost[goals] == math.inf
            beside = (
                goals[walled, None] + np.array([1, -1, ground.stride, -ground.stride], np.int64)
            ).ravel()
            open_goals = np.append(goals[~walled], beside[ground.cost[beside] < math.inf])
            self._fields[key] = ground.spread(open_goals)[1]
            self._bytes += len(key) + len(ground.cost)
            while self._bytes > _KEPT_BYTES and len(self._fields) > _FEWEST_KEPT:
                self._bytes -= len(self._fields.popitem(last=False)[0]) + len(ground.cost)
        self._fields.move_to_end(key)
        return self._fields[key]

    def _inward(self, cells: Ints) -> Ints:
        ground, cells = self._ground, np.asarray(cells, np.int64)
        if len(cells) and not 0 <= cells.min() <= cells.max() < ground.width * ground.height:
            raise IndexError(f"a cell is outside the map of {ground.width} by {ground.height}")
        numbered: Ints = cells + 2 * (cells // ground.width) + ground.stride + 1
        return numbered

    def _outward(self, cells: Ints) -> Ints:
        return cells - 2 * (cells // self._ground.stride) - self._ground.stride + 1


@rehearsal_of(Router)
def _rehearse(_: object) -> None:
    router, cells = Router(np.ones((1, 2))), np.arange(2)
    router.straight(cells, cells)
    router.towards(cells, cells)
