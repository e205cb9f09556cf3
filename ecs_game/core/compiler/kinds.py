"""The kinds of value in a compiled system. A value is a kind, and one number for each part."""

import dataclasses
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import FloatField

Path: TypeAlias = tuple[tuple[str, Any], ...]
"""The way to an object: `(("resource", Grid), ("attribute", "layers"), ("item", "grass"))`."""


class Kind:
    @property
    def parts(self) -> tuple[str, ...]:
        """LLVM's type for each part. In memory each takes one slot of 8 bytes."""
        return ()


class Value(NamedTuple):
    kind: Any
    parts: tuple[str, ...] = ()
    row: str | None = None
    """For an id, or a tuple that starts with one: its row, if that has been looked up."""

    @property
    def only(self) -> str:
        return self.parts[0]


@dataclass(frozen=True)
class Simple(Kind):
    name: str
    types: tuple[str, ...] = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return self.types

    def __str__(self) -> str:
        return self.name


BOOL = Simple("True or False", ("i1",))
INT = Simple("a whole number", ("i64",))
FLOAT = Simple("a float", ("double",))
NUMBER = Simple("a number", ("i1", "i64", "double"))
"""An int or a float, as after `total = 0` and `total += x`: whether it is whole, and both forms."""
STREAM = Simple("a random stream", ("ptr",))
WORLD = Simple("the world")
UNSET = Simple("nothing")
"""What a variable holds before it is assigned."""
NUMERIC = (BOOL, INT, FLOAT, NUMBER)


@dataclass(frozen=True, eq=False)
class Known(Kind):
    """A value that is fixed when the function is compiled: a literal, a constant, a class."""

    value: Any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Known):
            return False
        # By repr, since 0 == 0.0 == -0.0.
        plain = type(self.value) in (int, float, str, tuple)
        return self.value is other.value or (plain and repr(self.value) == repr(other.value))

    def __hash__(self) -> int:
        return hash(type(self.value))

    def __str__(self) -> str:
        name = getattr(self.value, "__name__", None)
        return name or ("None" if self.value is None else f"a {type(self.value).__name__}")


NONE = Known(None)


@dataclass(frozen=True)
class Symbol(Kind):
    """Text, an enum member or another immutable value, as its number in the `Vocabulary`."""

    hints: frozenset[Any]
    """What it may be: classes, and hints such as `tuple[str, ...]`."""

    @property
    def parts(self) -> tuple[str, ...]:
        return ("i64",)

    @property
    def present(self) -> frozenset[Any]:
        return self.hints - {types.NoneType}

    def __str__(self) -> str:
        names = ("text" if hint is str else f"a {hint.__name__}" for hint in self.present)
        return " or ".join(sorted(names))


@dataclass(frozen=True)
class Maybe(Kind):
    """A value, or else None, or else nothing: whether it is there, then its own parts."""

    inner: Kind
    absent: Kind = NONE

    @property
    def parts(self) -> tuple[str, ...]:
        return ("i1", *self.inner.parts)

    def __str__(self) -> str:
        return f"{self.inner} or {self.absent}"


@dataclass(frozen=True)
class Tuple(Kind):
    items: tuple[Kind, ...]
    named: Any = None
    """Its class, if it is a NamedTuple."""

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for item in self.items for part in item.parts)

    def __str__(self) -> str:
        return f"a tuple of {len(self.items)}"


@dataclass(frozen=True)
class List(Kind):
    """The address of a buffer's three slots: its data, its length and its capacity."""

    item: Kind | None
    """None until something is put in it."""
    origins: frozenset[object] = frozenset()
    """The places that may have made it. They learn what it must hold."""

    @property
    def parts(self) -> tuple[str, ...]:
        return ("ptr",)

    def __str__(self) -> str:
        return "a list"


@dataclass(frozen=True)
class Array(Kind):
    """A NumPy array: its data, whether it can be written, its shape, and its strides."""

    dtype: np.dtype[Any]
    dimensions: int

    @property
    def parts(self) -> tuple[str, ...]:
        return ("ptr", "i1", *["i64"] * (2 * self.dimensions))

    def __str__(self) -> str:
        return f"a {self.dimensions}-D array of {self.dtype}"


@dataclass(frozen=True)
class OfSchema(Kind):
    schema: Schema

    def __str__(self) -> str:
        return f"a {self.schema.kind.__name__}"


class View(OfSchema):
    """An entity's component: its row."""

    @property
    def parts(self) -> tuple[str, ...]:
        return ("i64",)


class Record(OfSchema):
    """An event: its fields, as an event's buffer holds them."""

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple("double" if isinstance(f, FloatField) else "i64" for f in self.schema.fields)


@dataclass(frozen=True)
class Draft(OfSchema):
    """A component that is on no entity yet: the address of a record, which can be changed."""

    origins: frozenset[object]
    """The places that may have made it. They learn whether it outlives a turn of their loop."""

    @property
    def parts(self) -> tuple[str, ...]:
        return ("ptr",)


@dataclass(frozen=True)
class Instance(Kind):
    """An object that stays in Python, such as a resource. What is used of it is copied in."""

    of: type
    path: Path

    def __str__(self) -> str:
        return f"a {self.of.__name__}"


@dataclass(frozen=True)
class Method(Kind):
    """A method that has yet to be called. Its parts are its owner's."""

    owner: Kind
    name: str

    @property
    def parts(self) -> tuple[str, ...]:
        return self.owner.parts

    def __str__(self) -> str:
        return f"the method {self.name}"


@dataclass(frozen=True, eq=False)
class Walk(Kind):
    """What a loop goes over: a query, a range, a list. Positions count up from 0."""

    seek: Callable[[str], tuple[str, str]]
    """From a position: whether there is another item, and its position."""
    item: Callable[[str, str], Value]
    """The item at a position, given also how many came before it."""
    count: Value | None = None
    """How many items there are. None for one that can be gone over only once, as a query."""
    skips: bool = False
    """Whether some positions have no item."""
    of_array: bool = False
    """Whether Python would have NumPy's own numbers in its items."""
    shuffled: str | None = None
    """For a shuffled query: how many entities it has."""

    def __str__(self) -> str:
        return "a range" if self.count else "an iterator"


@dataclass(frozen=True)
class Conflict(Kind):
    """What a variable holds where two ways meet with nothing in common. Reading it is refused."""

    cause: str


@dataclass(frozen=True)
class Carried(Kind):
    """A variable that an earlier turn of these loops may have set. Most are never read."""

    loops: frozenset[object]


def known(value: object) -> Value:
    return Value(Known(value.item() if isinstance(value, np.generic) else value))


def tuple_of(items: list[Value], named: Any = None) -> Value:
    if named is None and all(isinstance(item.kind, Known) for item in items):
        return known(tuple(item.kind.value for item in items))
    kind = Tuple(tuple(item.kind for item in items), named)
    return Value(kind, tuple(part for item in items for part in item.parts), items[0].row)


def items_of(value: Value) -> list[Value]:
    """The items of a tuple, whether it is known or not."""
    if isinstance(value.kind, Known):
        return [known(item) for item in value.kind.value]
    parts = iter(value.parts)
    items = [Value(kind, tuple(next(parts) for _ in kind.parts)) for kind in value.kind.items]
    return [items[0]._replace(row=value.row), *items[1:]] if items else []


def of_constant(value: object) -> Kind | None:
    """The kind that could hold this value and others like it, if any could."""
    if value is None:
        return NONE
    if isinstance(value, Enum):
        return Symbol(frozenset([type(value)]))
    if isinstance(value, str):
        return Symbol(frozenset([str]))
    if isinstance(value, tuple):
        items = tuple(of_constant(item) or Known(item) for item in value)
        return Tuple(items, type(value) if hasattr(value, "_fields") else None)
    if isinstance(value, np.ndarray):
        is_usable = value.dtype.kind in "biuf" and value.dtype.char not in "eg" and value.ndim
        is_usable = is_usable and value.dtype.isnative and type(value) is np.ndarray
        return Array(value.dtype, value.ndim) if is_usable else None
    if isinstance(value, np.random.Generator):
        return STREAM
    return _NUMBERS.get(type(value.item() if isinstance(value, np.generic) else value))


def of_hint(hint: Any) -> Kind | None:
    """The kind that an annotation describes, if it says enough."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is None or hint is types.NoneType:
        return NONE
    if origin is Annotated:
        return of_hint(arguments[0])
    if hasattr(origin, "__value__"):
        return of_hint(origin.__value__[arguments])
    if origin is np.ndarray:
        shape, (scalar,) = typing.get_args(arguments[0]), typing.get_args(arguments[1])
        dimensions = 1 if not shape or ... in shape else len(shape)
        return Array(np.dtype(scalar), dimensions) if scalar in np.sctypeDict.values() else None
    if origin is list:
        return (item := of_hint(arguments[0])) and List(item)
    named = hint if hasattr(hint, "_fields") else None
    if named or (origin is tuple and ... not in arguments):
        items = tuple(map(of_hint, typing.get_type_hints(named).values() if named else arguments))
        return None if None in items else Tuple(typing.cast(tuple[Kind, ...], items), named)
    choices = alternatives(hint)
    present = choices - {types.NoneType}
    if all(typing.get_origin(each) in (tuple, frozenset) or is_name(each) for each in present):
        return Symbol(choices)
    number: Kind | None = NUMBER if present == {int, float} else None
    if len(present) == 1:
        number = _NUMBERS.get(*present)
    return Maybe(number) if number and present != choices else number


def alternatives(hint: Any) -> frozenset[Any]:
    """The hints of a union, or the classes of a Literal's values."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return alternatives(arguments[0])
    if origin is Literal:
        return frozenset(map(type, arguments))
    if origin in (typing.Union, types.UnionType):
        return frozenset().union(*map(alternatives, arguments))
    return frozenset([hint])


def is_made(path: Path) -> bool:
    """Whether it leads into an object that the function itself has Python make."""
    return path[0][0] == "result"


def is_name(hint: Any) -> bool:
    return hint is str or (isinstance(hint, type) and issubclass(hint, Enum))


def common(one: Kind, other: Kind) -> Kind:
    """The kind that holds the values of both, or a Conflict."""
    if one == other:
        return one
    pair = one, other
    if carried := [kind.loops for kind in pair if isinstance(kind, Carried)]:
        return Carried(frozenset().union(*carried))
    for kind in pair:
        if isinstance(kind, Conflict):
            return kind
    for absent in (UNSET, NONE):
        inner = [_without(absent, kind) for kind in pair if kind != absent]
        if inner != list(pair):
            return _with(absent, common(inner[0], inner[-1]))
    one, other = widened(one), widened(other)
    if one == other:
        return one
    if one in NUMERIC and other in NUMERIC:
        return INT if {one, other} == {BOOL, INT} else NUMBER
    match one, other:
        case Symbol(hints), Symbol(others):
            return Symbol(hints | others)
        case Tuple(items, named), Tuple(others, also) if len(items) == len(others):
            each = tuple(map(common, items, others))
            if not any(isinstance(item, Conflict) for item in each):
                return Tuple(each, named if named is also else None)
        case Draft(schema, origins), Draft(same, others) if schema is same:
            return Draft(schema, origins | others)
        case List(item, origins), List(another, others):
            shared = common(item, another) if item and another else item or another
            if not isinstance(shared, Conflict):
                return List(shared, origins | others)
    return Conflict(f"is {one} one way and {other} another; use a variable for each")


def widened(kind: Kind) -> Kind:
    """For a constant, the kind that would hold it in a variable."""
    if isinstance(kind, Tuple):
        return dataclasses.replace(kind, items=tuple(map(widened, kind.items)))
    return (isinstance(kind, Known) and of_constant(kind.value)) or kind


def within(kind: Kind) -> list[Kind]:
    """The kind, and all that it is made of."""
    if isinstance(kind, Maybe):
        return within(kind.inner)
    inner = kind.items if isinstance(kind, Tuple) else ()
    return [kind, *(each for item in inner for each in within(item))]


def _without(absent: Kind, kind: Kind) -> Kind:
    return kind.inner if isinstance(kind, Maybe) and kind.absent == absent else kind


def _with(absent: Kind, kind: Kind) -> Kind:
    if isinstance(kind, Conflict):
        return kind
    if absent == NONE and isinstance(symbol := widened(kind), Symbol):
        return Symbol(symbol.hints | {types.NoneType})
    return Maybe(kind, absent)


_NUMBERS: dict[Any, Kind] = {bool: BOOL, int: INT, float: FLOAT}
