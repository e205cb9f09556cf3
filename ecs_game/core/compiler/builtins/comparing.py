"""Equality, order and identity, of anything that machine code holds by value."""

import enum
import operator
import types as python_types
import typing
from typing import Any

import numpy as np

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, TRUE
from ecs_game.core.compiler.builder.support import reading
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import numbers, scalars, symbols
from ecs_game.core.compiler.builtins.table import ORDERINGS, anything, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import (
    BOOL,
    NONE,
    OBJECT,
    TEXT,
    Array,
    Const,
    Local,
    Object,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    View,
)


def is_tuple(kind: Type) -> bool:
    return isinstance(kind, Struct) and issubclass(kind.python_class, tuple)


def _sort(kind: Type) -> Any:
    """Values of two sorts are never equal. None for a type that may have its own `==`."""
    if numbers.REAL(kind) or (isinstance(kind, types.Numpy) and kind.dtype.str[1:] in ("f8", "i8")):
        return "number"
    if (
        symbols.is_text(kind)
        or (symbols.is_member(kind) and issubclass(kind.python_class, str))
        or kind == Symbol(np.str_)
    ):
        return "text"
    if symbols.is_member(kind):
        return kind.python_class if kind.python_class.__eq__ is object.__eq__ else None
    if is_tuple(kind):
        return "tuple" if all(map(is_comparable, kind.items)) else None  # type: ignore[attr-defined]
    if isinstance(kind, Const) and (
        kind == NONE or type(kind.value) in (type, python_types.FunctionType)
    ):
        return kind
    return None


def is_comparable(kind: Type) -> bool:
    return all(_sort(each) is not None for each in types.members_of(kind))


def _as_text(b: Builder, value: Value) -> Value:
    if isinstance(value.type, Const):
        return b.held(types.known(str.__str__(value.type.value)))
    return value if value.type == TEXT else b.table(str.__str__, value, TEXT)


def _by_cases(b: Builder, test: Any, x: Value, y: Value) -> Operand:
    made = b.cases(x, lambda one: b.cases(y, lambda other: boolean(test(b, one, other))))
    return b.held(made).parts[0]


def _numbers(b: Builder, function: Any, x: Value, y: Value) -> Operand:
    return b.held(numbers.compare(b, function, scalars.plain(b, x), scalars.plain(b, y))).parts[0]


def equal(b: Builder, x: Value, y: Value) -> Operand:
    """`x == y`, for comparable types."""
    if numbers.REAL(x.type) and numbers.REAL(y.type):
        return _numbers(b, operator.eq, x, y)
    if isinstance(x.type, Union) or isinstance(y.type, Union):
        return _by_cases(b, equal, x, y)
    if (sort := _sort(x.type)) != _sort(y.type):
        return FALSE
    if sort == "number":
        return _numbers(b, operator.eq, x, y)
    if sort == "text":
        return b.compare("eq", _as_text(b, x).only, _as_text(b, y).only)
    if sort == "tuple":
        if len(x.type.items) != len(y.type.items):
            return FALSE
        b.refuse_nan(x)
        return b.all_of(
            *[equal(b, *pair) for pair in zip(types.items_of(x), types.items_of(y), strict=True)]
        )
    return TRUE if isinstance(sort, Const) else b.compare("eq", b.held(x).only, b.held(y).only)


def _has_no_numpy(kind: Type) -> bool:
    return not any(isinstance(each, types.Numpy) for each in types.members_of(kind))


@form(
    operator.eq, operator.ne, takes=(lambda kind: is_comparable(kind) and _has_no_numpy(kind),) * 2
)
def equality(b: Builder, function: Any, x: Value, y: Value) -> Value:
    test = equal(b, x, y)
    return boolean(test if function is operator.eq else b.negate(test))


@form(operator.eq, operator.ne, takes=(symbols.is_collection, types.is_constant))
def equals_constant(b: Builder, function: Any, x: Value, y: Value) -> Value | None:
    value = types.constant_of(y.type)
    return b.table(function, x, BOOL, value) if types.is_immutable(value) else None


def is_ordered(one: Type, other: Type) -> bool:
    """Whether `less` takes them. Two tuples need only begin with items that have an order."""
    for x in types.members_of(one):
        for y in types.members_of(other):
            if is_tuple(x) and is_tuple(y):
                if not all(map(is_ordered, x.items[:1], y.items[:1])):  # type: ignore[attr-defined]
                    return False
            elif not (_sort(x) == _sort(y) and _sort(x) in ("number", "text")):
                return False
    return True


def less(b: Builder, x: Value, y: Value, function: Any = operator.lt) -> Operand:
    """`x < y`, or another of the four orderings."""
    if numbers.REAL(x.type) and numbers.REAL(y.type):
        return _numbers(b, function, x, y)
    if isinstance(x.type, Union) or isinstance(y.type, Union):
        return _by_cases(b, lambda b, one, other: less(b, one, other, function), x, y)
    if _sort(x.type) == "number":
        return _numbers(b, function, x, y)
    if _sort(x.type) == "text":
        order = b.call(
            reading("PyUnicode_Compare", "i32"), b.box(_as_text(b, x)), b.box(_as_text(b, y))
        )
        return b.compare(f"s{function.__name__}", order, 0)
    b.refuse_nan(x)
    result: Operand = FALSE
    is_tied: Operand = TRUE
    for one, other in zip(types.items_of(x), types.items_of(y), strict=False):
        if not (
            is_ordered(one.type, other.type)
            and is_comparable(one.type)
            and is_comparable(other.type)
        ):
            b.guard(b.negate(is_tied))
            return result
        is_same = equal(b, one, other)
        result = b.any_of(
            result, b.all_of(is_tied, b.negate(is_same), less(b, one, other, function))
        )
        is_tied = b.all_of(is_tied, is_same)
    return b.any_of(result, is_tied) if function(len(x.type.items), len(y.type.items)) else result


@form(*ORDERINGS, takes=(_has_no_numpy, _has_no_numpy))
def ordering(b: Builder, function: Any, x: Value, y: Value) -> Value | None:
    return boolean(less(b, x, y, function)) if is_ordered(x.type, y.type) else None


@form(min, max, takes=(anything, anything))
def extreme(b: Builder, function: Any, first: Value, *others: Value) -> Value | None:
    kinds = [each.type for each in (first, *others)]
    if not all(is_ordered(one, other) for one in kinds for other in kinds):
        return None
    for other in others:
        beats = less(b, other, first, operator.lt if function is min else operator.gt)
        first, other = b.held(first), b.held(other)
        kind = b.facts.join(first.type, other.type)
        parts = zip(b.convert(other, kind).parts, b.convert(first, kind).parts, strict=True)
        first = Value(kind, tuple(b.select(beats, *pair) for pair in parts))
    return first


def _is_one_of_a_kind(kind: Type) -> bool:
    """Whether equal values of the type are the same object."""
    return kind.python_class is bool or isinstance(kind.python_class, enum.EnumType)


def _identical(b: Builder, x: Value, y: Value) -> Operand:
    one, other = x.type, y.type
    if isinstance(one, Const) and isinstance(other, Const):
        return TRUE if one.value is other.value else FALSE
    if None not in (one.python_class, other.python_class) and not any(
        map(types.is_virtual, (one, other))
    ):
        if one.python_class is not other.python_class:
            return FALSE
    elif NONE in (one, other) and OBJECT not in (one, other):
        return FALSE
    if _is_one_of_a_kind(one) and _is_one_of_a_kind(other):
        if isinstance(other, Const) and isinstance(one, Symbol) and x.only in b.member_codes:
            code, members = b.member_codes[x.only]
            return b.compare("eq", code, list(map(id, members)).index(id(other.value)) + 1)
        return b.compare("eq", b.held(x).only, b.held(y).only)
    if type(one) is type(other) and isinstance(one, View | Local):
        return b.compare("eq", x.only, y.only)
    if isinstance(one, Local) or isinstance(other, Local):
        return FALSE
    if not all(
        isinstance(k, Object | Const | View | types.World)
        or _is_one_of_a_kind(k)
        or (isinstance(k, Array) and k.is_whole)
        for k in (one, other)
    ):
        # Which equal numbers, texts and tuples are one object is up to Python.
        b.refuse_nan(x)
        b.guard(b.negate(equal(b, x, y)) if is_comparable(one) and is_comparable(other) else FALSE)
        return FALSE
    return b.compare("eq", b.box(x), b.box(y))


@form(operator.is_, takes=(anything, anything))
def identity(b: Builder, function: Any, x: Value, y: Value) -> Value:
    if y.type == NONE and OBJECT not in types.members_of(x.type):
        test = b.is_member(x, lambda kind: kind == NONE)
        b.refinements[test] = x, False
        return boolean(test)
    return boolean(_by_cases(b, _identical, x, y))


@form(operator.truth, takes=(lambda kind: isinstance(kind, Union) and NONE in kind.members,))
def truth_of_optional(b: Builder, function: Any, value: Value) -> Value:
    is_there = b.is_member(value, lambda kind: kind != NONE)
    test = b.held(
        b.choose(
            is_there, lambda: b.apply(function, b.without(value, NONE)), lambda: types.known(False)
        )
    )
    b.refinements[test.only] = value, True
    return test


def class_of(kind: Type) -> Any:
    """The class that `isinstance` would go by, if that is known."""
    if types.is_virtual(kind, types.Stream):
        return kind.items[0].python_class  # type: ignore[attr-defined]
    return kind.python_class.stands_for if types.is_virtual(kind) else kind.python_class


@form(isinstance, takes=(anything, types.is_constant))
def is_instance(b: Builder, function: Any, value: Value, classes: Value) -> Value | None:
    wanted = types.constant_of(classes.type)
    each = wanted if type(wanted) is tuple else (wanted,)
    is_plain = all(
        type(kind) in (type, enum.EnumType, python_types.UnionType)
        or kind.__module__ in ("numbers", "collections.abc")
        for kind in each
        if hasattr(kind, "__module__") or type(kind) is python_types.UnionType
    )
    are_classes = all(isinstance(kind, type | python_types.UnionType) for kind in each)
    found = [class_of(kind) for kind in types.members_of(value.type)]
    if not (is_plain and are_classes) or None in found:
        return None
    # Any module may register a class with an abstract one.
    is_abstract = any(type(kind) not in (type, enum.EnumType) for kind in _spread(each))
    b.program.is_storable &= not is_abstract or all(map(types.is_built_in, found))
    return boolean(b.is_member(value, lambda kind: issubclass(class_of(kind), wanted)))


def _spread(classes: tuple[Any, ...]) -> list[Any]:
    return [kind for each in classes for kind in typing.get_args(each) or (each,)]


@form(operator.or_, takes=(of(Const, type, python_types.UnionType),) * 2)
def union_of_classes(b: Builder, function: Any, one: Value, other: Value) -> Value:
    return types.known(one.type.value | other.type.value)


@form(type, takes=(lambda kind: not isinstance(kind, View | Union) and class_of(kind) is not None,))
def type_of(b: Builder, function: Any, value: Value, /) -> Value:
    if isinstance(value.type, Array):
        return Value(Object(type), (b.field(value.parts[0], -1, "object"),))
    return types.known(class_of(value.type))
