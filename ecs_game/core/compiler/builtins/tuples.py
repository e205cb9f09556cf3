"""Tuples, slices and ranges, which are their items side by side."""

import operator
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builtins import scalars
from ecs_game.core.compiler.builtins.comparing import is_tuple
from ecs_game.core.compiler.builtins.sequences import is_display, is_slice
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.types import INT, Const, Value, items_of, known, struct


@form(semantics.make_tuple, semantics.make_argument_list)
def display(b: Builder, function: Any, *items: Value) -> Value:
    return struct(tuple if function is semantics.make_tuple else list, *items)


@form(tuple, semantics.spread, takes=(is_display,))
def as_tuple(b: Builder, function: Any, items: Value, /) -> Value:
    return items if items.type.python_class is tuple else struct(tuple, *items_of(items))


@form(tuple)
def empty(b: Builder, function: Any) -> Value:
    return known(())


@form(slice, takes=(anything,) * 3)
def new_slice(b: Builder, function: Any, start: Value, stop: Value, step: Value, /) -> Value:
    return struct(slice, start, stop, step)


@form(range, takes=(scalars.is_index,))
def new_range(b: Builder, function: Any, *given: Value) -> Value | None:
    if len(given) > 3 or not all(scalars.is_index(each.type) for each in given):
        return None
    ends = [
        each if of(Const, int)(each.type) else Value(INT, (scalars.index_of(b, each),))
        for each in given
    ]
    start, stop, step, *_ = *([known(0)] * (len(ends) == 1)), *ends, known(1)
    b.guard(b.compare("ne", b.held(step).only, 0))
    return struct(range, start, stop, step)


@form(operator.getitem, takes=(is_tuple, lambda kind: is_slice(kind) and types.is_constant(kind)))
def part(b: Builder, function: Any, items: Value, which: Value) -> Value | None:
    try:
        return struct(tuple, *items_of(items)[types.constant_of(which.type)])
    except (TypeError, ValueError):
        return None


@form(operator.add, operator.iadd, takes=(is_tuple, is_tuple))
def join(b: Builder, function: Any, one: Value, other: Value) -> Value | None:
    items = items_of(one) + items_of(other)
    return struct(tuple, *items) if len(items) <= types.LONGEST_TUPLE else None
