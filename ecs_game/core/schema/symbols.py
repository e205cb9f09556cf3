"""Interned values: how names, tuples and enum members fit in a column of integers."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.schema.fields import SymbolField


class Symbols:
    """The values that one field has held in one world. Code 0 is a row without the component."""

    def __init__(self, field: SymbolField) -> None:
        self.field = field
        self.renumbered = range(0)
        """The addresses of the codes that `keep_only` last changed."""
        self._start_afresh()

    def keep_only(self, codes: Array) -> None:
        """Forget the values that these codes do not use, and renumber the codes in place."""
        values, renumbered = self.values, np.zeros(len(self.values), np.int32)
        self._start_afresh()
        for code in np.unique(codes[codes > 0]).tolist():
            renumbered[code] = self.intern(values[code])
        codes[:] = renumbered[codes]
        self.renumbered = range(*np.lib.array_utils.byte_bounds(codes))

    def with_values(self, values: list[Any]) -> "Symbols":
        """Another table for the same field, with these codes."""
        other = Symbols(self.field)
        other.values = values
        other._codes = {_key(value): code for code, value in enumerate(values) if code}
        return other

    def intern(self, checked: object) -> int:
        code = self._codes.get(key := _key(checked))
        if code is None:
            # In this order, Ctrl-C leaves at worst a value that no row uses.
            self.derived.clear()
            self.values.append(checked)
            code = self._codes[key] = len(self.values) - 1
        return code

    def find(self, checked: object) -> int:
        """The code of a value, or -1 if no row has ever held it."""
        return self._codes.get(_key(checked), -1)

    def encode(self, checked: Array, code: Callable[[object], int] | None = None) -> Array:
        codes = map(code or self.intern, checked.ravel().tolist())
        return np.fromiter(codes, np.int32, checked.size).reshape(checked.shape)

    def decode(self, codes: Array) -> Array:
        if "objects" not in self.derived:
            self.derived["objects"] = self.field.to_array(self.values)
        decoded: Array = self.derived["objects"][codes]
        return decoded

    def _start_afresh(self) -> None:
        self.values: list[Any] = [None]
        self.derived: dict[object, Any] = {}
        """Tables computed from `values`; emptied whenever it changes."""
        self._codes: dict[object, int] = {}
        for member in self.field.members:
            self.intern(member)


def _key(value: object) -> object:
    # Members of two string enums can be equal, and must still get codes of their own.
    return (type(value), value) if isinstance(value, Enum) else value
