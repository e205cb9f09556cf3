"""Distances to the nearest goal, and the ways there."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ecs_game.core.arrays import Array
from ecs_game.core.compiler.marks import in_python, rehearsal_of
from ecs_game.paths.ground import Ground
from ecs_game.paths.loops import STEP_X, STEP_Y

Cell: TypeAlias = tuple[int, int]
Plane: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.float64]]


@in_python
def distances(cost: ArrayLike, goals: Iterable[Cell] | Array) -> Plane:
    """Each cell's distance to the nearest `(x, y)` of `goals`, or `inf` if there is no way."""
    ground = Ground(cost)
    return ground.inner(ground.spread(ground.cells(goals, "goal"))[0]).copy()


@in_python
def shortest_path(cost: ArrayLike, start: Cell, goal: Cell) -> list[Cell] | None:
    """Every cell from `start` to `goal`, both included, or None if there is no way."""
    ground = Ground(cost)
    path = [int(ground.cells([start], "start")[0])]
    distance, onward = ground.spread(ground.cells([goal], "goal"), path[0])
    if distance[path[0]] == math.inf:
        return None
    while step := onward[path[-1]]:
        path.append(path[-1] + STEP_X[step] + STEP_Y[step] * ground.stride)
    return [(cell % ground.stride - 1, cell // ground.stride - 1) for cell in path]


@dataclass(eq=False, repr=False, init=False)
class FlowField:
    """The way from every cell to the nearest of `goals`, found once for any number of units."""

    distances: Plane
    """Indexed `[y, x]`, as from `distances`."""
    _dx: np.ndarray[tuple[int, int], np.dtype[np.int8]]
    _dy: np.ndarray[tuple[int, int], np.dtype[np.int8]]

    @in_python
    def __init__(self, cost: ArrayLike, goals: Iterable[Cell] | Array) -> None:
        ground = Ground(cost)
        distance, onward = ground.spread(ground.cells(goals, "goal"))
        self.distances = ground.inner(distance).copy()
        self._dx, self._dy = (
            np.array(steps, np.int8)[ground.inner(onward)] for steps in (STEP_X, STEP_Y)
        )

    def distance(self, x: int, y: int) -> float:
        """What the way from a cell costs, or `inf` if there is none."""
        self._check(x, y)
        return float(self.distances[y, x])

    def direction(self, x: int, y: int) -> tuple[int, int]:
        """The step `(dx, dy)` to take from a cell. It is `(0, 0)` at a goal, or with no way."""
        self._check(x, y)
        return int(self._dx[y, x]), int(self._dy[y, x])

    def path(self, x: int, y: int) -> list[Cell] | None:
        """Every cell from this one to its goal, or None if there is no way."""
        if self.distance(x, y) == math.inf:
            return None
        cells = [(x, y)]
        dx, dy = self.direction(x, y)
        while dx or dy:
            x, y = x + dx, y + dy
            cells.append((x, y))
            dx, dy = self.direction(x, y)
        return cells

    def _check(self, x: int, y: int) -> None:
        height, width = self.distances.shape
        if not (0 <= x < width and 0 <= y < height):
            raise IndexError(f"({x}, {y}) is outside the map of {width} by {height} cells")


@rehearsal_of(distances, shortest_path, FlowField)
def rehearse_search(_: object) -> None:
    distances(np.ones((1, 2)), [(0, 0)])
