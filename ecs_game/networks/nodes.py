"""Which entities are in a network. Each has a small number, its node, and node 0 means none.

Nodes are found by a chained hash of the id, so memory follows the entities, not the ids issued.
"""

from dataclasses import dataclass

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import in_python

Indices = np.ndarray[tuple[int], np.dtype[np.int32]]
_ID_BITS = 2**62 - 1
"""So that no argument can overflow."""


@dataclass(eq=False, repr=False, init=False)
class Nodes:
    entities: Ints
    """For each node, its id, or 0 if it is spare."""
    chains: Indices
    """For each node, the next in the hash's bucket, or among the spare ones."""
    buckets: Indices
    spare: int
    offset: int
    """Entities that were added together, in a row of ids, are each this far from their node."""

    def __init__(self) -> None:
        self.entities, self.spare, self.offset = np.zeros(1, np.int64), 0, 0
        self.chains, self.buckets = np.zeros(1, np.int32), np.zeros(1, np.int32)

    def find(self, entity: int) -> int:
        # A guess that the CPU can go ahead on, where the hash would have it wait for memory twice.
        node = (entity & _ID_BITS) - self.offset
        if entity and 0 < node < len(self.entities) and int(self.entities[node]) == entity:
            return node
        node = int(self.buckets[entity & (len(self.buckets) - 1)])
        while node and int(self.entities[node]) != entity:
            node = int(self.chains[node])
        return node

    def enter(self, entity: int) -> int:
        """There must be a spare node."""
        node = self.spare
        self.spare = int(self.chains[node])
        self.entities[node] = entity
        self.hash(node)
        return node

    def hash(self, node: int) -> None:
        bucket = int(self.entities[node]) & (len(self.buckets) - 1)
        self.chains[node] = int(self.buckets[bucket])
        self.buckets[bucket] = node

    def leave(self, node: int) -> None:
        bucket = int(self.entities[node]) & (len(self.buckets) - 1)
        earlier = int(self.buckets[bucket])
        if earlier == node:
            self.buckets[bucket] = int(self.chains[node])
        else:
            while int(self.chains[earlier]) != node:
                earlier = int(self.chains[earlier])
            self.chains[earlier] = int(self.chains[node])
        self.entities[node], self.chains[node] = 0, self.spare
        self.spare = node

    def find_many(self, entities: Ints) -> Ints:
        found = np.zeros(len(entities), np.int64)
        _find_each(self, found, entities)
        return found

    def enter_many(self, entities: Ints) -> None:
        """There must be enough spare nodes, and none of these may be here already."""
        if 2 * len(entities) > np.count_nonzero(self.entities):
            self.offset = int(entities[0]) - self.spare
        _enter_each(self, entities)

    @in_python
    def grow(self, more: int) -> None:
        old = len(self.entities)
        size = old + max(more, old, 16)
        self.entities = np.concatenate([self.entities, np.zeros(size - old, np.int64)])
        self.chains = np.concatenate([self.chains, np.arange(old + 1, size + 1, dtype=np.int32)])
        self.chains[-1], self.spare = self.spare, old
        self.buckets = np.zeros(1 << (size - 1).bit_length(), np.int32)
        _hash_each(self, self.entities.nonzero()[0])


@compiled
def _find_each(nodes: Nodes, found: Ints, entities: Ints) -> None:
    for index in range(len(entities)):
        found[index] = nodes.find(int(entities[index]))


@compiled
def _enter_each(nodes: Nodes, entities: Ints) -> None:
    for entity in entities:
        nodes.enter(int(entity))


@compiled
def _hash_each(nodes: Nodes, held: Ints) -> None:
    for node in held:
        nodes.hash(int(node))
