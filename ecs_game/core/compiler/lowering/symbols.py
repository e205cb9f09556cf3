"""Text, enum members and the tuples of a column. Python answers each question about one, once."""

import functools
import operator
import types
import typing
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    Conflict,
    Kind,
    Known,
    Symbol,
    Value,
    common,
    is_name,
    of_constant,
    of_hint,
)
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError

TEXT = Symbol(frozenset([str]))


def _itself(value: object) -> object:
    return value


def spelt_out(b: Builder, value: Value) -> Value:
    """The number or the tuple that a symbol stands for, if it stands for one."""
    hints = value.kind.hints
    kinds = [of_hint(int if _is_a(hint, int) and is_name(hint) else hint) for hint in hints]
    if None in kinds:
        return value
    kind = functools.reduce(common, typing.cast(list[Kind], kinds))
    if isinstance(kind, Symbol | Conflict):
        return value
    return b.remembered(_itself, value, result=kind)


def _is_a(hint: Any, base: type) -> bool:
    return isinstance(hint, type) and issubclass(hint, base)


def members(kind: Symbol) -> list[Enum] | None:
    """All that it may be, if it is of enums alone."""
    if not all(_is_a(hint, Enum) for hint in kind.present):
        return None
    return [member for enum in kind.present for member in enum]


def kind_of_all(values: Iterable[object], what: str) -> Kind:
    kinds = [of_constant(value) or Conflict("") for value in values]
    kind = functools.reduce(common, kinds) if kinds else Conflict("")
    if isinstance(kind, Conflict):
        raise UnsupportedError(f"{what} must all be numbers, or names, or tuples that are alike")
    return kind


def item_kind(kind: Symbol) -> Kind:
    """What a `tuple[T, ...]` or a `frozenset[T]` holds."""
    items = [of_hint(typing.get_args(hint)[0]) for hint in kind.present if typing.get_args(hint)]
    if len(items) != 1 or items[0] is None:
        raise UnsupportedError(f"{kind} has no items that can be compiled")
    return items[0]


def truth(b: Builder, value: Value) -> str:
    kind = value.kind
    if kind.present == {str} or all(members(kind) or [False]):
        # None is 0, and "" is 1.
        return b.op(f"icmp ugt i64 {value.only}, 1")
    return b.remembered(bool, value, result=BOOL).only


def equal(b: Builder, function: Callable[[Any, Any], Any], left: Value, right: Value) -> str:
    """`==` or `is`, where one side is a symbol and the other a symbol or a constant."""
    sides = [
        b.word(side.kind.value) if isinstance(side.kind, Known) and _is_word(side) else side
        for side in (left, right)
    ]
    if all(isinstance(side.kind, Symbol) for side in sides):
        classes = sides[0].kind.present | sides[1].kind.present
        with_none = any(not side.kind.present for side in sides)
        by_identity = function is operator.is_ and any(members(side.kind) for side in sides)
        if len(classes) < 2 or with_none or by_identity:
            return b.op(f"icmp eq i64 {sides[0].only}, {sides[1].only}")
    return b.remembered(operator.eq, left, right, result=BOOL).only


def _is_word(value: Value) -> bool:
    return isinstance(value.kind.value, str | Enum | types.NoneType)


def attribute(b: Builder, value: Value, name: str) -> Value:
    """`state.value`, `state.name`, or another attribute that each member of an enum has."""
    every = members(value.kind)
    if not every or not all(hasattr(member, name) for member in every):
        raise UnsupportedError(f"{value.kind} has no attribute {name} that can be compiled")
    kind = kind_of_all((getattr(member, name) for member in every), f"the values of {name}")
    return b.remembered(operator.attrgetter(name), value, result=kind)


def method(b: Builder, value: Value, name: str, arguments: list[Value]) -> Value:
    if name not in ("startswith", "endswith") or any(
        not isinstance(argument.kind, Known | Symbol) for argument in arguments
    ):
        raise UnsupportedError(
            f"{name} is not supported on {value.kind}, which can be compared and passed on"
        )
    return b.remembered(
        lambda text, *given: getattr(text, name)(*given), value, *arguments, result=BOOL
    )
