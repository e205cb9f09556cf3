"""Text and enums. Each is a number, and what depends on it alone is looked up in a table."""

import enum
import functools
import operator
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.guessing import Guess
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins.numbers import with_in_place
from ecs_game.core.compiler.builtins.table import IN_PLACE, form, has_usual_operators, of
from ecs_game.core.compiler.types import (
    ADDRESS,
    BOOL,
    INT,
    TEXT,
    Const,
    Struct,
    Symbol,
    Type,
    Value,
)

_MOST_FLAGS = 1 << 16


class Span(types.Virtual):
    """The items of a column's tuple, in memory: the symbol, their address and their count."""

    @staticmethod
    def make(*items: Any) -> Any:
        return items[0]


def is_text(kind: Type) -> bool:
    return types.variable_type(kind) == TEXT


def is_member(kind: Type) -> bool:
    held = types.variable_type(kind)
    return (
        isinstance(held, Symbol)
        and issubclass(held.python_class, enum.Enum)
        and has_usual_operators(held.python_class)
    )


def is_flag(kind: Type) -> bool:
    if not (is_member(kind) and issubclass(kind.python_class, enum.Flag)):
        return False
    return all(0 <= each.value < _MOST_FLAGS for each in kind.python_class.__members__.values())


def is_collection(kind: Type) -> bool:
    return isinstance(kind, Symbol) and kind.item is not None


def span_of(b: Builder, collection: Value) -> Value:
    kind = Struct(Span, (collection.type, ADDRESS, INT))
    found = b.table(_items_of, collection, Struct(tuple, (ADDRESS, INT)), collection.type.item)
    return Value(kind, (*collection.parts, *found.parts))


def _items_of(item: Type, collection: Any) -> tuple[Any, int]:
    return (item, tuple(collection)), len(collection)


@form(
    operator.truth,
    bool,
    takes=(lambda kind: is_member(kind) or kind == TEXT or is_collection(kind),),
)
def truth(b: Builder, function: Any, value: Value) -> Value:
    kind = value.type.python_class
    if kind is str:
        return boolean(b.compare("ne", value.only, b.symbol("")))
    if issubclass(kind, enum.Enum) and not issubclass(kind, enum.Flag) and all(kind):
        return types.known(True)
    return b.table(bool, b.held(value), BOOL)


@form(len, takes=(lambda kind: kind == TEXT or is_collection(kind),))
def length(b: Builder, function: Any, value: Value) -> Value:
    return b.table(len, value, INT)


def are_names(kind: Type) -> bool:
    return kind == Symbol(tuple, TEXT)


@form(operator.eq, operator.ne, takes=(are_names, are_names))
def same_names(b: Builder, function: Any, one: Value, other: Value) -> Value:
    return boolean(b.compare(function.__name__, one.only, other.only))


@form(str, takes=(lambda kind: kind == TEXT or is_member(kind) or are_names(kind),))
def as_text(b: Builder, function: Any, value: Value, /) -> Value:
    return value if value.type == TEXT else b.table(str, b.held(value), TEXT)


_TESTS = [
    getattr(str, name) for name in vars(str) if name.startswith("is") or name.endswith("swith")
]
_EDITS = [
    getattr(str, name)
    for name in [
        "lower",
        "upper",
        "title",
        "capitalize",
        "casefold",
        "strip",
        "lstrip",
        "rstrip",
        "removeprefix",
        "removesuffix",
        "replace",
    ]
]


@form(*_TESTS, *_EDITS, operator.getitem, takes=(lambda kind: kind == TEXT,))
def of_text(b: Builder, function: Any, text: Value, *others: Value) -> Value | None:
    if not all(types.is_constant(each.type) for each in others):
        return None
    return b.table(
        _applied,
        text,
        BOOL if function in _TESTS else TEXT,
        function,
        *[types.constant_of(each.type) for each in others],
    )


@form(operator.contains, takes=(lambda kind: kind == TEXT, of(Const, str)))
def has_text(b: Builder, function: Any, text: Value, part: Value) -> Value:
    return b.table(_applied, text, BOOL, function, part.type.value)


@form(operator.contains, takes=(of(Const, str), lambda kind: kind == TEXT))
def is_in_text(b: Builder, function: Any, text: Value, part: Value) -> Value:
    return b.table(operator.contains, part, BOOL, text.type.value)


def _applied(function: Any, *others_and_symbol: Any) -> Any:
    return function(others_and_symbol[-1], *others_and_symbol[:-1])


def attribute_of_member(b: Builder, member: Value, name: str) -> Value | None:
    """`value` or `name`, if that can never change."""
    kind = member.type.python_class
    if name not in ("name", "value", "_name_", "_value_"):
        return None
    examples = tuple(getattr(each, name) for each in kind.__members__.values())
    if not all(map(types.is_immutable, examples)):
        return None
    if issubclass(kind, enum.Flag) and "name" in name:
        examples += (None,)
    if isinstance(member.type, Const):
        return types.known(getattr(member.type.value, name))
    result: Any = functools.reduce(b.facts.join, b.guesses.types_of(Guess(examples)), None)
    is_held = result is not None and "object" not in result.parts
    return b.table(_applied, member, result, getattr, name) if is_held else None


def _bits(b: Builder, flag: Value) -> Any:
    if isinstance(flag.type, Const):
        return flag.type.value.value
    return b.table(_applied, flag, INT, getattr, "value").only


@form(
    *with_in_place(operator.and_, operator.or_, operator.xor),
    operator.contains,
    takes=(is_flag, is_flag),
)
def of_flags(b: Builder, function: Any, one: Value, other: Value) -> Value | None:
    if (kind := one.type.python_class) is not other.type.python_class:
        return None
    x, y = _bits(b, one), _bits(b, other)
    if function is operator.contains:
        return boolean(b.compare("eq", b.binary("and", x, y), y))
    bits = b.binary(IN_PLACE.get(function, function).__name__.rstrip("_"), x, y)
    b.guard(b.compare("ult", bits, _MOST_FLAGS))
    return b.table(kind, Value(INT, (bits,)), Symbol(kind))


@form(operator.invert, takes=(is_flag,))
def other_flags(b: Builder, function: Any, flag: Value) -> Value:
    return b.table(function, b.held(flag), types.variable_type(flag.type))


def member_for(b: Builder, kind: Any, value: Value) -> Value | None:
    """`Mood(2)` or `Mood("calm")`."""
    is_usual = has_usual_operators(kind) and kind._missing_.__module__ == "enum"
    if not is_usual or (held := b.held(value)).type not in (INT, TEXT):
        return None
    if held.type == INT:
        b.guard(b.compare("ult", held.only, _MOST_FLAGS))
    return b.table(kind, held, Symbol(kind))
