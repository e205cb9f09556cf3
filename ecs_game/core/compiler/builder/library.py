"""The few functions that all programs share, and each program's entry, written in the IR."""

from typing import Any

from ecs_game.core.compiler.builder import support, threads, ticking
from ecs_game.core.compiler.builder.emitter import FALSE, NULL, TRUE
from ecs_game.core.compiler.builder.standalone import Writer, written
from ecs_game.core.compiler.builder.support import api
from ecs_game.core.compiler.ir import Callee, Function, Literal, Op, Operand
from ecs_game.core.compiler.layouts import place_of
from ecs_game.core.compiler.program import (
    BEHIND,
    BUCKETS,
    CHAIN,
    DATA,
    HASH,
    LENGTH,
    ROOM,
    WRITTEN,
    Outcome,
    Program,
    Shared,
    Slot,
)
from ecs_game.core.compiler.types import INT, OBJECT, Value
from ecs_game.core.storage.table import Table

_NOWHERE = Literal("ptr", 0)
_TAKE, _DROP = api("Py_IncRef", "void"), api("Py_DecRef", "void")
_FINISH = Callee("own.finish", "object")
_CONCLUDE, _ENTER = Callee("own.conclude", "i1"), Callee("own.enter", "i64")
_MOST_BLOCKS = 1 << 22
"""A site that has made more objects in one call is left to Python, which frees them as it goes."""


def _is_unlocked(b: Writer) -> Operand:
    place = b.read(Slot.UNLOCKED, "ptr")
    return b.test(b.negate(b.is_null(place)), lambda: b.compare("ne", b.get(place, 0), 0))


@written(support.LOCK)
def _lock(b: Writer, frame: Op) -> None:
    b.when(_is_unlocked(b), lambda: ticking.restore_thread(b, b.read(Slot.UNLOCKED, "ptr")))


@written(support.HAND_BACK, "object")
def _hand_back(b: Writer, frame: Op, result: Op) -> None:
    b.when(b.negate(_is_unlocked(b)), lambda: b.call(_TAKE, result))


@written(support.ASK, "i64")
def _ask(b: Writer, frame: Op, question: Op) -> None:
    b.call(support.LOCK, frame)
    b.write(Slot.QUESTION, question)
    b.give(
        b.call(
            api("PyObject_Vectorcall"), b.read(Slot.ANSWER, "object"), b.slot(Slot.BINDING), 1, NULL
        )
    )


@written(support.TELL, "i64")
def _tell(b: Writer, frame: Op, question: Op) -> None:
    b.call(_DROP, answer := b.call(support.ASK, frame, question))
    b.give(b.negate(b.is_null(answer)))


@written(support.GIVE_WAY, "i64")
def _give_way(b: Writer, frame: Op, exit: Op) -> None:
    def catch() -> None:
        room = b.stack(3)
        places = [b.offset(room, index) for index in range(3)]
        b.call(api("PyErr_Fetch", "void"), *places)
        b.call(api("PyErr_NormalizeException", "void"), *places)
        kind, error, trace = (b.get(room, index, "object") for index in range(3))
        b.when(
            b.negate(b.is_null(trace)),
            lambda: b.call(api("PyException_SetTraceback", "i32"), error, trace),
        )
        for each in kind, error, trace:
            b.call(support.OWN, frame, each)
        b.write(Slot.WITNESS, error)

    b.call(support.LOCK, frame)
    b.when(b.negate(b.is_null(b.call(api("PyErr_Occurred")))), catch)
    b.give(b.call(support.ASK, frame, b.binary("xor", exit, -1)))


@written(support.GROW, "ptr", "i64")
def _grow(b: Writer, frame: Op, header: Op, needed: Op) -> None:
    room = b.intrinsic("umax", b.intrinsic("umax", needed, 128), b.mul(b.get(header, ROOM), 2))
    data = b.call(api("PyMem_RawRealloc", "ptr"), b.get(header, DATA, "ptr"), room)
    b.when(
        b.is_null(data),
        lambda: (b.call(support.LOCK, frame), b.call(api("PyErr_NoMemory")), b.give(FALSE)),
    )
    b.put(header, DATA, data)
    b.put(header, ROOM, room)
    b.give(TRUE)


def _make_room(b: Writer, header: Operand, words: Operand, failure: Any) -> None:
    is_short = b.compare("ugt", needed := b.mul(words, 8), b.get(header, ROOM))
    b.when(
        is_short,
        lambda: b.give_if(
            b.negate(b.call(support.GROW, b.function.frame, header, needed)), failure
        ),
        False,
    )


@written(support.OWN, "object")
def _own(b: Writer, frame: Op, reference: Op) -> None:
    header = b.slot(Slot.OWNED)
    _make_room(b, header, following := b.add(count := b.get(header, LENGTH), 1), 0)
    b.put(b.get(header, DATA, "ptr"), count, reference)
    b.put(header, LENGTH, following)


@written(support.SWEEP, "ptr", "i64")
def _sweep(b: Writer, frame: Op, kept: Op, count: Op) -> None:
    header = b.slot(Slot.OWNED)
    b.count(count, lambda index: b.call(_TAKE, b.get(kept, index, "object")))
    data = b.get(header, DATA, "ptr")
    b.count(b.get(header, LENGTH), lambda index: b.call(_DROP, b.get(data, index, "object")))
    b.put(header, LENGTH, 0)
    b.count(count, lambda index: b.call(support.OWN, frame, b.get(kept, index, "object")))
    b.write(Slot.SWEPT, count)


@written(support.HOLD, "ptr", "object")
def _hold(b: Writer, frame: Op, slot: Op, target: Op) -> None:
    """Put an object in a slot. A variable may still have the one that was there."""
    b.give_if(b.compare("eq", earlier := b.get(slot, 0, "object"), target))
    b.call(_TAKE, target)
    b.put(slot, 0, target)
    b.when(b.negate(b.is_null(earlier)), lambda: b.call(support.OWN, frame, earlier))


@written(_FINISH, "object")
def _finish(b: Writer, frame: Op, result: Op) -> None:
    def hand_over() -> None:
        has_failed = b.negate(b.call(support.TELL, frame, support.HAND_OVER))
        b.when(has_failed, lambda: (b.call(_DROP, result), b.give(NULL)))

    b.when(
        b.all_of(b.negate(b.is_null(result)), b.compare("eq", b.read(Slot.PENDING), WRITTEN)),
        hand_over,
    )
    b.give(result)


@written(_CONCLUDE, "object")
def _conclude(b: Writer, frame: Op, result: Op) -> None:
    """End a call, and give whether all went well. Only a condition's result is wanted."""
    shared = b.read(Slot.SHARED, "ptr")
    is_wanted = b.test(
        b.negate(b.is_null(shared)),
        lambda: b.compare("ne", b.get(shared, Shared.IS_A_CONDITION), 0),
    )

    def is_undecided() -> Operand:
        is_true, is_false = (
            b.compare("eq", result, b.get(shared, each, "object"))
            for each in (Shared.TRUE, Shared.FALSE)
        )
        b.put(shared, Shared.HOLDS, is_true)
        return b.negate(b.any_of(is_true, is_false))

    def decide() -> None:
        truth = b.op("sext", "i64", b.call(api("PyObject_IsTrue", "i32"), finished))
        b.put(shared, Shared.HOLDS, truth)
        b.when(b.compare("slt", truth, 0), lambda: (b.call(_DROP, finished), b.give(FALSE)))

    needs_deciding = b.test(is_wanted, is_undecided)

    def without_the_lock() -> None:
        is_written = b.compare("eq", b.read(Slot.PENDING), WRITTEN)
        b.give_if(b.negate(b.any_of(is_written, needs_deciding)), TRUE)
        b.call(support.LOCK, frame)
        b.call(_TAKE, result)

    b.when(_is_unlocked(b), without_the_lock)
    b.give_if(b.is_null(finished := b.call(_FINISH, frame, result)), FALSE)
    b.when(needs_deciding, decide)
    b.call(_DROP, finished)
    b.give(TRUE)


@written(support.TAKE, "i64")
def _take(b: Writer, pool: Op, words: Op) -> None:
    """A pool has its first block, its latest, and a count. A block starts with the next one."""
    b.give_if(b.compare("sge", count := b.get(pool, 2), _MOST_BLOCKS), _NOWHERE)
    link = b.select(b.is_null(latest := b.get(pool, 1, "ptr")), pool, latest)
    b.when(
        b.is_null(b.get(link, 0, "ptr")),
        lambda: b.put(link, 0, b.call(api("PyMem_RawCalloc", "ptr"), b.add(words, 1), 8)),
    )
    b.give_if(b.is_null(block := b.get(link, 0, "ptr")), _NOWHERE)
    b.put(pool, 1, block)
    b.put(pool, 2, b.add(count, 1))
    b.give(b.offset(block, 1))


@written(support.REHASH, "ptr", "i64")
def _rehash(b: Writer, frame: Op, header: Op, width: Op) -> None:
    """Close up a table's entries, and chain them from at least twice as many buckets."""
    buckets, data, size = (
        b.offset(header, BUCKETS),
        b.get(header, DATA, "ptr"),
        b.get(header, LENGTH),
    )
    (count,) = b.repeat(
        [16], lambda n: b.compare("slt", n, b.mul(size, 2)), lambda n: [b.mul(n, 2)]
    )
    _make_room(b, buckets, count, FALSE)
    b.call(
        support.FILL,
        heads := b.get(buckets, DATA, "ptr"),
        Literal("i8", -1),
        b.mul(count, 8),
        FALSE,
    )

    def turn(index: Operand, kept: Operand) -> Any:
        entry = b.offset(data, b.mul(index, width))

        def keep() -> Value:
            b.call(
                support.COPY,
                place := b.offset(data, b.mul(kept, width)),
                entry,
                b.mul(width, 8),
                FALSE,
            )
            bucket = b.binary("and", b.get(place, HASH), b.sub(count, 1))
            b.put(place, CHAIN, b.get(heads, bucket))
            b.put(heads, bucket, kept)
            return Value(INT, (b.add(kept, 1),))

        return b.choose(
            b.compare("sge", b.get(entry, HASH), 0), keep, lambda: Value(INT, (kept,))
        ).parts

    (kept,) = b.count(size, turn, 0)
    b.put(header, LENGTH, kept)
    b.put(buckets, LENGTH, count)
    b.give(TRUE)


@written(support.SYMBOL_CODE, "object", "i1")
def _symbol_code(b: Writer, frame: Op, value: Op, is_text: Op) -> None:
    """The vocabulary's code for text or an enum's member, or -1 if that cannot be had."""

    def look_up(codes: int, key: Operand) -> Operand:
        return b.call(api("PyDict_GetItem"), b.read(Slot.VOCABULARY + codes, "object"), key)

    def give_number(code: Operand) -> None:
        b.when(
            b.negate(b.is_null(code)), lambda: b.give(b.call(api("PyLong_AsLongLong", "i64"), code))
        )

    b.when(is_text, lambda: give_number(look_up(1, value)))
    code = look_up(2, address := b.call(api("PyLong_FromVoidPtr"), value))
    b.call(_DROP, address)
    give_number(code)
    b.put(given := b.stack(), 0, value)
    b.call(
        support.OWN,
        frame,
        code := b.call(
            api("PyObject_Vectorcall"), b.read(Slot.VOCABULARY + 3, "object"), given, 1, NULL
        ),
    )
    give_number(code)
    b.give(-1)


@written(support.OLD_ROW, "i64", "i64")
def _old_slot(b: Writer, ids: Op, count: Op, wanted: Op) -> None:
    """As `RowIndex.old_slot`."""

    def halve(low: Operand, high: Operand) -> list[Operand]:
        middle = b.binary("lshr", b.add(low, high), 1)
        b.give_if(b.compare("eq", there := b.get(ids, middle), wanted), b.add(middle, 1))
        is_below = b.compare("slt", there, wanted)
        return [b.select(is_below, b.add(middle, 1), low), b.select(is_below, high, middle)]

    b.repeat([0, count], lambda low, high: b.compare("slt", low, high), halve)


def shared_functions() -> list[Function]:
    return [
        make()
        for make in (
            _lock,
            _hand_back,
            _conclude,
            _ask,
            _tell,
            _give_way,
            _grow,
            _own,
            _sweep,
            _hold,
            _finish,
            _take,
            _rehash,
            _symbol_code,
            _old_slot,
            ticking.run_tasks,
            threads.work,
            threads.help_with,
            threads.share,
        )
    ]


_BODY = Callee("own.body", "object")


@written(Callee("own.run", "object"), "ptr", "i64")
def _run(b: Writer, owner: Op, arguments: Op, count: Op, program: Program) -> None:
    """A built-in function of Python's, whose `self` is the frame's address."""
    frame = b.call(api("PyLong_AsVoidPtr", "ptr"), owner)
    b.put(frame, Slot.ARGUMENTS, arguments)
    b.put(frame, Slot.FAILED, 0)
    b.put(frame, Slot.BUSY, 1)

    def run() -> Value:
        return Value(OBJECT, (b.call(_FINISH, frame, b.call(_BODY, frame)),))

    def refuse() -> Value:
        b.call(_TAKE, mismatch := b.get(frame, Slot.MISMATCH, "object"))
        return Value(OBJECT, (mismatch,))

    def check() -> Value:
        return b.choose(b.compare("eq", b.call(support.LOAD, frame, 1), 0), run, refuse, True)

    result = b.choose(b.compare("eq", count, program.argument_count), check, refuse, True)
    b.call(support.RELEASE, frame)
    b.give(result.only)


@written(_ENTER, "i64")
def _enter(b: Writer, frame: Op, epoch: Op) -> None:
    """Load the inputs of a function of the world alone, and give whether they are as expected."""
    b.write(Slot.ARGUMENTS, b.slot(Slot.WORLD))
    b.give_if(b.compare("ne", b.call(support.LOAD, frame, 1), 0), 0)
    b.write(Slot.LOADED_AT, epoch)
    b.give(1)


def _run_body(b: Writer, frame: Op) -> None:
    b.write(Slot.BUSY, 1)
    b.give_if(b.negate(b.call(_CONCLUDE, frame, b.call(_BODY, frame))), Outcome.RAISED)
    b.write(Slot.BUSY, 0)


@written(Callee("own.alone", "i64"), "ptr")
def _alone(b: Writer, frame: Op, unlocked: Op) -> None:
    """The same as a `Task`, outside any tick."""
    b.give_if(b.compare("eq", b.read(Slot.LOADED_AT), 0), Outcome.BEFORE)
    b.write(Slot.UNLOCKED, unlocked)
    _run_body(b, frame)


@written(Callee("own.step", "i64"), "ptr")
def _step(b: Writer, frame: Op, shared: Op) -> None:
    """The same as a system of a tick that is running in machine code. It gives an `Outcome`."""
    table = b.get(shared, Shared.TABLE, "ptr")
    for slot, name in (Slot.ROWS, "size"), (Slot.ENTITIES, "count"), (Slot.NEXT_ID, "next_id"):
        b.write(slot, b.get(table, place_of(Table, name)))
    b.write(Slot.TICKS, b.get(shared, Shared.TICKS))
    for slot in Slot.RESERVED, Slot.FOREIGN, Slot.UNSEEN:
        b.write(slot, 0)
    b.write(Slot.STAMP, b.add(b.read(Slot.STAMP), 1))
    b.write(Slot.SHARED, shared)
    b.write(Slot.UNLOCKED, b.get(shared, Shared.UNLOCKED))
    b.write(Slot.PENDING, BEHIND)

    def load() -> None:
        b.call(support.LOCK, frame)
        b.give_if(b.compare("eq", b.call(_ENTER, frame, epoch), 0), Outcome.BEFORE)

    b.when(b.compare("ne", epoch := b.get(shared, Shared.EPOCH), b.read(Slot.LOADED_AT)), load)
    _run_body(b, frame)
    b.give(
        b.select(
            b.compare("ne", b.get(shared, Shared.NEEDS_PYTHON), 0), Outcome.AFTER, Outcome.DONE
        )
    )


@written(support.RELEASE)
def _release(b: Writer, frame: Op, program: Program) -> None:
    for source in program.inputs.values():
        if source.how != "constant" and "object" in source.type.parts:
            b.call(_DROP, b.read(source.slot, "object"))
            b.write(source.slot, NULL)
    is_holding = b.compare("ne", b.read(Slot.OWNED + LENGTH), 0)
    b.when(is_holding, lambda: b.call(support.SWEEP, frame, _NOWHERE, 0))
    b.write(Slot.PENDING, b.binary("and", b.read(Slot.PENDING), WRITTEN))
    for slot in Slot.SHARED, Slot.BUSY, Slot.LOADED_AT, Slot.UNLOCKED:
        b.write(slot, 0)


def entries_of(program: Program) -> list[Function]:
    return [_run(program), _enter(), _alone(), _step(), _release(program)]
