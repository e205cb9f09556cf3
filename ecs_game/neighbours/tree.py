"""A k-d tree, for the nearest searches that a grid does badly: crowds, long reaches and scores.

Each node knows its box, its lowest score, its oldest row and what its points' sides have in common,
so a search passes over whole crowds of allies, and over thousands of points on one spot.
"""

from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.neighbours.halving import halve
from ecs_game.neighbours.plane import Plane, Points
from ecs_game.neighbours.sides import Sides
from ecs_game.neighbours.signatures import (
    Codes,
    FloatRows,
    IntRows,
    OutFloats,
    OutInts,
    inlined,
    kernel,
    signed,
)

_LEAF = 8
_LEFT, _RIGHT, _BOTTOM, _TOP, _SCORE = range(5)
_START, _END, _OLDEST, _SIDE = range(4)
_MIXED = -1
_NO_SCORES = np.zeros(1)


def nearest(
    plane: Plane,
    seekers: Ints,
    reach: Floats,
    points: Points,
    scores: Floats | None,
    side: Codes,
    sides: Sides,
    allied: bool | None,
) -> Ints:
    """Each seeker's best row, or -1. It reorders the points' x and y."""
    xs, ys, rows = points[0], points[1], points[2].copy()
    # A level costs about as much as a few seekers do, so few seekers get a shallow tree.
    leaves = 1
    while 2 * leaves * _LEAF <= min(len(rows), len(seekers)) and len(rows) > 64:
        leaves *= 2
    bits = sides.bits.view(np.int64)
    bounds, facts = np.empty((2 * leaves, 5)), np.empty((2 * leaves, 4), np.int64)
    common = np.empty((2 * leaves, bits.shape[1]), np.int64)
    tree = bounds, facts, common, xs, ys, rows, _NO_SCORES if scores is None else scores, side, bits
    _build(*tree)
    found, stack = np.empty(len(seekers), np.int64), np.empty(64, np.int64)
    wanted = -1 if allied is None else int(allied)
    _search(found, stack, seekers, plane.x, plane.y, reach, sides.united, wanted, *tree)
    return found


@kernel
def _build(
    bounds: FloatRows,
    facts: IntRows,
    common: IntRows,
    xs: OutFloats,
    ys: OutFloats,
    rows: OutInts,
    scores: Floats,
    side: Codes,
    bits: IntRows,
) -> None:
    """Node n has the children 2n and 2n + 1. The points are put in the tree's order."""
    leaves = len(facts) // 2
    facts[1, _START], facts[1, _END] = 0, len(rows)
    for node in range(1, 2 * leaves):
        start, end = facts[node, _START], facts[node, _END]
        left, right, bottom, top, score = np.inf, -np.inf, np.inf, -np.inf, np.inf
        oldest, only_side = rows[start], signed(side[rows[start]])
        for place in range(start, end):
            left, right = min(left, xs[place]), max(right, xs[place])
            bottom, top = min(bottom, ys[place]), max(top, ys[place])
            row = rows[place]
            score, oldest = min(score, scores[min(row, len(scores) - 1)]), min(oldest, row)
            only_side = only_side if side[row] == only_side else _MIXED
        for word in range(bits.shape[1]):
            common[node, word] = bits[side[oldest], word]
            for place in range(start, end):
                common[node, word] &= bits[side[rows[place]], word]
        bounds[node, _LEFT], bounds[node, _RIGHT] = left, right
        bounds[node, _BOTTOM], bounds[node, _TOP], bounds[node, _SCORE] = bottom, top, score
        facts[node, _OLDEST], facts[node, _SIDE] = oldest, only_side
        if node < leaves:
            wide = right - left >= top - bottom
            halve(xs if wide else ys, ys if wide else xs, rows, start, end)
            facts[2 * node, _START], facts[2 * node + 1, _END] = start, end
            facts[2 * node, _END] = facts[2 * node + 1, _START] = (start + end) // 2


@inlined
def _meet(bits: Any, one: int, other_bits: Any, other: int) -> bool:
    met = False
    for word in range(bits.shape[1]):
        met |= bits[one, word] & other_bits[other, word] != 0
    return met


@inlined
def _at_best(bounds: Floats, facts: Ints, node: int, x: float, y: float) -> Any:
    """A rank (score, squared distance, row) that none of the node's points can beat."""
    dx = max(max(bounds[node, _LEFT] - x, x - bounds[node, _RIGHT]), 0.0)
    dy = max(max(bounds[node, _BOTTOM] - y, y - bounds[node, _TOP]), 0.0)
    return bounds[node, _SCORE], dx * dx + dy * dy, facts[node, _OLDEST]


@inlined
def _beats(one: Any, other: Any) -> bool:
    if one[0] != other[0]:
        return bool(one[0] < other[0])
    return bool(one[1] < other[1] or (one[1] == other[1] and one[2] < other[2]))


@kernel
def _search(
    found: OutInts,
    stack: OutInts,
    seekers: Ints,
    x: Floats,
    y: Floats,
    reach: Floats,
    united: Bools,
    wanted: int,
    bounds: FloatRows,
    facts: IntRows,
    common: IntRows,
    xs: Floats,
    ys: Floats,
    rows: Ints,
    scores: Floats,
    side: Codes,
    bits: IntRows,
) -> None:
    """`wanted` is 1 for allies, 0 for enemies and -1 for anyone."""
    leaves = len(facts) // 2
    for index in range(len(seekers)):
        seeker, found[index] = seekers[index], -1
        own_x, own_y, own = x[seeker], y[seeker], signed(side[seeker])
        radius = reach[min(seeker, len(reach) - 1)]
        if not radius >= 0 or own_x - own_x != own_y - own_y:
            continue
        best = np.inf, np.inf, len(x)
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            hope = _at_best(bounds, facts, node, own_x, own_y)
            if hope[1] > radius * radius or not _beats(hope, best):
                continue
            only_side = facts[node, _SIDE]
            all_allies = (only_side == own and united[own]) or _meet(bits, own, common, node)
            if all_allies if wanted == 0 else wanted == 1 and only_side >= 0 and not all_allies:
                continue
            if node < leaves:
                first = _at_best(bounds, facts, 2 * node, own_x, own_y)
                likelier = 2 * node + _beats(
                    _at_best(bounds, facts, 2 * node + 1, own_x, own_y), first
                )
                stack[depth], stack[depth + 1] = likelier ^ 1, likelier
                depth += 2
                continue
            for place in range(facts[node, _START], facts[node, _END]):
                dx, dy, row = xs[place] - own_x, ys[place] - own_y, rows[place]
                rank = scores[min(row, len(scores) - 1)], dx * dx + dy * dy, row
                if _beats(rank, best) and rank[1] <= radius * radius and row != seeker:
                    other = signed(side[row])
                    ally = (other == own and united[own]) or _meet(bits, own, bits, other)
                    if wanted < 0 or ally == wanted:
                        best = rank
        if best[2] < len(x):
            found[index] = best[2]
