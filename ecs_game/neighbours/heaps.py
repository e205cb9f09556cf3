"""The first few matches in the grid's order, for seekers who would scan whole heaps to find them.

Each slot gets a k-d tree. A node knows its box, its smallest disc and its earliest place in the
grid, so a search passes over what is out of reach, too large, or later than the matches in hand.
"""

import numpy as np

from ecs_game import Floats, Ints
from ecs_game.neighbours.cells import matches, runs_around
from ecs_game.neighbours.halving import halve
from ecs_game.neighbours.signatures import (
    FloatRows,
    Indices,
    IntRows,
    OutFloats,
    OutInts,
    inlined,
    kernel,
    signed,
)

_LEAF = 16
_LEFT, _RIGHT, _BOTTOM, _TOP, _LEAST_RADIUS, _MOST_RADIUS = range(6)
_START, _END, _EARLIEST, _LEAST_ROW, _CHILD = range(5)
_LAST = 2**62


def pairs(
    seekers: Ints,
    x: Floats,
    y: Floats,
    radii: Floats,
    points: FloatRows,
    starts: Indices,
    scale: float,
    stride: int,
    discs: bool,
    limit: int,
) -> Ints:
    """What the plain scan would give."""
    count = int(starts[-1])
    nodes = np.count_nonzero(np.diff(starts)) + 4 * count // _LEAF
    bounds, facts = np.empty((nodes, 6)), np.empty((nodes, 5), np.int64)
    roots, places = np.empty(len(starts), np.int64), np.arange(count)
    xs, ys, rows = points[0], points[1], points[2].astype(np.int64)
    trees = xs, ys, places, bounds, facts, roots, rows, radii, starts
    _build(*trees)
    # Seekers who stand together read the same nodes, which are then in the processor's cache.
    with np.errstate(all="ignore"):
        seekers = seekers[np.argsort(np.floor(8 * scale * y[seekers]) * 1024 + scale * x[seekers])]
    found, stack = np.empty(len(seekers) * limit, np.int64), np.empty(64, np.int64)
    return found[: _search(found, stack, seekers, x, y, scale, stride, discs, limit, *trees)]


@kernel
def _build(
    xs: OutFloats,
    ys: OutFloats,
    places: OutInts,
    bounds: FloatRows,
    facts: IntRows,
    roots: OutInts,
    rows: Ints,
    radii: Floats,
    starts: Indices,
) -> None:
    """The points are put in the trees' order. `rows` goes by their places before that."""
    node = nodes = 0
    for slot in range(len(starts) - 3):
        roots[slot] = -1
        if starts[slot] < starts[slot + 1]:
            facts[nodes, _START], facts[nodes, _END] = starts[slot], starts[slot + 1]
            roots[slot], nodes = nodes, nodes + 1
        while node < nodes:
            start, end = facts[node, _START], facts[node, _END]
            left, right, bottom, top = np.inf, -np.inf, np.inf, -np.inf
            least, most, least_row, earliest = np.inf, 0.0, _LAST, _LAST
            for at in range(start, end):
                left, right = min(left, xs[at]), max(right, xs[at])
                bottom, top = min(bottom, ys[at]), max(top, ys[at])
                row, earliest = rows[places[at]], min(earliest, places[at])
                radius = radii[min(row, len(radii) - 1)]
                most = max(most, radius)
                if radius < least or (radius == least and row < least_row):
                    least, least_row = radius, row
            bounds[node, _LEFT], bounds[node, _RIGHT] = left, right
            bounds[node, _BOTTOM], bounds[node, _TOP] = bottom, top
            bounds[node, _LEAST_RADIUS], bounds[node, _MOST_RADIUS] = least, most
            facts[node, _EARLIEST], facts[node, _LEAST_ROW] = earliest, least_row
            facts[node, _CHILD] = nodes if end - start > _LEAF else 0
            if end - start > _LEAF:
                wide = right - left >= top - bottom
                halve(xs if wide else ys, ys if wide else xs, places, start, end)
                facts[nodes, _START], facts[nodes + 1, _END] = start, end
                facts[nodes, _END] = facts[nodes + 1, _START] = (start + end) // 2
                nodes += 2
            node += 1


@inlined
def _may_match(
    bounds: FloatRows,
    facts: IntRows,
    node: int,
    seeker: int,
    x: float,
    y: float,
    radius: float,
    discs: bool,
) -> bool:
    dx = max(max(bounds[node, _LEFT] - x, x - bounds[node, _RIGHT]), 0.0)
    dy = max(max(bounds[node, _BOTTOM] - y, y - bounds[node, _TOP]), 0.0)
    reach, least, smaller = radius, bounds[node, _LEAST_RADIUS], True
    if discs:
        reach += min(radius, bounds[node, _MOST_RADIUS])
        smaller = least < radius or (least == radius and facts[node, _LEAST_ROW] < seeker)
    squared = dx * dx + dy * dy
    return smaller and bool(squared < reach * reach or (squared == reach * reach and not discs))


@kernel
def _search(
    found: OutInts,
    stack: OutInts,
    seekers: Ints,
    x: Floats,
    y: Floats,
    scale: float,
    stride: int,
    discs: bool,
    limit: int,
    xs: Floats,
    ys: Floats,
    places: Ints,
    bounds: FloatRows,
    facts: IntRows,
    roots: Ints,
    rows: Ints,
    radii: Floats,
    starts: Indices,
) -> int:
    slots, last, total = len(starts) - 3, len(radii) - 1, 0
    for index in range(len(seekers)):
        seeker, stop = seekers[index], total + limit
        own_x, own_y, radius = x[seeker], y[seeker], radii[min(seeker, last)]
        reach = 2 * radius if discs else radius
        first, cells, lines = runs_around(own_x, own_y, reach, scale, stride, slots)
        for cell in range(cells * lines):
            # A slot's matches are kept as places, in order, and the latest makes way for a better.
            stack[0] = roots[(first + cell // cells * stride + cell % cells) & (slots - 1)]
            depth, from_slot, latest = signed(stack[0] >= 0), total, _LAST
            while depth:
                depth -= 1
                node = stack[depth]
                if facts[node, _EARLIEST] > latest or not _may_match(
                    bounds, facts, node, seeker, own_x, own_y, radius, discs
                ):
                    continue
                child = facts[node, _CHILD]
                if child:
                    earlier = signed(facts[child + 1, _EARLIEST] < facts[child, _EARLIEST])
                    stack[depth], stack[depth + 1] = child + 1 - earlier, child + earlier
                    depth += 2
                    continue
                for at in range(facts[node, _START], facts[node, _END]):
                    place = places[at]
                    if place > latest:
                        continue
                    dx, dy, row = xs[at] - own_x, ys[at] - own_y, rows[place]
                    if matches(
                        dx * dx + dy * dy, seeker, radius, row, radii[min(row, last)], discs
                    ):
                        total = min(total + 1, stop)
                        free = total - 1
                        while free > from_slot and found[free - 1] > place:
                            found[free] = found[free - 1]
                            free -= 1
                        found[free] = place
                        latest = found[stop - 1] if total == stop else _LAST
            for at in range(from_slot, total):
                found[at] = seeker << 32 | rows[found[at]]
            if total == stop:
                break
    return total
