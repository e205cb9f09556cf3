"""`heapq` on a list of ours. It makes the same moves, so that the whole list is the same."""

import heapq
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, operand
from ecs_game.core.compiler.builtins import comparing, lists, numbers
from ecs_game.core.compiler.builtins.lists import LIST, put, resize
from ecs_game.core.compiler.builtins.sequences import item_at, item_type
from ecs_game.core.compiler.builtins.table import anything, form
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import BOOL, FLOAT, INT, Type, Value, known


def _is_totally_ordered(kind: Type) -> bool:
    """Whether comparing needs no guard, which could not come between two moves."""
    return all(
        each in (INT, BOOL, FLOAT) or comparing.is_tuple(each) or _is_mixed(each)
        for each in types.within(kind)
    )


def _is_mixed(kind: Type) -> bool:
    return isinstance(kind, types.Union) and set(kind.members) == {INT, FLOAT}


def _exactly(b: Builder, number: Value) -> Value:
    """An int or a float as the nearest float, and what that lacks. Such pairs have its order."""
    near = numbers.real(b, number)

    def lack(member: Value) -> Operand:
        if member.type == FLOAT:
            return operand(0)
        half = b.binary("fmul", b.op("sitofp", "double", member.only), 0.5)
        lacking = b.sub(member.only, b.mul(b.op("fptosi", "i64", half), 2))
        return b.select(numbers.is_exact(b, member), 0, lacking)

    return types.struct(tuple, Value(FLOAT, (near,)), Value(INT, (b.flatten(number, lack),)))


def _precedes(b: Builder, one: Value, other: Value) -> Operand:
    if _is_mixed(one.type):
        one, other = _exactly(b, one), _exactly(b, other)
    if not comparing.is_tuple(one.type):
        return comparing.less(b, one, other)
    result: Operand = FALSE
    for x, y in reversed(list(zip(types.items_of(one), types.items_of(other), strict=True))):
        result = b.any_of(_precedes(b, x, y), b.all_of(b.negate(_precedes(b, y, x)), result))
    return result


def _rise(b: Builder, heap: Value, place: Operand, item: Value) -> None:
    def parent_of(place: Operand) -> Operand:
        return b.binary("lshr", b.sub(place, 1), 1)

    def beats_parent(place: Operand) -> Operand:
        return b.test(
            b.compare("sgt", place, 0),
            lambda: _precedes(b, item, item_at(b, heap, parent_of(place))),
        )

    def turn(place: Operand) -> list[Operand]:
        put(b, heap, place, item_at(b, heap, parent := parent_of(place)))
        return [parent]

    put(b, heap, b.repeat([place], beats_parent, turn)[0], item)


@form(heapq.heappush, takes=(LIST, anything))
def push(b: Builder, function: Any, heap: Value, item: Value, /) -> Value | None:
    item = lists.admitted(b, heap, item)
    if not _is_totally_ordered(item.type):
        return None
    b.effect()
    place = b.length(heap.only)
    b.push(heap.only, item.parts)
    _rise(b, heap, place, item)
    return known(None)


@form(heapq.heappop, takes=(LIST,))
def pop_least(b: Builder, function: Any, heap: Value, /) -> Value | None:
    if not _is_totally_ordered(item_type(b, heap)):
        return None
    b.guard(b.compare("sge", size := b.sub(b.length(heap.only), 1), 0))
    b.effect()
    least, last = item_at(b, heap, operand(0)), item_at(b, heap, size)
    resize(b, heap, size)

    def sink(place: Operand, child: Operand) -> list[Operand]:
        other = b.intrinsic("smin", b.add(child, 1), b.sub(size, 1))
        child = b.select(
            _precedes(b, item_at(b, heap, child), item_at(b, heap, other)), child, other
        )
        put(b, heap, place, item_at(b, heap, child))
        return [child, b.add(b.mul(child, 2), 1)]

    _rise(b, heap, b.repeat([0, 1], lambda _, child: b.compare("slt", child, size), sink)[0], last)
    return least
