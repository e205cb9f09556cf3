"""The inner loops, on `Ground`'s numbered cells."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from ecs_game.core.arrays import Bools, Floats, Ints
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import at_once

STEP_X = (0, 1, -1, 0, 0, 1, -1, 1, -1)
STEP_Y = (0, 0, 0, 1, -1, 1, 1, -1, -1)
"""The steps by number. Step 0 stays."""

_HALF_DIAGONAL = math.sqrt(2) / 2
_BUCKETS = 64
_LOOKAHEAD = 32


@compiled
@at_once
def spread(
    cost: Floats, stride: int, cheapest: float, goals: Ints, last: int
) -> tuple[Floats, NDArray[np.uint8]]:
    """Each cell's distance to the goals, and its first step. It may stop once `last` is settled.

    This is Dijkstra's search with Dial's queue: cells less than the cheapest step apart cannot
    improve each other, so they need no sorting. Those that fit no bucket wait in a heap.
    """
    distance, onward = np.full(len(cost), math.inf), np.zeros(len(cost), np.uint8)
    waiting = np.zeros(len(cost), np.bool_)
    room = 4 * (stride + len(cost) // stride) + len(goals)
    buckets, sizes = np.empty((_BUCKETS, room), np.int32), np.zeros(_BUCKETS, np.int64)
    far = [(math.inf, 0)]
    for index, goal in enumerate(goals):
        distance[goal], waiting[goal], buckets[0, index] = 0.0, True, goal
    sizes[0] = queued = len(goals)
    now, start, per_bucket = 0, 0.0, 1 / cheapest
    while queued or len(far) > 1:
        if not queued:
            start = far[0][0]
        if distance[last] < start:
            break
        index = 0
        while True:
            if index < sizes[now]:
                cell = int(buckets[now, index])
                index += 1
            elif len(far) > 1 and far[0][0] <= start + cheapest:
                cell = heapq.heappop(far)[1]
            else:
                break
            if not waiting[cell]:
                continue
            waiting[cell] = False
            here, own = distance[cell], cost[cell]
            better = _improvements(cost, distance, stride, cell)
            while better:
                step = (better & -better).bit_length()
                better &= better - 1
                other = cell - STEP_X[step] - STEP_Y[step] * stride
                total = here + (own + cost[other]) * (0.5 if step < 5 else _HALF_DIAGONAL)
                distance[other], onward[other], waiting[other] = total, step, True
                ahead = min(max((total - start) * per_bucket, 0.0), float(_BUCKETS))
                bucket = (now + int(ahead)) & (_BUCKETS - 1)
                if ahead < _BUCKETS and sizes[bucket] < room:
                    buckets[bucket, sizes[bucket]] = other
                    sizes[bucket] += 1
                    queued += 1
                else:
                    heapq.heappush(far, (total, other))
        queued -= sizes[now]
        sizes[now] = 0
        now, start = (now + 1) & (_BUCKETS - 1), start + cheapest
    return distance, onward


@compiled
def _improvements(cost: Floats, distance: Floats, stride: int, cell: int) -> int:
    """A bit for each step, from step 1, by which a neighbour gets here sooner than it did.

    It is written with no loop and no choice, as the CPU could guess neither.
    """
    here, own, low, high = distance[cell], cost[cell], cell - stride, cell + stride

    def gains(other: int, half_length: float) -> bool:
        return bool(here + (own + cost[other]) * half_length < distance[other])

    left, right = cost[cell - 1] < math.inf, cost[cell + 1] < math.inf
    below, above = cost[low] < math.inf, cost[high] < math.inf
    return int(
        gains(cell - 1, 0.5)
        | gains(cell + 1, 0.5) << 1
        | gains(low, 0.5) << 2
        | gains(high, 0.5) << 3
        | (gains(low - 1, _HALF_DIAGONAL) & left & below) << 4
        | (gains(low + 1, _HALF_DIAGONAL) & right & below) << 5
        | (gains(high - 1, _HALF_DIAGONAL) & left & above) << 6
        | (gains(high + 1, _HALF_DIAGONAL) & right & above) << 7
    )


@compiled
def straight(
    cost: Floats, stride: int, cheapest: float, near: int, cells: Ints, goals: Ints
) -> Bools:
    """Whether nothing beats the straight way to each goal, or, `near` it, nothing much can."""
    answers = np.empty(len(cells), np.bool_)
    for index in range(len(cells)):
        cell, goal, limit = cells[index], goals[index], cheapest
        dx, dy = goal % stride - cell % stride, goal // stride - cell // stride
        if max(abs(dx), abs(dy)) <= near:
            limit = max(cost[cell], cost[goal] if cost[goal] < math.inf else 0.0)
        answers[index] = limit < math.inf and _no_dearer(cost, stride, cell, dx, dy, limit)
    return answers


@compiled
def waypoints(cost: Floats, stride: int, onward: NDArray[np.uint8], cells: Ints) -> Ints:
    """For each cell, one well along its path that it can make straight for, or -1 with no path."""
    found, path = np.full(len(cells), -1, np.int64), np.empty(_LOOKAHEAD + 1, np.int64)
    for index in range(len(cells)):
        cell = path[0] = cells[index]
        length = 0
        while length < _LOOKAHEAD and onward[path[length]]:
            step = int(onward[path[length]])
            following = path[length] + STEP_X[step] + STEP_Y[step] * stride
            if length and not cost[following] == cost[path[length]] == cost[cell]:
                break
            length += 1
            path[length] = following
        while length:
            aim = path[length]
            dx, dy = aim % stride - cell % stride, aim // stride - cell // stride
            if length == 1 or _no_dearer(cost, stride, cell, dx, dy, cost[cell]):
                found[index] = aim
                break
            length = length * 2 // 3
    return found


@compiled
def _no_dearer(cost: Floats, stride: int, cell: int, dx: int, dy: int, limit: float) -> bool:
    """Whether each cell that this whole one sweeps on its way, bar the last, is within `limit`."""
    long, short = abs(dx), abs(dy)
    along, across = 1 if dx > 0 else -1, stride if dy > 0 else -stride
    if long < short:
        long, short, along, across = short, long, across, along
    end = cell + dx + dy * stride
    # The line's own offset across, in whole cells, at the column before and the one it is in.
    before = within = remainder = 0
    for column in range(long + 1):
        after = within
        if column < long:
            remainder += short
            if remainder >= long:
                after, remainder = after + across, remainder - long
        swept, last = cell + before, cell + after + (across if remainder else 0)
        while True:
            if cost[swept] > limit and swept != end:
                return False
            if swept == last:
                break
            swept += across
        cell, before, within = cell + along, within, after
    return True
