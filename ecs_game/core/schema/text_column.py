"""The column of a field that is not an enum, as users get it.

`np.array` takes the memory of any ndarray without asking it, and here that holds codes which mean
nothing outside the world. So the array is kept inside an object that NumPy has to ask.
"""

import copy
import operator
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.schema.symbol_column import SymbolColumn


class TextColumn(np.lib.mixins.NDArrayOperatorsMixin):
    """Does all that the `SymbolColumn` inside it does, and counts as one."""

    _indexing_at: tuple[int, int] | None = None

    def __init__(self, coded: SymbolColumn) -> None:
        self._coded = coded

    def __index__(self) -> int:
        """NumPy tries this before `__array__` only in `table[column]`, where it wants the codes."""
        self._indexing_at = _callers_place()
        return operator.index(self.codes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        place, self._indexing_at = self._indexing_at, None
        if place and place == _callers_place():
            return self.codes
        if copy is False:
            raise ValueError("a text column's values are always a copy; its integers are .codes")
        return np.asarray(self._coded.decode() if dtype is None else self._coded.astype(dtype))

    def __array_function__(self, function: Any, types: Any, given: Any, named: Any) -> Any:
        return _call(function, given, named)

    def __array_ufunc__(self, ufunc: Any, method: Any, *given: Any, **named: Any) -> Any:
        return _call(getattr(ufunc, method), given, named)

    @property
    def codes(self) -> Array:
        return self._coded.codes

    @property
    def values(self) -> tuple[Any, ...]:
        return self._coded.values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)  # Such as `__array_interface__`, which shows the codes.
        if callable(found := getattr(self._coded, name)):
            return lambda *given, **named: _call(found, given, named)
        return _wrapped(found)

    def __setattr__(self, name: str, value: Any) -> None:
        owner = self._coded if hasattr(np.ndarray, name) else self
        object.__setattr__(owner, name, value)

    def __getitem__(self, index: Any) -> Any:
        return _wrapped(self._coded[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._coded[index] = value

    def __eq__(self, other: Any) -> Any:
        return self._coded == other

    def __ne__(self, other: Any) -> Any:
        return self._coded != other

    def __len__(self) -> int:
        return len(self._coded)

    def __bool__(self) -> bool:
        return bool(self._coded)

    def __iter__(self) -> Iterator[Any]:
        return map(_wrapped, self._coded)

    def __contains__(self, value: object) -> bool:
        return value in self._coded

    def __repr__(self) -> str:
        return repr(self._coded)

    def __copy__(self) -> "TextColumn":
        return TextColumn(copy.copy(self._coded))

    def __deepcopy__(self, memo: Any) -> "TextColumn":
        return TextColumn(copy.deepcopy(self._coded, memo))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._coded.__reduce_ex__(protocol)


TextColumn.__name__ = SymbolColumn.__name__  # Digests and errors go by it.
SymbolColumn.register(TextColumn)
Sequence.register(TextColumn)


def _callers_place() -> tuple[int, int]:
    frame = sys._getframe(2)
    return id(frame), frame.f_lasti


def _call(function: Any, given: Any, named: Any) -> Any:
    inner: dict[int, TextColumn] = {}
    result = function(*_unwrapped(given, inner), **_unwrapped(named, inner))
    return inner[id(result)] if id(result) in inner else _wrapped(result)


def _unwrapped(value: Any, inner: dict[int, TextColumn]) -> Any:
    if type(value) is TextColumn:
        inner[id(value._coded)] = value
        return value._coded
    if type(value) is dict:
        return {key: _unwrapped(item, inner) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_unwrapped(item, inner) for item in value)
    return value


def _wrapped(value: Any) -> Any:
    if type(value) is SymbolColumn:
        return value if value._symbols.field.members else TextColumn(value)
    if type(value) is tuple and SymbolColumn in map(type, value):
        return tuple(map(_wrapped, value))
    return value
