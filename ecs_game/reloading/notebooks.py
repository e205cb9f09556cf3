"""Keeping a world in step with a notebook whose cells are run again."""

import inspect
from typing import Any

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.errors import warn
from ecs_game.core.host import HOST
from ecs_game.core.running.recipe import Step, code_in, is_from_a_cell, namespace_of
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker
from ecs_game.reloading.redefining import redefines

Definition = tuple[dict[str, Any], Any]
"""A class or function, after the namespace in which it was made."""


class Follower:
    """Reloads a world once a class that it holds has been defined again.

    A function alone does not cause that, since the next model may well have a `plugin` of its own.
    """

    def __init__(self, ticker: Ticker) -> None:
        self._ticker = ticker
        self._size = -1
        self._seen: list[tuple[dict[str, Any], str, object]] = []
        """What each name meant when the world was last looked at."""

    def before_ticking(self, world: object) -> None:
        if self._size == self._count() and all(n.get(k) is was for n, k, was in self._seen):
            return
        if not self._ticker.is_at_rest:
            return
        self.follow_classes(world)
        known = {(name, id(was)) for _, name, was in self._seen}
        functions = _functions(self._ticker.setup)
        old = [f.__name__ for n, f in functions if _is_redefined(n, f) and _now(n, f) not in known]
        self._size = self._count()
        names = [(n, each.__name__) for n, each in self._classes() + functions]
        self._seen = [(namespace, name, namespace.get(name)) for namespace, name in names]
        if old:
            warn(
                f"this world still runs the earlier {', '.join(dict.fromkeys(old))}; to give it "
                "the new code, call world.use or world.add_system again"
            )

    def follow_classes(self, world: object) -> None:
        if any(_is_redefined(*each) for each in self._classes()):
            HOST.reload(world)

    def _count(self) -> int:
        state = self._ticker.state
        return (
            len(state.entities.table.pools) + len(state.resources) + len(self._ticker.setup.recipe)
        )

    def _classes(self) -> list[Definition]:
        state, setup = self._ticker.state, self._ticker.setup
        kinds = [*state.entities.table.pools, *state.resources, *setup.interceptors]
        # Code given to `exec` has a namespace that is in no module.
        cells = {namespace.get("__name__"): namespace for namespace, _ in _functions(setup)}
        return [
            (cells.get(kind.__module__) or namespace_of(kind), kind)
            for kind in kinds
            if kind.__module__ in cells or is_from_a_cell(kind)
        ]


def renew_functions(world: World) -> None:
    """Reload the world if a cell has defined one of its functions again."""
    if any(_is_redefined(*each) for each in _functions(tooling.setup(world))):
        HOST.reload(world)


def _functions(setup: Setup) -> list[Definition]:
    found: list[Any] = [code for step in setup.recipe for code in code_in(step)]
    found += [system.function for system in setup.schedule.systems.values()]
    for declaration in setup.declared(object):
        found += code_in(Step("declare", (declaration,), {}))
    for schedule in setup.interceptors.values():
        found += [each.function for each in schedule.systems.values()]
    named = (each for each in found if hasattr(each, "__name__"))
    return [(namespace_of(each), each) for each in named if is_from_a_cell(each)]


def _now(namespace: dict[str, Any], definition: Any) -> tuple[str, int]:
    return definition.__name__, id(namespace.get(definition.__name__))


def _is_redefined(namespace: dict[str, Any], old: Any) -> bool:
    new = namespace.get(old.__name__)
    if inspect.isclass(old):
        same_name = getattr(new, "__qualname__", None) == old.__qualname__
        return same_name and inspect.isclass(new) and new is not old
    return callable(new) and redefines(new, old)
