"""One world's compiled functions, and the choice for each call between Python and machine code.

That choice goes by a count of work, never by the clock, so even a fault in the compiler repeats.
"""

import threading
from typing import Any

import numpy as np

from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.semantics import MISMATCH, TURNS
from ecs_game.core.compiler.setting import mode
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker

_WORTH_COMPILING = 1_500_000
"""Nodes of syntax. Python gets through them in about the time that compiling takes."""
_MANY_ENTITIES = 3000
"""With so many, the first call as Python would already take longer."""
_MOST_TRIES = 4
_MOST_MISSES = 4
"""An input that has made one world change programs so often is no longer taken for a constant."""
_HOT_CALLS, _HOT_RATE = 100_000, 100


class _Thread(threading.local):
    is_warming = False
    """Whether a function is running as Python until it is worth compiling, with all it calls."""
    runtime: "Runtime | None" = None


THREAD = _Thread()


class _Use:
    """How one world runs one function."""

    __slots__ = ("binding", "calls", "earlier", "misses", "mode", "ticks")

    def __init__(self) -> None:
        self.mode = mode()
        self.binding: Any = None
        self.earlier: dict[Any, Any] = {}
        self.misses: dict[Any, int] = {}
        self.calls, self.ticks = 0, (0, -1)
        """In how many ticks its machine code has run, and the last of them."""


class Runtime:
    def __init__(self, ticker: Ticker) -> None:
        self.ticker, self._state = ticker, ticker.state
        self._uses: dict[Variant, _Use] = {}

    def forget(self) -> None:
        """Let go of every function and of the columns that it used. The next call binds anew."""
        self._uses.clear()

    def call(self, variant: Variant, world: Any, arguments: tuple[Any, ...]) -> Any:
        use, state = self._uses.get(variant), self._state
        if use is None or (world is None and use.mode != mode()):
            use = self._uses[variant] = _Use()
        binding = use.binding
        if self.ticker.previewing or state.context.active or (binding and binding.is_busy):
            return variant.python(*arguments)
        if (
            binding
            and not binding.program.is_retired
            and binding.vocabulary is state.events.vocabulary
        ):
            result = self._run(use, binding, world, arguments)
            if result is not MISMATCH:
                return result
            self._note_miss(use, binding)
        if use.mode != "never" and not variant.obstacle:
            for binding in self._candidates(variant, use, world, arguments):
                use.binding = binding
                if (result := self._run(use, binding, world, arguments)) is not MISMATCH:
                    return result
            use.binding = None
        return _interpret(variant, world, arguments, use.mode != "never" and not variant.obstacle)

    def _run(self, use: _Use, binding: Any, world: Any, arguments: tuple[Any, ...]) -> Any:
        program = binding.program
        if (
            program.changes_entities
            and world is not None
            and not self._state.entities.changes.deferring
        ):
            # Outside a system a change is made at once, which machine code cannot follow.
            return binding.variant.python(*arguments)
        result = binding.run(world, arguments)
        if program.python_lines:
            self._warn_if_hot(use, binding)
        return result

    def _note_miss(self, use: _Use, binding: Any) -> None:
        source, found = binding.culprit()
        if source:
            variant, edition = binding.variant, binding.variant.lessons.edition
            use.misses[source.key] = misses = use.misses.get(source.key, 0) + 1
            variant.learn_of_input(
                source, found, patience=int(misses >= _MOST_MISSES and source.how != "argument")
            )
            if variant.lessons.edition != edition:
                variant.retire(binding.program)

    def _candidates(
        self, variant: Variant, use: _Use, world: Any, arguments: tuple[Any, ...]
    ) -> Any:
        """Bindings of the programs that there are, and then of a new one if that pays."""
        tried = use.binding
        for program in variant.programs:
            if (binding := self._bind(variant, use, program)) is not tried:
                yield binding
        if use.mode == "always" or _pays(variant, world, arguments):
            for _ in range(_MOST_TRIES):
                if not (program := self.compile(variant, world, arguments)):
                    return
                yield (binding := self._bind(variant, use, program))
                # It was made for these very inputs, so one of them must keep changing.
                if (culprit := binding.culprit())[0]:
                    variant.learn_of_input(culprit[0], culprit[1], patience=1)
                variant.retire(program)

    def _bind(self, variant: Variant, use: _Use, program: Any) -> Any:
        from ecs_game.core.compiler.calling.binding import Binding

        vocabulary = self._state.events.vocabulary
        use.earlier = {
            k: v
            for k, v in use.earlier.items()
            if k in variant.programs and v.vocabulary is vocabulary
        }
        if program not in use.earlier:
            use.earlier[program] = Binding(variant, program, self.ticker)
        return use.earlier[program]

    def compile(self, variant: Variant, world: Any, arguments: tuple[Any, ...]) -> Any:
        from ecs_game.core.compiler.calling import compiling
        from ecs_game.core.compiler.frontend.specialising import CannotBindError

        try:
            program = compiling.program_for(variant, world, self.ticker, arguments)
            if not isinstance(program, str):
                compiling.make_machine_code(variant, program)
                return program
        except CannotBindError:
            return None  # Python will say what is wrong with the call.
        except Exception as fault:
            if mode() == "always":
                raise
            program = f"the compiler has met a fault of its own: {fault!r}"
        variant.obstacle = program
        if variant.tree:
            variant.warn(variant.place, f"it runs as Python, since {program}")
        return None

    def warm_up(self, variant: Variant, world: Any) -> None:
        use = self._uses.setdefault(variant, _Use())
        if use.mode != "never" and not variant.obstacle and not use.binding:
            program = self.compile(variant, world, (world,))
            use.binding = program and self._bind(variant, use, program)

    def _warn_if_hot(self, use: _Use, binding: Any) -> None:
        count, last = use.ticks
        if (now := self._state.ticks) != last or not self.ticker.running:
            use.ticks = count, _ = count + 1, now
        for place, line in binding.program.python_lines.items():
            calls = binding.frame.ints[line.counter]
            if calls >= _HOT_CALLS and calls >= _HOT_RATE * count and line.is_the_users:
                binding.variant.warn(
                    place, f"this line has called Python {calls:,} times: {line.reason}"
                )


def _pays(variant: Variant, world: Any, arguments: tuple[Any, ...]) -> bool:
    if variant.work >= _WORTH_COMPILING or (world is not None and len(world) >= _MANY_ENTITIES):
        return True
    # A first call on a large array, or with a large count, may be all the work that there is.
    sizes = (
        each.size if isinstance(each, np.ndarray) else abs(each)
        for each in arguments
        if isinstance(each, np.ndarray | int)
    )
    return world is None and variant.work + sum(sizes) * variant.weight >= _WORTH_COMPILING


def _interpret(variant: Variant, world: Any, arguments: tuple[Any, ...], is_warming: bool) -> Any:
    before, was_warming = TURNS[0], THREAD.is_warming
    try:
        THREAD.is_warming = is_warming
        return variant.python(*arguments)
    finally:
        THREAD.is_warming = was_warming
        variant.work += (
            TURNS[0] - before + variant.weight + (0 if world is None else 4 * len(world))
        )


def runtime_without_a_world() -> Runtime:
    """For functions of arrays. Each thread has its own, as a frame serves one call at a time."""
    if THREAD.runtime is None:
        THREAD.runtime = Runtime(Ticker(LiveState(0, 1), Setup()))
    return THREAD.runtime
