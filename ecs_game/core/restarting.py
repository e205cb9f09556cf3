"""Taking a world back to where its plugins had just been set up, under another seed."""

import copy
import dataclasses
import inspect
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from ecs_game.core.compiler import marks
from ecs_game.core.running.recipe import Step, code_in
from ecs_game.core.running.rescheduling import Rescheduling
from ecs_game.core.running.setup import Setup
from ecs_game.core.values.copying import is_unchangeable
from ecs_game.core.world import World


class Bookmark:
    """Going back to one keeps the order of the systems, and their machine code's bindings."""

    def __init__(self, world: World) -> None:
        self._setup, self._state = world._setup.mark(), world.snapshot()
        self._holds = not (
            world._seed_was_read
            or self._state.streams
            or _has_listeners(world)
            or any(map(_may_keep_state, _functions_of(world._setup)))
        )
        self._functions = set(map(id, _functions_of(world._setup)))
        self._makes_functions: bool | None = None
        """Whether what follows defines compiled functions, whose bindings would pile up."""

    def go_back(self, world: World, seed: int) -> bool:
        """False, with nothing changed, if setting the plugins up again might give another world."""
        setup, ticker = world._setup, world._ticker
        if not self._holds or _has_listeners(world) or setup.bring_up_to_date:
            return False
        ticker.require_idle("reset")
        if self._makes_functions is None:
            self._makes_functions = any(
                marks.is_compiled(each) and "<locals>" in each.__qualname__
                for each in _functions_of(setup)
                if id(each) not in self._functions
            )
        if self._makes_functions:
            world._compiled.forget()
        setup.rewind({k: copy.copy(v) for k, v in self._setup.items()}, world._state.context)
        ticker.rescheduling = Rescheduling()
        world.restore(dataclasses.replace(self._state, seed=seed))
        world._state.entities.watches.keep_only(self._state.watched)
        return True


def empty(world: World, seed: int, hz: float) -> None:
    """Make it as `World(seed=seed, hz=hz)` is. Every earlier view and column becomes stale."""
    world._ticker.require_idle("reset")
    world._state.take_over(World()._state.capture())
    vars(world).clear()
    World.__init__(world, seed=seed, hz=hz)


def _has_listeners(world: World) -> bool:
    """Whether it holds code that neither a snapshot nor a mark of the set-up covers."""
    state, ticker = world._state, world._ticker
    return bool(state.events.taps or ticker.between_ticks or state.context.has_run_esper_code)


def _functions_of(setup: Setup) -> Iterator[Any]:
    for schedule in (setup.schedule, *setup.interceptors.values()):
        for system in schedule.systems.values():
            yield from filter(None, (system.function, system.when))
        yield from (condition.test for condition in schedule.conditions)
    yield from code_in(Step("declare", tuple(setup.declared(object)), {}))


def _may_keep_state(function: Any) -> bool:
    """Outside the world, where a restore cannot reach it."""
    if not isinstance(function, FunctionType):
        owner = getattr(function, "__self__", function)
        return not type(owner).__module__.startswith("ecs_game.")
    if marks.is_the_engines(inner := inspect.unwrap(function)):
        return False
    held = [*(inner.__defaults__ or ()), *(inner.__kwdefaults__ or {}).values()]
    if marks.is_compiled(function):
        # It cannot assign to an outer variable, so only what one holds could change.
        held += inspect.getclosurevars(inner).nonlocals.values()
    elif function.__closure__:
        return True
    return any(callable(each) or not is_unchangeable(each) for each in held)
