"""A grid of points, sorted by cell, so that a line of cells is one run of them.

It covers the bulk of the points with about as many cells, and strays count as being in the cells at
its edge. So distance costs no memory.
"""

import math
from typing import NamedTuple

from ecs_game.core.compiler.lanes import (
    LANES,
    NOBODY,
    UNSURE,
    Cells,
    Columns,
    Place,
    box_of,
    cell_along,
    cell_at,
    nearest_in_runs,
    nearest_in_window,
    sort_into_cells,
)
from ecs_game.neighbours.points import Point, is_somewhere, padded

CROWDED = -3
"""Stands for an id that a tree has to find."""

_POINTS_A_CELL = 1.15
_SAMPLE = 33
_PATIENCE = 600
"""Looking at this many points costs about as much as asking a tree."""
_VAST = 1e100


class Grid(NamedTuple):
    points: Columns
    starts: list[int]
    """Where each cell's points begin, line after line."""
    cells: Cells
    box: tuple[float, float, float, float]
    """The least and greatest x of the points, and then y."""

    def nearest(self, seekers: list[Point], chosen: list[int]) -> list[int]:
        """For some indexes: the id of the nearest other point, -1 if there is none, or CROWDED.

        Most of a large battle's time. In short loops the CPU overlaps the turns, and threads can
        share them.
        """
        (west, south, scale, columns, lines), size = self.cells, 1 / self.cells.scale
        found = [UNSURE] * len(chosen)
        if min(columns, lines) >= 3:
            corners = Cells(west + size, south + size, scale, columns - 2, lines - 2)
            for turn in range(len(chosen)):
                seeker = seekers[chosen[turn]]
                column, line = cell_at(corners, seeker.x, seeker.y)
                found[turn] = line * columns + column
            for turn in range(len(chosen)):
                x, y, id, radius, _, _ = seekers[chosen[turn]]
                # The window holds all that is within a cell's width, but for rounding.
                seen, window = max(0.0, min(radius, 0.999 * size)), (found[turn], columns)
                found[turn] = nearest_in_window(
                    self.points, self.starts, window, (x, y, id), seen * seen
                )
        for turn in range(len(chosen)):
            if found[turn] == UNSURE:
                found[turn] = self._nearest_beyond(seekers[chosen[turn]])
        return found

    def _nearest_beyond(self, seeker: Point) -> int:
        """Search ever larger squares, until one holds the circle through the best so far."""
        x, y, own, radius, _, _ = seeker
        (west, east, south, north), (_, _, scale, columns, lines) = self.box, self.cells
        gap = max(west - x, x - east, south - y, y - north, 0.0)
        least, patience, reach = radius * radius, _PATIENCE, gap + 1.75 / scale
        if not (gap * gap <= least and is_somewhere(x, y) and radius >= 0):
            return -1
        while True:
            left, bottom = cell_at(self.cells, x - reach, y - reach)
            right, top = cell_at(self.cells, x + reach, y + reach)
            across, up = right - left + 1, top - bottom + 1
            runs = bottom * columns + left, across, columns, up
            least, found, patience = nearest_in_runs(
                self.points, self.starts, runs, (x, y, own), least, patience
            )
            if patience < 0:
                return CROWDED
            is_sure = least < reach * reach * (1 - 1e-9)
            if is_sure | ((across == columns) & (up == lines)):
                return -1 if found == NOBODY else found
            reach = min(padded(math.sqrt(least)), 3 * reach)

    def runs_around(
        self, x: float, y: float, most: float, width: float, height: float
    ) -> list[tuple[int, int]]:
        """Where the points within a squared distance are, on a field that wraps at this size."""
        (west, south, scale, columns, lines), reach = self.cells, padded(math.sqrt(most))
        left, across = _span(x, reach, width, west, scale, columns)
        bottom, up = _span(y, reach, height, south, scale, lines)
        runs, end = [], min(left + across, columns)
        for line in range(bottom, bottom + up):
            first = (line if line < lines else line - lines) * columns
            runs.append((self.starts[first + left], self.starts[first + end]))
            if left + across > columns:
                runs.append((self.starts[first], self.starts[first + left + across - columns]))
        return runs


def grid_of(places: list[Place], few: int) -> Grid:
    """The places must be finite. No more than `few` make one cell, and keep their order."""
    box, count, cells = box_of(places), len(places), Cells(0.0, 0.0, 1.0, 1, 1)
    if count > few:
        west, width, bulk_x = _cover(places, True, box[0], box[1])
        south, height, bulk_y = _cover(places, False, box[2], box[3])
        share = _POINTS_A_CELL / count
        size = max(math.sqrt(bulk_x * bulk_y * share), max(bulk_x, bulk_y) * share, 1e-9)
        cells = Cells(west, south, 1 / size, int(width / size) + 1, int(height / size) + 1)
    room, starts = count + LANES, [0] * (cells.columns * cells.lines + 1)
    points = [math.inf] * room, [math.inf] * room, [NOBODY] * room
    sort_into_cells(points, starts, places, cells)
    return Grid(points, starts, cells, box)


def _cover(points: list[Place], is_x: bool, low: float, high: float) -> tuple[float, float, float]:
    """Along one axis: where the grid begins, how long it is, and how far most points spread."""
    lowest = second = math.inf
    highest = last_but_one = -math.inf
    for taken in range(_SAMPLE):
        x, y, _ = points[taken * (len(points) - 1) // (_SAMPLE - 1)]
        place = x if is_x else y
        lowest, second = min(lowest, place), min(second, max(lowest, place))
        highest, last_but_one = max(highest, place), max(last_but_one, min(highest, place))
    spread = min(last_but_one - second, _VAST)
    low = max(low, second - spread / 2)
    length = min(high - low, 2 * spread)
    return low, length, min(length, 1.25 * spread)


def _span(
    centre: float, reach: float, length: float, origin: float, scale: float, cells: int
) -> tuple[int, int]:
    """The first cell in reach along an axis, and how many. Past the last, they go on from 0."""
    low, high, turn = centre - reach, centre + reach, 0
    if length < math.inf:
        low, high = low - length * 1e-9, high + length * 1e-9
        if low < 0:
            low, turn = low + length, cells
        if high >= length:
            high, turn = high - length, turn + cells
    first = cell_along((low - origin) * scale, cells)
    return first, min(cell_along((high - origin) * scale, cells) + turn - first + 1, cells)
