"""Interned values: how names, tuples and enum members fit in a column of integers."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game.core.arrays import Array
from ecs_game.core.schema.fields import SymbolField


class Symbols:
    """The values that one field has held in one world. Code 0 is a row without the component."""

    def __init__(self, field: SymbolField) -> None:
        self.field = field
        self._start_afresh()

    def keep_only(self, codes: Array) -> None:
        """Forget the values that these codes do not use, and renumber the codes in place."""
        values, renumbered = self.values, np.zeros(len(self.values), np.int32)
        self._start_afresh()
        for code in np.unique(codes[codes > 0]).tolist():
            renumbered[code] = self.intern(values[code])
        codes[:] = renumbered[codes]

    def intern(self, checked: object) -> int:
        code = self._codes.get(key := _key(checked))
        if code is None:
            code = self._codes[key] = len(self.values)
            self.values.append(checked)
            self.derived.clear()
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


class SymbolColumn(np.ndarray[Any, np.dtype[np.int32]]):
    """The column of a name or enum field. Compare it with, and assign to it, the values themselves.

    `names[rows] == "poison"` and `states[rows] = State.IDLE` both work at the speed of integers.
    """

    _symbols: Symbols

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, SymbolColumn):
            self._symbols = source._symbols

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # Arithmetic on codes does not give codes.
        return array[()] if return_scalar else np.asarray(array)

    @property
    def codes(self) -> NDArray[np.int32]:
        """The live integers. An enum's members count from 1, in the order they are declared.

        The codes of other values can change from one tick to the next.
        """
        return self.view(np.ndarray)

    @property
    def values(self) -> tuple[Any, ...]:
        """The value of each code. Code 0, for a row without the component, is None."""
        symbols = self._symbols
        if "tuple" not in symbols.derived:
            symbols.derived["tuple"] = tuple(symbols.values)
        values: tuple[Any, ...] = symbols.derived["tuple"]
        return values

    def decode(self) -> Array:
        """A new array of the values themselves."""
        return self._symbols.decode(self.codes)

    def tolist(self) -> Any:
        return self.decode().tolist()

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found if isinstance(found, np.ndarray) else self._symbols.values[found]

    def __setitem__(self, index: Any, value: Any) -> None:
        self.codes[index] = self._codes_of(value, self._symbols.intern)

    def __eq__(self, other: Any) -> Any:
        return self.codes == self._codes_of(other, self._symbols.find)

    def __ne__(self, other: Any) -> Any:
        return ~(self == other)

    def __repr__(self) -> str:
        return f"SymbolColumn({self.decode()})"

    __str__ = __repr__

    def _codes_of(self, values: Any, code: Callable[[object], int]) -> Array:
        if isinstance(values, SymbolColumn) and values._symbols is self._symbols:
            return values.codes
        return self._symbols.encode(self._symbols.field.check_many(values), code)


def symbol_column(codes: Array, symbols: Symbols) -> SymbolColumn:
    column = codes.view(SymbolColumn)
    column._symbols = symbols
    return column
