"""Whether one cell can be seen from another."""

import math

from ecs_game.core.arrays import Array
from ecs_game.core.compiler.marks import compilable


@compilable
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
