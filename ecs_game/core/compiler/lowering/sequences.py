"""Tuples and lists, and the length of any sequence."""

import functools
import operator
from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.kinds import (
    INT,
    NONE,
    Array,
    Conflict,
    Known,
    List,
    Symbol,
    Tuple,
    Value,
    Walk,
    common,
    items_of,
    known,
    widened,
)
from ecs_game.core.compiler.lowering.arithmetic import whole
from ecs_game.core.compiler.lowering.assembly import BUFFERS, FRAME
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, UnsupportedError
from ecs_game.core.compiler.program import BINDING


def is_tuple(value: Value) -> bool:
    kind = value.kind
    return isinstance(kind, Tuple) or (isinstance(kind, Known) and isinstance(kind.value, tuple))


def length(b: Builder, value: Value) -> Value:
    kind = (value := b.present(value, len, value)).kind
    if isinstance(kind, Tuple):
        return known(len(kind.items))
    if isinstance(kind, Known) and hasattr(kind.value, "__len__"):
        return known(len(kind.value))
    if isinstance(kind, List):
        return Value(INT, (b.load("i64", b.offset(value.only, 1), FRAME),))
    if isinstance(kind, Array):
        return Value(INT, (value.parts[2],))
    if isinstance(kind, Symbol):
        return b.remembered(len, value, result=INT)
    if isinstance(kind, Walk) and kind.count:
        return kind.count
    raise UnsupportedError(f"{kind} has no len")


def place(b: Builder, index: Value, count: str, failing: Any, *arguments: Value) -> str:
    """An index from the start. It may have been given from the end."""
    given = whole(b, index, failing, *arguments)
    if b.is_self_contained and not given.startswith("-"):
        b.insist(b.op(f"icmp ult i64 {given}, {count}"))
        return given

    def from_the_end() -> Value:
        at = b.op(f"add i64 {given}, {count}")
        b.require(b.op(f"icmp ult i64 {at}, {count}"), failing, *arguments)
        return Value(INT, (at,))

    is_inside = b.op(f"icmp ult i64 {given}, {count}")
    return b.choose(is_inside, lambda: Value(INT, (given,)), from_the_end, usually=True).only


# Tuples


def laid_out(b: Builder, value: Value) -> Callable[[str], Value]:
    """A function from a position to a tuple's item there."""
    items = items_of(value)
    kind = widened(functools.reduce(common, (item.kind for item in items), items[0].kind))
    if isinstance(kind, Conflict):
        raise UnsupportedError("this tuple's items are not alike, so each needs a fixed index")
    width = len(kind.parts)
    room = b.local(width * len(items))
    for index, item in enumerate(items):
        b.store_slots(
            kind.parts, b.convert(item, kind).parts, b.offset(room, index * width), BUFFERS
        )
    return lambda at: Value(
        kind, b.load_slots(kind.parts, b.offset(room, at, f"[{width} x i64]"), BUFFERS)
    )


def tuple_item(b: Builder, value: Value, index: Value) -> Value:
    items = items_of(value)
    if isinstance(index.kind, Known) and isinstance(index.kind.value, int):
        if not -len(items) <= index.kind.value < len(items):
            b.fail(operator.getitem, value, index)
        found: Value = items[index.kind.value]
        return found
    at = place(b, index, str(len(items)), operator.getitem, value, index)
    if not items:
        raise DeadEndError
    return laid_out(b, value)(at)


# Lists


def new_list(b: Builder, key: object = None) -> Value:
    origin = (*b.site, key)
    kind = List(b.lessons.kinds.get(origin), frozenset([origin]))
    value = Value(kind, (b.slot(b.program.buffer(len((kind.item or NONE).parts))),))
    clear(b, value)
    return value


def clear(b: Builder, value: Value) -> Value:
    b.store("i64", "0", b.offset(value.only, 1), FRAME)
    return Value(NONE)


def push(
    b: Builder, buffer: str, types: tuple[str, ...], parts: tuple[str, ...], test: str = "true"
) -> None:
    """Put an item at the end of a buffer. It is written anyway, and counted if the test holds."""
    count, capacity = b.load_slots(("i64", "i64"), b.offset(buffer, 1), FRAME)
    address = Value(INT, (b.op(f"ptrtoint ptr {buffer} to i64"),))
    b.when(b.op(f"icmp sge i64 {count}, {capacity}"), lambda: b.ask(_grow, Value(BINDING), address))
    b.store_slots(types, parts, _entry(b, buffer, count, len(types)), BUFFERS)
    more = "1" if test == "true" else b.op(f"zext i1 {test} to i64")
    b.store("i64", b.op(f"add i64 {count}, {more}"), b.offset(buffer, 1), FRAME)


def _grow(binding: Any, address: int, needed: int = 0) -> None:
    binding.frame.grow(address, needed)


def copy(b: Builder, source: Value, target: Value) -> None:
    """Make one list hold what another of its kind does."""
    count = length(b, source)
    address = Value(INT, (b.op(f"ptrtoint ptr {target.only} to i64"),))
    capacity = b.load("i64", b.offset(target.only, 2), FRAME)
    is_short = b.op(f"icmp sgt i64 {count.only}, {capacity}")
    b.when(is_short, lambda: b.ask(_grow, Value(BINDING), address, count))
    size = b.op(f"mul i64 {count.only}, {8 * len(source.kind.item.parts)}")
    ends = [f"ptr {b.load('ptr', each.only, FRAME)}" for each in (target, source)]
    b.call("void", "llvm.memmove.p0.p0.i64", *ends, f"i64 {size}", "i1 false")
    b.store("i64", count.only, b.offset(target.only, 1), FRAME)


def _entry(b: Builder, buffer: str, index: str, width: int) -> str:
    return b.offset(b.load("ptr", buffer, FRAME), index, f"[{width} x i64]")


def _as_item(b: Builder, value: Value, item: Value) -> Value:
    """The item as the list holds it. A list that cannot is made to, and lowered again."""
    kind = widened(common(value.kind.item or item.kind, item.kind))
    if isinstance(kind, Conflict):
        raise UnsupportedError(f"a list cannot hold both {value.kind.item} and {item.kind}")
    if not b.keep(kind):
        raise UnsupportedError(f"a list cannot hold {item.kind}")
    b.convert(value, List(kind, value.kind.origins))
    return b.convert(item, kind)


def append(b: Builder, value: Value, item: Value, test: str = "true") -> Value:
    item = _as_item(b, value, item)
    push(b, value.only, item.kind.parts, item.parts, test)
    return Value(NONE)


def list_item_at(b: Builder, value: Value, at: str) -> Value:
    if (kind := value.kind.item) is None:
        raise DeadEndError
    entry = _entry(b, value.only, at, len(kind.parts))
    return Value(kind, b.load_slots(kind.parts, entry, BUFFERS))


def list_item(b: Builder, value: Value, index: Value) -> Value:
    at = place(b, index, length(b, value).only, operator.getitem, value, index)
    return list_item_at(b, value, at)


def set_list_item(b: Builder, value: Value, index: Value, item: Value) -> None:
    at = place(b, index, length(b, value).only, operator.setitem, value, index, Value(NONE))
    types = (item := _as_item(b, value, item)).kind.parts
    b.store_slots(types, item.parts, _entry(b, value.only, at, len(types)), BUFFERS)


def pop(b: Builder, value: Value, index: Value = known(-1), /) -> Value:
    count = length(b, value).only
    at = place(b, index, count, list.pop, value, index)
    item, last = list_item_at(b, value, at), b.op(f"sub i64 {count}, 1")
    width = len(item.kind.parts)
    gap = _entry(b, value.only, at, width)
    behind = b.op(f"mul i64 {b.op(f'sub i64 {last}, {at}')}, {8 * width}")
    moved = f"ptr {gap}", f"ptr {b.offset(gap, width)}", f"i64 {behind}", "i1 false"
    b.call("void", "llvm.memmove.p0.p0.i64", *moved)
    b.store("i64", last, b.offset(value.only, 1), FRAME)
    return item


def sort(b: Builder, value: Value, *, reverse: Value = known(False)) -> Value:
    address = Value(INT, (b.op(f"ptrtoint ptr {value.only} to i64"),))
    b.ask(_sort, Value(BINDING), address, value, reverse)
    return Value(NONE)


def _sort(binding: Any, address: int, items: list[Any], reverse: bool) -> None:
    order = sorted(range(len(items)), key=items.__getitem__, reverse=reverse)
    binding.frame.reorder(address, order)


LIST_METHODS: dict[str, Any] = {
    "append": lambda b, value, item, /: append(b, value, item),
    "pop": pop,
    "clear": clear,
    "sort": sort,
}
