"""The classes that a scene file may name as components and as resources."""

import dataclasses
import functools
from collections.abc import Iterable

from ecs_game import ChildOf, World
from ecs_game.components import (
    Bounds,
    Gamepads,
    Keys,
    OpenEnded,
    Outcome,
    Pace,
    Screens,
    Slots,
    Terrain,
    TickLimit,
    Tiles,
)
from ecs_game.core import tooling
from ecs_game.core.errors import suggestion
from ecs_game.core.running.registry import is_newcomer
from ecs_game.core.schema.component import schema_of
from ecs_game.grids import Grid
from ecs_game.networks import Network
from ecs_game.scenes.names import Names, folded
from ecs_game.scenes.places import Place

_RESOURCES = (
    Bounds,
    Gamepads,
    Grid,
    Keys,
    Network,
    OpenEnded,
    Outcome,
    Pace,
    Screens,
    Slots,
    TickLimit,
)
_HAVE_OWN_KEYS = {Bounds: "size and edge", TickLimit: "tick_limit"}


class Kinds(Names):
    """Classes by name, or by `"package.Name"` where two share one. `keys` are valid names too."""

    def __init__(self, noun: str, world: World, keys: Iterable[str] = ()) -> None:
        self._world, self._classes = world, _by_name(tuple(tooling.setup(world).known_types()))
        self._keys = list(keys)
        super().__init__(noun, [*self._keys, *self._classes])

    def __getitem__(self, name: str) -> type:
        return self._classes[name][0]

    def key(self, typed: str, place: Place) -> str:
        name = super().key(typed, place)
        if name in self._keys:
            return name
        if len(rivals := self._classes[name]) > 1:
            choices = " or ".join(f'"{_qualified(kind)}"' for kind in rivals)
            raise place.error(f"{len(rivals)} classes have this name; write {choices}")
        if objection := self._objection(rivals[0]):
            raise place.error(objection)
        # One name for each class, so that giving it under both is noticed.
        short = rivals[0].__name__
        return short if self._classes.get(short) == rivals else name

    def is_usable(self, typed: str, place: Place) -> bool:
        """Whether it names a class that can be used here."""
        name = self.find(typed, place)
        return name is not None and name in self._classes and not self._objection(self[name])

    def hint(self, typed: str) -> str:
        for plugin in tooling.setup(self._world).plugins.values():
            found = getattr(plugin.module, "__dict__", {}).get(typed)
            if isinstance(found, type) and found.__module__ == plugin.function.__module__:
                return f"; the class {typed} in the plugin {plugin.name} is not a @dataclass"
        usable = [n for n in self._classes if "." not in n and not self._objection(self[n])]
        hint = suggestion(typed, [*self._keys, *usable])
        return hint if hint.endswith("?") else f" among the plugins in use{hint}"

    def _objection(self, kind: type) -> str | None:
        schema = schema_of(kind)
        if schema and schema.frozen:
            return f"{kind.__name__} is an event, not a {self.noun}"
        if kind in (Terrain, Tiles):
            return "set this with a [map]"
        if kind in _HAVE_OWN_KEYS:
            return f"set this with {_HAVE_OWN_KEYS[kind]}, at the top of the file"
        if self.noun == "resource":
            return f"{kind.__name__} is a component, not a resource" if schema else None
        return f"{kind.__name__} is a resource, not a component" if kind in _RESOURCES else None


@functools.lru_cache(maxsize=1)
def _by_name(known: tuple[type, ...]) -> dict[str, list[type]]:
    """A sweep loads one scene again and again."""
    found: dict[str, list[type]] = {}
    kinds = list(filter(_can_be_named, known))
    older = {folded(kind.__name__) for kind in kinds if not is_newcomer(kind)}
    for kind in kinds:
        yields = is_newcomer(kind) and folded(kind.__name__) in older
        for name in [_qualified(kind)] if yields else [kind.__name__, _qualified(kind)]:
            found.setdefault(name, []).append(kind)
    return found


def _can_be_named(kind: type) -> bool:
    # The core's dataclasses, such as the Limits of a field, only describe components.
    insides = ("ecs_game.core.", "ecs_game.grids.occupants", "ecs_game.networks.", "ecs_game.paths")
    is_inside = kind.__module__.startswith(insides) and kind not in (
        ChildOf,
        Network,
        Terrain,
        Tiles,
    )
    return dataclasses.is_dataclass(kind) and not is_inside


def _qualified(kind: type) -> str:
    parts = kind.__module__.split(".")
    home = parts[2] if parts[:2] == ["ecs_game", "demos"] and parts[2:] else parts[0]
    # A plugin file may have been imported as _ecs_game_<folder's hash>_<its own name>.
    return f"{home.split('_', 4)[-1] if home.startswith('_ecs_game_') else home}.{kind.__name__}"
