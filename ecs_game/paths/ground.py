"""A checked copy of the costs, flat and walled all round, so that no loop tests for an edge."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_game.core.arrays import Array, Floats, Ints
from ecs_game.paths import loops

MAX_CELLS = 100_000_000


class Ground:
    def __init__(self, cost: ArrayLike) -> None:
        given = np.asarray(cost)
        if given.dtype == bool:
            raise TypeError("costs are numbers; from an array of walls: np.where(walls, np.inf, 1)")
        if given.ndim != 2 or not 0 < given.size <= MAX_CELLS:
            raise ValueError(
                f"costs are an array indexed [y, x], of 1 to {MAX_CELLS:,} cells, "
                f"not one of shape {given.shape}"
            )
        self.height, self.width = given.shape
        self.stride: int = self.width + 2
        self.cost = np.full((self.height + 2) * self.stride, math.inf)
        self.inner(self.cost)[:] = given
        self.cheapest = float(self.cost.min())
        if not self.cheapest >= 0:
            y, x = np.argwhere(~(self.inner(self.cost) >= 0))[0]
            raise ValueError(
                f"a cost is 0 or more, or inf for a wall; ({x}, {y}) has {given[y, x]}"
            )

    def inner(self, values: Array) -> Array:
        return values.reshape(-1, self.stride)[1:-1, 1:-1]

    def cells(self, places: Any, noun: str) -> Ints:
        """The number of each `(x, y)`."""
        pairs = np.asarray(places if isinstance(places, np.ndarray) else list(places))
        if not pairs.size:
            return np.zeros(0, np.int64)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or (pairs % 1 != 0).any():
            raise ValueError(f"each {noun} is a cell's (x, y), in whole numbers, as in [(3, 4)]")
        outside = ((pairs < 0) | (pairs >= (self.width, self.height))).any(axis=1)
        if outside.any():
            raise ValueError(
                f"the {noun} {tuple(pairs[outside][0].tolist())} is outside the map of "
                f"{self.width} by {self.height} cells; cells are (x, y), and arrays [y, x]"
            )
        x, y = pairs.astype(np.int64).T
        return self.numbered(x, y)

    def numbered(self, x: Ints, y: Ints) -> Ints:
        return (y + 1) * self.stride + (x + 1)

    def spread(self, goals: Ints, last: int = 0) -> tuple[Floats, NDArray[np.uint8]]:
        width = self.cheapest or float(self.cost.min(where=self.cost > 0, initial=math.inf))
        # Sorted, so that ties do not depend on the order in which the goals were given.
        with np.errstate(over="ignore"):
            return loops.spread(
                self.cost, self.stride, min(max(width, 1e-300), 1e300), np.sort(goals), last
            )
