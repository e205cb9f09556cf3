"""One world's compiled functions, and the choice for each call between Python and machine code.

That choice goes by a count of work, never by the clock, so even a fault in the compiler repeats.
"""

import threading
from typing import Any

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.estimating import length_of, likely_work
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.semantics import MISMATCH, TURNS, CannotBindError
from ecs_game.core.compiler.setting import mode
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.planning import nothing
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.threads import thread_count

_WORTH_COMPILING = 1_500_000
"""Nodes of syntax. Python gets through them in about the time that compiling takes."""
_FEW_ENTITIES, _WORK_A_BYTE = 200, 2000
"""A small world is often a test that is soon over, so a long function must do more there."""
_MANY_ENTITIES = 3000
"""With so many, the first call as Python would already take longer."""
_LARGE_WORLD = 30_000
_MOST_TRIES = 4
_MOST_MISSES = 4
"""An input that has made one world change programs so often is no longer taken for a constant."""
_CALL_WEIGHT = 150
"""What calling a system as Python costs, beyond its own lines."""


class _Thread(threading.local):
    is_warming = False
    """Whether a function is running as Python until it is worth compiling, with all it calls."""
    is_rehearsing = False
    """Whether `warm_up` wants all that is called to be compiled, however small its arguments."""
    runtime: "Runtime | None" = None


THREAD = _Thread()


class _Use:
    """How one world runs one function."""

    __slots__ = ("binding", "earlier", "misses", "mode")

    def __init__(self) -> None:
        self.mode = mode()
        self.binding: Any = None
        self.earlier: dict[Any, Any] = {}
        self.misses: dict[Any, int] = {}


class Runtime:
    def __init__(self, ticker: Ticker) -> None:
        self.ticker, self._state = ticker, ticker.state
        self._uses: dict[Variant, _Use] = {}
        self.has_changed = False
        """Whether some function has another binding than the ticker knows of."""

    def forget(self) -> None:
        """Let go of every function and of the columns that it used. The next call binds anew."""
        self._uses.clear()
        self.has_changed = True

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
            result = self._run(binding, world, arguments)
            if result is not MISMATCH:
                return result
            self._note_miss(use, binding)
        if use.mode != "never" and not variant.obstacle:
            for binding in self._candidates(variant, use, world, arguments):
                self._use(use, binding)
                if (result := self._run(binding, world, arguments)) is not MISMATCH:
                    return result
            self._use(use, None)
        return _interpret(variant, world, arguments, use.mode != "never" and not variant.obstacle)

    def _run(self, binding: Any, world: Any, arguments: tuple[Any, ...]) -> Any:
        program = binding.program
        if (
            program.changes_entities
            and world is not None
            and not self._state.entities.changes.deferring
        ):
            # Outside a system a change is made at once, which machine code cannot follow.
            return binding.variant.python(*arguments)
        return binding.run(world, arguments)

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
        _check_threads(world)
        tried = use.binding
        for program in variant.programs:
            if (binding := self._bind(variant, use, program)) is not tried:
                yield binding
        if use.mode == "always" or THREAD.is_rehearsing or _pays(variant, world, arguments):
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
        for each, binding in list(use.earlier.items()):
            if each not in variant.programs or binding.vocabulary is not vocabulary:
                del use.earlier[each]
        if program not in use.earlier:
            use.earlier[program] = Binding(variant, program, self.ticker)
        return use.earlier[program]

    def compile(
        self, variant: Variant, world: Any, arguments: tuple[Any, ...], looks_ahead: bool = False
    ) -> Any:
        from ecs_game.core.compiler.calling.recalling import recalled_or_compiled
        from ecs_game.core.compiler.program import Caller

        caller = Caller(world, self._state, self.ticker.setup, arguments, looks_ahead=looks_ahead)
        try:
            if not isinstance(program := recalled_or_compiled(variant, caller), str):
                variant.keep(program)
                return program
        except CannotBindError:
            return None  # Python will say what is wrong with the call.
        except Warning:
            raise  # The user has made warnings errors.
        except Exception as fault:
            if mode() == "always":
                raise
            program = f"the compiler has met a fault of its own: {fault!r}"
        variant.obstacle = program
        if variant.tree:
            variant.warn(variant.place, f"it runs as Python, since {program}")
        return None

    def warm_up(self, variant: Variant, world: Any) -> None:
        use = self._adopt(variant, world)
        if use.mode != "never" and not variant.obstacle and not use.binding:
            program = self.compile(variant, world, (world,))
            if program and program.lacks_a_resource:
                self.compile(variant, world, (world,), looks_ahead=True)
            self._use(use, program and self._bind(variant, use, program))

    def _adopt(self, variant: Variant, world: Any) -> _Use:
        """Bind a program that another world has had made, if one fits."""
        use = self._uses.get(variant) or self._uses.setdefault(variant, _Use())
        if use.mode != "never" and not variant.obstacle and not use.binding:
            _check_threads(world)
            bindings = (self._bind(variant, use, each) for each in variant.programs)
            self._use(use, next((each for each in bindings if each.fits(world)), None))
        return use

    def rehearse(self, variant: Variant, arguments: tuple[Any, ...]) -> Any:
        """Call a function that takes no world, and give its binding, compiling it if need be."""
        was_rehearsing, THREAD.is_rehearsing = THREAD.is_rehearsing, True
        has_changed = self.has_changed
        try:
            self.call(variant, None, arguments)
        finally:
            THREAD.is_rehearsing, self.has_changed = was_rehearsing, has_changed
        return self._uses[variant].binding

    def _use(self, use: _Use, binding: Any) -> None:
        if binding is not use.binding:
            use.binding, self.has_changed = binding, True

    def native_ticks(self, ticker: Ticker, world: Any) -> Any:
        """For the ticker: what runs its compiled systems, or None if it has none."""
        for step in ticker.plan.steps:
            variant = step.run.__compiled__.system if marks.is_compiled(step.run) else None  # type: ignore[attr-defined]
            if variant and variant.programs and variant not in self._uses:
                self._adopt(variant, world)
        self.has_changed = False
        for use in self._uses.values():
            for binding in use.earlier.values():
                binding.ticks = None
                binding.drop_pending()  # An interruption may have left some.
        steps = ticker.plan.steps
        bindings = [
            self._binding_of(step.run) if steps[step.guards or at].skip is nothing else None
            for at, step in enumerate(steps)
        ]
        if not any(bindings):
            return None
        from ecs_game.core.compiler.calling.binding import Binding
        from ecs_game.core.compiler.calling.ticking import NativeTicks, tick_code

        for at, each in enumerate(bindings):
            # A frame has the random stream and the place among the events of one name only.
            if each and (each.program.streams or each.program.reads) and each in bindings[:at]:
                bindings[at] = Binding(each.variant, each.program, ticker)
        return NativeTicks(ticker, self, bindings) if tick_code() else None

    def ready(self, function: Any, world: Any) -> Any:
        """The binding of a function of the world, ready to be run as a task, if it can be."""
        binding = self._binding_of(function)
        if not (binding and binding.program.keeps_to_its_world and self.ticker.is_at_rest):
            return None
        if binding.program.changes_entities or binding.ticks or binding.is_busy:
            return None
        binding.prepare(world, "", None)
        return binding

    def _binding_of(self, function: Any) -> Any:
        use = self._uses.get(function.__compiled__.system) if marks.is_compiled(function) else None
        binding = use.binding if use else None
        if not binding or binding.vocabulary is not self._state.events.vocabulary:
            return None
        is_usable = binding.program.takes_a_world_alone and not binding.program.is_retired
        return binding if is_usable else None


def _pays(variant: Variant, world: Any, arguments: tuple[Any, ...]) -> bool:
    if variant.function in marks.AT_ONCE:
        return True
    if world is None:
        return variant.work + likely_work(variant, arguments) >= _WORTH_COMPILING
    if variant.work < _WORTH_COMPILING:
        return len(world) >= _MANY_ENTITIES
    return len(world) >= _FEW_ENTITIES or variant.work >= _WORK_A_BYTE * length_of(variant)


def _check_threads(world: Any) -> None:
    """A bad setting is refused only where it could matter."""
    if world is not None and len(world) >= _LARGE_WORLD:
        thread_count()


def _interpret(variant: Variant, world: Any, arguments: tuple[Any, ...], is_warming: bool) -> Any:
    before, was_warming = TURNS[0], THREAD.is_warming
    try:
        THREAD.is_warming = is_warming
        return variant.python(*arguments)
    finally:
        THREAD.is_warming = was_warming
        variant.work += (
            TURNS[0]
            - before
            + variant.weight
            + (0 if world is None else _CALL_WEIGHT + 4 * len(world))
        )


def runtime_without_a_world() -> Runtime:
    """For functions of arrays. Each thread has its own, as a frame serves one call at a time."""
    if THREAD.runtime is None:
        THREAD.runtime = Runtime(Ticker(LiveState(0, 1), Setup()))
    return THREAD.runtime
