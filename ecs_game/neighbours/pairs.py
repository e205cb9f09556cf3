"""Every match of every seeker, or the first few, found on a grid of cells as wide as their reach.

The plane's cells are numbered line after line and folded onto a table about as long as the list of
points. A far cell may share a slot with a near one, which only adds points that are too far away.
With a limit, the table's order decides which pairs are kept, so saved games depend on its layout.
"""

import math
from typing import NamedTuple

from ecs_game.core.compiler.lanes import LANES, gather_within
from ecs_game.neighbours import tree
from ecs_game.neighbours.points import Point, is_somewhere, or_else, padded
from ecs_game.neighbours.tree import NEVER, Node, Rank

_FARTHEST_CELL = 2.0**40
_UNBOUNDED = math.inf, math.inf
_SAMPLE = 33
_FEW_SEEKERS = 64
_PATIENCE = 12
"""The points that a seeker with a limit may look at for each match that it is allowed."""


def overlapping_discs(discs: list[tuple[float, float, float]], limit: int) -> list[tuple[int, int]]:
    """The indexes of each two discs of x, y and radius that overlap, in order, the lower first.

    A disc looks for no more than `limit` that are smaller than itself.
    """
    points = []
    for index in range(len(discs)):
        x, y, radius = discs[index]
        if is_somewhere(x, y):
            points.append(Point(x, y, index, or_else(radius, -1.0)))
    found = [
        (min(one, other), max(one, other)) for one, other in matches(points, points, limit, True)
    ]
    for by_first in range(2):
        keys = [first if by_first else second for first, second in found]
        found = [found[index] for index in _sort_into_slots(keys, len(discs))[1]]
    return found


def matches(
    seekers: list[Point], points: list[Point], limit: int, are_discs: bool
) -> list[tuple[int, int]]:
    """The ids of a seeker and a point in its radius, or else of a smaller disc that it overlaps.

    The larger disc of a pair finds it, so that one giant does not widen everybody's search.
    """
    found: list[tuple[int, int]] = []
    # Seekers whose radii are within a factor of eight share a grid that suits them.
    classes, sizes = [], []
    for seeker in seekers if points else points:
        size = math.frexp(seeker.radius or 0.5)[1] // 3 if len(seekers) > _FEW_SEEKERS else 0
        sizes.append(size)
        if size not in classes:
            classes.append(size)
    for size in classes:
        alike = seekers
        if len(classes) > 1:
            alike = [seekers[index] for index in range(len(seekers)) if sizes[index] == size]
        radii = [
            alike[taken * (len(alike) - 1) // (_SAMPLE - 1)].radius for taken in range(_SAMPLE)
        ]
        _search(found, alike, points, _median(radii), limit, are_discs)
    return found


def _median(radii: list[float]) -> float:
    for index in range(len(radii)):
        below = above = 0
        for other in radii:
            below, above = below + (other < radii[index]), above + (other > radii[index])
        if max(below, above) <= len(radii) // 2:
            return radii[index]
    raise AssertionError("every list has a median")


def _search(
    found: list[tuple[int, int]],
    seekers: list[Point],
    points: list[Point],
    typical: float,
    limit: int,
    are_discs: bool,
) -> None:
    stretch, count = 2.0 if are_discs else 1.0, len(points)
    scale = 1 / min(typical * stretch if typical > 1e-9 else 1e-3, 1e100)
    slots = max(64, 1 << (2 * count - 1).bit_length())
    stride = int(math.sqrt(slots) * 1.618) | 1
    slot_of = [
        (_cell(each.y, scale) * stride + _cell(each.x, scale)) & slots - 1 for each in points
    ]
    starts, order = _sort_into_slots(slot_of, slots)
    xs, ys = [0.0] * (count + LANES), [0.0] * (count + LANES)
    placed, places = [], list(range(count + LANES))
    for place in range(count):
        x, y, id, radius, _, _ = points[order[place]]
        xs[place], ys[place] = x, y
        placed.append(Point(x, y, id, radius, float(place)))

    crowded, most = [], min(limit, count)
    near: list[int] = []
    # In the table's order, each seeker reads what the last one has brought into the cache.
    for seeker in placed if seekers is points else seekers:
        if not (is_somewhere(seeker.x, seeker.y) and seeker.radius >= 0):
            continue
        reach = padded(stretch * seeker.radius)
        left, bottom = _cell(seeker.x - reach, scale), _cell(seeker.y - reach, scale)
        cells = _cell(seeker.x + reach, scale) - left + 1
        lines = _cell(seeker.y + reach, scale) - bottom + 1
        # Lines that are far enough apart would share slots, and give a match twice.
        if cells > stride or lines * stride > slots:
            cells, lines = slots, 1
        corner, circle = bottom * stride + left, (seeker.x, seeker.y, reach * reach)
        patience = _PATIENCE * (most + 4)
        near.clear()
        for line in range(lines):
            first, rest = (corner + line * stride) & slots - 1, cells
            while rest > 0 and patience >= 0:
                last = min(first + rest, slots)
                start, end = starts[first], starts[last]
                run = start, min(end, start + patience)
                gather_within(near, (xs, ys, places), run, circle, _UNBOUNDED)
                first, rest, patience = 0, rest - (last - first), patience - (end - start)
        wish = _Matches(seeker, are_discs, float(starts[corner & slots - 1]), float(count))
        full = len(found) + most
        for place in near:
            if wish.accepts(placed[place]):
                found.append((seeker.id, placed[place].id))
                if len(found) == full:
                    break
        if patience < 0 and len(found) < full:
            crowded.append(wish)
            del found[full - most :]

    nodes: list[Node] = []
    if crowded:
        tree.grow(nodes, placed, len(crowded))
    for wish in crowded:
        for _, _, other in tree.best(nodes, placed, wish, most):
            found.append((wish.seeker.id, other))


def _sort_into_slots(slot_of: list[int], slots: int) -> tuple[list[int], list[int]]:
    """A stable counting sort: where each slot starts, and the indexes in order of slot."""
    starts, order, total = [0] * (slots + 1), [0] * len(slot_of), 0
    for slot in slot_of:
        starts[slot] += 1
    for slot in range(slots + 1):
        total += starts[slot]
        starts[slot] = total
    for index in range(len(slot_of) - 1, -1, -1):
        place = starts[slot_of[index]] - 1
        starts[slot_of[index]], order[place] = place, index
    return starts, order


def _cell(coordinate: float, scale: float) -> int:
    return math.floor(min(max(coordinate * scale, -_FARTHEST_CELL), _FARTHEST_CELL))


class _Matches(NamedTuple):
    """A point's score is its place in the table, which is read from `corner` on, and round."""

    seeker: Point
    are_discs: bool
    corner: float
    places: float

    def accepts(self, point: Point) -> bool:
        dx, dy = point.x - self.seeker.x, point.y - self.seeker.y
        squared, radius = dx * dx + dy * dy, self.seeker.radius
        if not self.are_discs:
            return (squared <= radius * radius) & (point.id != self.seeker.id)
        reach, is_real = radius + point.radius, point.radius >= 0
        return self._outranks(point.radius, point.id) & is_real & (squared < reach * reach)

    def rank(self, point: Point) -> Rank:
        if not self.accepts(point):
            return NEVER
        return point.score + (self.places if point.score < self.corner else 0.0), 0.0, point.id

    def at_best(self, node: Node) -> Rank:
        gap, reach = node.gap(self.seeker.x, self.seeker.y), self.seeker.radius
        if self.are_discs:
            reach += min(reach, node.most_radius)
            if gap >= reach * reach or not self._outranks(node.least_radius, node.oldest):
                return NEVER
        if gap > reach * reach:
            return NEVER
        if node.most_score < self.corner:
            return node.least_score + self.places, 0.0, 0
        return max(node.least_score, self.corner), 0.0, 0

    def _outranks(self, radius: float, id: int) -> bool:
        own = self.seeker.radius
        return (radius < own) | ((radius == own) & (id < self.seeker.id))
