"""What a save calls each class, and which class a name in a save means. Nothing is imported."""

import collections
import sys
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.running import registry
from ecs_game.core.values.forms import field_names, is_named_tuple
from ecs_game.saves.documents import Class
from ecs_game.saves.errors import Refusal, damaged

ENGINE = "ecs_game"
"""The owner of the built-in classes."""
HOW_TO_SUPPLY = "pass the plugin that defines it, or the class: World.load(path, {name})"


def owners_in(world: World, *modules: ModuleType) -> dict[type, str]:
    """Every class that a save may name, with the plugin it comes from; "" if only registered."""
    owners = dict.fromkeys(registry.known_types([], []), ENGINE)
    homes = {
        name: used.module
        for name, used in sorted(tooling.setup(world).plugins.items())
        if used.module
    }
    for kind in tooling.setup(world).known_types(*modules):
        if kind not in owners:
            owners[kind] = _owner(kind, homes)
    for module in dict.fromkeys(
        [*homes.values(), *(sys.modules.get(k.__module__) for k in owners)]
    ):
        for kind in filter(is_named_tuple, list(getattr(module, "__dict__", {}).values())):
            owners.setdefault(kind, _owner(kind, homes))
    return owners


def _owner(kind: type, homes: Mapping[str, ModuleType]) -> str:
    """The plugin that defines a class, or else the first that imports it."""
    module = kind.__module__
    ranked = (
        [name for name, home in homes.items() if module == home.__name__],
        [name for name, home in homes.items() if module.startswith(f"{home.__name__}.")],
        [name for name, home in homes.items() if vars(home).get(kind.__name__) is kind],
        [name for name, home in homes.items() if module.startswith(f"{home.__package__}.")],
    )
    return next((names[0] for names in ranked if names), "")


def name_of(kind: type) -> str:
    """`Door.State` for a class within a class, and never the module or function around it."""
    return kind.__qualname__.rpartition("<locals>.")[2]


class Names:
    """For saving: the key of each class."""

    def __init__(self, owners: Mapping[type, str]) -> None:
        names = collections.Counter(map(name_of, owners))
        older = collections.Counter(name_of(k) for k in owners if not registry.is_newcomer(k))
        self._keys: dict[type, str] = {}
        for kind, owner in owners.items():
            name, rivals = name_of(kind), names if registry.is_newcomer(kind) else older
            self._keys[kind] = name if rivals[name] == 1 else f"{owner}:{name}"
        self._uses = collections.Counter(self._keys.values())
        self.table = {
            key: Class(name_of(kind), owners[kind], list(field_names(kind)))
            for kind, key in sorted(self._keys.items(), key=lambda item: item[1])
        }

    def __contains__(self, kind: type) -> bool:
        return self._uses[self._keys.get(kind, "")] == 1

    def stand_in(self, value: object) -> str | None:
        """A key for a value that no file can hold. Only a reload, which needs no file, has one."""
        return None

    def key(self, kind: type) -> str:
        if kind in self:
            return self._keys[kind]
        name = name_of(kind)
        if kind in self._keys:
            raise Refusal(f"two classes named {name} come from the same place; rename one")
        if registry.is_data(kind):
            raise Refusal(
                f"loading could not find the class {name}; "
                f"define it in a plugin's module, or call world.register({name})"
            )
        raise Refusal(
            f"a save cannot hold a {name}; it holds dataclasses, enums, numbers, text, bytes, "
            "NumPy arrays and the standard containers"
        )


class Classes:
    """For loading: the class of each key."""

    def __init__(self, saved: Mapping[str, Class], owners: Mapping[type, str]) -> None:
        self.saved, self.owners = saved, owners
        by_name = collections.defaultdict(list)
        for kind in owners:
            by_name[name_of(kind)].append(kind)
        namesakes = collections.defaultdict(set)
        for entry in saved.values():
            namesakes[entry.name].add(entry.owner)
        self.found: dict[str, type] = {}
        for key, entry in saved.items():
            named = by_name[entry.name]
            # A class may have moved, though never into the place of its namesake.
            moved = [kind for kind in named if owners[kind] not in namesakes[entry.name]]
            if entry.owner != ENGINE:
                moved = [kind for kind in moved if not registry.is_newcomer(kind)]
            match (
                [kind for kind in named if owners[kind] == entry.owner]
                or [kind for kind in moved if owners[kind] != ENGINE]
                or moved
            ):
                case [kind] if kind not in self.found.values():
                    self.found[key] = kind

    def __getitem__(self, key: str) -> Any:
        if key in self.found:
            return self.found[key]
        if key not in self.saved:
            raise damaged("it names a class that it does not list")
        name, owner = self.saved[key].name, self.saved[key].owner
        if owner == ENGINE:
            raise Refusal(f"this release has no class {name}")
        origin = f"which the plugin {owner} no longer has" if owner else "which was registered"
        raise Refusal(f"it needs the class {name}, {origin}; {HOW_TO_SUPPLY.format(name=name)}")

    def is_new(self, kind: type) -> bool:
        """Whether a class has been written since the save was made."""
        return kind in self.owners and kind not in self.found.values()

    def added_fields(self) -> set[tuple[type, str]]:
        return {
            (kind, name)
            for key, kind in self.found.items()
            for name in field_names(kind)
            if name not in self.saved[key].fields
        }

    def changed(self) -> list[str]:
        """The classes whose fields are no longer the same, in the same order."""
        return [
            key
            for key, kind in self.found.items()
            if list(field_names(kind)) != self.saved[key].fields
            # A save lists a Look, say, because a plugin imports it, but it is no part of the state.
            and not kind.__module__.startswith("ecs_game.drawing.")
        ]
