"""Numbered lists of entities, each in the order of its making, with a weight for every entry.

A list is linked both ways, and the entries of a long one are also in a chained hash, so that
finding or dropping one costs the same at a hub as anywhere. Entry 0 means none.
"""

from dataclasses import dataclass
from typing import TypeAlias, cast

import numpy as np

from ecs_game.core.arrays import A, Floats, Ints
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import in_python

Table: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.int32]]

FIRST, LAST, LENGTH, IS_HASHED = range(4)
OTHER, NEXT = range(2)
# CHAIN leads on in the hash's bucket, or among the spare entries.
LIST, PREVIOUS, CHAIN = range(3)

_SHORT = 16
"""Walking a list this long is sooner than a jump to some far bucket."""
# Odd, and so small that the hash of a list and 31 bits of an id cannot overflow.
_LIST_FACTOR, _ID_FACTOR, _ID_BITS = 0x3C6EF35F, 0x2545F491, 0x7FFFFFFF


@dataclass(eq=False, repr=False, init=False)
class Adjacency:
    lists: Table
    """FIRST, LAST, LENGTH and IS_HASHED."""
    entries: np.ndarray[tuple[int, int], np.dtype[np.int64]]
    """OTHER, which is 0 in a spare entry, and NEXT: all that a walk along a list needs."""
    upkeep: Table
    """For each entry, LIST, PREVIOUS and CHAIN."""
    weights: Floats
    buckets: np.ndarray[tuple[int], np.dtype[np.int32]]
    spare: int
    used: int

    def __init__(self, lists: int) -> None:
        self.lists, self.upkeep = np.zeros((lists, 4), np.int32), np.zeros((1, 3), np.int32)
        self.entries, self.weights = np.zeros((1, 2), np.int64), np.zeros(1)
        self.buckets, self.spare, self.used = np.zeros(1, np.int32), 0, 0

    def others(self, which: int) -> list[int]:
        found: list[int] = []
        entries, entry = self.entries, int(self.lists[which, FIRST])
        while entry:
            found.append(int(entries[entry, OTHER]))
            entry = int(entries[entry, NEXT])
        return found

    def bucket(self, which: int, other: int) -> int:
        mixed = which * _LIST_FACTOR + (other & _ID_BITS) * _ID_FACTOR
        return (mixed ^ (mixed >> 29)) & (len(self.buckets) - 1)

    def find(self, which: int, other: int) -> int:
        if not int(self.lists[which, IS_HASHED]):
            entry = int(self.lists[which, FIRST])
            while entry and int(self.entries[entry, OTHER]) != other:
                entry = int(self.entries[entry, NEXT])
            return entry
        entry = int(self.buckets[self.bucket(which, other)])
        while entry and (
            int(self.upkeep[entry, LIST]) != which or int(self.entries[entry, OTHER]) != other
        ):
            entry = int(self.upkeep[entry, CHAIN])
        return entry

    def put(self, which: int, other: int, weight: float) -> None:
        """Append an entry, or give a new weight to the one that is there."""
        entry = self.find(which, other)
        if not entry:
            if not self.spare:
                self.grow(1)
            entry, last = self.spare, int(self.lists[which, LAST])
            self.spare = int(self.upkeep[entry, CHAIN])
            self.entries[entry, OTHER], self.entries[entry, NEXT] = other, 0
            self.upkeep[entry, LIST], self.upkeep[entry, PREVIOUS] = which, last
            if last:
                self.entries[last, NEXT] = entry
            else:
                self.lists[which, FIRST] = entry
            self.lists[which, LAST] = entry
            self.lists[which, LENGTH] = int(self.lists[which, LENGTH]) + 1
            self.used += 1
            if int(self.lists[which, IS_HASHED]):
                self.hash(entry)
            elif int(self.lists[which, LENGTH]) > _SHORT:
                self.hash_list(which)
        self.weights[entry] = weight

    def hash_list(self, which: int) -> None:
        entry, self.lists[which, IS_HASHED] = int(self.lists[which, FIRST]), 1
        while entry:
            self.hash(entry)
            entry = int(self.entries[entry, NEXT])

    def hash(self, entry: int) -> None:
        bucket = self.bucket(int(self.upkeep[entry, LIST]), int(self.entries[entry, OTHER]))
        self.upkeep[entry, CHAIN] = int(self.buckets[bucket])
        self.buckets[bucket] = entry

    def drop(self, which: int, other: int) -> None:
        """Take an entry out, if it is there."""
        entry = self.find(which, other)
        if not entry:
            return
        earlier, later = int(self.upkeep[entry, PREVIOUS]), int(self.entries[entry, NEXT])
        if earlier:
            self.entries[earlier, NEXT] = later
        else:
            self.lists[which, FIRST] = later
        if later:
            self.upkeep[later, PREVIOUS] = earlier
        else:
            self.lists[which, LAST] = earlier
        self.lists[which, LENGTH] = int(self.lists[which, LENGTH]) - 1
        if int(self.lists[which, IS_HASHED]):
            self.unhash(entry, self.bucket(which, other))
        self.entries[entry, OTHER], self.upkeep[entry, CHAIN] = 0, self.spare
        self.spare = entry
        self.used -= 1

    def unhash(self, entry: int, bucket: int) -> None:
        earlier = int(self.buckets[bucket])
        if earlier == entry:
            self.buckets[bucket] = int(self.upkeep[entry, CHAIN])
            return
        while int(self.upkeep[earlier, CHAIN]) != entry:
            earlier = int(self.upkeep[earlier, CHAIN])
        self.upkeep[earlier, CHAIN] = int(self.upkeep[entry, CHAIN])

    def put_many(self, lists: Ints, others: Ints, weights: Floats) -> None:
        """As `put` for each in turn."""
        if (lacking := self.used + len(lists) + 1 - len(self.entries)) > 0:
            self.grow(lacking)
        # A list at a time, so that its entries lie side by side in memory.
        order = np.sort(lists << 32 | np.arange(len(lists))) & 0xFFFFFFFF
        _put_each(self, lists[order], weights[order], others[order])

    def everything(self) -> tuple[Ints, Ints, Floats]:
        """The list, the entity and the weight of every entry, in no useful order."""
        held = self.entries[:, OTHER].nonzero()[0]
        lists = self.upkeep[held, LIST].astype(np.int64)
        return lists, self.entries[held, OTHER], self.weights[held]

    def make_lists(self, count: int) -> None:
        self.lists = _lengthened(self.lists, count)

    @in_python
    def grow(self, more: int) -> None:
        old = len(self.entries)
        size = old + max(more, old, 64)
        self.entries, self.upkeep = _lengthened(self.entries, size), _lengthened(self.upkeep, size)
        self.weights = _lengthened(self.weights, size)
        self.upkeep[old:, CHAIN] = np.arange(old + 1, size + 1)
        self.upkeep[-1, CHAIN], self.spare = self.spare, old
        self.buckets = np.zeros(1 << (size - 1).bit_length(), np.int32)
        _hash_each(self, self.lists[:, IS_HASHED].nonzero()[0])


def _lengthened(array: A, length: int) -> A:
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return cast(A, longer)


@compiled
def _put_each(adjacency: Adjacency, lists: Ints, weights: Floats, others: Ints) -> None:
    for index in range(len(others)):
        adjacency.put(int(lists[index]), int(others[index]), float(weights[index]))


@compiled
def _hash_each(adjacency: Adjacency, lists: Ints) -> None:
    for which in lists:
        adjacency.hash_list(int(which))
