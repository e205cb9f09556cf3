"""The types of values in compiled code. Each says which parts, of the IR's types, hold a value."""

import enum
import functools
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.semantics import GREATEST_INT, LEAST_INT, UNBOUND
from ecs_game.core.schema.fields import Field

LONGEST_TUPLE = 32
"""A longer one stays a Python object, so that the cost of compiling does not grow with it."""


class Type:
    parts: tuple[str, ...]
    python_class: Any
    """Its values' exact class, if that is known."""


@dataclass(frozen=True)
class Scalar(Type):
    python_class: Any
    parts: tuple[str, ...]


BOOL, INT, FLOAT = Scalar(bool, ("i1",)), Scalar(int, ("i64",)), Scalar(float, ("double",))
ADDRESS = Scalar(None, ("ptr",))


class Const(Type):
    """One value, known while compiling."""

    parts = ()

    def __init__(self, value: Any) -> None:
        self.value, self.python_class = value, type(value)
        is_literal = type(value) in (int, float, str)
        self._key = (type(value), repr(value)) if is_literal else id(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Const({self.value!r})"


NONE, NOTHING = Const(None), Const(UNBOUND)


@dataclass(frozen=True)
class Numpy(Type):
    """A NumPy number. It is held as the widest of its sort."""

    python_class: Any

    @functools.cached_property
    def dtype(self) -> np.dtype[Any]:
        found: np.dtype[Any] = np.dtype(self.python_class)
        return found

    @functools.cached_property
    def scalar(self) -> Scalar:
        return {"b": BOOL, "f": FLOAT}.get(self.dtype.kind, INT)

    @functools.cached_property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.scalar.parts


@dataclass(frozen=True)
class Symbol(Type):
    """Text, an enum's member, or a column's tuple or frozenset, by its number in the vocabulary."""

    python_class: Any
    item: Type | None = None
    parts = ("i64",)


TEXT = Symbol(str)


@dataclass(frozen=True)
class Struct(Type):
    """Values that cannot change, side by side: a tuple, an event, a range, or a `Virtual`."""

    python_class: Any
    items: tuple[Type, ...]
    original: Any = field(default=None, compare=False)
    """The constant that it stands for, if it does."""

    @functools.cached_property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(part for item in self.items for part in item.parts)


class Virtual:
    """The class of a Struct that stands for some other object, which `make` makes."""

    stands_for: Any = None

    @staticmethod
    def make(*items: Any) -> Any:
        raise NotImplementedError


class Cursor(Virtual):
    """An iterator. Taking an item gives a new value, so only one variable may hold it."""


class Method(Virtual):
    """A function, and the object that it is bound to."""

    @staticmethod
    def make(*items: Any) -> Any:
        function, owner = items
        is_python = isinstance(function, types.FunctionType)
        return types.MethodType(function, owner) if is_python else function.__get__(owner)


class Stream(Virtual):
    """A NumPy generator, and the address of its bit generator."""

    @staticmethod
    def make(*items: Any) -> Any:
        return items[0]


@dataclass(frozen=True)
class Union(Type):
    """The number of the member that it is, and then the parts of each member."""

    members: tuple[Type, ...]
    python_class = None

    @functools.cached_property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("i64", *(part for member in self.members for part in member.parts))


@dataclass(frozen=True)
class View(Type):
    """A live component, by its row."""

    python_class: Any
    parts = ("i64",)


@dataclass(frozen=True)
class Local(Type):
    """A list, dict, set or dataclass that the function has made, and that Python cannot reach.

    What it holds is a fact about its site, which is where it was made.
    """

    python_class: Any
    site: int
    parts = ("ptr",)


@dataclass(frozen=True)
class Array(Type):
    """The object, its data, whether that can be written, its shape, and its strides.

    The object may be a grid's `Layer`.
    """

    item: Numpy
    dimensions: int
    is_packed: bool
    """Whether its last stride is the size of an item."""
    is_whole: bool = True
    """False for a row or a slice. Its object is then the array that it was taken from."""
    python_class = np.ndarray

    @functools.cached_property
    def parts(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("object", "ptr", "i1", *["i64"] * 2 * self.dimensions)


@dataclass(frozen=True)
class Object(Type):
    """A Python object."""

    python_class: Any = None
    path: Any = None
    """The input that it is, if it is one. What it holds may then be an input too."""
    guess: int = field(default=0, compare=False)
    """Numbers what suggests the types of the things that it holds."""
    parts = ("object",)


OBJECT = Object()


@dataclass(frozen=True)
class World(Type):
    python_class: Any
    parts = ()


@dataclass(frozen=True)
class Closure(Type):
    """A nested function, and the number of the call that has defined it."""

    step: Any
    owner: int
    python_class, parts = None, ()


class Value(NamedTuple):
    type: Any
    parts: tuple[Operand, ...] = ()

    @property
    def only(self) -> Any:
        return self.parts[0]


def known(value: Any) -> Value:
    if is_short_tuple(value):
        return Value(Struct(type(value), tuple(known(each).type for each in value), value))
    return Value(Const(value))


def is_short_tuple(value: Any) -> bool:
    return is_tuple_class(type(value)) and len(value) <= LONGEST_TUPLE


def is_tuple_class(kind: Any) -> bool:
    """A tuple, or a named one that behaves as any other."""
    if kind is tuple or not (isinstance(kind, type) and issubclass(kind, tuple)):
        return kind is tuple
    operators = (name for name in vars(tuple) if name.startswith("__") and name not in _MAY_DIFFER)
    is_usual = all(getattr(kind, name) is getattr(tuple, name) for name in operators)
    return is_usual and hasattr(kind, "_fields") and not kind.__dictoffset__


_MAY_DIFFER = {"__new__", "__repr__", "__doc__", "__getnewargs__", "__class_getitem__"}


def struct(kind: Any, *items: Value) -> Value:
    made = Struct(kind, tuple(each.type for each in items))
    return Value(made, tuple(part for each in items for part in each.parts))


def split(kinds: tuple[Type, ...], parts: tuple[Operand, ...]) -> list[Value]:
    found, start = [], 0
    for kind in kinds:
        found.append(Value(kind, parts[start : (start := start + len(kind.parts))]))
    return found


def items_of(value: Value) -> list[Value]:
    return split(value.type.items, value.parts)


def members_of(kind: Type) -> tuple[Type, ...]:
    return kind.members if isinstance(kind, Union) else (kind,)


def within(kind: Type) -> Iterator[Type]:
    """A type and those that it is made of, but not what a `Local` holds."""
    yield kind
    for inner in kind.items if isinstance(kind, Struct) else getattr(kind, "members", ()):
        yield from within(inner)


def is_virtual(kind: Type, sort: type = Virtual) -> bool:
    return isinstance(kind, Struct) and issubclass(kind.python_class, sort)


def is_constant(kind: Type) -> bool:
    """Whether it is a constant, or a tuple of them."""
    if isinstance(kind, Struct):
        return issubclass(kind.python_class, tuple | slice) and all(map(is_constant, kind.items))
    return isinstance(kind, Const)


def constant_of(kind: Any) -> Any:
    if isinstance(kind, Const):
        return kind.value
    if kind.original is not None:
        return kind.original
    items = map(constant_of, kind.items)
    return slice(*items) if kind.python_class is slice else tuple.__new__(kind.python_class, items)


NAMED = (
    type,
    types.UnionType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.ModuleType,
    np.ufunc,
    Field,
)
"""Objects that matter by which one they are, and so are constants wherever they are found."""


_IMMUTABLE_CLASS = 1 << 8


def is_built_in(kind: type) -> bool:
    """Whether it is a class in C, which nothing can alter."""
    return bool(kind.__flags__ & _IMMUTABLE_CLASS)


def in_class(kind: type, name: str) -> Any:
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), UNBOUND)


def is_immutable(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return type(value) in (tuple, frozenset) and all(map(is_immutable, value))
    return value is None or type(value) in (bool, int, float, str, slice, type(...))


def has_a_set(constant: Any) -> bool:
    """The order of a set's items differs from one process to the next."""
    return type(constant) is frozenset or (
        type(constant) is tuple and any(map(has_a_set, constant))
    )


def is_named(value: Any) -> bool:
    return isinstance(value, NAMED) or type(value).__name__ == "_ArrayFunctionDispatcher"


def variable_type(kind: Type) -> Type:
    """What holds a constant and others like it."""
    if isinstance(kind, Struct):
        return Struct(kind.python_class, tuple(map(variable_type, kind.items)))
    if not isinstance(kind, Const) or kind == NOTHING:
        return kind
    value = kind.value
    if type(value) is int:
        return INT if LEAST_INT <= value <= GREATEST_INT else kind
    if isinstance(value, enum.Enum):
        return Symbol(type(value))
    return {bool: BOOL, float: FLOAT, str: TEXT}.get(type(value), kind)


def zero(part: str) -> Literal:
    return Literal(part, 0)


def describe(kind: Type) -> str:
    """For a message."""
    if isinstance(kind, Union):
        return " or ".join(dict.fromkeys(map(describe, kind.members)))
    if kind == NONE:
        return "None"
    if isinstance(kind, Const) and is_named(kind.value):
        return str(getattr(kind.value, "__name__", kind.value))
    if kind.python_class is None:
        return "a function" if isinstance(kind, Closure) else "a Python object"
    return str(kind.python_class.__name__)
