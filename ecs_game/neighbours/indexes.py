"""The two indexes behind `Nearby`, built with NumPy. Both follow the points, however they clump."""

import functools
import math
from typing import TypeAlias

import numpy as np

from ecs_game import Floats, Ints

FloatTable: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.float64]]
IntTable: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.int64]]

BANDS = 64
WORD = 63
"""Bits in a word of a set: one short of the sign, so that Python and machine code agree."""
LEAF = 16


def edges_of(points: FloatTable) -> FloatTable:
    """Where to cut each axis into bands of as many points. Those at nan sort last."""
    ordered = points.copy()
    ordered.sort()
    return ordered.take(_ranks(points.shape[1]), axis=1)


def tree_of(points: FloatTable) -> tuple[FloatTable, FloatTable]:
    """A k-d tree: a box for each node, and the rows x, y and index of the points, leaf by leaf.

    Node n has the children 2n and 2n + 1. A box is west, south, east, north and its least index.
    """
    kept = np.flatnonzero(np.isfinite(points).all(axis=0))
    depth = (max(len(kept) - 1, 0) // LEAF).bit_length()
    each = max(-(-len(kept) >> depth), 1)
    # The slots to spare are at nan, which is near to nothing, and are younger than any point.
    spare = np.array([[math.nan], [math.nan], [points.shape[1]]])
    nodes = spare.repeat(each << depth, axis=1)
    nodes[:2, : len(kept)], nodes[2, : len(kept)] = points[:, kept], kept
    for level in range(depth):
        x, y, _ = nodes.reshape(3, 1 << level, -1)
        wide = _extent(x) >= _extent(y)
        keys = np.asarray(np.where(wide[:, None], x, y))
        order = keys.argpartition(keys.shape[1] // 2)
        order += np.arange(0, keys.size, keys.shape[1])[:, None]
        nodes = nodes.take(order.ravel(), axis=1)

    leaves = spare.repeat(LEAF << depth, axis=1).reshape(3, -1, LEAF)
    leaves[:, :, :each] = nodes.reshape(3, -1, each)
    by_slot = nodes.reshape(3, -1, each).T
    boxes = np.zeros((2 << depth, 5))
    boxes[1 << depth :, [0, 1, 4]] = np.fmin.reduce(by_slot)
    boxes[1 << depth :, 2:4] = np.fmax.reduce(by_slot[:, :, :2])
    for level in reversed(range(depth)):
        children, parents = boxes[2 << level : 4 << level], boxes[1 << level : 2 << level]
        np.fmin(children[::2], children[1::2], out=parents)
        np.fmax(children[::2, 2:4], children[1::2, 2:4], out=parents[:, 2:4])
    return boxes, leaves.reshape(3, -1)


def _extent(values: FloatTable) -> Floats:
    with np.errstate(over="ignore"):
        extent: Floats = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    return extent


@functools.lru_cache(maxsize=64)
def _ranks(count: int) -> Ints:
    return np.arange(BANDS) * count // BANDS
