"""A second world with the same plugins and state."""

import copy
import dataclasses
import functools
from contextvars import ContextVar
from types import FunctionType, MethodType
from typing import Any

from ecs_game import Snapshot, World
from ecs_game.core import tooling
from ecs_game.core.running.importing import pinned
from ecs_game.core.running.randomness import new_stream
from ecs_game.core.running.recipe import Step
from ecs_game.reloading.migrating import with_local_classes
from ecs_game.reloading.recipes import recipe_of, set_up
from ecs_game.reloading.substitution import Substitution
from ecs_game.saves.setups import setup_of

_BEING_COPIED: ContextVar[tuple[World, ...]] = ContextVar("being_copied", default=())


def fork(world: World, seed: int | None, memo: dict[int, Any]) -> World:
    """`memo` is that of `copy.deepcopy`."""
    tooling.require_between_ticks(world, "fork")
    if world in _BEING_COPIED.get():
        raise TypeError(
            "a component, resource or event holds its own World, so it cannot be copied; "
            "pass the world to its methods instead"
        )
    before = _BEING_COPIED.set((*_BEING_COPIED.get(), world))
    try:
        return _fork(world, seed, memo)
    finally:
        _BEING_COPIED.reset(before)


def _fork(world: World, seed: int | None, memo: dict[int, Any]) -> World:
    state = tooling.state(world).capture()
    other = memo[id(world)] = World(seed=world.seed if seed is None else seed, hz=world.hz)
    carry = Substitution()
    carry.put(world, other)
    for name, stream in tooling.state(world).streams.items():
        carry.put(stream, memo.setdefault(id(stream), tooling.state(other).streams[name]))
    recipe = recipe_of(world)
    for step in recipe:
        for owner in _owners_of_code(step):
            carry.put(owner, _copied(owner, memo))
    tooling.state(other).roster.note_fork(list(memo.values()))
    recipe = [s._replace(arguments=carry(s.arguments), keywords=carry(s.keywords)) for s in recipe]
    with pinned():
        set_up(other, recipe, setup_of(world), state)
    state = with_local_classes(state, other)
    # Those that were taken out by esper code, or before a save was made.
    schedule = tooling.setup(world).schedule
    for system in other.systems:
        if system.name in schedule.removed and system.name not in schedule.systems:
            other.remove_system(system.name)
    tooling.setup(other).schedule.removed |= schedule.removed
    other.restore(state if seed is None else _reseeded(state, other.seed))
    return other


def _owners_of_code(step: Step) -> list[object]:
    """The processors and other objects whose methods a step has the world call."""
    if step.method in ("use", "declare", "register"):
        return []
    owners = list(step.arguments[:1]) if step.method == "add_processor" else []
    for given in (*step.arguments, *step.keywords.values()):
        if isinstance(given, MethodType):
            owners.append(given.__self__)
        elif callable(given) and not isinstance(given, FunctionType | functools.partial):
            owners.append(given)
    # The engine's own, such as machines, keep no state.
    return [each for each in owners if not type(each).__module__.startswith("ecs_game.")]


def _copied(owner: object, memo: dict[int, Any]) -> object:
    try:
        return copy.deepcopy(owner, memo)
    except TypeError as error:
        raise TypeError(
            f"cannot fork: a {type(owner).__name__} that was added outside any plugin cannot be "
            f"copied ({error}); make and add it in a plugin, which a fork uses again"
        ) from None


def _reseeded(state: Snapshot, seed: int) -> Snapshot:
    # A jump for each tick, so that a fork given the world's own seed does not repeat its past.
    streams = {
        name: new_stream(seed, name).bit_generator.jumped(state.ticks).state  # type: ignore[attr-defined]
        for name in state.streams
    }
    return dataclasses.replace(state, seed=seed, streams=streams)
