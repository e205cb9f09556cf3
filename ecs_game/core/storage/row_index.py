"""From ids to rows, in memory that follows the number of entities, however high the ids go."""

from array import array
from bisect import bisect_left
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.buffers import address_of

_SPARE_SLOTS = 512


class RowIndex:
    """Every recent id has a slot, found by subtraction. Older survivors are found by search.

    The slots are: -1, the rows of the old ids, the rows of the recent ids, and at least one -1.
    So an id out of range is clipped to a slot that says it is gone.
    """

    def __init__(self, ids: Ints, rows: Ints, next_id: int) -> None:
        self.last_old = max(0, next_id - 4 * len(ids) - 1024)
        old = int(ids.searchsorted(self.last_old, "right"))
        self._old_ids = ids[:old].copy()
        self.shift = self.last_old - old
        self._use(np.full(next_id - self.shift + len(ids) // 2 + 1, -1))
        self._slots[1 : old + 1] = rows[:old]
        self._slots[ids[old:] - self.shift] = rows[old:]

    def row_of(self, entity: int) -> int:
        """The entity's row, or -1. Machine code runs it too, for ids that have been issued."""
        slot = entity - self.shift if entity > self.last_old else self.old_slot(entity)
        try:
            row: int = self.row_at[slot]
        except IndexError:
            return -1
        return row

    def rows_of(self, entities: Ints) -> Ints:
        """Each entity's row, or -1."""
        return self._slots.take(
            self._slots_of(entities) if self.last_old else entities, mode="clip"
        )

    def make_room(self, next_id: int) -> int:
        """Make room for the ids below this, and return the first id that still has none."""
        if (needed := next_id - self.shift + 1) > (length := len(self._slots)):
            slots = np.full(max(needed, length + length // 2 + _SPARE_SLOTS), -1)
            slots[:length] = self._slots
            self._use(slots)
        return len(self._slots) - 1 + self.shift

    def enter(self, first: int, row: int, count: int) -> None:
        """Give consecutive new ids consecutive rows."""
        slot = first - self.shift
        self._slots[slot : slot + count] = np.arange(row, row + count)

    def forget(self, entities: Ints) -> None:
        self._slots[self._slots_of(entities) if self.last_old else entities] = -1

    def _use(self, slots: Ints) -> None:
        self._slots = slots
        old = address_of(self._old_ids), len(self._old_ids)
        words = address_of(slots), len(slots) - 1, self.shift, self.last_old, *old
        self.layout = array("q", words)
        """The words that machine code needs to do as `row_of` does."""
        self.row_at: Any = slots.data

    def old_slot(self, entity: int) -> int:
        old_ids = self._old_ids.data
        place = bisect_left(old_ids, entity)
        return place + 1 if place < len(old_ids) and old_ids[place] == entity else 0

    def _slots_of(self, entities: Ints) -> Ints:
        slots = entities - self.shift
        if len(self._old_ids) and len(which := (entities <= self.last_old).nonzero()[0]):
            wanted = entities[which]
            places = self._old_ids.searchsorted(wanted)
            slots[which] = (places + 1) * (self._old_ids.take(places, mode="clip") == wanted)
        return slots
