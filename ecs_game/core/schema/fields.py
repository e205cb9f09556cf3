"""The kinds of field that a column can hold, and the checks on values given for them."""

import math
import numbers
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from ecs_game.core.arrays import Array, highest, lowest
from ecs_game.core.errors import suggestion

NO_VALUE = -(2**63)
"""What the array of an `int | None` field holds for None. It is never an entity."""

# The usual classes come first, since an abstract one is slow to ask.
_WHOLE = int, np.integer, numbers.Integral
_REAL = int, float, np.integer, numbers.Real


@dataclass(frozen=True)
class Limits:
    """The values a number may take, as in `Annotated[float, Limits(at_least=0)]`."""

    at_least: float = -math.inf
    at_most: float = math.inf
    above: float = -math.inf

    def broken_by(self, value: float) -> str | None:
        """The limit that `value` breaks, in words."""
        if value < self.at_least:
            return f"at least {self.at_least:g}"
        if value > self.at_most:
            return f"at most {self.at_most:g}"
        if value <= self.above:
            return f"more than {self.above:g}"
        return None


@dataclass(frozen=True)
class Convert:
    """A function that tidies each value given, as in `Annotated[str, Convert(str.lower)]`."""

    function: Callable[[Any], Any]


NonNegative: TypeAlias = Annotated[float, Limits(at_least=0)]
Positive: TypeAlias = Annotated[float, Limits(above=0)]


class Field:
    """One field of a column component: what `Position.x` is at run time."""

    dtype: type[np.generic]
    fixed = False
    """Whether it may be changed only by adding the component again."""

    def __init__(self, owner: type, name: str, hint: Any, notes: Iterable[object]) -> None:
        self.owner, self.name, self.hint = owner, name, hint
        self._native = np.dtype(self.dtype)
        self.limits = next((note for note in notes if isinstance(note, Limits)), None)
        self.convert = next((note.function for note in notes if isinstance(note, Convert)), None)

    def __repr__(self) -> str:
        return f"{self.owner.__name__}.{self.name}"

    def check(self, value: Any) -> Any:
        """The value as the field keeps it. Raises TypeError or ValueError, naming the field."""
        raise NotImplementedError

    def check_many(self, values: Any) -> Array:
        """As `check`, for one value (giving a 0-d array) or a sequence of them."""
        raise NotImplementedError

    def to_array(self, checked: list[Any]) -> Array:
        """Values that passed `check`, as a batch holds them."""
        return np.array(checked, self.dtype)

    def to_list(self, array: Array) -> list[Any]:
        """The inverse of `to_array`."""
        values: list[Any] = array.tolist()
        return values

    def _wrong_type(self, expected: str, value: object) -> TypeError:
        return TypeError(f"{self} must be {expected}, not {reprlib.repr(value)}")

    def _as_array(self, values: Any, kinds: str) -> Array:
        array = np.asarray(values)
        if array.dtype is self._native and array.ndim == 1 and not self.convert:
            return array
        if array.ndim > 1:
            raise ValueError(f"{self} takes a flat array, not one of shape {array.shape}")
        if self.convert or array.dtype.kind not in kinds:
            # The slow way names the value at fault.
            each = np.asarray(values, object).ravel().tolist()
            return self.to_array([self.check(value) for value in each]).reshape(array.shape)
        return array if array.dtype == self.dtype else array.astype(self.dtype)


class NumberField(Field):
    python_type: type
    widest: tuple[float, float]

    def __init__(self, owner: type, name: str, hint: Any, notes: Iterable[object]) -> None:
        super().__init__(owner, name, hint, notes)
        limits = self.limits or Limits()
        # A `python_type` from `low` to `high` is kept as it is, and most values are such.
        self.low = max(self.widest[0], limits.at_least, math.nextafter(limits.above, math.inf))
        self.high = min(self.widest[1], limits.at_most)
        if self.convert:
            self.low, self.high = self.widest[::-1]

    def _check_extremes(self, array: Array) -> None:
        if array.size and not self.convert:
            least, most = lowest(array), highest(array)
            if not self.low <= least <= most <= self.high:
                self.check(least)
                self.check(most)

    def _within_limits(self, value: float) -> None:
        if self.limits and (limit := self.limits.broken_by(value)):
            raise ValueError(f"{self} must be {limit}, not {value!r}")


class FloatField(NumberField):
    dtype, python_type = np.float64, float
    widest = -sys.float_info.max, sys.float_info.max

    def check(self, value: Any) -> float:
        if type(value) is float and self.low <= value <= self.high:
            return value
        if self.convert:
            value = self.convert(value)
        if type(value) is not float:
            if type(value) is bool or not isinstance(value, _REAL):
                raise self._wrong_type("a number", value)
            try:
                value = float(value)
            except OverflowError:
                value = math.inf
            if self.low <= value <= self.high:
                return value  # type: ignore[no-any-return]
        if not math.isfinite(value):
            raise ValueError(f"{self} must be a finite number, not {value}")
        self._within_limits(value)
        checked: float = value
        return checked

    def check_many(self, values: Any) -> Array:
        array = self._as_array(values, "fiu")
        self._check_extremes(array)
        return array


class IntField(NumberField):
    dtype, python_type = np.int64, int
    widest = NO_VALUE + 1, -NO_VALUE - 1

    def check(self, value: Any) -> int | None:
        if type(value) is int and self.low <= value <= self.high:
            return value
        if self.convert:
            value = self.convert(value)
        if type(value) is not int:
            is_whole = isinstance(value, _WHOLE) or (
                isinstance(value, float) and value.is_integer()
            )
            if type(value) is bool or not is_whole:
                raise self._wrong_type("a whole number", value)
            value = int(value)
            if self.low <= value <= self.high:
                return value  # type: ignore[no-any-return]
        if not NO_VALUE < value < -NO_VALUE:
            raise ValueError(f"{self} must fit in 64 bits")
        self._within_limits(value)
        checked: int = value
        return checked

    def check_many(self, values: Any) -> Array:
        array = self._as_array(values, "i")
        if self.limits:
            self._check_extremes(array)
        return array


class OptionalIntField(IntField):
    def check(self, value: Any) -> int | None:
        if value is None or (isinstance(value, (int, np.integer)) and value == NO_VALUE):
            return None
        return super().check(value)

    def _check_extremes(self, array: Array) -> None:
        super()._check_extremes(array[array != NO_VALUE])

    def to_array(self, checked: list[Any]) -> Array:
        return super().to_array([NO_VALUE if value is None else value for value in checked])

    def to_list(self, array: Array) -> list[Any]:
        return [None if value == NO_VALUE else value for value in array.tolist()]


class BoolField(Field):
    dtype = np.bool_

    def check(self, value: Any) -> bool:
        if self.convert:
            value = self.convert(value)
        if not isinstance(value, bool | np.bool_):
            raise self._wrong_type("True or False", value)
        return bool(value)

    def check_many(self, values: Any) -> Array:
        return self._as_array(values, "b")


class SymbolField(Field):
    """A name, an enum member or another immutable value: codes in a column, objects in a batch."""

    dtype = np.int32

    def __init__(self, owner: type, name: str, hint: Any, notes: Iterable[object]) -> None:
        super().__init__(owner, name, hint, notes)
        self._conform = self._conformer(hint)
        is_enum = isinstance(hint, type) and issubclass(hint, Enum)
        self.members: tuple[Enum, ...] = tuple(hint) if is_enum else ()

    def check(self, value: Any) -> Any:
        if self.convert:
            try:
                value = self.convert(value)
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"{self}: {error}") from None
        return self._conform(value)

    def check_many(self, values: Any) -> Array:
        if hasattr(values, "__array_function__") and not isinstance(values, np.ndarray):
            values = np.asarray(values)  # Another text column.
        if isinstance(values, np.ndarray) and not values.ndim:
            values = values.item()
        # A tuple is one value here, so only lists and arrays hold one for each entity.
        if not isinstance(values, list | np.ndarray):
            return self.to_array([self.check(values)]).reshape(())
        each = values if isinstance(values, list) else values.tolist()
        distinct = {id(value): value for value in each}
        checked = {key: self.check(value) for key, value in distinct.items()}
        return self.to_array([checked[id(value)] for value in each])

    def to_array(self, checked: list[Any]) -> Array:
        return np.fromiter(checked, object, len(checked))

    def _conformer(self, hint: Any) -> Callable[[Any], Any]:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if origin is Annotated or hint in _NUMBERS:
            field = make_field(self.owner, self.name, hint)
            if isinstance(field, FloatField):
                # -0.0 equals 0.0, so whichever was interned first would stand for both.
                return lambda value: field.check(value) + 0.0
            return field.check
        if hint is str:
            return self._text
        if isinstance(hint, type) and issubclass(hint, Enum):
            return lambda value: self._member(hint, value)
        if origin is Literal:
            return lambda value: self._choice(arguments, value)
        if (present := _without_none(hint)) is not None:
            conform = self._conformer(present)
            return lambda value: None if value is None else conform(value)
        if origin is frozenset or (origin is tuple and arguments[1:] == (...,)):
            conform = self._conformer(arguments[0])
            return lambda value: origin(map(conform, self._items(value, None)))
        if origin is tuple:
            each = [self._conformer(argument) for argument in arguments]
            return lambda value: tuple(
                conform(item)
                for conform, item in zip(each, self._items(value, len(each)), strict=True)
            )
        raise TypeError(
            f"{self}: a column cannot hold {hint}. It holds float, int, bool, enums, str, and "
            "tuples or frozensets of those; use a plain @dataclass for anything else"
        )

    def _text(self, value: object) -> str:
        if not isinstance(value, str):
            raise self._wrong_type("text", value)
        # Not str(), which gives "Colour.RED" for a member of a (str, Enum) class.
        return str.__str__(value)

    def _member(self, enum: type[Enum], value: object) -> Enum:
        if isinstance(value, enum):
            return value
        if not enum.__members__:
            raise self._wrong_type("an enum member", value)
        if isinstance(value, str) and value in enum.__members__:
            return enum[value]
        try:
            return enum(value)
        except ValueError:
            hint = suggestion(str(value), enum.__members__)
            raise ValueError(f"{self}: {value!r} is not a {enum.__name__}{hint}") from None

    def _choice(self, choices: tuple[object, ...], value: object) -> object:
        if value not in choices:
            raise ValueError(
                f"{self} cannot be {value!r}{suggestion(str(value), map(str, choices))}"
            )
        return choices[choices.index(value)]

    def _items(self, value: Any, count: int | None) -> list[Any]:
        if not isinstance(value, tuple | list | set | frozenset):
            raise self._wrong_type("a tuple", value)
        if count is not None and len(value) != count:
            raise ValueError(f"{self} must have {count} items, not {len(value)}")
        return list(value)


_NUMBERS: dict[Any, type[Field]] = {float: FloatField, int: IntField, bool: BoolField}


def _without_none(hint: Any) -> Any:
    """X, if `hint` is `X | None`."""
    arguments = typing.get_args(hint)
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    if is_union and len(arguments) == 2 and types.NoneType in arguments:
        return arguments[arguments[0] is types.NoneType]
    return None


def make_field(owner: type, name: str, hint: Any) -> Field:
    """The field that a type annotation asks for."""
    notes: list[object] = []
    if typing.get_origin(hint) is Annotated:
        hint, *notes = typing.get_args(hint)
    if _without_none(hint) is int:
        return OptionalIntField(owner, name, hint, notes)
    return _NUMBERS.get(hint, SymbolField)(owner, name, hint, notes)
