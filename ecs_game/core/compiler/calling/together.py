"""Running the machine code of several worlds in one call, during which the GIL is free."""

import ctypes
import functools
from collections.abc import Callable

import numpy as np

from ecs_game.core.buffers import address_of
from ecs_game.core.compiler.calling.variants import LOCK
from ecs_game.core.compiler.llvm.machine_code import shared
from ecs_game.core.compiler.program import Outcome, Task


@functools.cache
def _entry() -> Callable[[int, int], int]:
    with LOCK:
        address = shared().address_of("run_tasks")
    return ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)(address)


def run_together(tasks: list[tuple[int, ...]]) -> list[int | BaseException]:
    """Each task's `Outcome`, or what it raised. A task is the first words of a `Task`."""
    rows, errors = np.full((len(tasks), Task.SIZE), -1, np.int64), dict[int, BaseException]()
    rows[:, : Task.OUTCOME], outcomes = np.reshape(tasks, (-1, Task.OUTCOME)), rows[:, Task.OUTCOME]
    done = 0
    while done < len(tasks):
        try:
            _entry()(address_of(rows[done:]), len(tasks) - done)
            break
        except BaseException as error:
            # Ctrl-C may come between two tasks, and is then put down to the last that has run.
            done = max(int(np.count_nonzero(outcomes >= 0)), done + 1)
            errors[done - 1], outcomes[done - 1] = error, Outcome.RAISED
    return [errors.get(index, outcome) for index, outcome in enumerate(outcomes.tolist())]
