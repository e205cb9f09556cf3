"""The loop of the tick, for the systems that are machine code."""

from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FALSE, NULL, TRUE
from ecs_game.core.compiler.builder.standalone import Writer, written
from ecs_game.core.compiler.builder.support import api
from ecs_game.core.compiler.ir import INDIRECT, Callee, Literal, Op, Operand
from ecs_game.core.compiler.program import (
    DATA,
    LENGTH,
    Outcome,
    Shared,
)
from ecs_game.core.running.channels import EXPIRED, OLD


@written(Callee("own.run", "object"), "ptr", "i64")
def tick(b: Writer, owner: Op, arguments: Op, count: Op) -> None:
    """Runs systems in turn, and whole ticks. Its `self` is the address of the `Shared` words."""
    shared = b.call(api("PyLong_AsVoidPtr", "ptr"), owner)
    steps, end, first = (
        b.get(shared, Shared.STEPS, "ptr"),
        b.get(shared, Shared.END),
        b.get(shared, Shared.POSITION),
    )
    is_whole = b.compare("ne", b.get(shared, Shared.TICKS_LEFT), 0)

    def add(word: Shared, number: Any) -> Operand:
        b.put(shared, word, total := b.add(b.get(shared, word), number))
        return total

    def call(position: Operand, which: int, *given: Operand) -> Operand:
        step = b.offset(steps, position, 24)
        return b.call(
            Callee(INDIRECT, "i64"), b.get(step, which, "ptr"), b.get(step, 0, "ptr"), *given
        )

    def each_channel(turn: Callable[[Operand, Operand], None]) -> None:
        def row(index: Operand) -> None:
            channel = b.offset(b.get(shared, Shared.CHANNELS, "ptr"), index, 16)
            turn(b.get(channel, 0, "ptr"), b.get(channel, 1))

        b.count(b.get(shared, Shared.CHANNEL_COUNT), row)

    def expire(header: Operand, size: Operand) -> None:
        def drop() -> None:
            data, left = b.get(header, DATA, "ptr"), b.sub(b.get(header, LENGTH), old)
            b.call(
                support.COPY, data, b.offset(data, b.mul(old, size), 1), b.mul(left, size), FALSE
            )
            b.put(header, LENGTH, left)
            b.put(header, EXPIRED, b.add(b.get(header, EXPIRED), old))

        b.when(b.compare("ne", old := b.get(header, OLD), 0), drop)

    def one_system(position: Operand, outcome: Operand) -> list[Operand]:
        b.put(shared, Shared.POSITION, position)
        return [b.add(position, 1), call(position, 1, shared)]

    def one_tick(start: Operand, outcome: Operand, goes_on: Operand) -> list[Any]:
        def is_running(position: Operand, outcome: Operand) -> Operand:
            return b.all_of(b.compare("slt", position, end), b.compare("eq", outcome, Outcome.DONE))

        def end_tick() -> Operand:
            each_channel(expire)
            add(Shared.TICKS, 1)
            return b.compare("ne", add(Shared.TICKS_LEFT, -1), 0)

        is_new = b.all_of(is_whole, b.compare("eq", start, 0))
        b.when(
            is_new,
            lambda: each_channel(lambda header, _: b.put(header, OLD, b.get(header, LENGTH))),
        )
        outcome = b.repeat([start, Outcome.DONE], is_running, one_system)[1]
        return [
            0,
            outcome,
            b.test(b.all_of(is_whole, b.compare("eq", outcome, Outcome.DONE)), end_tick),
        ]

    add(Shared.EPOCH, 1)
    outcome = b.repeat([first, Outcome.DONE, TRUE], lambda *state: state[2], one_tick)[1]
    b.count(end, lambda position: call(position, 2), start=b.select(is_whole, 0, first))
    b.give_if(b.compare("eq", outcome, Outcome.RAISED), NULL)
    b.give(b.call(api("PyLong_FromLongLong"), outcome))


@written(support.CLOSE_HOLES)
def close_holes(b: Writer, shared: Op) -> None:
    """As `Table.close_holes`."""
    rows, arrays, kept = (
        b.get(shared, Shared.ROWS),
        b.get(shared, Shared.ARRAYS, "ptr"),
        b.get(shared, Shared.KEPT, "ptr"),
    )
    alive = b.get(arrays, 0, "ptr")

    def keep(row: Operand, count: Operand) -> list[Operand]:
        b.put(kept, count, row)
        return [b.add(count, b.op("zext", "i64", b.get(alive, row, "i8")))]

    (count,) = b.count(rows, keep, 0)

    def close_up(index: Operand) -> None:
        data, size = b.get(row := b.offset(arrays, index, 16), 0, "ptr"), b.get(row, 1)

        def move(type: str) -> None:
            b.count(count, lambda place: b.put(data, place, b.get(data, b.get(kept, place), type)))

        b.if_else(
            b.compare("eq", size, 8),
            lambda: move("i64"),
            lambda: b.if_else(b.compare("eq", size, 4), lambda: move("i32"), lambda: move("i8")),
        )
        b.call(
            support.FILL,
            b.offset(data, b.mul(count, size), 1),
            Literal("i8", 0),
            b.mul(b.sub(rows, count), size),
            FALSE,
        )

    def renumber(slot: Operand, row: Operand) -> list[Operand]:
        """The slots are in the order of the ids, and so of the rows."""
        is_there = b.compare("sge", b.get(slots, slot), 0)
        b.put(slots, slot, b.select(is_there, row, -1))
        return [b.add(row, b.op("zext", "i64", is_there))]

    b.count(b.get(shared, Shared.ARRAY_COUNT), close_up)
    slots = b.get(shared, Shared.ROW_INDEX, "ptr")
    b.count(b.get(shared, Shared.ROW_INDEX_SIZE), renumber, 0)
    b.put(shared, Shared.ROWS, count)
    b.put(shared, Shared.CHANGED, -1)
