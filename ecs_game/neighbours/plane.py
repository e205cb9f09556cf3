"""A search's arguments, checked and put in the one form that the compiled loops take."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Bounds, Position
from ecs_game.core.arrays import all_true, highest

Rows: TypeAlias = Ints | Sequence[int]
Points: TypeAlias = tuple[Floats, Floats, Ints]
"""Each point's x, y and row."""


class Plane:
    """The world's positions, on a field that may wrap."""

    def __init__(self, world: World, wrap: bool) -> None:
        self.placed = world.mask(Position)
        self.x, self.y = world.column(Position.x), world.column(Position.y)
        self.bounds = world[Bounds] if wrap else None
        if self.bounds:
            with np.errstate(invalid="ignore"):
                self.x, self.y = self.x % self.bounds.width, self.y % self.bounds.height

    def rows(self, given: Rows, name: str) -> Ints:
        rows, placed = flat_rows(given, name), self.placed
        if len(rows) and not (
            highest(rows.view(np.uint64)) < len(placed) and all_true(placed[rows])
        ):
            row = next(row for row in rows if not (0 <= row < len(placed) and placed[row]))
            raise ValueError(f"{name}: row {row} has no Position; for ids, use world.rows_of(ids)")
        return rows

    def per_row(self, given: float | Floats, name: str) -> Floats:
        """A column, or a single item that stands for every row."""
        values = np.asarray(given, np.float64)
        if values.ndim == 0:
            if not values >= 0:
                raise ValueError(f"{name} must be 0 or more, not {given}")
            values = values.reshape(1)
        elif values.shape != self.x.shape:
            raise ValueError(
                f"{name} must be one number, or a column with a value for each of the world's "
                f"{len(self.x)} rows, not an array of shape {values.shape}"
            )
        return np.ascontiguousarray(values)

    def places(self, rows: Ints) -> Points:
        return self.x[rows], self.y[rows], rows

    def points(self, rows: Ints, reach: Floats) -> Points:
        """Where the rows are. On a wrapping field, those near an edge appear beyond it too."""
        x, y = self.x[rows], self.y[rows]
        # The others are near to nothing.
        if not all_true(finite := np.isfinite(x) & np.isfinite(y)):
            x, y, rows = x[finite], y[finite], rows[finite]
        if self.bounds:
            margin = np.fmax.reduce(reach, initial=0.0)
            x, y, rows = _repeated(x, y, rows, self.bounds.width, margin)
            y, x, rows = _repeated(y, x, rows, self.bounds.height, margin)
        return x, y, rows

    def shortest(self, dx: Floats, dy: Floats) -> tuple[Floats, Floats]:
        """The offsets, changed in place to go the short way round."""
        if self.bounds:
            dx -= self.bounds.width * np.round(dx / self.bounds.width)
            dy -= self.bounds.height * np.round(dy / self.bounds.height)
        return dx, dy


def flat_rows(given: Rows, name: str) -> Ints:
    rows = np.asarray(given)
    if rows.ndim != 1 or (rows.dtype.kind not in "iu" and len(rows)):
        raise TypeError(f"{name} must be a flat array of rows, as world.rows(...) gives")
    return np.ascontiguousarray(rows, np.int64)


def _repeated(along: Floats, across: Floats, rows: Ints, length: float, margin: float) -> Points:
    margin = min(margin, length / 2) + length * 1e-9
    low, high = along <= margin, along >= length - margin
    return (
        np.concatenate([along, along[low] + length, along[high] - length]),
        np.concatenate([across, across[low], across[high]]),
        np.concatenate([rows, rows[low], rows[high]]),
    )
