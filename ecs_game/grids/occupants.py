"""Who is in which cell, on flat arrays. Cells are numbered row by row.

Each occupant has a record, linked to the others of its cell. Records are found by a chained hash
of the id, so memory follows the occupants at their most, not the ids issued. Record 0 means none.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.decorator import compiled
from ecs_game.core.compiler.marks import in_python

Table: TypeAlias = np.ndarray[tuple[int, int], np.dtype[np.int32]]

# The columns of a record. CHAIN leads on in the hash's bucket, or among the spare records.
CELL, NEXT, PREVIOUS, CHAIN = range(4)


@dataclass(eq=False, repr=False, init=False)
class Occupants:
    first: np.ndarray[tuple[int], np.dtype[np.int32]]
    """For each cell, the record of its latest arrival."""
    records: Table
    entities: Ints
    """For each record, its id. Apart from the rest, since looking around needs only these."""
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
        self.records, self.buckets = np.zeros((1, 4), np.int32), np.zeros(1, np.int32)
        self.entities = np.zeros(1, np.int64)
        self.spare, self.empty_count = 0, -1

    def find(self, entity: int) -> int:
        record = int(self.buckets[entity & (len(self.buckets) - 1)])
        while record and int(self.entities[record]) != entity:
            record = int(self.records[record, CHAIN])
        return record

    def enter(self, entity: int, cell: int) -> None:
        if not self.spare:
            self._grow(1)
        record = self.spare
        self.spare = int(self.records[record, CHAIN])
        self.entities[record] = entity
        self.hash(record)
        self.link(record, cell)

    def hash(self, record: int) -> None:
        bucket = int(self.entities[record]) & (len(self.buckets) - 1)
        self.records[record, CHAIN] = int(self.buckets[bucket])
        self.buckets[bucket] = record

    def leave(self, record: int) -> None:
        self.unlink(record)
        bucket = int(self.entities[record]) & (len(self.buckets) - 1)
        earlier, later = int(self.buckets[bucket]), int(self.records[record, CHAIN])
        if earlier == record:
            self.buckets[bucket] = later
        else:
            while int(self.records[earlier, CHAIN]) != record:
                earlier = int(self.records[earlier, CHAIN])
            self.records[earlier, CHAIN] = later
        self.entities[record] = 0
        self.records[record, CHAIN] = self.spare
        self.spare = record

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
            pending = pending[self.entities[found[pending]] != entities[pending]]
            found[pending] = self.records[found[pending], CHAIN]
            pending = pending[found[pending] != 0]
        return found

    def enter_many(self, entities: Ints, cells: Ints) -> None:
        """As `enter` for each in turn. None of them may be here already."""
        if len(entities) >= len(self.records):
            self._grow(len(entities))
        _enter_each(self, cells, entities)

    def leave_many(self, entities: Ints) -> None:
        """Those that are here leave."""
        # Oldest first, so that the order of the spare records never depends on the caller's.
        ordered = entities.copy()
        ordered.sort()
        _leave_each(self, ordered)

    @in_python
    def _grow(self, more: int) -> None:
        old, size = self.records, max(1 << (len(self.records) + more).bit_length(), 256)
        self.records, self.buckets = np.zeros((size, 4), np.int32), np.zeros(size, np.int32)
        self.entities = np.concatenate([self.entities, np.zeros(size - len(old), np.int64)])
        self.records[: len(old)] = old
        self.records[len(old) :, CHAIN] = np.arange(len(old) + 1, size + 1)
        self.records[-1, CHAIN], self.spare = self.spare, len(old)
        if len(held := self.entities.nonzero()[0]):
            _hash_each(self, held)


@compiled
def _enter_each(occupants: Occupants, cells: Ints, entities: Ints) -> None:
    for index in range(len(entities)):
        occupants.enter(int(entities[index]), int(cells[index]))


@compiled
def _leave_each(occupants: Occupants, entities: Ints) -> None:
    for entity in entities:
        if record := occupants.find(int(entity)):
            occupants.leave(record)


@compiled
def _hash_each(occupants: Occupants, records: Ints) -> None:
    for record in records:
        occupants.hash(int(record))
