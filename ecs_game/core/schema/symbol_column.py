"""A column of names or enum members: integers inside, and to NumPy the values themselves."""

from abc import ABCMeta
from collections.abc import Callable
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game.core.arrays import Array
from ecs_game.core.errors import warn
from ecs_game.core.schema.symbols import Symbols

_ON_CODES = {
    *(np.shape, np.ndim, np.size, np.may_share_memory, np.shares_memory, np.bincount),
    *(np.take, np.take_along_axis, np.compress, np.repeat, np.flip, np.ravel, np.reshape),
    np.swapaxes,
}
"""These only pick items, or take the codes for the places that they are."""
_ORDERING = {np.sort, np.argsort, np.unique, np.min, np.max, np.argmin, np.argmax}
_WRITING = {np.copyto: "dst", np.put: "a", np.putmask: "a", np.place: "arr"}
_WRITING |= {np.put_along_axis: "arr", np.fill_diagonal: "a"}
_CODE_AS_TEXT = np.promote_types(np.int32, str)


class SymbolColumn(np.ndarray[Any, np.dtype[np.int32]], metaclass=ABCMeta):
    """The column of a name or enum field. Compare it with, and assign to it, the values themselves.

    `names[rows] == "poison"` and `states[rows] = State.IDLE` both work at the speed of integers.
    """

    _table: Symbols
    _listed: list[Any]
    """The table's values when this array was made. Renumbering replaces that list."""

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, SymbolColumn):
            self._table, self._listed = source._symbols, source._listed

    @property
    def _symbols(self) -> Symbols:
        table = self._table
        if self._listed is not table.values:
            if self.ctypes.data in table.renumbered:
                self._listed = table.values
            else:
                self._table = table.with_values(self._listed[:])  # A copy keeps its meaning.
                self._listed = self._table.values
        return self._table

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __array_function__(self, function: Any, types: Any, given: Any, named: Any) -> Any:
        if function in _ON_CODES and "out" not in named:
            return super().__array_function__(function, types, given, named)
        first = given[0] if given else None
        if function is np.empty_like and len(given) == 1 and not named:
            # A shuffle swaps through such an array, by a way that would carry the codes over.
            return symbol_column(np.zeros_like(self.codes), self._symbols)
        if first is self and function in _ORDERING and "out" not in named:
            return self._by_rank(function, *given[1:], **named)
        if first is self and function is np.isin and len(given) == 2:
            return self._among(given[1]) ^ bool(named.get("invert"))
        target = named.get("out")
        if function in _WRITING:
            target = first if given else named[_WRITING[function]]
        return _by_value(function, given, named, target)

    def __array_ufunc__(self, ufunc: Any, method: Any, *given: Any, **named: Any) -> Any:
        if method == "__call__" and not named and ufunc in (np.equal, np.not_equal):
            same = self == given[given[0] is self]
            return same if ufunc is np.equal else ~same
        target = given[0] if method == "at" else named.get("out", [None])[0]
        try:
            return _by_value(getattr(ufunc, method), given, named, target)
        except TypeError as error:
            field = self._symbols.field
            if not field.members or isinstance(field.members[0], int | float | str):
                raise TypeError(
                    f"{field}: {ufunc.__name__} fails on the values ({error}); a row without the "
                    "component holds None, and the integers are in .codes"
                ) from None
        warn(f"{field}: {ufunc.__name__} works on the members' codes; say so with .codes")
        result = getattr(ufunc, method)(*_coded(given), **_coded(named))
        return target if isinstance(target, SymbolColumn) else result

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

    def item(self, *index: Any) -> Any:
        return self._symbols.values[self.codes.item(*index)]

    def astype(self, dtype: Any, *given: Any, **named: Any) -> Any:
        """The values, converted. For an integer type, the codes of values that are not numbers."""
        are_numbers = any(isinstance(value, int | float) for value in self.values)
        as_codes = np.dtype(dtype).kind in "iu" and not are_numbers
        return (self.codes if as_codes else self.decode()).astype(dtype, *given, **named)

    @property
    def flat(self) -> Any:
        return self.reshape(-1)

    def take(self, *given: Any, **named: Any) -> Any:
        found = super().take(*given, **named)
        return found if isinstance(found, np.ndarray) else self._symbols.values[found]

    def fill(self, value: Any) -> None:
        self[...] = value

    def put(self, *given: Any, **named: Any) -> None:
        _by_value(np.ndarray.put, (self, *given), named, self)

    def sort(self, *given: Any, **named: Any) -> None:
        self.codes[...] = self._by_rank(np.sort, *given, **named).codes

    def argsort(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.argsort, *given, **named)

    def partition(self, *given: Any, **named: Any) -> None:
        self.codes[...] = self._by_rank(np.partition, *given, **named).codes

    def argpartition(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.argpartition, *given, **named)

    def argmin(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.argmin, *given, **named)

    def argmax(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.argmax, *given, **named)

    def min(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.min, *given, **named)

    def max(self, *given: Any, **named: Any) -> Any:
        return self._by_rank(np.max, *given, **named)

    def searchsorted(self, *given: Any, **named: Any) -> Any:
        return self.decode().searchsorted(*_decoded(given, {}), **named)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.decode().__reduce_ex__(protocol)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found if isinstance(found, np.ndarray) else self._symbols.values[found]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._warn_of_codes(index, value)
        self.codes[index] = self._codes_of(value, self._symbols.intern)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, SymbolColumn) and other._symbols is not self._symbols:
            return self.decode() == other.decode()
        return self.codes == self._codes_of(other, self._symbols.find)

    def __ne__(self, other: Any) -> Any:
        return ~(self == other)

    def __repr__(self) -> str:
        return f"SymbolColumn({self.decode()})"

    __str__ = __repr__

    def _among(self, values: Any) -> Any:
        find, check = self._symbols.find, self._symbols.field.check
        each = values if isinstance(values, list | tuple | set | frozenset) else np.ravel(values)
        return np.isin(self.codes, [0 if v is None else find(check(v)) for v in each])

    def _by_rank(self, function: Any, *given: Any, **named: Any) -> Any:
        """Order by value, not by which value the world met first."""
        values = self.values
        codes = np.array(sorted(range(len(values)), key=lambda c: _order(values[c])), np.int32)
        result = function(codes.argsort()[self.codes], *given, **named)
        if function in (np.argsort, np.argpartition, np.argmin, np.argmax):
            return result
        ranks, *counts = result if isinstance(result, tuple) else [result]
        found = symbol_column(np.asarray(codes[ranks]), self._symbols)[()]
        return (found, *counts) if counts else found

    def _warn_of_codes(self, index: Any, values: Any) -> None:
        # np.array, and all that is built on it, takes the codes without asking the column.
        if type(values) is not np.ndarray:
            return
        field = self._symbols.field
        if values.dtype == self.dtype:
            if any(member.value != code for code, member in enumerate(field.members, 1)):
                warn(f"{field}: these integers are taken as values; if codes, assign to .codes")
        elif _may_hold_codes(values) and self._would_get_own_code(index, values):
            warn(
                f"{field}: these values hold the column's own codes, as the default of np.select "
                "gives them; pass it the column's .decode()"
            )

    def _would_get_own_code(self, index: Any, values: Array) -> bool:
        codes, known = self.codes[index], self._symbols.values
        return np.shape(codes) == values.shape and any(
            value in (code, str(code)) and value != getattr(known[code], "value", known[code])
            for value, code in zip(values.ravel().tolist(), codes.ravel().tolist(), strict=True)
            if type(value) in (int, str)
        )

    def _codes_of(self, values: Any, code: Callable[[object], int]) -> Array:
        if isinstance(values, SymbolColumn) and values._symbols is self._symbols:
            return values.codes
        return self._symbols.encode(self._symbols.field.check_many(values), code)


def symbol_column(codes: Array, symbols: Symbols) -> SymbolColumn:
    column = codes.view(SymbolColumn)
    column._table, column._listed = symbols, symbols.values
    return column


def _may_hold_codes(values: Array) -> bool:
    """Whether integers have been put among text, or among members that are not integers."""
    if values.dtype.kind == "U":
        return values.itemsize >= _CODE_AS_TEXT.itemsize and bool(np.char.isdigit(values).any())
    kinds = set(map(type, values.flat)) if values.dtype == object else ()
    return int in kinds and any(issubclass(k, Enum) and not issubclass(k, int) for k in kinds)


def _by_value(function: Any, given: Any, named: Any, target: object) -> Any:
    """Call it on arrays of the values. What it writes to `target` goes into that column."""
    arrays: dict[int, Array] = {}
    result = function(*_decoded(given, arrays), **_decoded(named, arrays))
    if not isinstance(target, SymbolColumn):
        return result
    written = arrays[id(target)]
    pairs = zip(written.flat, target.decode().flat, strict=True)
    changed = np.array([new is not old for new, old in pairs], bool).reshape(written.shape)
    target[changed] = written[changed]
    return target if result is written else result


def _decoded(value: Any, arrays: dict[int, Array]) -> Any:
    return _replaced(value, lambda column: arrays.setdefault(id(column), column.decode()))


def _coded(value: Any) -> Any:
    return _replaced(value, lambda column: column.codes)


def _replaced(value: Any, by: Callable[[SymbolColumn], Array]) -> Any:
    if isinstance(value, SymbolColumn):
        return by(value)
    if type(value) is dict:
        return {key: _replaced(item, by) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_replaced(item, by) for item in value)
    return value


def _order(value: Any) -> tuple[Any, ...]:
    """None first. Members that Python cannot compare go in the order they are declared."""
    if isinstance(value, int | float):
        return 1, value
    if isinstance(value, str):
        return 2, str.__str__(value)
    if isinstance(value, Enum):
        members = list(type(value))
        return 3, members.index(value) if value in members else len(members), str(value)
    if isinstance(value, tuple | frozenset):
        items = list(map(_order, value))
        return 4, items if isinstance(value, tuple) else sorted(items)
    return 0, "" if value is None else repr(value)
