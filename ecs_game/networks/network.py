"""The network. Its methods for one entity or link are written in the language of compiled systems.

Node `n` has two lists: `2 * n` for its neighbours, and `2 * n + 1` for those who link to it, which
only a directed network uses.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ecs_game.core.arrays import Floats, Ints, is_whole
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import in_python, rehearsal_of
from ecs_game.core.errors import MissingError
from ecs_game.core.running.holders import HoldsEntities
from ecs_game.core.storage.table import as_ids
from ecs_game.extras import require
from ecs_game.networks.adjacency import FIRST, LENGTH, OTHER, Adjacency
from ecs_game.networks.nodes import Nodes


@dataclass(eq=False)
class Network(HoldsEntities):
    """A resource of links between entities. For a second relation, make a subclass.

    Every change is seen at once. A despawned entity loses its links when it leaves the world.
    """

    directed: bool = False
    _nodes: Nodes = field(init=False, repr=False)
    _adjacency: Adjacency = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.directed not in (False, True):
            raise TypeError(
                f"Network takes directed=True or False, not a {type(self.directed).__name__}; "
                "for a graph, use Network.from_networkx(graph, entities)"
            )
        self.directed, self._nodes, self._adjacency = bool(self.directed), Nodes(), Adjacency(2)
        self._seek_world()

    # One link

    def link(self, a: int, b: int, weight: float = 1.0) -> None:
        """Link `a` to `b`. If they are linked already, only the weight changes."""
        weight = float(weight)
        one, other = self._nodes.find(a), self._nodes.find(b)
        if not (one and other):
            self._admit(a, b)
            one, other = self._nodes.find(a), self._nodes.find(b)
        self._adjacency.put(2 * one, int(b), weight)
        self._adjacency.put(2 * other + int(self.directed), int(a), weight)

    def unlink(self, a: int, b: int) -> None:
        """Take away the link from `a` to `b`, if there is one."""
        self._adjacency.drop(2 * self._nodes.find(a), int(b))
        self._adjacency.drop(2 * self._nodes.find(b) + int(self.directed), int(a))

    def linked(self, a: int, b: int) -> bool:
        """Whether there is a link from `a` to `b`."""
        return self._adjacency.find(2 * self._nodes.find(a), int(b)) != 0

    def weight(self, a: int, b: int) -> float:
        """That of the link from `a` to `b`. Raises MissingError if there is none."""
        entry = self._adjacency.find(2 * self._nodes.find(a), int(b))
        if not entry:
            raise MissingError(f"entity {a} has no link to entity {b}")
        return float(self._adjacency.weights[entry])

    # One entity

    def __contains__(self, entity: int) -> bool:
        """Whether an entity is a node: it has been added or linked, and not despawned."""
        return self._nodes.find(entity) != 0

    def neighbours(self, entity: int) -> list[int]:
        """The entities that it links to, the oldest link first."""
        return self._adjacency.others(2 * self._nodes.find(entity))

    def incoming(self, entity: int) -> list[int]:
        """The entities that link to it, the oldest link first."""
        return self._adjacency.others(2 * self._nodes.find(entity) + int(self.directed))

    def degree(self, entity: int) -> int:
        """How many `neighbours` it has."""
        return int(self._adjacency.lists[2 * self._nodes.find(entity), LENGTH])

    # Many at once

    def add(self, entities: ArrayLike) -> None:
        """Make nodes of an entity or an array of them, so that they count even with no links."""
        ids, nodes = _ids(entities), self._nodes
        new = np.sort(ids)
        new = new[np.diff(new, prepend=-1) != 0]
        new = new[nodes.find_many(new) == 0]
        self._seek_world()
        self._world_roster.require_all(new)
        if (lacking := np.count_nonzero(nodes.entities) + len(new) + 1 - len(nodes.entities)) > 0:
            self._grow(int(lacking))
        nodes.enter_many(new)

    def link_many(self, a: ArrayLike, b: ArrayLike, weight: ArrayLike = 1.0) -> None:
        """As `link` for each pair in turn. Each argument is an array, or one value for all."""
        given = _ids(a), _ids(b), np.asarray(weight, float)
        try:
            a, b, weights = np.broadcast_arrays(*given)
        except ValueError:
            sizes = ", ".join(f"{each.size:,}" for each in given)
            raise ValueError(f"a, b and weight must be equally long, not {sizes}") from None
        owners, others = np.column_stack([a, b]).ravel(), np.column_stack([b, a]).ravel()
        self.add(owners)
        lists = 2 * self._nodes.find_many(owners)
        lists[1::2] += self.directed
        self._adjacency.put_many(lists, others, weights.repeat(2))

    def entities(self) -> Ints:
        """The ids of its nodes, oldest first."""
        ids = self._nodes.entities
        return np.sort(ids[ids != 0])

    def links(self) -> tuple[Ints, Ints, Floats]:
        """The arrays `a`, `b` and `weight`, by `a` and then `b`. If undirected, `a <= b`."""
        a, b, weights = self._unordered_links()
        order = np.lexsort((b, a))
        return a[order], b[order], weights[order]

    @classmethod
    def from_networkx(cls, graph: Any, entities: ArrayLike | Mapping[Any, int]) -> Self:
        """A graph's links and their "weight". `entities` has an id for each node, or maps to it."""
        if graph.is_multigraph():
            raise TypeError("a Network has one link for each pair; merge them with nx.Graph(graph)")
        ids = _ids_of_nodes(graph, entities)
        id_of = dict(zip(graph, ids.tolist(), strict=True))
        network = cls(directed=graph.is_directed())
        network.add(ids)
        lists = 2 * network._nodes.find_many(ids)
        # By node and not by edge, so that each one's neighbours keep their order.
        for side, around in enumerate([graph.adj, graph.pred] if network.directed else [graph.adj]):
            rows = [around[node] for node in graph]
            others = np.array([id_of[other] for row in rows for other in row], np.int64)
            weights = _weights(edge.get("weight", 1.0) for row in rows for edge in row.values())
            network._adjacency.put_many((lists + side).repeat([*map(len, rows)]), others, weights)
        return network

    def to_networkx(self) -> Any:
        """A new `Graph` or `DiGraph` whose nodes are the ids. It needs the `networks` extra."""
        networkx = require("networkx", "networks")
        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(self.entities().tolist())
        graph.add_weighted_edges_from(zip(*(each.tolist() for each in self.links()), strict=True))
        return graph

    def forget(self, entities: Ints) -> None:
        """Drop these entities and their links."""
        # Oldest first, so that the order of what is spare never depends on the caller's.
        _forget_each(self, np.sort(entities))

    def _unordered_links(self) -> tuple[Ints, Ints, Floats]:
        lists, b, weights = self._adjacency.everything()
        a = self._nodes.entities[lists >> 1]
        once = lists & 1 == 0 if self.directed else a <= b
        return a[once], b[once], weights[once]

    def _forget(self, entity: int) -> None:
        node, adjacency = self._nodes.find(entity), self._adjacency
        if not node:
            return
        for side in range(2):
            while int(adjacency.lists[2 * node + side, LENGTH]):
                other = int(adjacency.entries[int(adjacency.lists[2 * node + side, FIRST]), OTHER])
                adjacency.drop(2 * node + side, other)
                adjacency.drop(2 * self._nodes.find(other) + int(self.directed) - side, entity)
        self._nodes.leave(node)

    @in_python
    def _admit(self, a: int, b: int) -> None:
        self._seek_world()
        for entity in a, b:
            if not is_whole(entity, 1):
                raise ValueError(f"{entity} is not an entity's id")
            if entity not in self:
                self._world_roster.require(int(entity))
        for entity in a, b:
            if entity not in self:
                if not self._nodes.spare:
                    self._grow(1)
                self._nodes.enter(int(entity))

    def _grow(self, more: int) -> None:
        self._nodes.grow(more)
        self._adjacency.make_lists(2 * len(self._nodes.entities))


@compiled
def _forget_each(network: Network, entities: Ints) -> None:
    for entity in entities:
        network._forget(int(entity))


@rehearsal_of(Network)
def _rehearse(network: object) -> None:
    (example := Network()).link_many([1, 2], [2, 3])
    # A subclass gets machine code of its own.
    (network if isinstance(network, Network) else example).forget(np.zeros(0, np.int64))


def _ids(entities: ArrayLike) -> Ints:
    ids = np.ascontiguousarray(as_ids(entities), np.int64)
    if len(ids) and ids.min() < 1:
        raise ValueError(f"{ids.min()} is not an entity's id")
    return ids


def _ids_of_nodes(graph: Any, entities: ArrayLike | Mapping[Any, int]) -> Ints:
    if isinstance(entities, Mapping):
        if lacking := [node for node in graph if node not in entities]:
            raise ValueError(f"no entity is given for the node {lacking[0]!r}")
        entities = [entities[node] for node in graph]
    ids = _ids(entities)
    if len(ids) != len(graph):
        raise ValueError(f"the graph has {len(graph):,} nodes, but {len(ids):,} entities are given")
    ordered = np.sort(ids)
    if len(twice := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise ValueError(f"entity {twice[0]} is given for two nodes")
    return ids


def _weights(values: Iterable[object]) -> Floats:
    listed = list(values)
    for kind in set(map(type, listed)):
        if not issubclass(kind, Real):
            wrong = next(each for each in listed if type(each) is kind)
            raise TypeError(f"a link's weight must be a number, not {wrong!r}")
    return np.array(listed, float)
