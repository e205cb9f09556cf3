"""A scene's prefabs, for spawning while the world runs."""

import copy
import json
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from ecs_game import Batch, InputError, World
from ecs_game.core import tooling
from ecs_game.core.running.setup import Setup
from ecs_game.scenes.kinds import Kinds
from ecs_game.scenes.names import Names
from ecs_game.scenes.places import Place, shown
from ecs_game.scenes.values import build, field_values

Parts = list[tuple[type, dict[str, Any], Place]]

_ATOMS = (bool, int, float, str, type(None))
_CONVERTED: weakref.WeakKeyDictionary[Setup, dict[str, Parts]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Prefabs:
    """A declaration. The tables are as the scene has them, so a save needs none of the classes."""

    scene: str
    tables: Mapping[str, Any]

    def as_data(self) -> dict[str, Any]:
        """For JSON. None stands for a prefab with a value that has no written form."""
        return {name: _as_data(table) for name, table in self.tables.items()}


def prefab(world: World, name: str, *components: object) -> list[Any]:
    """New components for `spawn`, from a prefab of the world's scene.

    Any `components` are included, in place of the prefab's of the same class.
    """
    if not isinstance(name, str):
        raise TypeError(f"a prefab's name is text, not {name!r}")
    converted = _CONVERTED.setdefault(tooling.setup(world), {})
    if name not in converted:
        converted[name] = _parts(world, name)
    given = {
        each._schema.kind if isinstance(each, Batch) else each.__class__ for each in components
    }
    return [
        build(kind, _own(values), place)
        for kind, values, place in converted[name]
        if kind not in given
    ] + list(components)


def _parts(world: World, typed: str) -> Parts:
    if not (declared := world.declared(Prefabs)):
        raise InputError(
            f"no prefab named {shown(typed)}: this world does not come from a scene with prefabs"
        )
    place, tables = Place(declared[0].scene), declared[0].tables
    name = Names("prefab", tables).value(typed, place)
    place = place / "prefabs" / name
    if tables[name] is None:
        raise place.error("was left out of the save, since a setting gave it an object")
    kinds = Kinds("component", world)
    return [
        (kinds[key], field_values(kinds[key], table, at), at)
        for key, table, at in kinds.entries(tables[name], place)
    ]


def _own(values: dict[str, Any]) -> dict[str, Any]:
    return {k: v if isinstance(v, _ATOMS) else copy.deepcopy(v) for k, v in values.items()}


def _as_data(table: object) -> Any:
    import msgspec

    def plain(value: object) -> object:
        if isinstance(value, np.generic | PurePath):
            return value.item() if isinstance(value, np.generic) else str(value)
        raise TypeError

    try:
        return json.loads(json.dumps(msgspec.to_builtins(table, enc_hook=plain), allow_nan=False))
    except (TypeError, ValueError):
        return None
