"""A scene in a TOML file."""

import copy
import dataclasses
import importlib
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from ecs_game import World
from ecs_game.components import Bounds, Edge, Terrain
from ecs_game.core.errors import PluginError
from ecs_game.core.host import HOST
from ecs_game.core.running.plugins import PluginLike, available, built_in, installed
from ecs_game.core.schema.fields import Positive
from ecs_game.core.values.copying import copied
from ecs_game.scenes.catalogue import SceneSource
from ecs_game.scenes.groups import Section, plan_groups
from ecs_game.scenes.kinds import Kinds
from ecs_game.scenes.links import link_up
from ecs_game.scenes.maps import read_map
from ecs_game.scenes.maps.map_data import Map, Placement
from ecs_game.scenes.names import Names, folded, named_tables
from ecs_game.scenes.options import OPTIONS, apply_tick_limit, new_world, use_callers_plugins
from ecs_game.scenes.origins import Parameter
from ecs_game.scenes.places import Place, shown
from ecs_game.scenes.prefabs import Prefabs
from ecs_game.scenes.settings import with_settings
from ecs_game.scenes.text import read_toml
from ecs_game.scenes.values import build, convert, field_values

_VALUES: dict[str, Any] = {
    "title": str,
    "description": str,
    "size": tuple[Positive, Positive],
    "edge": Edge,
    "plugins": list[str],
    **OPTIONS,
}
_KEYS = Names("key", [*_VALUES, "map", "resources", "prefabs", "spawn"])


class TomlScene:
    """Making one checks the whole file. Nothing is spawned until `populate`."""

    def __init__(
        self,
        source: SceneSource,
        plugins: Sequence[PluginLike],
        seed: int | None,
        settings: Mapping[str, Any],
    ) -> None:
        document = read_toml(source.path, Place(source.label))
        if not document:
            raise Place(source.label).error("is empty; a scene needs plugins or [spawn.NAME]")
        place = with_settings(document, settings, _KEYS, Place(source.label))
        self._document = document
        given: dict[str, Section] = {k: (v, at) for k, v, at in _KEYS.entries(document, place)}
        options = {k: convert(v, _VALUES[k], at) for k, (v, at) in given.items() if k in _VALUES}
        if seed is not None and any(folded(key) == "seed" for key in settings):
            raise given["seed"][1].error("would change nothing, since a seed is also given")
        if "edge" in options and "size" not in options and "map" not in given:
            raise given["edge"][1].error("needs a size, such as size = [100, 100]")

        self.title: str = options.get("title") or source.name
        self.description: str = options.get("description") or self.title
        self._source, self._plugins, self._place = source, plugins, place
        self._given, self._options = given, options
        self._map: Map | None = None
        self._set_up(new_world(options, seed, place))

    def again(self, world: World) -> Self:
        """The same scene, set up in an empty world. This one's world must never have ticked."""
        other = copy.copy(self)
        other._map = self._map and dataclasses.replace(self._map, terrain=copied(self._map.terrain))
        other._set_up(world)
        return other

    def _set_up(self, world: World) -> None:
        source, place, given, options = self._source, self._place, self._given, self._options
        self.world = world
        use_callers_plugins(world, self._plugins)
        for name in options.get("plugins", ()):
            if source.is_demo and name not in (*HOST.released_systems, *HOST.released_demos):
                # By its module, since an installed plugin may have taken the name.
                world.use(built_in(name) or name)
            else:
                _use(world, name, source.path.parent, given["plugins"][1])
        self.files: list[Path] = []
        placed: list[Placement] = []
        if "map" in given:
            self._map = found = self._map or read_map(*given["map"], source.path.parent)
            options["size"] = _size_of(found.terrain, options, given)
            world.use(importlib.import_module(f"{HOST.systems}.terrain"))
            world[Terrain], self.files, placed = found.terrain, found.files, found.placements
        apply_tick_limit(world, options)
        if "size" in options:
            width, height = options["size"]
            world[Bounds] = Bounds(width, height, options.get("edge", Edge.OPEN))
        absent: Section = ({}, place)
        _set_resources(world, *given.get("resources", absent))
        self._groups = plan_groups(
            world, given.get("prefabs", absent), given.get("spawn", absent), placed
        )
        if "prefabs" in given:
            world.declare(Prefabs(source.label, named_tables(*given["prefabs"])))

    def populate(self) -> None:
        spawned = {group.name: group.spawn(self.world) for group in self._groups}
        for group in self._groups:
            for kind, other in group.links.items():
                link_up(self.world, spawned[group.name], kind, spawned[other])

    def parameters(self) -> dict[str, Parameter]:
        """The values in the file, by their dotted keys."""
        return dict(_leaves(self._document))


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Parameter]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", Parameter(value, Any)


def _size_of(
    terrain: Terrain, options: Mapping[str, Any], given: Mapping[str, Section]
) -> tuple[float, float]:
    size = terrain.bounds.width, terrain.bounds.height
    if not all(map(math.isclose, size, options.get("size", size))):
        raise given["size"][1].error(
            f"the map sets it, to {size[0]:g} by {size[1]:g}; leave it out"
        )
    if options.get("edge") is Edge.WRAP:
        raise given["edge"][1].error("a map cannot wrap: its rim is a wall")
    return size


def _use(world: World, typed: str, folder: Path, place: Place) -> None:
    # The installed plugins are slow to list, and most scenes need none.
    if typed not in (*world.plugins, *HOST.released_systems):
        if folded(typed) not in (*HOST.released_systems, *HOST.released_demos):
            typed = Names("plugin", [*world.plugins, *installed()]).find(typed, place) or typed
        if typed.lower().endswith(".py"):
            raise place.error(f"a scene cannot load a file; run it with --plugin {typed}")
        names = Names("plugin", [*world.plugins, *available()])
        if not names.find(typed, place) and os.path.isfile(folder / f"{typed}.py"):
            file = Path(place.file).parent / f"{typed}.py"
            raise place.error(f"no plugin named {shown(typed)}; run it with --plugin {file}")
        typed = names.value(typed, place)
    try:
        world.use(typed)
    except PluginError as error:
        raise PluginError(str(place.error(str(error)))) from error


def _set_resources(world: World, section: object, place: Place) -> None:
    kinds = Kinds("resource", world)
    for name, table, at in kinds.entries(section, place):
        kind = kinds[name]
        base = world[kind] if kind in world else None
        world[kind] = build(kind, field_values(kind, table, at), at, base)
