"""Where the nodes of a world's networks are drawn. It is no part of the world's state."""

import math
import weakref
from typing import Any

import numpy as np

from ecs_game import Floats, InputError, Ints, World
from ecs_game.components import Bounds, Position
from ecs_game.core import tooling
from ecs_game.core.errors import warn
from ecs_game.extras import require
from ecs_game.networks import Network

MOST_LAID_OUT = 1000
"""networkx weighs every pair of nodes, and beyond this the first frame would be long in coming."""
_SPACING = 4.5
"""Between nodes, on average, in a world with no Bounds."""
_GRAVITY = 0.08
"""Enough to keep lone nodes near the rest, and too little to press clusters together."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_LAYOUTS: "weakref.WeakKeyDictionary[World, _Layout]" = weakref.WeakKeyDictionary()


def networks_in(world: World) -> list[Network]:
    found = [each for each in tooling.state(world).resources.values() if isinstance(each, Network)]
    return sorted(found, key=lambda network: type(network).__name__)


def node_places(world: World) -> tuple[Ints, Floats, Floats]:
    """The ids of the nodes of the world's networks, oldest first, and the x and y of each.

    That is its Position if it has one, and otherwise a place in a layout, for looks alone.
    """
    networks = networks_in(world)
    ids = np.unique(np.concatenate([np.zeros(0, np.int64), *(n.entities() for n in networks)]))
    x, y, placed = np.zeros(len(ids)), np.zeros(len(ids)), world.has(ids, Position)
    rows = world.rows_of(ids[placed])
    x[placed], y[placed] = world.column(Position.x)[rows], world.column(Position.y)[rows]
    if len(free := ids[~placed]):
        layout = _LAYOUTS.setdefault(world, _Layout())
        size = (world[Bounds].width, world[Bounds].height) if Bounds in world else None
        spots = layout.spots(free, networks)
        x[~placed], y[~placed] = ((0.5 + 0.47 * spots) * (size or layout.side)).T
    return ids, x, y


class _Layout:
    """Nodes keep their spots, from -1 to 1, until a third of the network has changed."""

    def __init__(self) -> None:
        self.side = _SPACING
        self._spots: dict[int, Any] = {}
        self._laid_out: set[object] = set()
        """The nodes and links as they then were."""

    def spots(self, ids: Ints, networks: list[Network]) -> Floats:
        if len(ids) > MOST_LAID_OUT:
            self.side = _SPACING * math.sqrt(len(ids))
            return _on_a_spiral(len(ids))
        nodes: list[int] = ids.tolist()
        links = [pair for network in networks for pair in _links_among(ids, network)]
        now: set[object] = {*nodes, *links}
        if 3 * len(now ^ self._laid_out) > len(self._laid_out):
            self._lay_out(nodes, links)
            self._laid_out, self.side = now, _SPACING * math.sqrt(len(nodes) + 4)
        for node in [node for node in nodes if node not in self._spots]:
            self._put_by_its_neighbours(node, links)
        self._spots = {node: self._spots[node] for node in nodes}
        return np.array(list(self._spots.values()))

    def _lay_out(self, nodes: list[int], links: list[tuple[int, int]]) -> None:
        start = dict(zip(nodes, _on_a_spiral(len(nodes)), strict=True))
        try:
            networkx = require("networkx", "networks")
        except InputError as error:
            warn(f"the network's nodes are drawn on a spiral, not laid out: {error}")
            self._spots = start
            return
        (graph := networkx.Graph()).add_nodes_from(nodes)
        graph.add_edges_from(links)
        if len(nodes) > 2:
            start = networkx.forceatlas2_layout(
                graph, start, gravity=_GRAVITY, strong_gravity=True, seed=0
            )
        self._spots = networkx.rescale_layout_dict(start)

    def _put_by_its_neighbours(self, node: int, links: list[tuple[int, int]]) -> None:
        others = [a if b == node else b for a, b in links if node in (a, b)]
        known = [self._spots[other] for other in others if other in self._spots]
        away = np.array([math.cos(node * _GOLDEN_ANGLE), math.sin(node * _GOLDEN_ANGLE)])
        spot = np.mean(known, axis=0) + away * _SPACING / self.side if known else away
        self._spots[node] = spot.clip(-1, 1)


def _links_among(ids: Ints, network: Network) -> list[tuple[int, int]]:
    a, b, _ = network.links()
    among = np.isin(a, ids) & np.isin(b, ids)
    return list(zip(a[among].tolist(), b[among].tolist(), strict=True))


def _on_a_spiral(count: int) -> Floats:
    """Evenly over a disc, as a sunflower's seeds are."""
    radii, angles = np.sqrt(np.arange(count) / count), np.arange(count) * _GOLDEN_ANGLE
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
