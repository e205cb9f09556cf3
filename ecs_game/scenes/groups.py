"""The `prefabs` and `spawn` sections: checked whole, and only then spawned."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ecs_game import InputError, Ints, World
from ecs_game.components import Bounds, Edge, FactionMember, Position, Terrain
from ecs_game.core.host import HOST
from ecs_game.core.running.plugins import modules_in
from ecs_game.core.running.randomness import new_stream
from ecs_game.core.schema.batch import batch
from ecs_game.core.storage.table import MAX_ENTITIES
from ecs_game.scenes.kinds import Kinds
from ecs_game.scenes.links import LINKS, Link, read_link, resolve_links
from ecs_game.scenes.maps.map_data import Placement, scattered
from ecs_game.scenes.names import Names, folded, named_tables
from ecs_game.scenes.options import Whole
from ecs_game.scenes.places import Place, shown
from ecs_game.scenes.values import build, convert, field_values, missing_fields

Area = tuple[float, float, float, float]
Section = tuple[object, Place]

_GROUP_KEYS: dict[str, Any] = {"prefab": str, "count": Whole, "area": Area}


@dataclass
class Layer:
    """What one prefab or group says: for each component, the fields it gives and where."""

    place: Place
    fields: dict[type, dict[str, Any]] = field(default_factory=dict)
    keys: dict[str, Any] = field(default_factory=dict)
    places: dict[type | str, Place] = field(default_factory=dict)
    links: dict[type, Link] = field(default_factory=dict)
    placement: Placement | None = None


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    area: Area | None
    components: list[object]
    links: dict[type, str] = field(default_factory=dict, kw_only=True)
    """For each component that holds an entity, the name of the group to take it from."""
    placement: Placement | None = None

    def spawn(self, world: World) -> Ints:
        if self.area is None:
            return world.spawn_many(self.count, *self.components)
        if self.placement:
            x, y = self.placement.x, self.placement.y
        else:
            # A stream for each group and a pair for each entity, so that other counts move nobody.
            stream = new_stream(world.seed, f"spawn:{folded(self.name)}")
            terrain = world[Terrain] if Terrain in world else None
            x, y = scattered(stream, self.area, self.count, terrain)
        return world.spawn_many(self.count, batch(Position, x=x, y=y), *self.components)


def plan_groups(
    world: World, prefab_section: Section, spawn_section: Section, placed: Sequence[Placement] = ()
) -> list[Group]:
    prefabs = dict(_layers(*prefab_section, Kinds("component", world)))
    kinds = Kinds("component", world, _GROUP_KEYS)
    layers = [("", _placed_layer(each, kinds)) for each in placed]
    layers += _layers(*spawn_section, kinds)
    _check_factions([*prefabs.values(), *(layer for _, layer in layers)])
    prefab_names = Names("prefab", prefabs)
    users: dict[str, list[Layer]] = {name: [] for name in prefabs}
    groups, total, trial = [], len(world), World()
    for name, layer in layers:
        prefab = Layer(layer.place)
        if "prefab" in layer.keys:
            try:
                used = prefab_names.value(layer.keys["prefab"], layer.places["prefab"])
            except InputError as error:
                raise InputError(
                    f"{error}{layer.placement.advice if layer.placement else ''}"
                ) from None
            prefab = prefabs[used]
            users[used].append(layer)
        elif not layer.fields and "area" not in layer.keys:
            raise layer.place.error("spawns nothing; give it a prefab or some components")
        count = layer.keys.get("count", 1)
        if (total := total + count) > MAX_ENTITIES:
            cause = f"this makes {total:,} entities, and a world holds at most {MAX_ENTITIES:,}"
            raise layer.places.get("count", layer.place).error(cause)
        group = Group(
            name, count, layer.keys.get("area"), _components(prefab, layer), layer.placement
        )
        _check_position(group, prefab, layer, world)
        _try_out(trial, group.components, layer.place)
        groups.append(group)
    # Any other plugin may spawn a prefab while the world runs.
    only_built_in = set(world.plugins) <= {*modules_in(HOST.systems), *HOST.released_demos}
    for name, prefab in prefabs.items():
        if only_built_in or users[name]:
            _check_settings_matter(prefab, users[name])
        if not users[name] and not any(missing_fields(*each) for each in prefab.fields.items()):
            _try_out(trial, _components(prefab, Layer(prefab.place)), prefab.place)
    counts = {group.name: group.count for group in groups if group.name}
    found = resolve_links(counts, {name: layer.links for name, layer in layers})
    return [replace(group, links=found[group.name]) for group in groups]


def _layers(section: object, place: Place, kinds: Kinds) -> Iterator[tuple[str, Layer]]:
    for name, table in named_tables(section, place).items():
        yield name, _layer(table, place / name, kinds)


def _layer(table: object, place: Place, kinds: Kinds) -> Layer:
    layer = Layer(place)
    for key, value, at in kinds.entries(table, place):
        if key in _GROUP_KEYS:
            layer.keys[key], layer.places[key] = convert(value, _GROUP_KEYS[key], at), at
        elif kinds[key] in LINKS:
            layer.links[kinds[key]] = read_link(kinds[key], value, at)
        else:
            kind = kinds[key]
            layer.fields[kind], layer.places[kind] = field_values(kind, value, at), at
    return layer


def _placed_layer(placement: Placement, kinds: Kinds) -> Layer:
    table = dict(placement.table)
    for names, fields in placement.classes:
        if name := next((each for each in names if kinds.is_usable(each, placement.place)), None):
            table[name] = {**fields, **table.get(name, {})}
    layer = _layer(table, placement.place, kinds)
    if Position in layer.fields:
        raise layer.places[Position].error("would change nothing, since the map places it")
    # An area stands in for its points, as it too replaces the prefab's Position.
    layer.keys |= {"count": len(placement.x), "area": (0, 0, 0, 0)}
    layer.places["area"], layer.placement = placement.place, placement
    return layer


def _components(prefab: Layer, layer: Layer) -> list[object]:
    places = prefab.places | layer.places
    return [
        build(kind, prefab.fields.get(kind, {}) | layer.fields.get(kind, {}), places[kind])
        for kind in prefab.fields | layer.fields
        if not (kind is Position and "area" in layer.keys)
    ]


def _try_out(trial: World, components: list[object], place: Place) -> None:
    """Spawning none of them applies the world's own rules on what requires and excludes what."""
    try:
        trial.spawn_many(0, *components)
    except (TypeError, ValueError) as error:
        raise place.error(str(error)) from None


def _check_position(group: Group, prefab: Layer, layer: Layer, world: World) -> None:
    if group.area:
        at, (x0, y0, x1, y1) = layer.places["area"], group.area
        if Position in layer.fields:
            raise at.error("a group has an area or a Position, not both")
        if x1 < x0 or y1 < y0:
            raise at.error("is [x0, y0, x1, y1], so x1 must be at least x0, and y1 at least y0")
        if not math.isfinite((x1 - x0) + (y1 - y0)):
            raise at.error("is too large")
    elif point := next((each for each in group.components if isinstance(each, Position)), None):
        at = (prefab.places | layer.places)[Position]
        x0, y0, x1, y1 = point.x, point.y, point.x, point.y
    else:
        return
    if Bounds not in world or (bounds := world[Bounds]).edge is Edge.OPEN:
        return
    if min(x0, y0) < 0 or x1 > bounds.width or y1 > bounds.height:
        raise at.error(f"lies outside the size, {bounds.width:g} by {bounds.height:g}")


def _check_factions(layers: list[Layer]) -> None:
    """Factions are told apart exactly, so "Red" and "red" would be enemies that look alike."""
    first: dict[str, tuple[str, Place]] = {}
    for layer in layers:
        for name in layer.fields.get(FactionMember, {}).get("factions", ()):
            at = layer.places[FactionMember]
            other, other_at = first.setdefault(folded(" ".join(name.split())), (name, at))
            if other != name:
                raise at.error(
                    f"the faction {shown(name)} differs only in case or spacing from "
                    f"{shown(other)}, in {other_at}; spell them alike, or rename one"
                )


def _check_settings_matter(prefab: Layer, users: list[Layer]) -> None:
    for key in sorted(key for key in prefab.place.settings if key[:2] == prefab.place.key):
        at = Place(prefab.place.file, key, prefab.place.settings)
        if not users:
            raise at.error("would change nothing, since no group uses this prefab")
        for kind, values in prefab.fields.items():
            if prefab.places[kind].key != key[:3]:
                continue
            names = [n for n in values if not key[3:] or folded(n) == folded(str(key[3]))]
            if names and all(_overrides(user, kind, name) for user in users for name in names):
                raise at.error(
                    "would change nothing, since every group that uses this prefab gives its "
                    f"own value; set it in {users[0].place}"
                )


def _overrides(layer: Layer, kind: type, name: str) -> bool:
    return name in layer.fields.get(kind, {}) or (kind is Position and "area" in layer.keys)
