"""What all sequences have: a length, and an item at each index."""

import functools
import operator
from typing import Any

import numpy as np

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import guessing
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ARRAYS, FALSE, ITEMS, PYTHON, operand
from ecs_game.core.compiler.builder.support import HEAD, TUPLE_ITEMS
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import comparing, numbers, scalars, symbols
from ecs_game.core.compiler.builtins.table import anything, form
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.types import (
    INT,
    Array,
    Const,
    Local,
    Numpy,
    Object,
    Struct,
    Type,
    Value,
    known,
)


class Rows(types.Virtual):
    """What `world.rows` gives: the world, the selection, and the rows' address and count."""

    stands_for = np.ndarray

    @staticmethod
    def make(*items: Any) -> Any:
        world, selection = items[:2]
        return world.rows(*selection.needed, without=selection.barred)


def is_display(kind: Type) -> bool:
    return isinstance(kind, Struct) and issubclass(kind.python_class, tuple | list)


def is_sequence(kind: Type) -> bool:
    if isinstance(kind, Local | Object):
        return kind.python_class is list or types.is_tuple_class(kind.python_class)
    if isinstance(kind, Struct):
        return is_display(kind) or kind.python_class in (range, symbols.Span, Rows)
    return isinstance(kind, Array) or (symbols.is_collection(kind) and kind.python_class is tuple)


def is_array(kind: Type) -> bool:
    return isinstance(kind, Array) or kind.python_class is Rows


def length(b: Builder, sequence: Value) -> Operand:
    kind = sequence.type
    if isinstance(kind, Local):
        return b.length(sequence.only)
    if isinstance(kind, Object):
        return b.field(sequence.only, 0)
    if isinstance(kind, Array):
        return sequence.parts[3]
    if kind.python_class is range:
        return range_length(b, *[numbers.whole(b, each) for each in types.items_of(sequence)])
    if is_display(kind):
        return operand(len(kind.items))
    return (symbols.span_of(b, sequence) if symbols.is_collection(kind) else sequence).parts[-1]


def range_length(b: Builder, start: Operand, stop: Operand, step: Operand) -> Operand:
    rises = b.compare("sgt", step, 0)
    low, high = b.select(rises, start, stop), b.select(rises, stop, start)
    stride = b.select(rises, step, b.sub(0, step))
    count: Operand = b.add(b.binary("udiv", b.sub(b.sub(high, low), 1), stride), 1)
    count = b.select(b.compare("slt", low, high), count, 0)
    b.guard(b.compare("sge", count, 0))
    return count


def item_type(b: Builder, holder: Value, name: str = "item") -> Any:
    """What a list, dict or set of ours holds. If that is nothing, there is no item to come to."""
    return b.facts.held(holder.type.site, name) or b.leave()


def item_at(b: Builder, sequence: Value, index: Operand) -> Value:
    """The index must be in range."""
    kind = sequence.type
    if isinstance(kind, Local):
        item = item_type(b, sequence)
        return b.load_value(item, ITEMS, b.entry(sequence.only, index, len(item.parts)))
    if isinstance(kind, Object):
        is_list = kind.python_class is list
        data = (
            b.field(sequence.only, 1, "ptr")
            if is_list
            else b.offset(sequence.only, HEAD // 8 + TUPLE_ITEMS)
        )
        place = int(index.value) if isinstance(index, Literal) and not is_list else None
        guess = guessing.of_items(b.guesses[kind.guess], place=place)
        return b.speculate(b.borrow(b.load("object", PYTHON, data, index)), guess, place)
    if isinstance(kind, Array):
        return row_of_array(b, sequence, index)
    if kind.python_class is range:
        start, _, step = (numbers.whole(b, each) for each in types.items_of(sequence))
        return Value(INT, (b.add(start, b.mul(index, step)),))
    if kind.python_class is Rows:
        return Value(Numpy(np.int64), (b.load("i64", ITEMS, sequence.parts[-2], index),))
    if is_display(kind):
        return _item_of_display(b, sequence, index)
    span = symbols.span_of(b, sequence) if symbols.is_collection(kind) else sequence
    item = span.type.items[0].item
    return b.load_value(item, ITEMS, b.offset(span.parts[1], index, 8 * len(item.parts)))


def _item_of_display(b: Builder, display: Value, index: Operand) -> Value:
    items, original = types.items_of(display), display.type.original
    if isinstance(index, Literal):
        return items[int(index.value)] if 0 <= index.value < len(items) else b.leave()
    if not items:
        b.leave()
    kind: Any = functools.reduce(b.facts.join, display.type.items)
    if original is not None and len(items) > 2:
        if types.is_immutable(original) and "object" not in kind.parts:
            return b.table(operator.getitem, Value(INT, (index,)), kind, original)
        if not any(
            isinstance(each, Const) and types.is_named(each.value)
            for each in types.within(display.type)
        ):
            return item_at(b, b.root(original), index)
    *others, parts = (b.convert(each, kind).parts for each in items)
    for place, other in enumerate(others):
        is_it = b.compare("eq", index, place)
        parts = tuple(b.select(is_it, *pair) for pair in zip(other, parts, strict=True))
    return Value(kind, parts)


def stride_of(array: Value, axis: int) -> Operand:
    kind = array.type
    is_known = kind.is_packed and axis == kind.dimensions - 1
    return (
        operand(kind.item.dtype.itemsize) if is_known else array.parts[3 + kind.dimensions + axis]
    )


def advanced(b: Builder, address: Operand, index: Any, stride: Operand) -> Operand:
    if isinstance(stride, Literal):
        return b.offset(address, index, int(stride.value))
    return b.offset(address, b.mul(operand(index), stride), 1)


def row_of_array(b: Builder, array: Value, index: Operand) -> Value:
    kind, (target, data, is_writable, *sizes) = array.type, array.parts
    address = advanced(b, data, index, stride_of(array, 0))
    if (rest := kind.dimensions - 1) == 0:
        return Value(kind.item, (b.load_item(kind.item, ARRAYS, address),))
    parts = target, address, is_writable, *sizes[1 : rest + 1], *sizes[rest + 2 :]
    return Value(Array(kind.item, rest, kind.is_packed, False), parts)


def in_range(b: Builder, index: Value, size: Operand) -> Operand:
    """An index that may count from the end, as one that does not."""
    place = scalars.index_of(b, index)
    if isinstance(place, Literal):
        if isinstance(size, Literal):
            return (
                operand(int(place.value) % int(size.value))
                if -size.value <= place.value < size.value
                else b.leave()
            )
        place = b.add(size, place) if place.value < 0 else place
    elif not b.calls[-1].is_the_engines:

        def from_the_end(place: Operand = place) -> Value:
            b.guard(b.compare("ult", counted := b.add(place, size), size))
            return Value(INT, (counted,))

        is_plain = b.compare("ult", place, size)
        return b.choose(is_plain, lambda: Value(INT, (place,)), from_the_end, True).parts[0]
    b.guard(b.compare("ult", place, size))
    return place


@form(len, takes=(is_sequence,))
def length_of(b: Builder, function: Any, sequence: Value) -> Value:
    size = length(b, sequence)
    return known(int(size.value)) if isinstance(size, Literal) else Value(INT, (size,))


@form(operator.truth, bool, takes=(lambda kind: is_sequence(kind) and not is_array(kind),))
def truth(b: Builder, function: Any, sequence: Value) -> Value:
    return boolean(b.compare("ne", length(b, sequence), 0))


@form(
    operator.getitem,
    takes=(lambda kind: is_sequence(kind) and not isinstance(kind, Array), scalars.is_index),
)
def item(b: Builder, function: Any, sequence: Value, index: Value) -> Value | None:
    if is_array(sequence.type) and index.type.python_class is bool:
        return None
    return item_at(b, sequence, in_range(b, index, length(b, sequence)))


def search(b: Builder, sequence: Value, wanted: Value, is_count: bool = False) -> Operand | None:
    """The first index of a value or else -1, or how often it is there. None if Python must look."""
    is_comparable = comparing.is_comparable(wanted.type)

    def turn(index: Operand, found: Operand) -> list[Operand]:
        nonlocal is_comparable
        each = item_at(b, sequence, index)
        is_comparable = comparing.is_comparable(each.type)
        if not is_comparable:
            b.facts.add("incomparable", b.key())
        is_it = comparing.equal(b, each, wanted) if is_comparable else FALSE
        return [
            b.add(index, 1),
            b.add(found, b.op("zext", "i64", is_it)) if is_count else b.select(is_it, index, -1),
        ]

    if not is_comparable or b.facts.holds("incomparable", b.key()):
        return None
    if isinstance(sequence.type, Local) and b.facts.held(sequence.type.site, "item") is None:
        return operand(0 if is_count else -1)
    if symbols.is_collection(sequence.type):
        sequence = symbols.span_of(b, sequence)
    b.refuse_nan(wanted)
    b.charge(size := length(b, sequence))

    def goes_on(index: Operand, found: Operand) -> Operand:
        is_inside = b.compare("slt", index, size)
        return is_inside if is_count else b.all_of(is_inside, b.compare("slt", found, 0))

    return b.repeat([0, 0 if is_count else -1], goes_on, turn)[1]


@form(operator.contains, takes=(is_display, anything))
def is_in_display(b: Builder, function: Any, display: Value, wanted: Value) -> Value | None:
    if not all(map(comparing.is_comparable, (wanted.type, *display.type.items))):
        return None
    b.refuse_nan(wanted)
    return boolean(
        b.any_of(*[comparing.equal(b, each, wanted) for each in types.items_of(display)])
    )


@form(operator.contains, takes=(lambda kind: kind.python_class is range, numbers.WHOLE))
def is_in_range(b: Builder, function: Any, numbers_: Value, wanted: Value) -> Value | None:
    start, stop, step = (numbers.whole(b, each) for each in types.items_of(numbers_))
    number = numbers.whole(b, wanted)
    return (
        boolean(b.all_of(b.compare("sle", start, number), b.compare("slt", number, stop)))
        if step == operand(1)
        else None
    )


def _is_searchable(kind: Type) -> bool:
    return (is_sequence(kind) or symbols.is_collection(kind)) and getattr(
        kind, "dimensions", 1
    ) == 1


@form(operator.contains, takes=(_is_searchable, anything))
def is_in(b: Builder, function: Any, sequence: Value, wanted: Value) -> Value | None:
    if is_array(sequence.type) and not numbers.WHOLE(wanted.type):
        return None
    found = search(b, sequence, wanted)
    return boolean(b.compare("sge", found, 0)) if found else None


@form(list.index, tuple.index, list.count, tuple.count, takes=(is_sequence, anything))
def index_or_count(b: Builder, function: Any, sequence: Value, wanted: Value, /) -> Value | None:
    if (found := search(b, sequence, wanted, function.__name__ == "count")) is None:
        return None
    b.guard(b.compare("sge", found, 0))
    return Value(INT, (found,))


@form(semantics.unpack, takes=(is_sequence,))
def unpack(b: Builder, function: Any, sequence: Value, count: Value, star: Value) -> Value | None:
    if star.type.value is not None:
        return None
    b.guard(b.compare("eq", length(b, sequence), count.type.value))
    return types.struct(tuple, *[item_at(b, sequence, operand(n)) for n in range(count.type.value)])


def slice_bounds(b: Builder, part: Value, size: Operand) -> tuple[Operand, Operand, Operand] | None:
    """The first index, the count and the step of a slice of so many items."""
    ends = types.items_of(part)
    if not all(each.type == types.NONE or scalars.is_index(each.type) for each in ends):
        return None
    step = operand(1) if ends[2].type == types.NONE else scalars.index_of(b, ends[2])
    b.guard(b.all_of(b.compare("ne", step, 0), b.compare("ne", step, semantics.LEAST_INT)))
    falls = (
        Literal("i1", step.value < 0) if isinstance(step, Literal) else b.compare("slt", step, 0)
    )
    low, high = b.select(falls, -1, 0), b.select(falls, b.sub(size, 1), size)

    def bound(end: Value, default: Operand) -> Operand:
        if end.type == types.NONE:
            return default
        place = scalars.index_of(b, end)
        place = b.select(b.compare("slt", place, 0), b.add(place, size), place)
        return b.intrinsic("smin", b.intrinsic("smax", place, low), high)

    start, stop = (
        bound(ends[0], b.select(falls, high, low)),
        bound(ends[1], b.select(falls, low, high)),
    )
    return start, range_length(b, start, stop, step), step


def is_slice(kind: Type) -> bool:
    return isinstance(kind, Struct) and kind.python_class is slice
