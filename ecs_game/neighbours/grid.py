"""A grid of points, sorted by cell, so that a line of cells is one run of them.

It covers the bulk of the points with about as many cells, and strays count as being in the cells at
its edge. So distance costs no memory.
"""

import math
from dataclasses import dataclass
from typing import TypeAlias

from ecs_game.core.compiler.lanes import (
    LANES,
    NOBODY,
    gather_within,
    nearest_in_lanes,
    nearest_in_runs,
)
from ecs_game.neighbours.points import is_somewhere, padded

UNSETTLED = -2

Place: TypeAlias = tuple[float, float, int]
"""A point's x, y and id."""
Window: TypeAlias = tuple[tuple[int, int, int], float]
"""Where three runs of `LANES` points start, and a squared distance within which they are all."""

_POINTS_A_CELL = 1.25
_SAMPLE = 33
_PATIENCE = 600
"""Looking at this many points costs about as much as asking a tree."""
_VAST = 1e100


def sort_into_slots(slot_of: list[int], slots: int) -> tuple[list[int], list[int]]:
    """A stable counting sort: where each slot starts, and the indexes in order of slot."""
    starts, order, total = [0] * (slots + 1), [0] * len(slot_of), 0
    for slot in slot_of:
        starts[slot] += 1
    for slot in range(slots + 1):
        total += starts[slot]
        starts[slot] = total
    for index in range(len(slot_of) - 1, -1, -1):
        place = starts[slot_of[index]] - 1
        starts[slot_of[index]], order[place] = place, index
    return starts, order


@dataclass
class Grid:
    xs: list[float]
    ys: list[float]
    ids: list[int]
    starts: list[int]
    """Where each cell's points begin, line after line."""
    west: float
    south: float
    size: float
    scale: float
    columns: int
    lines: int
    box: tuple[float, float, float, float]
    """The least and greatest x of the points, and then y."""

    def column_of(self, x: float) -> int:
        return _cell((x - self.west) * self.scale, self.columns)

    def line_of(self, y: float) -> int:
        return _cell((y - self.south) * self.scale, self.lines)

    def window(self, x: float, y: float, radius: float) -> Window:
        """The nine cells around a point. With all made first, the CPU fetches many at once."""
        if min(self.columns, self.lines) < 3:
            return (0, 0, 0), 0.0
        across, up = (x - self.west) * self.scale, (y - self.south) * self.scale
        left, bottom = _cell(across - 1, self.columns - 2), _cell(up - 1, self.lines - 2)
        low = bottom * self.columns + left
        middle, high, starts = low + self.columns, low + 2 * self.columns, self.starts
        runs = starts[low], starts[middle], starts[high]
        longest = max(
            starts[low + 3] - runs[0], starts[middle + 3] - runs[1], starts[high + 3] - runs[2]
        )
        off_centre = max(abs(across - left - 1.5), abs(up - bottom - 1.5))
        seen = max(0.0, min(radius, (1.499 - off_centre) * self.size))
        return runs, seen * seen if longest <= LANES else 0.0

    def nearest(self, x: float, y: float, radius: float, own: int, window: Window) -> int:
        """The id of the nearest other point, -1 if there is none, or UNSETTLED in a crowd.

        If the window is not enough, it searches ever larger squares, until one holds the circle
        through the best so far.
        """
        if window[1] > 0:
            least, found = nearest_in_lanes((self.xs, self.ys, self.ids), window[0], (x, y, own))
            if least < window[1]:
                return found
        west, east, south, north = self.box
        gap = max(west - x, x - east, south - y, y - north, 0.0)
        least, patience, reach = radius * radius, _PATIENCE, gap + self.size
        if not (gap * gap <= least and is_somewhere(x, y) and radius >= 0):
            return -1
        while True:
            left, bottom = self.column_of(x - reach), self.line_of(y - reach)
            across, up = self.column_of(x + reach) - left + 1, self.line_of(y + reach) - bottom + 1
            runs = bottom * self.columns + left, across, self.columns, up
            least, found, patience = nearest_in_runs(
                (self.xs, self.ys, self.ids), self.starts, runs, (x, y, own), least, patience
            )
            if patience < 0:
                return UNSETTLED
            is_sure = least < reach * reach * (1 - 1e-9)
            if is_sure | ((across == self.columns) & (up == self.lines)):
                return -1 if found == NOBODY else found
            reach = min(padded(math.sqrt(least)), 3 * reach)

    def within(
        self, x: float, y: float, most: float, width: float, height: float, found: list[int]
    ) -> None:
        """Append the ids within a squared distance, on a field that wraps at this size."""
        columns, lines, reach = self.columns, self.lines, padded(math.sqrt(most))
        left, across = _span(x, reach, width, self.west, self.scale, columns)
        bottom, up = _span(y, reach, height, self.south, self.scale, lines)
        for line in range(bottom, bottom + up):
            first = (line if line < lines else line - lines) * columns
            column, cells = left, across
            while cells > 0:
                end = min(column + cells, columns)
                run = self.starts[first + column], self.starts[first + end]
                gather_within(
                    found, (self.xs, self.ys, self.ids), run, (x, y, most), (width, height)
                )
                column, cells = 0, cells - (end - column)


def grid_of(points: list[Place], few: int) -> Grid:
    """The points must be finite. No more than `few` make one cell, and keep their order."""
    west, east, south, north, count = math.inf, -math.inf, math.inf, -math.inf, len(points)
    for x, y, _ in points:
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
    left, bottom, size, columns, lines = 0.0, 0.0, 1.0, 1, 1
    if count > few:
        left, width, bulk_x = _cover(points, True, west, east)
        bottom, height, bulk_y = _cover(points, False, south, north)
        share = _POINTS_A_CELL / count
        size = max(math.sqrt(bulk_x * bulk_y * share), max(bulk_x, bulk_y) * share, 1e-9)
        columns, lines = int(width / size) + 1, int(height / size) + 1
    scale, cells, room = 1 / size, [0] * count, count + LANES
    for index in range(count):
        x, y, _ = points[index]
        line = _cell((y - bottom) * scale, lines)
        cells[index] = line * columns + _cell((x - left) * scale, columns)
    starts, order = sort_into_slots(cells, columns * lines)
    xs, ys, ids = [math.inf] * room, [math.inf] * room, [NOBODY] * room
    for place in range(count):
        xs[place], ys[place], ids[place] = points[order[place]]
    box = west, east, south, north
    return Grid(xs, ys, ids, starts, left, bottom, size, scale, columns, lines, box)


def _cell(place: float, cells: int) -> int:
    return int(min(float(cells - 1), max(0.0, place)))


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
    first = _cell((low - origin) * scale, cells)
    return first, min(_cell((high - origin) * scale, cells) + turn - first + 1, cells)
