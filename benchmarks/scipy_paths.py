"""SciPy's Dijkstra, on the graph that the manual describes."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra


def graph_of(cost):
    height, width = cost.shape
    padded = np.pad(cost, 1, constant_values=np.inf)
    numbers = np.arange(cost.size).reshape(cost.shape)
    weights, starts, ends = [], [], []

    def shifted(dx, dy):
        return padded[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    for dx, dy in [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]:
        weight = math.sqrt(dx * dx + dy * dy) * (cost + shifted(dx, dy)) / 2
        allowed = np.isfinite(weight + shifted(dx, 0) + shifted(0, dy))
        weights.append(weight[allowed])
        starts.append(numbers[allowed])
        ends.append(numbers[allowed] + dy * width + dx)
    places = np.concatenate(starts).astype(np.int32), np.concatenate(ends).astype(np.int32)
    return csr_array((np.concatenate(weights), places), shape=(cost.size, cost.size))


def scipy_distances(cost, goals, graph=None):
    sources = [y * cost.shape[1] + x for x, y in goals]
    graph = graph_of(cost) if graph is None else graph
    return dijkstra(graph, indices=sources, min_only=True).reshape(cost.shape)
