"""A dict grid, searched outwards from the seeker's own cell."""

import functools
import math
from collections.abc import Iterable
from typing import Any

CELL = 6.0
"""The fastest of the sizes from 4 to 24 m on the melee."""
_STRIDE = 1 << 20

Point = tuple[float, float, int, Any, float, float]
"""x, y, the entity, its components, and its velocity as the tick began."""


class Grid:
    def __init__(self, points: Iterable[Point]) -> None:
        cells: dict[int, list[Point]] = {}
        floor = math.floor
        for point in points:
            key = floor(point[0] / CELL) * _STRIDE + floor(point[1] / CELL)
            if key in cells:
                cells[key].append(point)
            else:
                cells[key] = [point]
        self._cell = cells.get

    def nearest(self, x: float, y: float, radius: float, me: int) -> Point | None:
        """The nearest other point within the radius; of equals, the oldest."""
        cell, best, found = self._cell, radius * radius, None
        key = math.floor(x / CELL) * _STRIDE + math.floor(y / CELL)
        for least, offsets in _rings(radius):
            if best < least:
                break
            for offset in offsets:
                for point in cell(key + offset, ()):
                    dx, dy = point[0] - x, point[1] - y
                    squared = dx * dx + dy * dy
                    if squared <= best and point[2] != me:  # noqa: SIM102 (the second is rare)
                        if squared < best or found is None or point[2] < found[2]:
                            best, found = squared, point
        return found

    def within(self, x: float, y: float, radius: float) -> list[tuple[float, Point]]:
        """The points within the radius, each with its squared distance."""
        key, found = math.floor(x / CELL) * _STRIDE + math.floor(y / CELL), []
        for _, offsets in _rings(radius):
            for offset in offsets:
                for point in self._cell(key + offset, ()):
                    dx, dy = point[0] - x, point[1] - y
                    if (squared := dx * dx + dy * dy) <= radius * radius:
                        found.append((squared, point))
        return found


@functools.cache
def _rings(radius: float) -> list[tuple[float, list[int]]]:
    """The offsets of the cells in reach, grouped by the least squared distance to them."""
    span, rings = math.ceil(radius / CELL), dict[float, list[int]]()
    for across in range(-span, span + 1):
        for up in range(-span, span + 1):
            least = (max(abs(across) - 1, 0) ** 2 + max(abs(up) - 1, 0) ** 2) * CELL**2
            if least <= radius * radius:
                rings.setdefault(least, []).append(across * _STRIDE + up)
    return sorted(rings.items())
