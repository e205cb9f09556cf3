"""Making the calls of a recipe again, in a world that has no set-up."""

import contextlib
import dataclasses
from collections.abc import Iterable

from ecs_game import ScheduleError, Snapshot, World
from ecs_game.core import tooling
from ecs_game.core.running.recipe import Step, code_in, is_from_a_cell
from ecs_game.core.values.snapshot import Columns
from ecs_game.saves import documents, setups

_NAME_OF_A_SYSTEM = 4
"""Its place among the arguments of `add_system`."""


def recipe_of(world: World) -> list[Step]:
    """Its own, and the processors that esper code has added."""
    setup = tooling.setup(world)
    noted = {step.system for step in setup.recipe}
    return setup.recipe + [
        Step("add_processor", (processor,), {}, system=name)
        for name, processor in setup.processors.items()
        if name not in noted and not setup.schedule.systems[name].plugin
    ]


def set_up(world: World, recipe: Iterable[Step], earlier: documents.Setup, state: Snapshot) -> None:
    """`earlier` is the set-up that the recipe once made. Plugins are lent parts of `state`."""
    blank = tooling.state(World(seed=world.seed, hz=world.hz)).capture()
    tooling.state(world).entities.watches.keep_only(())
    world.restore(dataclasses.replace(blank, resources=state.resources))
    tooling.setup(world).planned = setups.names_in(earlier)
    too_early = []
    for step in recipe:
        if step.method == "use" and step.next_id > tooling.state(world).entities.table.next_id:
            _lend_entities(world, state, step.next_id)
        try:
            _take(world, step)
        except ScheduleError:
            if step.method == "use":
                raise
            too_early.append(step)
    # A loaded world may know a plugin's system by the name that it had in the save.
    setups.adopt_systems(world, earlier)
    for step in too_early:
        with contextlib.suppress(ScheduleError):  # It is about a system that has gone.
            _take(world, step)


def _take(world: World, step: Step) -> None:
    arguments, keywords = list(step.arguments), step.keywords
    if step.method == "use":
        world.use(*arguments)
        return
    # The name keys the random stream, and a namesake that made it "name#2" may have gone.
    if step.method == "add_system" and len(arguments) > _NAME_OF_A_SYSTEM:
        arguments[_NAME_OF_A_SYSTEM] = step.system
    elif step.method == "add_system":
        keywords = keywords | {"name": step.system}
    # Past the wrapper, which would note the call as it is made here.
    getattr(World, step.method).__wrapped__(world, *arguments, **keywords)
    tooling.setup(world).recipe.append(step)
    tooling.setup(world).in_cells |= any(map(is_from_a_cell, code_in(step)))


def _lend_entities(world: World, state: Snapshot, next_id: int) -> None:
    """Those that a plugin found when it was first used, as they are now."""
    size = int(state.ids.searchsorted(next_id))
    columns = {
        kind: Columns(mask[:size], {name: each[:size] for name, each in arrays.items()}, symbols)
        for kind, (mask, arrays, symbols) in state.columns.items()
    }
    objects = {
        kind: {entity: value for entity, value in held.items() if entity < next_id}
        for kind, held in state.objects.items()
    }
    rows = {"ids": state.ids[:size], "alive": state.alive[:size], "next_id": next_id}
    now = tooling.state(world).capture()
    world.restore(dataclasses.replace(now, columns=columns, objects=objects, **rows))  # type: ignore[arg-type]
