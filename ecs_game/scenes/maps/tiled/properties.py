"""Custom properties, and the group that they make of a prefab."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ecs_game import Floats
from ecs_game.scenes.maps.map_data import Placement
from ecs_game.scenes.maps.tiled import schema
from ecs_game.scenes.maps.tiled.documents import Source, converted
from ecs_game.scenes.names import folded
from ecs_game.scenes.places import Place
from ecs_game.scenes.settings import parse_value

Values: TypeAlias = dict[str, Any]
"""By their folded names."""


@dataclass(frozen=True)
class _Members:
    """The value of a property whose type is a class. Tiled writes only those that were changed."""

    kind: str
    values: Values


class _Text(str):
    """A colour or a file's name, which is text whatever it looks like."""


def values_of(given: schema.Properties, source: Source) -> Values:
    """A colour or a file that is not set is left out."""
    if isinstance(given, dict):
        given = [schema.Property(name, value=value) for name, value in given.items()]
    found = {folded(each.name.strip()): _value(each, source) for each in given or ()}
    return {name: value for name, value in found.items() if value is not None}


def _value(given: schema.Property, source: Source) -> Any:
    value = given.value
    if given.type == "class" or isinstance(value, dict):
        members = converted({"properties": value or None}, schema.Tile, source.place).properties
        return _Members(given.propertytype, values_of(members, source))
    if given.type == "list":
        return [_value(x, source) for x in converted(value, list[schema.Property], source.place)]
    if given.type in ("color", "file") and not value:
        return None
    if given.type == "color":
        digits = str(value).removeprefix("#").lower()
        return _Text(f"#{digits[-6:]}{digits[:-6] or 'ff'}")
    if given.type == "file":
        return _Text(_from_the_scene(source.path(str(value)), source.files.scene_folder))
    return value


def _from_the_scene(path: Path, folder: Path) -> str:
    """Images and sounds are looked for there, and Tiled counts from its own file."""
    same_drive = path.drive == folder.absolute().drive
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def overlaid(under: Values, over: Values) -> Values:
    both = under | over
    for name, value in under.items():
        if isinstance(value, _Members) and isinstance(top := over.get(name), _Members):
            both[name] = _Members(top.kind, overlaid(value.values, top.values))
    return both


def typed(value: Any) -> Any:
    """A new property is text until its author chooses a type, which few do."""
    if isinstance(value, _Members):
        return {name: typed(each) for name, each in value.values.items()}
    if isinstance(value, list):
        return list(map(typed, value))
    if isinstance(value, _Text):
        return str(value)
    return parse_value(value) if isinstance(value, str) else value


def placement(
    prefab: object, values: Mapping[str, Any], place: Place, x: Floats, y: Floats, advice: str = ""
) -> Placement:
    """A property named like `Health.maximum` is laid over the prefab, and so may a class be."""
    table: dict[str, Any] = {"prefab": str(prefab)}
    classes = []
    for name, value in values.items():
        kind, _, field = name.rpartition(".")
        if kind and kind != "prefab":
            table.setdefault(kind, {})[field] = typed(value)
        elif isinstance(value, _Members):
            classes.append(((name, folded(value.kind)), typed(value)))
    return Placement(table, place, x, y, advice, classes)
