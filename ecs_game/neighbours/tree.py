"""A k-d tree, for what a grid does badly: heaps, long reaches and scores.

Each node sums up its points, so a search passes over whole crowds of allies, and over thousands of
points on one spot. Node n has the children 2n + 1 and 2n + 2.
"""

import math
from typing import NamedTuple, Protocol, TypeAlias

from ecs_game.core.compiler.lanes import NOBODY
from ecs_game.neighbours.points import Point

Rank: TypeAlias = tuple[float, float, int]
"""Less is better. It ends with the point's id."""
NEVER: Rank = math.inf, math.inf, NOBODY

ALL = -1

_LEAF = 8
_X, _Y, _ID, _SCORE = range(4)


class Node(NamedTuple):
    start: int
    end: int
    west: float
    east: float
    south: float
    north: float
    oldest: int
    least_score: float
    most_score: float
    least_radius: float
    most_radius: float
    is_one_side: bool
    """Whether all its points have the `factions` of the first."""
    factions: tuple[str, ...]
    common: int
    """The index of one of those that all its points are in, or -1."""

    def gap(self, x: float, y: float) -> float:
        """The squared distance to its box, which none of its points can beat."""
        dx = max(self.west - x, x - self.east, 0.0)
        dy = max(self.south - y, y - self.north, 0.0)
        return dx * dx + dy * dy


class Wish(Protocol):
    """What a search is after. NEVER rules a point out, or all those of a node."""

    def rank(self, point: Point) -> Rank: ...

    def at_best(self, node: Node) -> Rank: ...


def grow(nodes: list[Node], points: list[Point], searches: int) -> None:
    """Fill an empty list with the nodes, and put the points in the tree's order."""
    # A level costs about as much as a few searches do, so few searches get a shallow tree.
    leaves = 1
    while 2 * leaves * _LEAF <= min(len(points), 2 * searches):
        leaves *= 2
    for index in range(2 * leaves - 1):
        start, end = 0, len(points)
        if index:
            parent = nodes[(index - 1) // 2]
            middle = (parent.start + parent.end) // 2
            start, end = (parent.start, middle) if index % 2 else (middle, parent.end)
        node = _summed_up(points, start, end)
        if index < leaves - 1:
            _halve(points, start, end, _widest(node))
        nodes.append(node)


def best(nodes: list[Node], points: list[Point], wish: Wish, most: int) -> list[Rank]:
    """The best few ranks in order, or ALL of them in no order."""
    found: list[Rank] = []
    worst, waiting, first_leaf = NEVER, [(0, (-math.inf, 0.0, 0))], len(nodes) // 2
    while waiting:
        index, hope = waiting.pop()
        # Down the likelier child each time. The other waits, and by then may be out of the running.
        while index < first_leaf and _beats(hope, worst):
            index = 2 * index + 1
            hope, other = wish.at_best(nodes[index]), wish.at_best(nodes[index + 1])
            is_second = _beats(other, hope)
            hope, other = (other, hope) if is_second else (hope, other)
            if _beats(other, worst):
                waiting.append((index + 1 - is_second, other))
            index += is_second
        if not _beats(hope, worst):
            continue
        for place in range(nodes[index].start, nodes[index].end):
            rank = wish.rank(points[place])
            if _beats(rank, worst):
                keep(found, rank, most)
                worst = found[most - 1] if len(found) == most else NEVER
    return found


def keep(found: list[Rank], rank: Rank, most: int) -> None:
    """Put a rank in its place among the best few, if it has one."""
    if not _beats(rank, found[most - 1] if len(found) == most else NEVER):
        return
    if len(found) != most:
        found.append(rank)
    free = len(found) - 1
    while most != ALL and free > 0 and _beats(rank, found[free - 1]):
        found[free], free = found[free - 1], free - 1
    found[free] = rank


def _beats(one: Rank, other: Rank) -> bool:
    if one[0] != other[0]:
        return one[0] < other[0]
    return one[1] < other[1] if one[1] != other[1] else one[2] < other[2]


def _summed_up(points: list[Point], start: int, end: int) -> Node:
    west = south = least_score = least_radius = math.inf
    east = north = most_score = most_radius = -math.inf
    oldest, is_one_side, factions, common = NOBODY, True, points[start].factions, -1
    for place in range(start, end):
        x, y, id, radius, score, own = points[place]
        west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
        least_score, most_score = min(least_score, score), max(most_score, score)
        least_radius, most_radius = min(least_radius, radius), max(most_radius, radius)
        oldest, is_one_side = min(oldest, id), is_one_side & (own == factions)
    for index, name in enumerate(factions):
        place = end if is_one_side else start
        while place < end and name in points[place].factions:
            place += 1
        common = index if place == end else common
    limits = least_score, most_score, least_radius, most_radius
    return Node(
        start, end, west, east, south, north, oldest, *limits, is_one_side, factions, common
    )


def _widest(node: Node) -> int:
    """Which of a point's fields to split a node by. On one spot, the best are kept together."""
    width, height = node.east - node.west, node.north - node.south
    if width == height == 0:
        return _SCORE if node.least_score < node.most_score else _ID
    return _X if width >= height else _Y


def _key(point: Point, field: int) -> float:
    place = point.x if field == _X else point.y
    return place if field < _ID else point.score if field == _SCORE else float(point.id)


def _halve(points: list[Point], start: int, end: int, field: int) -> None:
    """Quickselect: move those with less of a field to the first half of the range."""
    middle, low, high = (start + end) // 2, start, end - 1
    while low < high:
        # Scrambled, since points that come in rows and ranks defeat any regular choice.
        chosen = low + (low * 7919 + high * 104729 + 13) * 31337 % (high - low + 1)
        pivot, up, down = _key(points[chosen], field), low, high
        while up <= down:
            while _key(points[up], field) < pivot:
                up += 1
            while _key(points[down], field) > pivot:
                down -= 1
            if up <= down:
                points[up], points[down] = points[down], points[up]
                up, down = up + 1, down - 1
        low, high = up if down < middle else low, down if middle < up else high
