"""Lists that the function has made, as buffers of their items' parts."""

import operator
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, ITEMS, LOCALS, operand
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import comparing, scalars, sequences
from ecs_game.core.compiler.builtins.sequences import in_range, is_sequence, item_at, item_type
from ecs_game.core.compiler.builtins.table import anything, either, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import LENGTH
from ecs_game.core.compiler.types import (
    Local,
    Object,
    Struct,
    Value,
    known,
)

LIST = of(Local, list)
_ANY_LIST = either(LIST, of(Struct, list), of(Object, list))
_NOTHING = known(None)
_LONGEST = 1 << 40
_AT_ONCE = 8


def new_list(b: Builder, items: list[Value]) -> Value | None:
    if made := b.allocate(list, 3, [0]):
        kept = [admitted(b, made, each) for each in items]
        b.reuse(made)
        resize(b, made, 0)
        for each in kept:
            b.push(made.only, each.parts)
    return made


def admitted(b: Builder, holder: Value, item: Value) -> Value:
    b.refuse_nan(item)
    return b.admit(holder, "item", item)


def resize(b: Builder, items: Value, length: Any) -> None:
    b.store(length, LOCALS, items.only, LENGTH)


def width_of(b: Builder, items: Value) -> int:
    return len(item_type(b, items).parts)


def put(b: Builder, items: Value, index: Any, item: Value) -> None:
    b.store_value(item, ITEMS, b.entry(items.only, index, len(item.parts)))


def is_never_filled(b: Builder, sequence: Value) -> bool:
    if isinstance(sequence.type, Local):
        return b.facts.held(sequence.type.site, "item") is None
    return sequences.is_display(sequence.type) and not sequence.type.items


def _append_all(
    b: Builder, made: Value, source: Value, bounds: tuple[Any, Any, Any] | None = None
) -> None:
    """For a list that nothing else has yet, so that a guard may still fail part of the way."""
    if not is_never_filled(b, source):
        start, count, step = bounds or (0, sequences.length(b, source), 1)
        b.charge(count)

        def turn(index: Operand) -> None:
            item = item_at(b, source, b.add(b.mul(index, step), start))
            b.push(made.only, admitted(b, made, item).parts)

        b.count(count, turn)


def _fresh(b: Builder) -> Value | None:
    """An empty list, with a checkpoint that stays good while it is being filled."""
    made = new_list(b, [])
    b.checkpoint = b.checkpoint or b.state()
    return made


@form(semantics.make_list)
def display(b: Builder, function: Any, *items: Value) -> Value | None:
    return new_list(b, list(items))


@form(list)
def empty(b: Builder, function: Any) -> Value | None:
    return new_list(b, [])


@form(list, list.copy, takes=(is_sequence,))
@form(operator.add, takes=(_ANY_LIST, _ANY_LIST))
def joined(b: Builder, function: Any, *sources: Value) -> Value | None:
    if len(sources) == 1 + (function is operator.add) and (made := _fresh(b)):
        for source in sources:
            _append_all(b, made, source)
        return made
    return None


@form(operator.getitem, takes=(_ANY_LIST, sequences.is_slice))
def part(b: Builder, function: Any, items: Value, which: Value) -> Value | None:
    bounds = sequences.slice_bounds(b, which, sequences.length(b, items))
    if made := bounds and _fresh(b):
        _append_all(b, made, items, bounds)
    return made or None


@form(operator.mul, takes=(LIST, scalars.is_index))
@form(operator.mul, takes=(scalars.is_index, LIST))
def repeated(b: Builder, function: Any, one: Value, other: Value) -> Value | None:
    items, times = (one, other) if LIST(one.type) else (other, one)
    if isinstance(times.type, types.Numpy):
        return None
    b.guard(b.compare("slt", count := scalars.index_of(b, times), _LONGEST))
    if (made := _fresh(b)) and not is_never_filled(b, items):
        _repeat_into(b, made, items, b.intrinsic("smax", count, 0))
    return made


def _repeat_into(b: Builder, made: Value, items: Value, times: Operand) -> None:
    kind, size = b.facts.hold(made.type.site, "item", item_type(b, items)), b.length(items.only)
    b.charge(total := b.mul(times, size))
    b.make_room(made.only, b.add(total, _AT_ONCE), len(kind.parts))

    def one_item(place: Operand) -> None:
        item = admitted(b, made, item_at(b, items, place))
        b.count(times, lambda turn: put(b, made, b.add(b.mul(turn, size), place), item))

    def one_word() -> None:
        word = admitted(b, made, item_at(b, items, operand(0))).only
        words, data = b.op("splat", f"<{_AT_ONCE} x {word.type}>", word), b.entry(made.only, 0, 1)
        b.count(
            b.binary("udiv", b.add(total, _AT_ONCE - 1), _AT_ONCE),
            lambda turn: b.store(words, ITEMS, b.offset(data, turn, 8 * _AT_ONCE)),
        )

    is_number = kind in (types.INT, types.FLOAT)
    is_single = b.compare("eq", size, 1) if is_number else FALSE
    b.if_else(is_single, one_word, lambda: b.count(size, one_item))
    resize(b, made, total)


@form(list.append, takes=(LIST, anything))
def append(b: Builder, function: Any, items: Value, item: Value, /) -> Value:
    item = admitted(b, items, item)
    b.effect()
    b.push(items.only, item.parts)
    return _NOTHING


@form(list.extend, operator.iadd, takes=(LIST, is_sequence))
def extend(b: Builder, function: Any, items: Value, more: Value, /) -> Value | None:
    if function is operator.iadd and sequences.is_array(more.type):
        return None
    if not is_never_filled(b, more):
        size, count = b.length(items.only), sequences.length(b, more)

        def turn(index: Operand) -> None:
            # Past the end, where nothing sees it until all are there.
            item = admitted(b, items, item_at(b, more, index))
            b.make_room(items.only, b.add(size, count), len(item.parts))
            put(b, items, b.add(size, index), item)

        b.charge(count)
        b.count(count, turn)
        b.effect()
        resize(b, items, b.add(size, count))
    return items if function is operator.iadd else _NOTHING


@form(operator.setitem, takes=(LIST, scalars.is_index, anything))
def assign(b: Builder, function: Any, items: Value, index: Value, item: Value) -> Value:
    place, item = in_range(b, index, b.length(items.only)), admitted(b, items, item)
    b.effect()
    put(b, items, place, item)
    return _NOTHING


def _shift(b: Builder, items: Value, start: Operand, by: int) -> None:
    """Move the items from an index on, and with them the list's end."""
    width, size = width_of(b, items), b.length(items.only)
    source = b.entry(items.only, start, width)
    b.charge(count := b.sub(size, start))
    b.call(support.COPY, b.offset(source, by, 8 * width), source, b.mul(count, 8 * width), FALSE)
    resize(b, items, b.add(size, by))


@form(list.pop, takes=(LIST,))
@form(operator.delitem, takes=(LIST, scalars.is_index))
def pop(b: Builder, function: Any, items: Value, index: Value = known(-1), /) -> Value | None:
    if not scalars.is_index(index.type):
        return None
    item = item_at(b, items, place := in_range(b, index, b.length(items.only)))
    b.effect()
    if index == known(-1):
        resize(b, items, place)
    else:
        _shift(b, items, b.add(place, 1), -1)
    return item if function is list.pop else _NOTHING


@form(operator.delitem, takes=(LIST, sequences.is_slice))
def cut_short(b: Builder, function: Any, items: Value, which: Value) -> Value | None:
    """`del items[start:]`."""
    if any(each != types.NONE for each in which.type.items[1:]):
        return None
    if not (bounds := sequences.slice_bounds(b, which, b.length(items.only))):
        return None
    b.effect()
    resize(b, items, b.sub(b.length(items.only), bounds[1]))
    return _NOTHING


@form(list.remove, takes=(LIST, anything))
def remove(b: Builder, function: Any, items: Value, item: Value, /) -> Value | None:
    if (place := sequences.search(b, items, item)) is None:
        return None
    b.guard(b.compare("sge", place, 0))
    width_of(b, items)
    b.effect()
    _shift(b, items, b.add(place, 1), -1)
    return _NOTHING


@form(list.insert, takes=(LIST, scalars.is_index, anything))
def insert(b: Builder, function: Any, items: Value, index: Value, item: Value, /) -> Value:
    place, size, item = scalars.index_of(b, index), b.length(items.only), admitted(b, items, item)
    place = b.select(
        b.compare("slt", place, 0),
        b.intrinsic("smax", b.add(place, size), 0),
        b.intrinsic("smin", place, size),
    )
    b.effect()
    b.make_room(items.only, b.add(size, 1), len(item.parts))
    _shift(b, items, place, 1)
    put(b, items, place, item)
    return _NOTHING


@form(list.clear, takes=(LIST,))
def clear(b: Builder, function: Any, items: Value, /) -> Value:
    b.effect()
    resize(b, items, 0)
    return _NOTHING


def swap(b: Builder, items: Value, one: Operand, other: Operand) -> None:
    first, second = item_at(b, items, one), item_at(b, items, other)
    put(b, items, one, second)
    put(b, items, other, first)


@form(list.reverse, takes=(LIST,))
def reverse(b: Builder, function: Any, items: Value, /) -> Value:
    if not is_never_filled(b, items):
        b.effect()
        last = b.sub(size := b.length(items.only), 1)
        b.charge(size)
        b.count(b.binary("lshr", size, 1), lambda index: swap(b, items, index, b.sub(last, index)))
    return _NOTHING


@form(operator.eq, operator.ne, takes=(LIST, _ANY_LIST))
@form(operator.eq, operator.ne, takes=(_ANY_LIST, LIST))
def equality(b: Builder, function: Any, one: Value, other: Value) -> Value | None:
    size, others = sequences.length(b, one), sequences.length(b, other)
    is_same = b.compare("eq", size, others)

    def turn(index: Operand, so_far: Operand) -> list[Operand]:
        x, y = item_at(b, one, index), item_at(b, other, index)
        if not (comparing.is_comparable(x.type) and comparing.is_comparable(y.type)):
            b.facts.add("incomparable", b.key())
            return [so_far]
        return [b.all_of(so_far, comparing.equal(b, x, y))]

    if b.facts.holds("incomparable", b.key()):
        return None
    if not (is_never_filled(b, one) or is_never_filled(b, other)):
        (is_same,) = b.count(b.select(is_same, size, 0), turn, is_same)
    return boolean(is_same if function is operator.eq else b.negate(is_same))
