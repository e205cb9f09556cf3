"""What pure functions give for each symbol or small number, filled in as it is needed."""

from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.buffers import DATA, LENGTH, address_of
from ecs_game.core.compiler.calling.words import Words, Writer
from ecs_game.core.compiler.program import WANTED, Binding, Program, Table
from ecs_game.core.compiler.types import Symbol

_SPARE = 8
_NO_ENTRY = np.zeros(1, np.int64)
_EMPTY = address_of(_NO_ENTRY)


class Tables:
    """An entry is a word that says whether it is filled, and then the value. The last never is."""

    def __init__(self, program: Program, frame: Any) -> None:
        self._tables, self._frame = program.tables.values(), frame
        self.forget()

    def forget(self) -> None:
        self._entries: dict[int, Array] = {}
        self._lent: list[Any] = []
        for table in self._tables:
            self._frame[table.slot + DATA], self._frame[table.slot + LENGTH] = _EMPTY, 0

    def fill(self, binding: Any, table: Table) -> None:
        index = self._frame[table.slot + WANTED]
        key = binding.vocabulary.values[index] if isinstance(table.key, Symbol) else index
        value = table.function(*[binding if c is Binding else c for c in table.constants], key)
        entries, slot = self._entries.get(table.slot, _NO_ENTRY), table.slot
        if index >= (count := len(entries) - 1):
            grown = np.zeros((count + index + _SPARE, 1 + len(table.result.parts)), np.int64)
            if count:
                grown[:count] = entries[:count]
            entries = self._entries[slot] = grown
            self._frame[slot + DATA], self._frame[slot + LENGTH] = address_of(grown), len(grown) - 1
        (writer := Writer(binding.vocabulary)).write(table.result, value, Words(entries[index]), 1)
        self._lent += writer.lent
        entries[index, 0] = 1
