"""Loops over tuples, lists, arrays and ranges, and over slices of them."""

import dataclasses
import operator
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    INT,
    NONE,
    Array,
    Known,
    List,
    Symbol,
    Value,
    Walk,
    items_of,
    known,
    tuple_of,
)
from ecs_game.core.compiler.lowering import symbols
from ecs_game.core.compiler.lowering.arithmetic import whole
from ecs_game.core.compiler.lowering.arrays import element_at
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.sequences import is_tuple, laid_out, length, list_item_at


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
        value = _counted(b, str(count), laid_out(b, value) if count else lambda _: Value(NONE))
    elif isinstance(kind, Array):
        array, stride = value, value.parts[2 + kind.dimensions]

        def element(at: str) -> Value:
            return element_at(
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
            lambda at, _: list_item_at(b, value, at),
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
        return _counted(b, count, lambda at: list_item_at(b, value, b.op(f"add i64 {start}, {at}")))
    stride = value.parts[2 + value.kind.dimensions]
    data = b.offset(value.only, b.op(f"mul i64 {start}, {stride}"), "i8")
    return Value(value.kind, (data, value.parts[1], count, *value.parts[3:]))
