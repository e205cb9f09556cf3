"""A Tiled map: its tiles' properties give the ground, and its objects spawn prefabs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ecs_game import Ints
from ecs_game.components import Terrain, Tiles
from ecs_game.maths import cos, sin
from ecs_game.scenes.maps.map_data import GROUND_KEYS, Map, Placement, ground, require_size
from ecs_game.scenes.maps.tiled_files import Opened, explained, inside, open_map
from ecs_game.scenes.maps.tilesets import Tilesets
from ecs_game.scenes.names import folded
from ecs_game.scenes.places import Place
from ecs_game.scenes.settings import parse_value

_OR_IGNORE = " (to spawn nothing for this class, list it in map.ignore)"


@dataclass(frozen=True)
class _Layer:
    """A layer, with what it has from the groups that it is in."""

    parsed: Any
    place: Place
    properties: dict[str, Any]
    opacity: float
    offset: tuple[float, float]


def read_tiled(folder: Path, name: str, place: Place, cell: float, ignored: list[str]) -> Map:
    opened = open_map(folder, name, place)
    with explained(opened.place):
        return _read(opened, cell, ignored)


def _read(opened: Opened, cell: float, ignored: list[str]) -> Map:
    if min(opened.tile_size) < 1:
        raise opened.place.error("its tiles have no size")
    tilesets = Tilesets(opened)
    layers = list(_flattened(_Layer(opened.parsed, opened.place, {}, 1.0, (0, 0)), opened.place))
    painted = [(each, *_tiles_of(each)) for each in layers if hasattr(each.parsed, "chunks")]
    left, top, width, height = _extent(opened, painted)
    cost, low = np.ones((height, width)), np.zeros((height, width), bool)
    frames: dict[tuple[int, float], int] = {}
    shown, groups = [], []
    for layer, columns, rows, gids in painted:
        x, y, picture = columns - left, height - 1 - (rows - top), np.full((height, width), -1)
        if len(x) and (x.max() >= width or y.min() < 0):
            raise layer.place.error("is larger than the map")
        order = np.argsort(gids, kind="stable")
        for these in np.split(order, np.flatnonzero(np.diff(gids[order])) + 1) if len(x) else ():
            gid, cells = int(gids[these[0]]), (y[these], x[these])
            at = inside(layer.place, f"column {columns[these[0]]}, row {rows[these[0]]}")
            tile = tilesets.find(gid, at)[2]
            own = layer.properties | _named(tile and tile.properties)
            if given := {key: (_value(own[key]), at / key) for key in GROUND_KEYS if key in own}:
                cost[cells], blocks_shots = ground(given)
                low[cells] = not blocks_shots
            if own.get("prefab"):
                centres = (x[these] + 0.5) * cell, (y[these] + 0.5) * cell
                groups.append(Placement(_group(own["prefab"], own), at, *centres))
            if layer.opacity:
                picture[cells] = frames.setdefault((gid, layer.opacity), len(frames))
        shown += [picture] if layer.opacity and len(x) else []
    tiles = Tiles(tilesets.pictures(list(frames)), np.array(shown, np.int32)) if shown else None
    terrain = Terrain(cost, cell, tiles)
    y, x = np.nonzero(low & (cost == math.inf))
    terrain.set_cell(x, y, math.inf, False, None)
    for layer in layers:
        for thing in getattr(layer.parsed, "tiled_objects", ()):
            at = inside(layer.place, f"object {thing.id}")
            table, (across, down) = _object(thing, opened, tilesets, at)
            if table["prefab"] and folded(table["prefab"]) not in map(folded, ignored):
                column = (across + layer.offset[0]) / opened.tile_size[0] - left
                row = (down + layer.offset[1]) / opened.tile_size[1] - top
                if not (0 <= column <= width and 0 <= row <= height):
                    raise at.error("lies outside the map")
                point = np.array([[column], [height - row]]) * cell
                groups.append(Placement(table, at, point[0], point[1], _OR_IGNORE))
    return Map(terrain, groups, list(opened.files))


def _flattened(group: _Layer, place: Place) -> Iterator[_Layer]:
    for each in group.parsed.layers or ():
        layer = _Layer(
            each,
            inside(place, f"layer {each.name}"),
            group.properties | _named(each.properties),
            group.opacity * min(max(each.opacity, 0), 1) * each.visible,
            (group.offset[0] + each.offset[0], group.offset[1] + each.offset[1]),
        )
        yield from _flattened(layer, place) if hasattr(each, "layers") else [layer]


def _tiles_of(layer: _Layer) -> tuple[Ints, Ints, Ints]:
    """The column, the row from the top and the id of each cell that has a tile."""
    pieces = [(chunk.coordinates, chunk.data) for chunk in layer.parsed.chunks or ()]
    found = []
    for (left, top), data in pieces or [((0, 0), layer.parsed.data or [[]])]:
        try:
            gids = np.array(data, np.int64)
        except (ValueError, TypeError, OverflowError):
            raise layer.place.error("its tiles do not fill its rows") from None
        if not pieces and gids.size and gids.shape[::-1] != tuple(layer.parsed.size):
            raise layer.place.error("its tiles do not fill its rows")
        rows, columns = gids.nonzero()
        found.append(np.array([columns + left, rows + top, gids[rows, columns]], np.int64))
    columns, rows, gids = np.concatenate(found, axis=1)
    return columns, rows, gids


def _extent(opened: Opened, painted: list[tuple[_Layer, Ints, Ints, Ints]]) -> tuple[int, ...]:
    """Left, top, width and height. An infinite map is as large as what is painted on it."""
    left, top, (width, height) = 0, 0, opened.size
    if opened.parsed.infinite and any(len(each[1]) for each in painted):
        columns, rows = (np.concatenate([each[axis] for each in painted]) for axis in (1, 2))
        left, top = int(columns.min()), int(rows.min())
        width, height = int(columns.max()) - left + 1, int(rows.max()) - top + 1
    require_size(width, height, opened.place)
    return left, top, width, height


def _object(
    thing: Any, opened: Opened, tilesets: Tilesets, place: Place
) -> tuple[dict[str, Any], tuple[float, float]]:
    """Its group, and its centre in pixels."""
    own, properties = opened.overrides.get(thing.id, {}), _named(thing.properties)
    kind, anchor = own.get("type") or own.get("class") or thing.class_, "topleft"
    if gid := getattr(thing, "gid", 0):
        if thing.new_tileset is not None:
            # Within a group of layers, the parser leaves a template's own numbering.
            gid += tilesets.first_of(thing.new_tileset.get("name")) - 1
        tileset, _, tile = tilesets.find(int(own.get("gid", gid)), place)
        anchor = (
            tileset.alignment if tileset.alignment not in (None, "unspecified") else "bottomleft"
        )
        if tile:
            kind, properties = kind or tile.class_, _named(tile.properties) | properties
    dx = own.get("width", thing.size[0]) * (("left" in anchor) - ("right" in anchor)) / 2
    dy = own.get("height", thing.size[1]) * (("top" in anchor) - ("bottom" in anchor)) / 2
    turn = own.get("rotation", thing.rotation) * math.pi / 180
    x, y = thing.coordinates
    centre = x + dx * cos(turn) - dy * sin(turn), y + dx * sin(turn) + dy * cos(turn)
    return _group(properties.get("prefab") or kind or "", properties), centre


def _group(prefab: object, properties: Mapping[str, Any]) -> dict[str, Any]:
    """A property named like `Health.maximum` is laid over the prefab."""
    table: dict[str, Any] = {"prefab": str(prefab)}
    for name, value in properties.items():
        kind, _, field = name.rpartition(".")
        if kind and kind != "prefab":
            table.setdefault(kind, {})[field] = _value(value)
    return table


def _named(properties: Mapping[str, Any] | None) -> dict[str, Any]:
    return {folded(name.strip()): value for name, value in (properties or {}).items()}


def _value(value: Any) -> Any:
    """A new property is text until its author chooses a type, which few do."""
    if isinstance(value, tuple):
        return "#" + bytes(value).hex()
    return parse_value(value) if isinstance(value, str) else value
