"""What `add_system` refuses, what `explain` reports, and what `warm_up` compiles."""

import inspect
from collections.abc import Iterator
from typing import Any, NamedTuple

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.estimating import named_by
from ecs_game.core.compiler.calling.runtime import THREAD
from ecs_game.core.compiler.calling.variants import Compiled
from ecs_game.core.compiler.ir import show
from ecs_game.core.compiler.semantics import CannotBindError
from ecs_game.core.compiler.setting import mode
from ecs_game.core.compiler.syntax.source import Place, refusal
from ecs_game.core.running.planning import countdown_tests
from ecs_game.core.running.schedule import EXPIRY
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker

_WAITS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class SlowLine(NamedTuple):
    """A line of a compiled system or interceptor that needs Python."""

    system: str
    file: str
    line: int
    reason: str


def check(function: Any, world: Any, ticker: Ticker, proposal: type | None = None) -> None:
    """Refuse a `@compiled` system, or interceptor of a class, that has a sure mistake in it."""
    if not marks.is_compiled(function) or mode() == "never":
        return
    mark: Compiled = function.__compiled__
    # The engine's own are held to all this by its tests, which spares every program the wait.
    if mark.function.__module__.startswith("ecs_game.") or (mark.is_checked and not mark.is_strict):
        return
    from ecs_game.core.compiler.frontend.calls import refuse_outer_assignment

    if mark.function.__code__.co_flags & _WAITS:
        raise refusal(
            mark.system.place,
            "it is async, or has a yield; a system runs to its end, so use a plain def",
        )
    refuse_outer_assignment(mark.function)
    for place, reason in _slow_lines(mark, world, ticker, proposal, is_trial=True):
        if mark.is_strict:
            raise refusal(place, f"it is strict, and {reason}")
    mark.is_checked = True


def program_of(
    mark: Compiled, world: Any, ticker: Ticker, proposal: type | None, is_trial: bool = False
) -> Any:
    from ecs_game.core.compiler.calling.compiling import program_for
    from ecs_game.core.compiler.program import Caller

    arguments = (world,) if proposal is None else (world, _example_of(proposal))
    caller = Caller(world, ticker.state, ticker.setup, arguments, is_trial)
    try:
        return mark.system.obstacle or program_for(mark.system, caller)
    except CannotBindError:
        return "it does not take the arguments that it is given"


def _slow_lines(
    mark: Compiled, world: Any, ticker: Ticker, proposal: type | None, is_trial: bool = False
) -> list[tuple[Place, str]]:
    program = program_of(mark, world, ticker, proposal, is_trial=is_trial)
    if isinstance(program, str):
        return [(mark.system.place, f"it runs as Python, since {program}")]
    return [
        (place, line.reason) for place, line in program.python_lines.items() if not line.is_excused
    ]


def _example_of(kind: Any) -> Any:
    """A proposal with no values, so that its annotations are gone by."""
    from ecs_game.core.compiler.builder.guessing import Blank

    return Blank(kind)


class Function(NamedTuple):
    """A system, a condition or an interceptor."""

    name: str
    function: Any
    proposal: type | None = None


def functions_of(setup: Setup) -> Iterator[Function]:
    for test in countdown_tests(setup):
        yield Function(f"a condition of {EXPIRY}", test.function)
    for system in setup.running_order():
        for test in setup.schedule.tests_of(system):
            yield Function(f"a condition of {system.name}", test.function)
        yield Function(system.name, system.function)
    for kind in list(setup.interceptors):
        for each in setup.interceptors_of(kind):
            yield Function(each.name, each.function, kind)


def compiled_parts(function: Any) -> list[Compiled]:
    """A compiled function itself, or those of the world alone that a plain one names."""
    if marks.is_compiled(function):
        return [function.__compiled__]
    return [
        each.__compiled__
        for each in named_by(function, through_compiled=False)
        if marks.is_compiled(each)
        and (code := each.__wrapped__.__code__).co_varnames[: code.co_argcount] == ("world",)
    ]


def _left_to_python(function: Any) -> list[Any]:
    """What it names, less the classes that only compiled code does, and makes by itself."""
    plain = [] if marks.is_compiled(function) else named_by(function, through_compiled=False)
    return plain + [
        each
        for each in named_by(function, through_compiled=True)
        if not (isinstance(each, type) and vars(each).get("__init__") in marks.MAKERS)
    ]


def explain(world: Any) -> list[SlowLine]:
    """Each line of a compiled system or interceptor that needs Python, and why."""
    ticker = world._ticker  # noqa: SLF001
    return [
        SlowLine(name, place.file, place.line, reason)
        for name, function, proposal in functions_of(ticker.setup)
        for mark in compiled_parts(function)
        for place, reason in sorted(
            _slow_lines(mark, world, ticker, proposal if marks.is_compiled(function) else None)
        )
    ]


def not_compiled(world: Any) -> list[str]:
    """The systems, conditions and interceptors that have no `@compiled` of their own."""
    return [
        name + " (it calls compiled functions)" * bool(compiled_parts(function))
        for name, function, _ in functions_of(world._ticker.setup)  # noqa: SLF001
        if not marks.is_compiled(function)
    ]


def listings(world: Any) -> Iterator[tuple[str, str]]:
    """The name and the IR of each compiled function."""
    for name, function, proposal in functions_of(world._ticker.setup):  # noqa: SLF001
        is_itself = marks.is_compiled(function)
        for mark in compiled_parts(function):
            label = name if is_itself else f"{name}: {mark.function.__name__}"
            yield label, ir_of(mark, world, proposal if is_itself else None)


def ir_of(mark: Compiled, world: Any, proposal: type | None = None) -> str:
    """A function's IR, after every pass."""
    from ecs_game.core.compiler.calling.compiling import optimise

    if isinstance(program := program_of(mark, world, world._ticker, proposal), str):  # noqa: SLF001
        return f"it runs as Python, since {program}"
    optimise(program)
    return "\n\n".join(map(show, program.functions[:2]))


def warm_up(world: Any, runtime: Any) -> None:
    state = runtime.ticker.state
    state.roster.before_ticking()
    used = [*state.resources.values(), *state.roster.tied()]
    if state.roster:
        from ecs_game.core.compiler.calling.forgetting import Forgetting

        Forgetting(runtime, state.roster)
    for _, function, proposal in functions_of(runtime.ticker.setup):
        used += _left_to_python(getattr(function, "__func__", function))
        for mark in compiled_parts(function) if proposal is None else ():
            runtime.warm_up(mark.system, world)
    runtime.ticker.warm_up(world, runtime)
    THREAD.is_rehearsing = True
    try:
        for each in {id(each): each for each in used}.values():
            for owner, rehearse in list(marks.REHEARSALS.items()):
                if each is owner or (isinstance(owner, type) and isinstance(each, owner)):
                    rehearse(each)
    finally:
        THREAD.is_rehearsing = False
