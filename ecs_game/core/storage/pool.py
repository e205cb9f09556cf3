"""One component class's share of the table: which rows have it, and a column for each field."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.component import schema_of
from ecs_game.core.schema.fields import NO_VALUE, SymbolField
from ecs_game.core.schema.symbols import Symbols
from ecs_game.core.schema.views import Cells
from ecs_game.core.storage.memory import zeros


class Pool:
    """A plain class has a mask and no columns. Rows start zeroed, and removal zeroes them again."""

    def __init__(self, kind: type, capacity: int) -> None:
        self.kind = kind
        self.schema = schema_of(kind)
        self.fields = self.schema.fields if self.schema else ()
        self.mask: Bools = zeros(capacity, bool)
        self.columns = {field.name: zeros(capacity, field.dtype) for field in self.fields}
        self.symbols = {
            field.name: Symbols(field) for field in self.fields if isinstance(field, SymbolField)
        }
        self.version = 0
        """Grows whenever rows join, leave or move, or a plain object is replaced."""
        self.cells = Cells()
        self._share_columns()

    def reshape(self, change: Callable[[Array], Array]) -> None:
        """Put each array through `change`, which alters them all or replaces them all."""
        self.mask = change(self.mask)
        for name, column in self.columns.items():
            self.columns[name] = change(column)
        if self.present.obj is not self.mask:
            self._share_columns()

    def retire(self) -> None:
        """Make every view stale at once."""
        self.reshape(lambda array: np.zeros(0, array.dtype))

    def write_one(self, row: int, checked: Sequence[Any]) -> None:
        self.present[row] = True
        self.version += 1
        if not checked:
            return
        for (column, symbols), value in zip(self._writers, checked, strict=True):
            if symbols:
                column[row] = symbols.intern(value)
            else:
                column[row] = NO_VALUE if value is None else value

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
        self.mask[rows] = False
        for column in self.columns.values():
            column[rows] = 0
        self.version += 1

    def _share_columns(self) -> None:
        # A memoryview reads and writes one Python number much faster than an ndarray does.
        self.present: Any = self.mask.data
        self._writers: list[tuple[Any, Symbols | None]] = []
        for index, (name, column) in enumerate(self.columns.items()):
            memory, symbols = column.data, self.symbols.get(name)
            self._writers.append((memory, symbols))
            setattr(self.cells, f"column_{index}", memory)
            setattr(self.cells, f"symbols_{index}", symbols)
