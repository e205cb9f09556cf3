"""A k-d tree, for the nearest searches that a grid does badly: crowds, long reaches and scores.

Each node knows its box, its lowest score, its oldest row and what its points' sides have in common,
so a search passes over whole crowds of allies, and over thousands of points on one spot.
"""

from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints
from ecs_game.core.compiler.kernels import helper, inlined, jit

_LEAF = 8
_LEFT, _RIGHT, _BOTTOM, _TOP, _SCORE = range(5)
_START, _END, _OLDEST, _SIDE = range(4)
_MIXED = -1


@helper
def _halve(keys: Floats, others: Floats, rows: Ints, start: int, end: int) -> None:
    """Quickselect: move the points with the lower keys to the first half of the range."""
    middle, low, high = (start + end) // 2, start, end - 1
    while low < high:
        # Scrambled, since points that come in rows and ranks defeat any regular choice.
        pivot = keys[low + (low * 7919 + high * 104729 + 13) * 31337 % (high - low + 1)]
        up, down = low, high
        while up <= down:
            while keys[up] < pivot:
                up += 1
            while keys[down] > pivot:
                down -= 1
            if up <= down:
                keys[up], keys[down] = keys[down], keys[up]
                others[up], others[down] = others[down], others[up]
                rows[up], rows[down] = rows[down], rows[up]
                up, down = up + 1, down - 1
        low, high = up if down < middle else low, down if middle < up else high


@helper
def _build(
    xs: Floats, ys: Floats, rows: Ints, leaves: int, scores: Floats, side: Any, bits: Any
) -> Any:
    """Node n has the children 2n and 2n + 1. The points are put in the tree's order."""
    bounds, facts = np.empty((2 * leaves, 5)), np.empty((2 * leaves, 4), np.int64)
    common = np.empty((2 * leaves, bits.shape[1]), np.uint64)
    facts[1, _START], facts[1, _END] = 0, len(rows)
    for node in range(1, 2 * leaves):
        start, end = facts[node, _START], facts[node, _END]
        left, right, bottom, top, score = np.inf, -np.inf, np.inf, -np.inf, np.inf
        oldest, only_side = rows[start], int(side[rows[start]])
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
            _halve(xs if wide else ys, ys if wide else xs, rows, start, end)
            facts[2 * node, _START], facts[2 * node + 1, _END] = start, end
            facts[2 * node, _END] = facts[2 * node + 1, _START] = (start + end) // 2
    return bounds, facts, common


@inlined
def _meet(bits: Any, one: int, other_bits: Any, other: int) -> bool:
    met = False
    for word in range(bits.shape[1]):
        met |= bits[one, word] & other_bits[other, word] != 0
    return met


@inlined
def _at_best(bounds: Floats, facts: Ints, node: int, x: float, y: float) -> Any:
    """A rank (score, squared distance, row) that none of the node's points can beat."""
    dx = max(bounds[node, _LEFT] - x, x - bounds[node, _RIGHT], 0.0)
    dy = max(bounds[node, _BOTTOM] - y, y - bounds[node, _TOP], 0.0)
    return bounds[node, _SCORE], dx * dx + dy * dy, facts[node, _OLDEST]


@jit
def nearest(
    seekers: Ints,
    x: Floats,
    y: Floats,
    reach: Floats,
    xs: Floats,
    ys: Floats,
    rows: Ints,
    scores: Floats,
    side: Any,
    united: Bools,
    bits: Any,
    wanted: int,
) -> Ints:
    """Each seeker's best row, or -1. `wanted` is 1 for allies, 0 for enemies and -1 for anyone."""
    found = np.full(len(seekers), -1)
    if not len(rows):
        return found
    # A level costs about as much as a few seekers do, so few seekers get a shallow tree.
    leaves = 1
    while 2 * leaves * _LEAF <= min(len(rows), len(seekers)) and len(rows) > 64:
        leaves *= 2
    bounds, facts, common = _build(xs, ys, rows, leaves, scores, side, bits)
    stack = np.empty(64, np.int64)

    for index, seeker in enumerate(seekers):
        own_x, own_y, own = x[seeker], y[seeker], side[seeker]
        radius = reach[min(seeker, len(reach) - 1)]
        if not radius >= 0 or own_x - own_x != own_y - own_y:
            continue
        best = np.inf, np.inf, len(x)
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            hope = _at_best(bounds, facts, node, own_x, own_y)
            if hope[1] > radius * radius or not hope < best:
                continue
            only_side = facts[node, _SIDE]
            all_allies = (only_side == own and united[own]) or _meet(bits, own, common, node)
            if all_allies if wanted == 0 else wanted == 1 and only_side >= 0 and not all_allies:
                continue
            if node < leaves:
                first = _at_best(bounds, facts, 2 * node, own_x, own_y)
                likelier = 2 * node + (_at_best(bounds, facts, 2 * node + 1, own_x, own_y) < first)
                stack[depth], stack[depth + 1] = likelier ^ 1, likelier
                depth += 2
                continue
            for place in range(facts[node, _START], facts[node, _END]):
                dx, dy, row = xs[place] - own_x, ys[place] - own_y, rows[place]
                rank = scores[min(row, len(scores) - 1)], dx * dx + dy * dy, row
                if rank < best and rank[1] <= radius * radius and row != seeker:
                    ally = (side[row] == own and united[own]) or _meet(bits, own, bits, side[row])
                    if wanted < 0 or ally == wanted:
                        best = rank
        if best[2] < len(x):
            found[index] = best[2]
    return found
