"""One component class's share of the table: which rows have it, and a column for each field."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.component import schema_of
from ecs_game.core.schema.fields import NO_VALUE, OptionalIntField, SymbolField
from ecs_game.core.schema.symbols import Symbols
from ecs_game.core.schema.views import Cells
from ecs_game.core.storage import memory

_RARE = 32
"""A class on fewer than one row in so many is moved sooner by its own rows than by all."""


class Pool:
    """A plain class has a mask and no columns. Rows start zeroed, and removal zeroes them again."""

    __slots__ = (
        "arrays", "bits", "cells", "columns", "fields", "kind", "mask", "number", "present",
        "rivals", "schema", "symbols", "version", "writers",
    )  # fmt: skip

    def __init__(self, kind: type, capacity: int, bits: int = 0, common: bool = False) -> None:
        # Fresh pages are slow to fill, so they pay only for a class that few rows may have.
        zeros = np.zeros if common else memory.zeros
        self.kind = kind
        self.bits = bits
        """Its mark in `Table.bits`."""
        self.number = -1
        """Its place among the table's pools."""
        self.rivals: list[Pool] = []
        """The pools that exclude this one, or that it excludes."""
        self.schema = schema_of(kind)
        self.fields = self.schema.fields if self.schema else ()
        self.columns: dict[str, Array] = {}
        self.symbols = {
            field.name: Symbols(field) for field in self.fields if isinstance(field, SymbolField)
        }
        self.version = 0
        """Grows whenever rows join, leave or move, or a plain object is replaced."""
        self.cells = Cells()
        self.use([zeros(capacity, bool), *[zeros(capacity, field.dtype) for field in self.fields]])

    def close_up(self, size: int, kept: Ints) -> None:
        """Move the `kept` rows of the first `size` to the front."""
        if np.count_nonzero(self.mask[:size]) > size // _RARE:
            for array in self.arrays:
                memory.close_up(array, size, kept)
        else:
            places = kept.searchsorted(rows := self.mask[:size].nonzero()[0])
            for array in self.arrays:
                values = array[rows]
                memory.wipe(array[:size])
                array[places] = values
        self.version += 1

    def retire(self) -> None:
        """Make every view stale at once."""
        self.use([np.zeros(0, array.dtype) for array in self.arrays])

    def write_one(self, row: int, checked: Sequence[Any]) -> None:
        self.present[row] = True
        self.version += 1
        for index, writer in enumerate(self.writers):
            writer[row] = checked[index]

    def write(self, rows: Ints | slice, checked: Sequence[Any]) -> None:
        """Set each field from an array, or from one value for all."""
        self.mask[rows] = True
        self.version += 1
        for (name, column), values in zip(self.columns.items(), checked, strict=True):
            if symbols := self.symbols.get(name):
                many = isinstance(values, np.ndarray)
                column[rows] = symbols.encode(values) if many else symbols.intern(values)
            else:
                column[rows] = NO_VALUE if values is None else values

    def erase(self, rows: Ints | int) -> None:
        """Machine code runs it too."""
        for array in self.arrays:
            array[rows] = 0
        self.version += 1

    def use(self, arrays: Sequence[Array]) -> None:
        """Take these for the mask and the columns."""
        self.arrays = tuple(arrays)
        self.mask: Bools = arrays[0]
        # A memoryview reads and writes one Python number much faster than an ndarray does.
        self.present: Any = self.mask.data
        self.writers: list[Any] = []
        """For each field, what takes a checked value at a row."""
        for index, field in enumerate(self.fields):
            self.columns[field.name] = arrays[1 + index]
            cells, symbols = arrays[1 + index].data, self.symbols.get(field.name)
            is_coded = symbols or isinstance(field, OptionalIntField)
            self.writers.append(_Coder(cells, symbols) if is_coded else cells)
            setattr(self.cells, f"column_{index}", cells)
            setattr(self.cells, f"symbols_{index}", symbols)


class _Coder:
    def __init__(self, memory: Any, symbols: Symbols | None) -> None:
        self._memory, self._symbols = memory, symbols

    def __setitem__(self, row: int, checked: object) -> None:
        if self._symbols:
            self._memory[row] = self._symbols.intern(checked)
        else:
            self._memory[row] = NO_VALUE if checked is None else checked
