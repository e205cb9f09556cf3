"""The ways into a tick's machine code, from Python and from a thread."""

from typing import Any

from ecs_game.core.compiler.builder.emitter import NULL
from ecs_game.core.compiler.builder.standalone import Writer, written
from ecs_game.core.compiler.builder.support import api
from ecs_game.core.compiler.ir import INDIRECT, Callee, Literal, Op, Operand
from ecs_game.core.compiler.program import Outcome, Shared, Task

_RUN, _LEAVE = Callee("own.run_ticks", "i64"), Callee("own.leave_ticks", "i64")


def _call(b: Writer, row: Operand, which: int, *given: Any) -> Operand:
    """Call one of the functions of a row that starts with what they take first."""
    return b.call(Callee(INDIRECT, "i64"), b.get(row, which, "ptr"), b.get(row, 0, "ptr"), *given)


def restore_thread(b: Writer, unlocked: Operand) -> None:
    b.call(api("PyEval_RestoreThread", "void"), b.get(unlocked, 0, "ptr"))
    b.put(unlocked, 0, 0)


@written(Callee("own.run", "object"), "ptr", "i64")
def tick(b: Writer, owner: Op, arguments: Op, count: Op) -> None:
    """A built-in function of Python's, whose `self` is the address of the `Shared` words."""
    shared = b.call(api("PyLong_AsVoidPtr", "ptr"), owner)
    first = b.get(shared, Shared.POSITION)
    b.put(shared, Shared.EPOCH, b.add(b.get(shared, Shared.EPOCH), 1))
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
