"""What can be seen from a cell."""

import math
from typing import TypeAlias

import numpy as np

from ecs_game.core.arrays import Array, Bools
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import at_once, in_python, rehearsal_of

# With its two dimensions, which a strict system must know to index it.
Mask: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.bool_]]


def line_of_sight(cost: Array, start: tuple[int, int], end: tuple[int, int]) -> bool:
    """Whether no wall lies between the centres of two cells, which may be walls themselves.

    It is the same both ways. It may graze one corner, but not pass between two that touch.
    """
    height, width = cost.shape
    x, y = start
    end_x, end_y = end
    if min(x, y, end_x, end_y) < 0 or max(x, end_x) >= width or max(y, end_y) >= height:
        raise IndexError(
            f"({x}, {y}) to ({end_x}, {end_y}) leaves the map of {width} by {height} cells"
        )
    across, up = abs(end_x - x), abs(end_y - y)
    dx, dy = 1 if end_x > x else -1, 1 if end_y > y else -1
    # Above 0 where the line leaves its cell by the side, and 0 where by the corner.
    lead = across - up
    while x != end_x or y != end_y:
        if lead > 0:
            x, lead = x + dx, lead - 2 * up
        elif lead < 0:
            y, lead = y + dy, lead + 2 * across
        elif float(cost[y, x + dx]) == math.inf and float(cost[y + dy, x]) == math.inf:
            return False
        else:
            x, y, lead = x + dx, y + dy, lead + 2 * (across - up)
        if float(cost[y, x]) == math.inf and (x != end_x or y != end_y):
            return False
    return True


@in_python
def field_of_view(cost: Array, origin: tuple[int, int], radius: float) -> Mask:
    """Which cells can be seen from `origin`, as an array `[y, x]`, if nearer than `radius`.

    Walls that can be seen are lit, and between open cells sight is mutual.
    """
    height, width = cost.shape
    x, y = origin
    if not (0 <= x < width and 0 <= y < height):
        raise IndexError(f"({x}, {y}) is outside the map of {width} by {height} cells")
    if isinstance(cost[y, x], (bool, np.bool_)):
        raise TypeError("costs are numbers; from an array of walls: np.where(walls, np.inf, 1)")
    if not radius >= 0:
        raise ValueError("a radius is 0 or more, or inf for no limit")
    seen = np.zeros((height, width), np.bool_)
    seen[y, x] = True
    _cast_shadows(cost, seen, int(x), int(y), float(radius) * float(radius))
    return seen


@rehearsal_of(field_of_view)
def _rehearse(_: object) -> None:
    field_of_view(np.ones((2, 2)), (0, 0), 1)


@compiled
@at_once
def _cast_shadows(cost: Array, seen: Bools, x: int, y: int, limit: float) -> None:
    """Albert Ford's symmetric shadowcasting. Slopes are fractions, so that ties are exact."""
    height, width = cost.shape
    for quarter in range(4):
        # Rows lie across the way that it looks, `depth` cells out.
        upright, sign = quarter < 2, 1 - 2 * (quarter & 1)
        middle, length = (x, width) if upright else (y, height)
        start, room = (y, height) if upright else (x, width)
        deepest = room - 1 - start if sign > 0 else start
        # A row's depth, and the slopes between which it is lit: each a rise and a run.
        rows = [(1, -1, 1, 1, 1)]
        while len(rows) > 0:
            depth, low, low_run, high, high_run = rows.pop()
            if depth > deepest or depth * depth >= limit:
                continue
            first = max((2 * depth * low + low_run) // (2 * low_run), -middle)
            last = min(-((high_run - 2 * depth * high) // (2 * high_run)), length - 1 - middle)
            # The cells whose centres are between the slopes, and those that are near enough.
            first_lit, last_lit = -(-depth * low // low_run), depth * high // high_run
            reach = depth
            while depth * depth + reach * reach >= limit:
                reach -= 1
            line, after_wall, after_floor = start + sign * depth, False, False
            for side in range(first, last + 1):
                row, column = (line, middle + side) if upright else (middle + side, line)
                is_wall = float(cost[row, column]) == math.inf
                if -reach <= side <= reach and (is_wall or first_lit <= side <= last_lit):
                    seen[row, column] = True
                if after_wall and not is_wall:
                    low, low_run = 2 * side - 1, 2 * depth
                elif after_floor and is_wall:
                    rows.append((depth + 1, low, low_run, 2 * side - 1, 2 * depth))
                after_wall, after_floor = is_wall, not is_wall
            if after_floor:
                rows.append((depth + 1, low, low_run, high, high_run))
