"""Tuples, lists, arrays and ranges: their items, and loops over them."""

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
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
    tuple_of,
    widened,
)
from ecs_game.core.compiler.lowering import symbols
from ecs_game.core.compiler.lowering.arithmetic import as_float, each_form, numbers, whole
from ecs_game.core.compiler.lowering.assembly import ARRAYS, BUFFERS, FRAME, real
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


def _place(b: Builder, index: Value, count: str, failing: Any, *arguments: Value) -> str:
    """An index from the start. It may have been given from the end."""
    given = whole(b, index, failing, *arguments)
    if b.is_self_contained and not given.startswith("-"):
        b.insist(b.op(f"icmp ult i64 {given}, {count}"))
        return given

    def from_the_end() -> Value:
        place = b.op(f"add i64 {given}, {count}")
        b.require(b.op(f"icmp ult i64 {place}, {count}"), failing, *arguments)
        return Value(INT, (place,))

    is_inside = b.op(f"icmp ult i64 {given}, {count}")
    return b.choose(is_inside, lambda: Value(INT, (given,)), from_the_end, usually=True).only


# Tuples


def _laid_out(b: Builder, value: Value) -> Callable[[str], Value]:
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
    at = _place(b, index, str(len(items)), operator.getitem, value, index)
    if not items:
        raise DeadEndError
    return _laid_out(b, value)(at)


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


def _list_item(b: Builder, value: Value, at: str) -> Value:
    if (kind := value.kind.item) is None:
        raise DeadEndError
    entry = _entry(b, value.only, at, len(kind.parts))
    return Value(kind, b.load_slots(kind.parts, entry, BUFFERS))


def list_item(b: Builder, value: Value, index: Value) -> Value:
    at = _place(b, index, length(b, value).only, operator.getitem, value, index)
    return _list_item(b, value, at)


def set_list_item(b: Builder, value: Value, index: Value, item: Value) -> None:
    at = _place(b, index, length(b, value).only, operator.setitem, value, index, Value(NONE))
    types = (item := _as_item(b, value, item)).kind.parts
    b.store_slots(types, item.parts, _entry(b, value.only, at, len(types)), BUFFERS)


def pop(b: Builder, value: Value, index: Value = known(-1), /) -> Value:
    count = length(b, value).only
    at = _place(b, index, count, list.pop, value, index)
    item, last = _list_item(b, value, at), b.op(f"sub i64 {count}, 1")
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


# Arrays


def shape(value: Value) -> list[Value]:
    return [Value(INT, (part,)) for part in value.parts[2 : 2 + value.kind.dimensions]]


def _indexed(b: Builder, array: Value, index: Value) -> tuple[str, int]:
    """The address at an index, and how many dimensions that has used up."""
    indices, dimensions = items_of(index) if is_tuple(index) else [index], array.kind.dimensions
    if len(indices) > dimensions:
        raise UnsupportedError(f"{array.kind} cannot take {len(indices)} indices")
    address = array.only
    for axis, each in enumerate(indices):
        if widened(each.kind) == BOOL or isinstance(each.kind, Array):
            raise UnsupportedError("an array takes whole numbers as indices; write a loop")
        at = _place(b, each, array.parts[2 + axis], operator.getitem, array, index)
        address = b.offset(
            address, b.op(f"mul i64 {at}, {array.parts[2 + dimensions + axis]}"), "i8"
        )
    return address, len(indices)


def _stored_as(dtype: np.dtype[Any]) -> str:
    return {"d": "double", "f": "float"}.get(dtype.char) or f"i{8 * dtype.itemsize}"


def _element(b: Builder, array: Value, address: str, used: int) -> Value:
    dtype, dimensions = array.kind.dtype, array.kind.dimensions
    if used < dimensions:
        lengths, strides = array.parts[2 : 2 + dimensions], array.parts[2 + dimensions :]
        parts = address, array.parts[1], *lengths[used:], *strides[used:]
        return Value(Array(dtype, dimensions - used), parts)
    held = b.load(stored := _stored_as(dtype), address, ARRAYS)
    if dtype.kind == "b":
        return Value(BOOL, (b.op(f"icmp ne i8 {held}, 0"),))
    if dtype.kind == "f":
        return Value(
            FLOAT, (held if stored == "double" else b.op(f"fpext float {held} to double"),)
        )
    if stored != "i64":
        held = b.op(f"{'sext' if dtype.kind == 'i' else 'zext'} {stored} {held} to i64")
    elif dtype.kind == "u":
        raise UnsupportedError("an array of uint64 does not fit whole numbers; use int64")
    return Value(INT, (held,))


def array_item(b: Builder, array: Value, index: Value) -> Value:
    return _element(b, array, *_indexed(b, array, index))


def set_array_item(b: Builder, array: Value, index: Value, item: Value) -> None:
    address, used = _indexed(b, array, index)
    if used < array.kind.dimensions:
        raise UnsupportedError("an array is written one item at a time; write a loop")
    dtype, stored = array.kind.dtype, _stored_as(array.kind.dtype)

    def write(item: Value) -> Value:
        fits, held = "true", item.only
        if dtype.kind == "b":
            is_set = b.op(f"fcmp une double {as_float(b, item)}, 0.0")
            held = b.op(f"zext i1 {is_set} to i8")
        elif dtype.kind == "f":
            held = as_float(b, item)
            if stored == "float":
                largest = real(float(np.finfo(dtype).max))
                size = b.call("double", "llvm.fabs.f64", f"double {held}")
                fits = b.op(f"fcmp ule double {size}, {largest}")
                held = b.op(f"fptrunc double {held} to float")
        elif item.kind == FLOAT:
            fits = "false"
        else:
            low, high = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1)
            fits = b.all_of(
                b.op(f"icmp sge i64 {held}, {low}"), b.op(f"icmp sle i64 {held}, {high}")
            )
            held = held if stored == "i64" else b.op(f"trunc i64 {held} to {stored}")

        def store() -> Value:
            b.store(stored, held, address, ARRAYS)
            return Value(NONE)

        if b.is_self_contained:
            b.insist(b.all_of(fits, array.parts[1]))
            return store()
        return b.choose(
            fits if fits == "false" else b.all_of(fits, array.parts[1]),
            store,
            lambda: b.ask(operator.setitem, array, index, item),
            usually=True,
        )

    each_form(b, write, *numbers(b, float, item))


def _bounds(b: Builder, count: str, lower: Value, upper: Value) -> tuple[str, str]:
    """A slice's first position and its length."""

    def clipped(end: Value, otherwise: str) -> str:
        if end.kind == NONE:
            return otherwise
        at = whole(b, end, operator.index, end)
        at = b.select(b.op(f"icmp slt i64 {at}, 0"), "i64", b.op(f"add i64 {at}, {count}"), at)
        at = b.call("i64", "llvm.smax.i64", f"i64 {at}", "i64 0")
        return b.call("i64", "llvm.smin.i64", f"i64 {at}", f"i64 {count}")

    start = clipped(lower, "0")
    span = b.op(f"sub i64 {clipped(upper, count)}, {start}")
    return start, b.call("i64", "llvm.smax.i64", f"i64 {span}", "i64 0")


def sliced(b: Builder, value: Value, lower: Value, upper: Value) -> Value:
    """Part of an array or a tuple. For a list, a walk over the part, which the caller copies."""
    if is_tuple(value) and isinstance(lower.kind, Known) and isinstance(upper.kind, Known):
        return tuple_of(items_of(value)[lower.kind.value : upper.kind.value])
    if not isinstance(value.kind, Array | List):
        raise UnsupportedError(f"{value.kind} cannot be sliced like this")
    start, count = _bounds(b, length(b, value).only, lower, upper)
    if isinstance(value.kind, List):
        return _counted(b, count, lambda at: _list_item(b, value, b.op(f"add i64 {start}, {at}")))
    stride = value.parts[2 + value.kind.dimensions]
    data = b.offset(value.only, b.op(f"mul i64 {start}, {stride}"), "i8")
    return Value(value.kind, (data, value.parts[1], count, *value.parts[3:]))


# Loops


def _counted(b: Builder, count: str, item: Any) -> Value:
    def seek(at: str) -> tuple[str, str]:
        return b.op(f"icmp slt i64 {at}, {count}"), at

    return Value(Walk(seek, lambda at, _: item(at), Value(INT, (count,))))


def walk(b: Builder, value: Value) -> Walk:
    kind = (value := b.present(value, iter, value)).kind
    if isinstance(kind, Symbol):
        kind = (value := symbols.spelt_out(b, value)).kind
        kind = (value := b.present(value, iter, value)).kind
    if isinstance(kind, Known) and isinstance(kind.value, range):
        value = ranged(b, *map(known, (kind.value.start, kind.value.stop, kind.value.step)))
    elif isinstance(kind, Known) and hasattr(kind.value, "__iter__") and not is_tuple(value):
        return walk(b, known(tuple(kind.value)))
    elif is_tuple(value):
        count = len(items_of(value))
        value = _counted(b, str(count), _laid_out(b, value) if count else lambda _: Value(NONE))
    elif isinstance(kind, Array):
        array, stride = value, value.parts[2 + kind.dimensions]

        def element(at: str) -> Value:
            return _element(
                b, array, b.offset(array.only, b.op(f"mul i64 {at}, {stride}"), "i8"), 1
            )

        value = Value(dataclasses.replace(_counted(b, value.parts[2], element).kind, of_array=True))
    elif isinstance(kind, Symbol):
        items, item = value, symbols.item_kind(kind)
        value = _counted(
            b,
            length(b, items).only,
            lambda at: b.remembered(_nth, items, Value(INT, (at,)), result=item),
        )
    elif isinstance(kind, List):
        # Its length is read for every turn, since the loop may append to it.
        return Walk(
            lambda at: (b.op(f"icmp slt i64 {at}, {length(b, value).only}"), at),
            lambda at, _: _list_item(b, value, at),
            length(b, value),
        )
    if not isinstance(value.kind, Walk):
        raise UnsupportedError(f"a loop cannot go over {kind}")
    return value.kind


def _nth(items: Any, index: int) -> Any:
    return tuple(items)[index]


def ranged(b: Builder, first: Value, last: Value | None = None, by: Value = known(1), /) -> Value:
    given = [first] if last is None else [first, last, by]
    ends = (known(0), first) if last is None else (first, last)
    start, stop, step = (whole(b, each, range, *given) for each in (*ends, by))
    span = b.op(f"sub i64 {stop}, {start}")
    if step != "1":
        b.require(b.op(f"icmp ne i64 {step}, 0"), range, *given)
        sign = b.select(b.op(f"icmp sgt i64 {step}, 0"), "i64", "1", "-1")
        nearly_a_step = b.op(f"sub i64 {step}, {sign}")
        span = b.op(f"sdiv i64 {b.op(f'add i64 {span}, {nearly_a_step}')}, {step}")
    count = b.call("i64", "llvm.smax.i64", f"i64 {span}", "i64 0")

    def item(at: str) -> Value:
        return Value(INT, (b.op(f"add i64 {start}, {b.op(f'mul i64 {at}, {step}')}"),))

    return _counted(b, count, item)


def enumerated(b: Builder, iterable: Value, start: Value = known(0)) -> Value:
    inner, first = walk(b, iterable), whole(b, start, operator.index, start)

    def item(at: str, turn: str) -> Value:
        return tuple_of([Value(INT, (b.op(f"add i64 {first}, {turn}"),)), inner.item(at, turn)])

    return Value(dataclasses.replace(inner, item=item, count=None, shuffled=None))


def zipped(b: Builder, *iterables: Value, strict: Value = known(False)) -> Value:
    walks = [walk(b, iterable) for iterable in iterables]
    if any(each.skips for each in walks) or not walks:
        raise UnsupportedError("zip cannot take a query; use enumerate, or make it a list first")

    def seek(at: str) -> tuple[str, str]:
        tests = [each.seek(at)[0] for each in walks]
        if strict != known(False):
            agree = b.all_of(*[b.op(f"icmp eq i1 {tests[0]}, {test}") for test in tests])
            b.require(agree, _zip_strictly, *[Value(BOOL, (test,)) for test in tests])
        return b.all_of(*tests), at

    def item(at: str, turn: str) -> Value:
        return tuple_of([each.item(at, turn) for each in walks])

    return Value(Walk(seek, item, of_array=any(each.of_array for each in walks)))


def _zip_strictly(*have_more: bool) -> None:
    list(zip(*[range(more) for more in have_more], strict=True))


def backwards(b: Builder, sequence: Value, /) -> Value:
    inner = walk(b, sequence)
    if inner.count is None:
        raise UnsupportedError(f"{inner} cannot be reversed; make it a list first")
    last = b.op(f"sub i64 {inner.count.only}, 1")
    return Value(
        Walk(
            # A list that has been shortened meanwhile ends the loop, as in Python.
            lambda at: (
                b.all_of(
                    b.op(f"icmp sle i64 {at}, {last}"), inner.seek(b.op(f"sub i64 {last}, {at}"))[0]
                ),
                at,
            ),
            lambda at, turn: inner.item(b.op(f"sub i64 {last}, {at}"), turn),
        )
    )
