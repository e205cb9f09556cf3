"""Loops of the engine's libraries that plain Python calls, with no world at hand."""

import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

from ecs_game.core.compiler.calling.binding import Binding
from ecs_game.core.compiler.interpreting import Compiled
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.setting import mode
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker

_PATIENCE = 20_000
"""Items that Python gets through in about the time that compiling takes."""


class Standalone:
    """`loop(*arguments, items)` runs as Python, and as machine code once it has had enough items.

    The function is in the language of compiled systems, and always gets the same kinds of value.
    """

    def __init__(self, function: Callable[..., None]) -> None:
        assert isinstance(function, FunctionType)
        self._function, self._items = function, 0
        self._program: Program | None = None
        self._thread = threading.local()

    def __call__(self, *arguments: Any) -> None:
        binding = getattr(self._thread, "binding", None)
        if binding is None:
            self._items += len(arguments[-1])
            if (chosen := mode()) == "never" or (chosen == "auto" and self._items < _PATIENCE):
                self._function(*arguments)
                return
            binding = self._thread.binding = self._bind(arguments)
        binding.caller.arguments = arguments
        try:
            if binding.load():
                binding.run()
            else:
                self._function(*arguments)
        finally:
            binding.caller.arguments = ()

    def _bind(self, arguments: tuple[Any, ...]) -> Binding:
        from ecs_game.core.compiler.calling.machine_code import machine_code
        from ecs_game.core.compiler.lowering.function import lower

        state, setup, code = LiveState(0, 1), Setup(), self._function.__code__
        caller = Caller(state, setup, Ticker(state, setup), arguments=arguments)
        if self._program is None:
            program = lower(Compiled(self._function), caller)
            program.entry = machine_code(program.text, code.co_filename, code.co_name)
            self._program = program
        return Binding(self._program, caller)
