"""A field of one of a world's resources, by its name: `"Rates.regrowth"`."""

import dataclasses
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.running.registry import is_newcomer
from ecs_game.scenes.names import Names, folded
from ecs_game.scenes.places import Place
from ecs_game.scenes.values import build, convert, settable_fields

SECTION = "resources."
"""A scene file has it before such a name."""


@dataclass(frozen=True)
class ResourceField:
    world: World
    kind: type
    name: str

    @property
    def hint(self) -> Any:
        return settable_fields(self.kind)[self.name]

    @property
    def value(self) -> Any:
        return getattr(self.world[self.kind], self.name)

    def set(self, value: object, place: Place) -> None:
        """If its type, its limits or its class's constructor refuse the value, nothing changes."""
        resource: Any = self.world[self.kind]
        changed = build(self.kind, {self.name: convert(value, self.hint, place)}, place, resource)
        if resource.__dataclass_params__.frozen:
            self.world[self.kind] = changed
            return
        # In place, so that its other state stays. What the constructor derives from it follows.
        unchanged = build(self.kind, {}, place, resource)
        for name in (field.name for field in dataclasses.fields(resource)):
            new = getattr(changed, name, None)
            is_plain = isinstance(new, int | float | str | Enum)
            if name == self.name or (is_plain and new != getattr(unchanged, name, None)):
                setattr(resource, name, new)


def find_field(world: World, key: str, place: Place) -> ResourceField:
    owner, _, name = without_section(key).rpartition(".")
    kinds = list(filter(dataclasses.is_dataclass, tooling.state(world).resources))
    owner = Names("resource", (kind.__name__ for kind in kinds)).value(owner, place)
    named = [kind for kind in kinds if kind.__name__ == owner]
    named = [kind for kind in named if not is_newcomer(kind)] or named
    having = [kind for kind in named if folded(name) in map(folded, settable_fields(kind))]
    if len(having) > 1:
        raise place.error(f"{len(having)} resources are called {owner}; rename one")
    kind = (having or named)[0]
    return ResourceField(world, kind, Names("field", settable_fields(kind)).value(name, place))


def set_field(world: World, key: str, value: object, file: str = "") -> None:
    """`file` is the scene's, where this is one of its settings."""
    place = Place(file).setting(*key.split(".")) if file else Place(key)
    find_field(world, key, place).set(value, place)


def without_section(key: str) -> str:
    has_it = folded(key).startswith(SECTION) and key.count(".") > 1
    return key[len(SECTION) :] if has_it else key
