"""Running the turns of a loop on several threads, which are started for the purpose.

With no pool there is nothing to idle, or to be lost in a fork.
"""

import enum
from collections.abc import Callable

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FALSE
from ecs_game.core.compiler.builder.standalone import Writer, written
from ecs_game.core.compiler.builder.support import api
from ecs_game.core.compiler.ir import INDIRECT, Callee, Literal, Op, Operand
from ecs_game.core.compiler.program import Slot
from ecs_game.core.storage.table import BLOCK

CHUNK = BLOCK
"""The turns that a thread takes at a time."""
FAILED = -1
"""What a function for some turns gives if it cannot finish them, and else its budget's rest."""
_ALLOWANCE = 1 << 23
"""Each thread's budget. It takes no more turns once half is spent, so that Ctrl-C is not long."""
_CLOSED = 1 << 32
_WORK, _HELP = Callee("own.work", "i64"), Callee("own.help", "i64")
_WAIT, _RELEASE = api("PyThread_acquire_lock", "i32"), api("PyThread_release_lock", "void")
_FREE = api("PyMem_RawFree", "void")


class _Job(enum.IntEnum):
    FUNCTION = 0
    FRAME = 1
    CONTEXT = 2
    END = 3
    NEXT = 4
    FIRST_FAILED = 5
    LOCK = 6
    HOLDERS = 7
    """The last of them frees the job."""
    JOINED = 8
    AWAITED = 9
    """Less one for each helper that has finished, and plus all that joined once no more may."""
    SIZE = 10
    """What the outputs held follows."""


def _atomically(b: Writer, how: str, job: Operand, word: _Job, value: Operand | int) -> Op:
    return b.op("atomic", "i64", b.offset(job, int(word)), value, detail=how)


@written(_WORK)
def work(b: Writer, job: Op) -> None:
    function, frame, context = (b.get(job, word, "ptr") for word in list(_Job)[: _Job.END])
    end = b.get(job, _Job.END)

    def take(left: Operand) -> list[Operand]:
        b.give_if(b.compare("sge", start := _atomically(b, "add", job, _Job.NEXT, CHUNK), end))
        stop = b.intrinsic("smin", b.add(start, CHUNK), end)
        left = b.call(Callee(INDIRECT, "i64"), function, frame, context, start, stop, left)

        def stop_all() -> None:
            _atomically(b, "min", job, _Job.FIRST_FAILED, start)
            _atomically(b, "max", job, _Job.NEXT, end)

        b.when(b.compare("eq", left, FAILED), stop_all)
        return [left]

    b.repeat([_ALLOWANCE], lambda left: b.compare("sgt", left, _ALLOWANCE // 2), take)


def _let_go(b: Writer, job: Operand) -> None:
    def free() -> None:
        b.call(api("PyThread_free_lock", "void"), b.get(job, _Job.LOCK, "ptr"))
        b.call(_FREE, job)

    b.when(b.compare("eq", _atomically(b, "sub", job, _Job.HOLDERS, 1), 1), free)


@written(_HELP)
def help_with(b: Writer, job: Op) -> None:
    """A thread's whole life. On a busy machine it may begin after the job has ended."""

    def join_in() -> None:
        b.call(_WORK, job)
        is_last = b.compare("eq", _atomically(b, "sub", job, _Job.AWAITED, 1), 1)
        b.when(is_last, lambda: b.call(_RELEASE, b.get(job, _Job.LOCK, "ptr")))

    b.when(b.compare("slt", _atomically(b, "add", job, _Job.JOINED, 1), _CLOSED), join_in)
    _let_go(b, job)


@written(support.SHARE, "ptr", "ptr", "i64", "i64", "ptr", "i64")
def share(b: Writer, frame: Op, *given: Op) -> None:
    """Gives the first turn that is not done, inverted if that is one that threads cannot do.

    Each output is an address, and the bytes that each turn may write from there.
    """
    function, context, start, end, outputs, count = given

    def each_output(turn: Callable[[Operand, Operand, Operand], object]) -> Operand:
        def one(index: Operand, before: Operand) -> list[Operand]:
            row = b.offset(outputs, index, 16)
            turn(b.get(row, 0, "ptr"), size := b.get(row, 1), before)
            return [b.add(before, b.mul(size, b.sub(end, start)))]

        return b.count(count, one, 0)[0]

    def copy(first: Operand, is_back: bool) -> None:
        def one(data: Operand, size: Operand, before: Operand) -> None:
            kept = b.offset(saved, b.add(before, b.mul(b.sub(first, start), size)), 1)
            places = kept, b.offset(data, b.mul(first, size), 1)
            length = b.mul(b.sub(end, first), size)
            b.call(support.COPY, *places[:: -1 if is_back else 1], length, FALSE)

        each_output(one)

    def start_thread(_: Operand) -> None:
        _atomically(b, "add", job, _Job.HOLDERS, 1)
        entry = b.op("address", "ptr", detail="help")
        # It gives an `unsigned long`, whose upper half Windows lacks.
        thread = b.call(api("PyThread_start_new_thread", "i32"), entry, job)
        b.when(b.compare("eq", thread, -1), lambda: _atomically(b, "sub", job, _Job.HOLDERS, 1))

    is_among_worlds = b.compare("ne", b.read(Slot.UNLOCKED), 0)  # They have the threads.
    b.give_if(is_among_worlds, _inverted(b, start))
    size = b.add(each_output(lambda *_: None), 8 * _Job.SIZE)
    b.give_if(b.is_null(job := b.call(api("PyMem_RawMalloc", "ptr"), size)), _inverted(b, start))
    lock, saved = b.call(api("PyThread_allocate_lock", "ptr")), b.offset(job, int(_Job.SIZE))
    b.when(b.is_null(lock), lambda: (b.call(_FREE, job), b.give(_inverted(b, start))))
    for word, value in enumerate((function, frame, context, end, start, end, lock, 1, 0, 0)):
        b.put(job, word, value)
    b.call(_WAIT, lock, blocking := Literal("i32", 1))
    copy(start, False)
    chunks = b.binary("udiv", b.sub(end, start), CHUNK)
    b.count(b.sub(b.intrinsic("smin", b.read(Slot.THREADS), chunks), 1), start_thread)
    b.call(_WORK, job)
    joined = _atomically(b, "add", job, _Job.JOINED, _CLOSED)
    awaited = b.add(_atomically(b, "add", job, _Job.AWAITED, joined), joined)
    b.when(b.compare("ne", awaited, 0), lambda: b.call(_WAIT, lock, blocking))
    b.call(_RELEASE, lock)
    copy(failed := b.get(job, _Job.FIRST_FAILED), True)
    taken = b.intrinsic("smin", b.get(job, _Job.NEXT), end)
    _let_go(b, job)
    b.give(b.select(b.compare("slt", failed, end), _inverted(b, failed), taken))


def _inverted(b: Writer, turn: Operand) -> Operand:
    return b.binary("xor", turn, -1)
