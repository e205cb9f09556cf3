"""Who is in which cell, on flat arrays. Cells are numbered row by row.

Each occupant has a record, linked to the others of its cell. Records are found by a chained hash
of the id, so memory follows the occupants and not the ids ever issued. Record 0 means none.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.marks import in_python

Table: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.int64]]

# The columns of a record. CHAIN leads on in the hash's bucket, or among the spare records.
ENTITY, CELL, NEXT, PREVIOUS, CHAIN = range(5)


@dataclass(eq=False, repr=False, init=False)
class Occupants:
    count: int
    first: np.ndarray[tuple[int], np.dtype[np.int32]]
    """For each cell, the record of its latest arrival."""
    records: Table
    buckets: np.ndarray[tuple[int], np.dtype[np.int32]]
    spare: int
    empties: np.ndarray[tuple[int], np.dtype[np.int32]]
    """The empty cells, in its first `empty_count` items."""
    empty_at: np.ndarray[tuple[int], np.dtype[np.int32]]
    empty_count: int
    """-1 until someone asks for an empty cell, so that other models do not pay for the list."""

    def __init__(self, cells: int) -> None:
        self.first = np.zeros(cells, np.int32)
        self.empties, self.empty_at = np.zeros(0, np.int32), np.zeros(0, np.int32)
        self.count, self.empty_count = 0, -1
        self._lay_out(np.zeros(0, np.int64), np.zeros(0, np.int64))

    def find(self, entity: int) -> int:
        record = int(self.buckets[entity & (len(self.buckets) - 1)])
        while record and int(self.records[record, ENTITY]) != entity:
            record = int(self.records[record, CHAIN])
        return record

    def enter(self, entity: int, cell: int) -> None:
        if not self.spare:
            self._grow()
        record, bucket = self.spare, entity & (len(self.buckets) - 1)
        self.spare = int(self.records[record, CHAIN])
        self.records[record, ENTITY] = entity
        self.records[record, CHAIN] = int(self.buckets[bucket])
        self.buckets[bucket] = record
        self.count += 1
        self.link(record, cell)

    def leave(self, record: int) -> None:
        self.unlink(record)
        bucket = int(self.records[record, ENTITY]) & (len(self.buckets) - 1)
        earlier, later = int(self.buckets[bucket]), int(self.records[record, CHAIN])
        if earlier == record:
            self.buckets[bucket] = later
        else:
            while int(self.records[earlier, CHAIN]) != record:
                earlier = int(self.records[earlier, CHAIN])
            self.records[earlier, CHAIN] = later
        self.records[record, ENTITY] = 0
        self.records[record, CHAIN] = self.spare
        self.spare = record
        self.count -= 1

    def link(self, record: int, cell: int) -> None:
        later = int(self.first[cell])
        self.first[cell] = record
        self.records[record, CELL] = cell
        self.records[record, NEXT] = later
        self.records[record, PREVIOUS] = 0
        if later:
            self.records[later, PREVIOUS] = record
        elif self.empty_count >= 0:
            self.empty_count -= 1
            place, last = int(self.empty_at[cell]), int(self.empties[self.empty_count])
            self.empties[place] = last
            self.empty_at[last] = place

    def unlink(self, record: int) -> None:
        earlier, later = int(self.records[record, PREVIOUS]), int(self.records[record, NEXT])
        if later:
            self.records[later, PREVIOUS] = earlier
        if earlier:
            self.records[earlier, NEXT] = later
            return
        cell = int(self.records[record, CELL])
        self.first[cell] = later
        if not later and self.empty_count >= 0:
            self.empties[self.empty_count] = cell
            self.empty_at[cell] = self.empty_count
            self.empty_count += 1

    @in_python
    def list_empties(self) -> None:
        cells = np.flatnonzero(self.first == 0)
        self.empties, self.empty_at = np.zeros_like(self.first), np.zeros_like(self.first)
        self.empties[: len(cells)], self.empty_at[cells] = cells, np.arange(len(cells))
        self.empty_count = len(cells)

    def find_many(self, entities: Ints) -> Ints:
        found: Ints = self.buckets[entities & (len(self.buckets) - 1)].astype(np.int64)
        pending = found.nonzero()[0]
        while len(pending):
            pending = pending[self.records[found[pending], ENTITY] != entities[pending]]
            found[pending] = self.records[found[pending], CHAIN]
            pending = pending[found[pending] != 0]
        return found

    def enter_many(self, entities: Ints, cells: Ints) -> None:
        """As `enter` for each in turn. None of them may be here already."""
        if self._are_few(len(entities)):
            for entity, cell in zip(entities.tolist(), cells.tolist(), strict=True):
                self.enter(entity, cell)
            return
        held = self._by_arrival()
        self._lay_out(
            np.concatenate([self.records[held, ENTITY], entities]),
            np.concatenate([self.records[held, CELL], cells]),
        )
        self.empty_count = -1

    def leave_many(self, records: Ints) -> None:
        if self._are_few(len(records)):
            for record in records.tolist():
                self.leave(record)
            return
        held = self._by_arrival()
        self.first[self.records[records, CELL]] = 0
        self.records[records, ENTITY] = 0
        held = held[self.records[held, ENTITY] != 0]
        self._lay_out(self.records[held, ENTITY], self.records[held, CELL])
        self.empty_count = -1

    def _are_few(self, count: int) -> bool:
        """Whether Python would move so many sooner than NumPy lays everyone out again."""
        return count < 16 + (len(self.records) + len(self.first) // 32) // 64

    @in_python
    def _grow(self) -> None:
        held = self._by_arrival()
        self._lay_out(self.records[held, ENTITY], self.records[held, CELL])

    def _by_arrival(self) -> Ints:
        """Every record in use, with those of one cell in the order in which they came."""
        held = self.records[:, ENTITY].nonzero()[0]
        # Counts the earlier arrivals of each, twice as many at every pass.
        onward = self.records[:, NEXT] * (self.records[:, ENTITY] != 0)
        rank = (onward != 0).astype(np.int64)
        while onward.any():
            rank += rank[onward]
            onward = onward[onward]
        return held[np.argsort(rank[held], kind="stable")]

    def _lay_out(self, entities: Ints, cells: Ints) -> None:
        self.count = count = len(entities)
        size = max(1 << (count + count // 4 + 1).bit_length(), 256)
        self.records = records = np.zeros((size, 5), np.int64)
        self.buckets = np.zeros(size, np.int32)
        records[1 : count + 1, ENTITY], records[1 : count + 1, CELL] = entities, cells
        records[1 : count + 1, CHAIN] = _chained(entities & (size - 1), self.buckets)
        records[1 : count + 1, NEXT] = later = _chained(cells, self.first)
        records[later, PREVIOUS] = np.arange(1, count + 1)
        records[0, PREVIOUS] = 0
        self.spare = count + 1
        records[count + 1 : -1, CHAIN] = np.arange(count + 2, size)


def _chained(keys: Ints, heads: np.ndarray[tuple[int], np.dtype[np.int32]]) -> Ints:
    """For records 1, 2, ..., the last before each with its key. `heads` gets the last of all."""
    # One number for key and record together sorts several times sooner than a stable argsort.
    packed = np.sort(keys << 32 | np.arange(1, len(keys) + 1))
    keys, records = packed >> 32, packed & 0xFFFFFFFF
    follows = keys[1:] == keys[:-1]
    before = np.zeros(len(keys), np.int64)
    before[records[1:] - 1] = records[:-1] * follows
    last = np.append(~follows, True)[: len(keys)]
    heads[keys[last]] = records[last]
    return before
