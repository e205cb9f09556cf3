"""Finishing in Python a call that machine code has given up, from its last checkpoint."""

import functools
from collections.abc import Callable
from types import CellType
from typing import Any

from ecs_game.core.compiler.builder.guards import CELL
from ecs_game.core.compiler.calling import tracebacks
from ecs_game.core.compiler.calling.words import Reader
from ecs_game.core.compiler.program import Checkpoint, Exit, Suspended
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.syntax import resuming
from ecs_game.core.compiler.types import Closure
from ecs_game.core.running.proposing import acting_as


def finish(binding: Any, exit: Exit, error: BaseException | None) -> Any:
    """`error` is what the step has raised, if it has."""
    if exit.checkpoint is None:
        assert error
        raise error.with_traceback(tracebacks.through(exit.trail, error.__traceback__))
    if error:
        trace = tracebacks.without_the_compiler(error.__traceback__)
        error.with_traceback(
            trace.tb_next if trace and tracebacks.is_at(exit.trail[-1], trace) else trace
        )
    try:
        return _Resumption(binding, exit.checkpoint, error).run(0)
    except BaseException as raised:
        raised.with_traceback(tracebacks.without_the_compiler(raised.__traceback__))
        raise


class _Resumption:
    def __init__(self, binding: Any, checkpoint: Checkpoint, error: BaseException | None) -> None:
        self._ticker, self._checkpoint, self._error = binding.ticker, checkpoint, error
        self._calls = {call.number: call for call in checkpoint.calls}
        self._cells: dict[int, dict[str, CellType]] = {number: {} for number in self._calls}
        values = Reader(binding, lambda kind: kind).each(
            checkpoint.values, binding.frame, binding.program.exit_slot
        )
        for call in checkpoint.calls:
            for name, place in call.variables.items():
                if name.startswith(CELL):
                    self._cells[call.number][name.removeprefix(CELL)] = values[place]
        self._values = [
            self._function_for(each) if isinstance(each, Closure) else each for each in values
        ]
        # A nested function that is running reads the variables of the one that has defined it.
        self._outer = {
            call.number: self._captured(call.definition)
            for call in checkpoint.calls
            if call.definition
        }
        for call in checkpoint.calls:
            for name, cell in self._cells[call.number].items():
                if name in call.variables and CELL + name not in call.variables:
                    cell.cell_contents = self._values[call.variables[name]]

    def _captured(self, closure: Closure) -> dict[str, CellType]:
        owner = self._calls[closure.owner]
        own = {
            name: self._cells[owner.number].setdefault(name, CellType())
            for name in sorted(closure.step.captures)
        }
        return (self._captured(owner.definition) if owner.definition else {}) | own

    def _function_for(self, closure: Closure) -> Any:
        step, cells = closure.step, self._captured(closure)
        given = sorted(step.names.difference(cells))
        define = resuming.island(
            self._calls[closure.owner].scope, step, given, list(cells), [step.target]
        )
        return define(*cells.values(), *[UNBOUND] * len(given))[2]

    def run(self, depth: int) -> Any:
        calls = self._checkpoint.calls
        call: Suspended = calls[depth]
        outcome: Callable[[], Any] | None = None
        if depth + 1 < len(calls):
            outcome = functools.partial(self.run, depth + 1)
        elif call.is_under_way:
            outcome = self._outcome
        cells = self._outer.get(call.number, {}) | self._cells[call.number]
        variables = {
            name: self._values[place]
            for name, place in call.variables.items()
            if name not in cells and not name.startswith(CELL)
        }
        given = call.scope, call.step, variables, cells, outcome
        if call.interceptor:
            return acting_as(*call.interceptor, self._ticker, resuming.rest_of, *given)
        return resuming.rest_of(*given)

    def _outcome(self) -> Any:
        if self._error:
            raise self._error
        return self._values[self._checkpoint.result or 0]
