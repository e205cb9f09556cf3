"""Giving a world newer code and keeping its state: wholly, or not at all."""

import dataclasses
import functools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ecs_game import InputError, Snapshot, World
from ecs_game.core import tooling
from ecs_game.core.errors import plain
from ecs_game.core.running.events import Recorder
from ecs_game.core.running.recipe import Step, code_in, is_from_a_cell
from ecs_game.core.running.setup import Setup
from ecs_game.reloading.migrating import is_outdated, local_classes, migrated, with_local_classes
from ecs_game.reloading.recipes import recipe_of, set_up
from ecs_game.reloading.renewal import Newest, Renewal
from ecs_game.saves.errors import Refusal
from ecs_game.saves.setups import setup_of

_WITH_CACHES_OF_CLASSES = tuple(
    f"ecs_game.{name}" for name in ("core.schema", "core.values", "rules", "saves", "scenes")
)
_CACHED = type(functools.cache(print))


class ReloadError(InputError):
    """The state does not fit the new classes."""


def reload(world: World, later: Step | None = None, earlier: Step | None = None) -> None:
    """Use its plugins again as they now are. `later` is a call with the new code, if one is why."""
    recipe = [later if later and step is earlier else step for step in recipe_of(world)]
    cells = [code for step in recipe for code in code_in(step) if is_from_a_cell(code)]
    newest = Newest([*cells, *(code_in(later) if later else ())])
    setup, old = tooling.setup(world), tooling.state(world).capture()
    renew, was, past = Renewal(newest), setup_of(world), setup.bring_up_to_date
    provided, failure = set(setup.provided), tooling.failure(world)
    with _explained():
        state = migrated(old, newest)
        recipe = [_renewed(step, renew) for step in recipe]
        with _without_set_up(world, old), tooling.rescheduling(world).quietly():
            set_up(world, recipe, was, state)
            newest.local = local_classes(world)
            state = with_local_classes(state, world)
            # What the game has deleted stays so. Only what a plugin has begun to provide is new.
            provided = {newest(kind) or kind for kind in provided}
            added = {
                kind: resource
                for kind, resource in tooling.state(world).resources.items()
                if kind in setup.provided - provided and kind not in state.resources
            }
            world.systems  # noqa: B018  A cycle or a misspelt name is a reason to keep the old code.
            world.restore(dataclasses.replace(state, resources=state.resources | added))
            setup.provided |= provided
            setup.bring_up_to_date = _Past(newest, added, past)
    tooling.set_failure(world, failure)
    for recorder in tooling.state(world).events.taps:
        if isinstance(recorder, Recorder):
            recorder.kind = renew(recorder.kind)
    tooling.forget_compiled(world)
    _forget_classes()


def _forget_classes() -> None:
    """The engine caches facts about classes, and each class would keep its whole module alive."""
    for name, module in list(sys.modules.items()):
        if name.startswith(_WITH_CACHES_OF_CLASSES):
            for value in list(vars(module).values()):
                if isinstance(value, _CACHED):
                    value.cache_clear()


def _renewed(step: Step, renew: Renewal) -> Step:
    step = step._replace(arguments=renew(step.arguments), keywords=renew(step.keywords))
    for given in step.arguments if step.method == "declare" else ():
        # Such as a machine, which is made from its classes and cannot be taken apart.
        parts = [] if dataclasses.is_dataclass(given) else getattr(given, "__dict__", {}).values()
        if any(renew(part) is not part for part in parts):
            raise Refusal(
                f"a {type(given).__name__} that was added outside any plugin holds the old code; "
                "add it in a plugin"
            )
    return step


@contextmanager
def _without_set_up(world: World, state: Snapshot) -> Iterator[None]:
    """Take the set-up out. If the block raises, put it and the state back."""
    setup, live, failure = tooling.setup(world), tooling.state(world), tooling.failure(world)
    mark = setup.mark()
    hooks: list[list[Any]] = [live.events.taps, tooling.between_ticks(world)]
    all_hooks = [each[:] for each in hooks]
    for each in hooks:
        each[:] = [hook for hook in each if hook not in setup.listeners]
    setup.rewind(Setup().mark(), live.context)
    try:
        yield
    except BaseException:
        setup.rewind(Setup().mark(), live.context)
        setup.rewind(mark, live.context)
        for processor in setup.processors.values():
            live.context.add_processor(processor, processor.priority)
        for each, before in zip(hooks, all_hooks, strict=True):
            each[:] = before
        live.entities.watches.keep_only(())
        live.take_over(state)
        tooling.set_failure(world, failure)
        raise


class _Past:
    """Brings a snapshot from before a reload up to date, when it is restored."""

    def __init__(self, newest: Newest, added: dict[type, Any], earlier: object) -> None:
        self._newest = newest
        blank = tooling.state(World()).capture()
        self._added: Snapshot = dataclasses.replace(blank, resources=added)
        """The resources that plugins have begun to provide."""
        if isinstance(earlier, _Past):
            try:
                before = migrated(earlier._added, newest).resources  # noqa: SLF001
            except Refusal:
                before = {}
            self._added = dataclasses.replace(blank, resources=before | added)

    def __call__(self, state: Snapshot) -> Snapshot:
        if not is_outdated(state, self._newest):
            return state
        with _explained():
            state = migrated(state, self._newest)
        return dataclasses.replace(state, resources=self._added.resources | state.resources)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        cause = str(refusal).replace("the save", "the world").replace("loading never", "it never")
        cause = cause.replace("a saved value", "a value")
        raise ReloadError(plain(f"the world cannot take the new code: {cause}")) from None
