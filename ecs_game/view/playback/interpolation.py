"""Showing things part of the way from where they were a tick ago."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ecs_game import World
from ecs_game.components import Bounds, Edge, Position


class Trail:
    """Where everything is, taken just before a tick."""

    def __init__(self, world: World) -> None:
        rows = world.rows(Position)
        self.tick, self._entities = world.ticks, world.entities(rows)
        self._x, self._y = world.column(Position.x).take(rows), world.column(Position.y).take(rows)

    @contextmanager
    def set_back(self, world: World, share: float, longest: float) -> Iterator[None]:
        """Undo this share of each move for a while, so that every look is smooth without knowing.

        A move of more than `longest`, or across an edge that wraps, is a jump and is left whole.
        """
        rows = world.rows_of(self._entities)
        still_here = (rows >= 0) & world.has(self._entities, Position)
        rows = rows[still_here]
        column_x, column_y = world.column(Position.x), world.column(Position.y)
        x, y = column_x.take(rows), column_y.take(rows)
        across = up = longest
        if Bounds in world and (bounds := world[Bounds]).edge is Edge.WRAP:
            across, up = min(across, bounds.width / 2), min(up, bounds.height / 2)
        try:
            with np.errstate(all="ignore"):
                dx, dy = x - self._x[still_here], y - self._y[still_here]
                glides = (abs(dx) <= across) & (abs(dy) <= up)
                column_x[rows] = np.where(glides, x - share * dx, x)
                column_y[rows] = np.where(glides, y - share * dy, y)
            yield
        finally:
            column_x[rows], column_y[rows] = x, y
