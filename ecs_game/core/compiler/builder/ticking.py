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
    Task,
)
from ecs_game.core.running.channels import EXPIRED, OLD

_RUN, _LEAVE = Callee("own.run_ticks", "i64"), Callee("own.leave_ticks", "i64")
_STEP, _RELEASE, _ENTER = 1, 2, 3


def _call(b: Writer, row: Operand, which: int, *given: Any) -> Operand:
    """Call one of the functions of a row that starts with what they take first."""
    return b.call(Callee(INDIRECT, "i64"), b.get(row, which, "ptr"), b.get(row, 0, "ptr"), *given)


def _system(b: Writer, shared: Operand, position: Operand) -> Operand:
    return b.offset(b.get(shared, Shared.STEPS, "ptr"), position, 32)


def _new_epoch(b: Writer, shared: Operand) -> Operand:
    b.put(shared, Shared.EPOCH, epoch := b.add(b.get(shared, Shared.EPOCH), 1))
    return epoch


def restore_thread(b: Writer, unlocked: Operand) -> None:
    b.call(api("PyEval_RestoreThread", "void"), b.get(unlocked, 0, "ptr"))
    b.put(unlocked, 0, 0)


@written(Callee("own.run", "object"), "ptr", "i64")
def tick(b: Writer, owner: Op, arguments: Op, count: Op) -> None:
    """A built-in function of Python's, whose `self` is the address of the `Shared` words."""
    shared = b.call(api("PyLong_AsVoidPtr", "ptr"), owner)
    is_whole = b.compare("ne", b.get(shared, Shared.TICKS_LEFT), 0)
    first = b.select(is_whole, 0, b.get(shared, Shared.POSITION))
    _new_epoch(b, shared)
    outcome = b.call(_RUN, shared, Literal("ptr", 0))
    b.call(_LEAVE, shared, first)
    b.give_if(b.compare("eq", outcome, Outcome.RAISED), NULL)
    b.give(b.call(api("PyLong_FromLongLong"), outcome))


@written(Callee("own.run_tasks", "i64"), "i64")
def run_tasks(b: Writer, tasks: Op, count: Op) -> None:
    """It stops after one that raises."""
    b.put(unlocked := b.stack(), 0, 0)

    def task(index: Operand) -> Operand:
        return b.offset(tasks, index, 8 * Task.SIZE)

    def goes_on(index: Operand, outcome: Operand) -> Operand:
        return b.all_of(b.compare("slt", index, count), b.compare("ne", outcome, Outcome.RAISED))

    def go(index: Operand, _: Operand) -> list[Operand]:
        is_locked = b.compare("eq", b.get(unlocked, 0), 0)
        b.when(is_locked, lambda: b.put(unlocked, 0, b.call(api("PyEval_SaveThread", "ptr"))))
        b.put(task(index), Task.OUTCOME, outcome := _call(b, task(index), Task.GO, unlocked))
        return [b.add(index, 1), outcome]

    b.count(count, lambda index: _call(b, task(index), Task.ENTER, 1))
    b.repeat([0, Outcome.DONE], goes_on, go)
    b.when(b.compare("ne", b.get(unlocked, 0), 0), lambda: restore_thread(b, unlocked))
    b.count(count, lambda index: _call(b, task(index), Task.LEAVE, 0))


@written(Callee("own.enter_ticks", "i64"), "i64")
def enter_ticks(b: Writer, shared: Op, _: Op) -> None:
    """Load every system's inputs now, since that needs the GIL."""
    epoch = _new_epoch(b, shared)
    b.count(b.get(shared, Shared.END), lambda at: _call(b, _system(b, shared, at), _ENTER, epoch))


@written(_LEAVE, "i64")
def leave_ticks(b: Writer, shared: Op, first: Op) -> None:
    end = b.get(shared, Shared.END)
    b.count(end, lambda position: _call(b, _system(b, shared, position), _RELEASE), start=first)


@written(_RUN, "ptr")
def run_ticks(b: Writer, shared: Op, unlocked: Op) -> None:
    """Runs systems in turn, and whole ticks. It gives an `Outcome`."""
    b.put(shared, Shared.UNLOCKED, unlocked)
    end, first = b.get(shared, Shared.END), b.get(shared, Shared.POSITION)
    is_whole = b.compare("ne", b.get(shared, Shared.TICKS_LEFT), 0)

    def add(word: Shared, number: Any) -> Operand:
        b.put(shared, word, total := b.add(b.get(shared, word), number))
        return total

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
        return [b.add(position, 1), _call(b, _system(b, shared, position), _STEP, shared)]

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

    b.give(b.repeat([first, Outcome.DONE, TRUE], lambda *state: state[2], one_tick)[1])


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
