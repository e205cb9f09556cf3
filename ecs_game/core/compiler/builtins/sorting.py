"""Sorting a list of ours, by its items or by a list of keys."""

from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, ITEMS
from ecs_game.core.compiler.builtins import comparing
from ecs_game.core.compiler.builtins.lists import LIST, is_never_filled, width_of
from ecs_game.core.compiler.builtins.sequences import item_at, item_type
from ecs_game.core.compiler.builtins.table import form
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import (
    BOOL,
    Value,
    known,
)


@form(list.sort, takes=(LIST,))
def sort(
    b: Builder, function: Any, items: Value, /, *, reverse: Value = known(False)
) -> Value | None:
    return sort_by(b, function, items, items, reverse)


@form(semantics.sort_by, takes=(LIST, LIST))
def sort_by(b: Builder, function: Any, items: Value, keys: Value, reverse: Value) -> Value | None:
    """A stable merge sort of the indexes. The list changes only when the order is known."""
    if is_never_filled(b, keys) or is_never_filled(b, items):
        return known(None)
    rank, width, size = item_type(b, keys), width_of(b, items), b.length(items.only)
    if types.variable_type(reverse.type) != BOOL or not comparing.is_ordered(rank, rank):
        return None
    falls, room = b.held(reverse).only, b.slot(b.program.buffer())
    b.make_room(room, size, 2 + width)
    order = b.entry(room, 0, 1)
    b.count(size, lambda index: b.store(index, ITEMS, order, index))

    def precedes(late: Operand, early: Operand) -> Operand:
        low, high = b.select(falls, early, late), b.select(falls, late, early)
        return comparing.less(b, item_at(b, keys, low), item_at(b, keys, high))

    def merge_all(run: Operand, source: Operand, target: Operand) -> list[Operand]:
        b.charge(size)
        b.repeat(
            [0],
            lambda start: b.compare("slt", start, size),
            lambda start: [_merge(b, source, target, start, run, size, precedes)],
        )
        return [b.mul(run, 2), target, source]

    order = b.repeat(
        [1, order, b.offset(order, size)], lambda run, *_: b.compare("slt", run, size), merge_all
    )[1]
    copy = b.entry(room, size, 2)

    def gather(index: Operand) -> None:
        b.store_value(
            item_at(b, items, b.load("i64", ITEMS, order, index)),
            ITEMS,
            b.offset(copy, index, 8 * width),
        )

    b.count(size, gather)
    b.effect()
    b.call(support.COPY, b.entry(items.only, 0, width), copy, b.mul(size, 8 * width), FALSE)
    return known(None)


def _merge(
    b: Builder,
    source: Operand,
    target: Operand,
    start: Operand,
    run: Operand,
    size: Operand,
    precedes: Callable[..., Operand],
) -> Operand:
    middle = b.intrinsic("smin", b.add(start, run), size)
    end = b.intrinsic("smin", b.add(middle, run), size)

    def turn(place: Operand, left: Operand, right: Operand) -> list[Operand]:
        has_both = b.all_of(b.compare("slt", left, middle), b.compare("slt", right, end))

        def is_earlier() -> Operand:
            return precedes(*[b.load("i64", ITEMS, source, each) for each in (right, left)])

        from_right = b.test(has_both, is_earlier, b.compare("sge", left, middle))
        b.store(
            b.load("i64", ITEMS, source, b.select(from_right, right, left)), ITEMS, target, place
        )
        taken = b.op("zext", "i64", from_right)
        return [b.sub(b.add(left, 1), taken), b.add(right, taken)]

    b.count(end, turn, start, middle, start=start)
    return end
