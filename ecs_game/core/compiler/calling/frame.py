"""The memory that Python and machine code share: slots, buffers and tables of answers."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Ints
from ecs_game.core.compiler.program import ROOM, Callback, Program, Slot, memo_place

_FIRST_CAPACITY = 16
_FIRST_ITEMS = 256
"""Growing a buffer takes a call to Python, which a short run would feel."""
_MOST_ANSWERS = 1 << 20
_POINTER = ctypes.c_int64.from_address
_DATA = object.__basicsize__


def address_of(array: Array) -> int:
    """Where its data starts. This is a tenth of the cost of `array.ctypes.data`."""
    return _POINTER(id(array) + _DATA).value


class Frame:
    def __init__(self, program: Program) -> None:
        self.memory: Ints = np.zeros(program.slots, np.int64)
        self.address = address_of(self.memory)
        self.ints: Any = self.memory.data
        self.buffers = {
            slot: np.zeros((0, width), np.int64) for slot, width in program.buffers.items()
        }
        self._memos = {each.memo: each for each in program.callbacks if each.memo}
        self._answers: dict[int, Ints] = {}
        self._misses: dict[int, int] = {}
        self._rooms: list[Ints] = []
        self.rooms_used = 0
        self.forget_answers()

    # Buffers

    def slot_at(self, address: int) -> int:
        return (address - self.address) // 8

    def grow(self, address: int, needed: int = 0) -> None:
        old = self.buffers[slot := self.slot_at(address)]
        capacity = max(2 * len(old), needed, _FIRST_ITEMS)
        new = self.buffers[slot] = np.empty((capacity, old.shape[1]), np.int64)
        new[: len(old)] = old
        self.ints[slot], self.ints[slot + 2] = address_of(new), capacity

    def resize(self, slot: int, count: int) -> None:
        if count > self.ints[slot + 2]:
            self.grow(self.address + 8 * slot, count)
        self.ints[slot + 1] = count

    def items(self, slot: int) -> Ints:
        return self.buffers[slot][: self.ints[slot + 1]]

    def reorder(self, address: int, order: Sequence[int]) -> None:
        items = self.items(self.slot_at(address))
        items[:] = items[order]

    def make_room(self) -> None:
        """More room for drafts. It never moves, and is used again by the next call."""
        if self.rooms_used == len(self._rooms):
            self._rooms.append(np.empty(ROOM, np.int64))
        self.ints[Slot.ROOM] = address_of(self._rooms[self.rooms_used])
        self.ints[Slot.ROOM + 1] = ROOM
        self.rooms_used += 1

    def free_rooms(self) -> None:
        self.rooms_used = self.ints[Slot.ROOM + 1] = 0

    # Answers: see `Builder.remembered`

    def forget_answers(self) -> None:
        for slot in self._memos:
            self._misses[slot] = 0
            self._new_table(slot, _FIRST_CAPACITY)

    def remember(self, callback: Callback) -> None:
        """Keep the arguments and the result that are in the callback's slots."""
        slot, keys = int(callback.memo or 0), sum(len(kind.parts) for kind in callback.arguments)
        table = self._answers[slot]
        entry = self.ints[callback.slot : callback.slot + table.shape[1] - 1].tolist()
        place = memo_place(entry[:keys])
        self._misses[slot] += 1
        if table[place % len(table), 0] and len(table) < min(8 * self._misses[slot], _MOST_ANSWERS):
            table = self._new_table(slot, 4 * len(table))
        table[place % len(table)] = 1, *entry

    def _new_table(self, slot: int, capacity: int) -> Ints:
        callback = self._memos[slot]
        width = 1 + sum(len(kind.parts) for kind in (*callback.arguments, callback.result))
        table = self._answers[slot] = np.zeros((capacity, width), np.int64)
        self.ints[slot], self.ints[slot + 1] = address_of(table), capacity - 1
        return table
