"""Asking who is near one point at a time, in a plain loop or a compiled one."""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Bounds, Position
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.lanes import LANES, Place, gather_within, sort_few
from ecs_game.core.compiler.marks import assemble, made_by, rehearsal_of
from ecs_game.core.storage.queries import as_classes
from ecs_game.maths.steps import rounded
from ecs_game.neighbours import tree
from ecs_game.neighbours.grid import Grid, grid_of
from ecs_game.neighbours.points import Point, is_somewhere
from ecs_game.neighbours.tree import NEVER, Node, Rank

_FEW_IN_PYTHON, _FEW_COMPILED = 8, 448
"""Looking at all of so many costs less than choosing cells, and sorting what is found in them."""
_HEAP = 512
"""If a cell has more points, a search could look at far more than it finds, and takes the tree."""
_PATIENCE = 150
"""Looking at this many points costs about as much as asking a tree that has been grown."""
_LARGEST = sys.float_info.max


@dataclass
class _Index:
    grid: Grid
    has_heap: bool
    width: float
    height: float
    """Where the field wraps, or else infinite."""
    per_width: float
    per_height: float
    nodes: list[Node]
    points: list[Point]
    """The tree, which is empty until it is needed."""


def _made(
    world: World,
    *kinds: type,
    wrap: bool = False,
    without: Iterable[type] = (),
    having: Iterable[type] = (),
) -> "Nearby":
    width, height = _size_of(world, wrap)
    points = []
    for found in world.query(Position, *kinds, without=without, having=having):
        here = found[1]
        if is_somewhere(here.x, here.y):
            points.append((_inside(here.x, width), _inside(here.y, height), found[0]))
    return assemble(Nearby, _index_of(points, width, height, _FEW_COMPILED))


class _Circle(NamedTuple):
    x: float
    y: float
    most: float
    """The squared radius. It is never infinite, so that infinitely far is out of every reach."""
    width: float
    height: float

    def rank(self, point: Point) -> Rank:
        dx, dy = abs(point.x - self.x), abs(point.y - self.y)
        return self._at(min(dx, self.width - dx), min(dy, self.height - dy), point.id)

    def at_best(self, node: Node) -> Rank:
        dx = _outside(self.x, node.west, node.east, self.width)
        return self._at(dx, _outside(self.y, node.south, node.north, self.height), node.oldest)

    def _at(self, dx: float, dy: float, id: int) -> Rank:
        squared = dx * dx + dy * dy
        return (0.0, squared, id) if squared <= self.most else NEVER


@dataclass(init=False, repr=False, eq=False)
class Nearby:
    """An index of the entities with a Position and all of `kinds`, where they stand now.

    Make one at the start of a system and ask it many times. It does not follow later moves or
    despawns. `wrap` looks across the edges of the world's `Bounds`.
    """

    _index: _Index

    @made_by(_made)
    def __init__(
        self,
        world: World,
        *kinds: type,
        wrap: bool = False,
        without: Iterable[type] = (),
        having: Iterable[type] = (),
    ) -> None:
        rows = world.rows(Position, *kinds, *as_classes(having), without=without)
        xs, ys = world.column(Position.x)[rows], world.column(Position.y)[rows]
        self._index = _index_of_arrays(xs, ys, world.entities(rows), *_size_of(world, wrap))

    def within(self, x: float, y: float, radius: float) -> list[int]:
        """The ids within `radius` of a point, inclusive, oldest first. One on the point counts."""
        index, circle = self._index, self._circle(x, y, radius)
        found: list[int] = []
        if not is_somewhere(circle.x, circle.y):
            return found
        if index.has_heap:
            for _, _, other in self._best(circle, tree.ALL):
                found.append(other)
        else:
            x, y, most, width, height = circle
            for run in index.grid.runs_around(*circle):
                gather_within(found, index.grid.points, run, (x, y, most), (width, height))
        if len(index.grid.starts) > 2 or index.has_heap:
            sort_few(found)
        return found

    def nearest(self, x: float, y: float, radius: float, k: int = 1) -> list[int]:
        """Up to `k` ids within `radius`, nearest first, then oldest. One on the point counts."""
        if k < 0:
            raise ValueError("k must be 0 or more")
        circle = self._circle(x, y, radius)
        found: list[int] = []
        if k > 0 and is_somewhere(circle.x, circle.y) and len(self._index.grid.points[2]) > LANES:
            for _, _, other in self._closest(circle, k):
                found.append(other)
        return found

    def offset(self, x: float, y: float, to_x: float, to_y: float) -> tuple[float, float]:
        """From one point to another, the short way round if the index wraps."""
        index, dx, dy = self._index, float(to_x - x), float(to_y - y)
        if index.width == math.inf:
            return dx, dy
        across, up = rounded(dx * index.per_width), rounded(dy * index.per_height)
        return dx - across * index.width, dy - up * index.height

    def _circle(self, x: float, y: float, radius: float) -> _Circle:
        if not radius >= 0:
            raise ValueError("radius must be 0 or more")
        width, height = self._index.width, self._index.height
        most = min(float(radius) * float(radius), _LARGEST)
        return _Circle(_inside(float(x), width), _inside(float(y), height), most, width, height)

    def _closest(self, circle: _Circle, most: int) -> list[Rank]:
        """Try ever larger circles on the grid, as a few questions would not repay a tree."""
        grid, patience = self._index.grid, _PATIENCE + 8 * min(most, _HEAP)
        (xs, ys, ids), (x, y, limit, width, height) = grid.points, circle
        squared = min(most + 1.0, _HEAP) / (grid.cells.scale * grid.cells.scale)
        while not self._index.nodes and patience >= 0:
            near = _Circle(x, y, min(limit, squared), width, height)
            found: list[Rank] = []
            for start, end in grid.runs_around(*near):
                patience -= end - start + 1
                for place in range(start, end if patience >= 0 else start):
                    tree.keep(found, near.rank(Point(xs[place], ys[place], ids[place])), most)
            if patience >= 0 and (len(found) == most or limit <= squared):
                return found
            squared *= 4
        return self._best(circle, most)

    def _best(self, circle: _Circle, most: int) -> list[Rank]:
        index = self._index
        if not index.nodes:
            index.nodes, index.points = _tree_of(index.grid, len(index.grid.points[2]) - LANES)
        return tree.best(index.nodes, index.points, circle, most)


@rehearsal_of(Nearby)
def _rehearse(_: object) -> None:
    _tree_of(_index_of_arrays(np.zeros(1), np.zeros(1), np.ones(1, np.int64), 1.0, 1.0).grid, 1)


def _size_of(world: World, wrap: bool) -> tuple[float, float]:
    if wrap:
        return float(world[Bounds].width), float(world[Bounds].height)
    return math.inf, math.inf


@compiled
def _index_of_arrays(xs: Floats, ys: Floats, ids: Ints, width: float, height: float) -> _Index:
    points = []
    for place in range(len(ids)):
        x, y = xs[place], ys[place]
        if is_somewhere(x, y):
            points.append((_inside(x, width), _inside(y, height), ids[place]))
    return _index_of(points, width, height, _FEW_IN_PYTHON)


def _index_of(points: list[Place], width: float, height: float, few: int) -> _Index:
    grid, fullest = grid_of(points, few), 0
    for cell in range(len(grid.starts) - 1):
        fullest = max(fullest, grid.starts[cell + 1] - grid.starts[cell])
    no_nodes: list[Node] = []
    no_points: list[Point] = []
    return _Index(grid, fullest > _HEAP, width, height, 1 / width, 1 / height, no_nodes, no_points)


@compiled
def _tree_of(grid: Grid, count: int) -> tuple[list[Node], list[Point]]:
    points = []
    for place in range(count):  # Its turns count towards compiling, as a comprehension's do not.
        x, y = grid.points[0][place], grid.points[1][place]
        points.append(Point(x, y, grid.points[2][place]))
    nodes: list[Node] = []
    tree.grow(nodes, points, count)
    return nodes, points


def _inside(value: float, length: float) -> float:
    return value if length == math.inf or 0 <= value < length else value % length


def _outside(value: float, low: float, high: float, length: float) -> float:
    """How far a value is from a range, either way round."""
    return min(max(low - value, value - high, 0.0), length - max(high - value, value - low))
