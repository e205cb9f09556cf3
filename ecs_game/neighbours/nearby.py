"""Asking who is near one point at a time, in a plain loop or a compiled one."""

import math
import sys
from collections.abc import Iterable

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Bounds, Position
from ecs_game.core.arrays import highest, lowest
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import in_python
from ecs_game.core.storage.queries import as_classes
from ecs_game.maths.steps import rounded
from ecs_game.neighbours.indexes import (
    BANDS,
    LEAF,
    WORD,
    FloatTable,
    IntTable,
    edges_of,
    tree_of,
)

_MOST_IN_BANDS = 4096
"""Beyond this many entities, reading a bit for each costs more than walking down a tree."""
_FEW_TO_SORT = 64
_LARGEST = sys.float_info.max
_ALL_BITS = (1 << WORD) - 1


class Nearby:
    """An index of the entities with a Position and all of `kinds`, where they stand now.

    Make one at the start of a system and ask it many times. It does not follow later moves or
    despawns. `wrap` looks across the edges of the world's `Bounds`.
    """

    _width: float
    _height: float
    _wrap: bool
    _per_width: float
    _per_height: float
    _ids: Ints
    _points: FloatTable
    """A row of x and a row of y, oldest first."""
    _edges: FloatTable = np.zeros((0, 0))
    _below: IntTable = np.zeros((0, 0), np.int64)
    """For each edge, a bit for each point below it. Four such sets give the points in a box."""
    _boxes: FloatTable = np.zeros((0, 0))
    _leaves: FloatTable = np.zeros((0, 0))
    _hits: Ints = np.zeros(0, np.int64)

    @in_python
    def __init__(
        self,
        world: World,
        *kinds: type,
        wrap: bool = False,
        without: Iterable[type] = (),
        having: Iterable[type] = (),
    ) -> None:
        rows = world.rows(Position, *kinds, *as_classes(having), without=without)
        count = len(rows)
        self._ids = world.entities(rows)
        self._points = points = np.empty((2, count))
        points[0], points[1] = world.column(Position.x)[rows], world.column(Position.y)[rows]
        self._width = self._height = math.inf
        if wrap:
            bounds = world[Bounds]
            self._width, self._height = bounds.width, bounds.height
            _bring_inside(points[0], bounds.width)
            _bring_inside(points[1], bounds.height)
        self._wrap, self._per_width, self._per_height = (
            bool(wrap),
            1 / self._width,
            1 / self._height,
        )
        if 0 < count <= _MOST_IN_BANDS:
            self._edges = edges_of(points)
            self._below = np.zeros((2 * (BANDS + 1), -(-count // WORD)), np.int64)
            _fill_bands(self, rows)

    def within(self, x: float, y: float, radius: float) -> list[int]:
        """The ids within `radius` of a point, inclusive, oldest first. One on the point counts."""
        x, y = _inside(float(x), self._width), _inside(float(y), self._height)
        if not _can_search(x, y, radius) or not len(self._ids):
            return []
        if len(self._ids) > _MOST_IN_BANDS:
            return self._within_by_tree(x, y, _square(radius))

        found: list[int] = []
        west, east, flip_x = self._span(0, x, radius, self._width)
        south, north, flip_y = self._span(1, y, radius, self._height)
        # In variables, which machine code need not read again for every point.
        below, most, ids, points = self._below, _square(radius), self._ids, self._points
        width, height = self._width, self._height
        for word in range(below.shape[1]):
            bits = int(below[west, word]) ^ int(below[east, word]) ^ flip_x
            bits &= int(below[south, word]) ^ int(below[north, word]) ^ flip_y
            bits &= int(below[BANDS, word]) & _ALL_BITS
            while bits:
                rest = bits & (bits - 1)
                index, bits = WORD * word - 1 + (bits ^ rest).bit_length(), rest
                entity = int(ids[index])
                dx, dy = float(points[0, index]) - x, float(points[1, index]) - y
                if _round_about(dx, dy, width, height) <= most:
                    found.append(entity)
        return found

    def nearest(self, x: float, y: float, radius: float, k: int = 1) -> list[int]:
        """Up to `k` ids within `radius`, nearest first, then oldest. One on the point counts."""
        if k < 0:
            raise ValueError("k must be 0 or more")
        x, y = _inside(float(x), self._width), _inside(float(y), self._height)
        found: list[int] = []
        squares: list[float] = []
        if not _can_search(x, y, radius) or k == 0:
            return found
        if not self._boxes.shape[0]:
            self._grow_tree()

        first_leaf = self._boxes.shape[0] // 2
        worst, youngest = _square(radius), math.inf
        waiting = [1]
        while len(waiting):
            node = waiting.pop()
            if not _beats(self._gap(node, x, y), float(self._boxes[node, 4]), worst, youngest):
                continue
            if node < first_leaf:
                one, other = 2 * node, 2 * node + 1
                oldest, other_oldest = float(self._boxes[one, 4]), float(self._boxes[other, 4])
                if _beats(self._gap(one, x, y), oldest, self._gap(other, x, y), other_oldest):
                    one, other = other, one
                waiting.append(one)
                waiting.append(other)
                continue
            for slot in range((node - first_leaf) * LEAF, (node - first_leaf + 1) * LEAF):
                squared, index = (
                    self._squared(self._leaves, slot, x, y),
                    float(self._leaves[2, slot]),
                )
                if _beats(squared, index, worst, youngest):
                    _rank(squares, found, squared, int(index), k)
                    if len(found) == k:
                        worst, youngest = squares[k - 1], float(found[k - 1])
        for place in range(len(found)):
            found[place] = int(self._ids[found[place]])
        return found

    def offset(self, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
        """From one point to another, the short way round if the index wraps."""
        dx, dy = float(to_x - x), float(to_y - y)
        if not self._wrap:
            return dx, dy
        across, up = rounded(dx * self._per_width), rounded(dy * self._per_height)
        return dx - across * self._width, dy - up * self._height

    def _squared(self, points: FloatTable, index: int, x: float, y: float) -> float:
        dx, dy = float(points[0, index]) - x, float(points[1, index]) - y
        return _round_about(dx, dy, self._width, self._height)

    def _span(self, axis: int, centre: float, radius: float, length: float) -> tuple[int, int, int]:
        """Two rows of `_below`, and a mask. Their exclusive or has all in reach along an axis."""
        # A little more, so that rounding never leaves a candidate out.
        reach = radius + (radius + abs(centre)) * 1e-9 + 1e-150
        low, high, flip = centre - reach, centre + reach, 0
        if length < math.inf:
            low, high = low - length * 1e-9, high + length * 1e-9
            if low < 0:
                low, flip = low + length, _ALL_BITS
            elif high > length:
                high, flip = high - length, _ALL_BITS
        first, last = self._band(axis, low), self._band(axis, high) + 1
        if reach > 1e150 or (flip != 0 and last > first):
            first, last, flip = 0, BANDS, 0
        return axis * (BANDS + 1) + first, axis * (BANDS + 1) + last, flip

    def _band(self, axis: int, value: float) -> int:
        band, step = 0, BANDS // 2
        while step:
            band = 2 * band + int(float(self._edges[axis, (2 * band + 1) * step]) <= value)
            step >>= 1
        return band

    def _within_by_tree(self, x: float, y: float, most: float) -> list[int]:
        if not self._boxes.shape[0]:
            self._grow_tree()
        first_leaf, count, node = self._boxes.shape[0] // 2, 0, 1
        while node:
            if self._gap(node, x, y) <= most:
                if node < first_leaf:
                    node *= 2
                    continue
                for slot in range((node - first_leaf) * LEAF, (node - first_leaf + 1) * LEAF):
                    self._hits[count] = int(self._leaves[2, slot])
                    count += int(self._squared(self._leaves, slot, x, y) <= most)
            # On to the next branch: up past every second child, and then across.
            while node & 1:
                node >>= 1
            node += int(node > 0)

        if count > _FEW_TO_SORT:
            self._sort_hits(count)
        found: list[int] = []
        for place in range(count):
            entity, free = int(self._ids[int(self._hits[place])]), place
            found.append(entity)
            while free > 0 and found[free - 1] > entity:
                found[free] = found[free - 1]
                free -= 1
            found[free] = entity
        return found

    def _gap(self, node: int, x: float, y: float) -> float:
        """The squared distance to a node's box, which none of its points can beat."""
        dx = _outside(x, float(self._boxes[node, 0]), float(self._boxes[node, 2]), self._width)
        dy = _outside(y, float(self._boxes[node, 1]), float(self._boxes[node, 3]), self._height)
        return dx * dx + dy * dy

    @in_python
    def _grow_tree(self) -> None:
        self._boxes, self._leaves = tree_of(self._points)
        self._hits = np.empty(len(self._ids) + 1, np.int64)

    @in_python
    def _sort_hits(self, count: int) -> None:
        self._hits[:count].sort()


@compiled
def _fill_bands(nearby: Nearby, rows: Ints) -> None:
    below, points = nearby._below, nearby._points  # noqa: SLF001
    for axis in range(2):
        base = axis * (BANDS + 1)
        for word in range(below.shape[1]):
            for index in range(WORD * word, min(WORD * word + WORD, len(rows))):
                row = base + 1 + nearby._band(axis, points[axis, index])  # noqa: SLF001
                below[row, word] |= 1 << (index - WORD * word)
            for row in range(base + 1, base + BANDS + 1):
                below[row, word] |= below[row - 1, word]


def _bring_inside(values: Floats, length: float) -> None:
    if len(values) and not (lowest(values) >= 0 and highest(values) < length):
        with np.errstate(invalid="ignore"):
            values %= length


def _inside(value: float, length: float) -> float:
    return value if length == math.inf or 0 <= value < length else value % length


def _round_about(dx: float, dy: float, width: float, height: float) -> float:
    """The squared length of an offset, the short way round."""
    dx, dy = min(abs(dx), width - abs(dx)), min(abs(dy), height - abs(dy))
    return dx * dx + dy * dy


def _outside(value: float, low: float, high: float, length: float) -> float:
    """How far a value is from a range, either way round."""
    direct = max(max(low - value, value - high), 0.0)
    return min(direct, length - max(high - value, value - low))


def _can_search(x: float, y: float, radius: float) -> bool:
    """A point that is not finite is near to nothing."""
    if not radius >= 0:
        raise ValueError("radius must be 0 or more")
    return abs(x) < math.inf and abs(y) < math.inf


def _square(radius: float) -> float:
    """Never infinite, so that a point at infinity is out of every reach."""
    return min(float(radius) * float(radius), _LARGEST)


def _beats(squared: float, index: float, other_squared: float, other_index: float) -> bool:
    return squared < other_squared or (squared == other_squared and index < other_index)


def _rank(squares: list[float], indexes: list[int], squared: float, index: int, most: int) -> None:
    """Put a point in its place among the best so far, and drop the last if there are too many."""
    if len(indexes) < most:
        squares.append(squared)
        indexes.append(index)
    place = len(indexes) - 1
    while place > 0 and _beats(squared, index, squares[place - 1], indexes[place - 1]):
        squares[place], indexes[place] = squares[place - 1], indexes[place - 1]
        place -= 1
    squares[place], indexes[place] = squared, index
