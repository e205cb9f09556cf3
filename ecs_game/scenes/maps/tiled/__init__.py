"""A Tiled map: its tiles' properties give the ground, and its objects spawn prefabs."""

import math
from pathlib import Path

import numpy as np

from ecs_game.components import Terrain
from ecs_game.scenes.maps.map_data import GROUND_KEYS, Map, Placement, ground
from ecs_game.scenes.maps.tiled.documents import Files, inside
from ecs_game.scenes.maps.tiled.layers import Extent, Layer, extent_of, flattened
from ecs_game.scenes.maps.tiled.objects import Thing, things_in
from ecs_game.scenes.maps.tiled.picture import picture_of
from ecs_game.scenes.maps.tiled.properties import placement, typed
from ecs_game.scenes.maps.tiled.tilesets import Tilesets
from ecs_game.scenes.names import folded
from ecs_game.scenes.places import Place

_OR_IGNORE = " (to spawn nothing for this class, list it in map.ignore)"


def read_tiled(folder: Path, name: str, place: Place, cell: float, ignored: list[str]) -> Map:
    files = Files(folder)
    document, source = files.open_map(folder / name, inside(place, name))
    tilesets = Tilesets(document.tilesets, source)
    layers = list(flattened(document, source))
    things = {layer: things_in(layer, tilesets) for layer in layers}
    skipped = {"", *map(folded, ignored)}
    spawning = [t for each in things.values() for t in each if folded(t.prefab) not in skipped]
    extent = extent_of(document, layers, [thing.centre for thing in spawning], source.place)
    cost = np.ones((extent.height, extent.width))
    low = np.zeros(cost.shape, bool)
    placements = []
    for layer in layers:
        placements += _lay(layer, tilesets, extent, cell, cost, low)
    placements += [_spawned(thing, extent, cell) for thing in spawning]
    props = {
        layer: [thing for thing in each if folded(thing.prefab) in skipped]
        for layer, each in things.items()
    }
    terrain = Terrain(cost, cell, picture_of(document, props, tilesets, extent))
    y, x = np.nonzero(low & (cost == math.inf))
    terrain.set_cell(x, y, math.inf, False, None)
    return Map(terrain, placements, list(files.read))


def _lay(
    layer: Layer, tilesets: Tilesets, extent: Extent, cell: float, cost: np.ndarray, low: np.ndarray
) -> list[Placement]:
    """Write what a layer's tiles say of the ground, and return the groups that they spawn."""
    placements = []
    for gid, columns, rows, at in layer.by_tile():
        own = layer.properties | tilesets.find(gid, at).properties
        x, y = extent.cells(columns + layer.shift[0], rows + layer.shift[1])
        if given := {key: (typed(own[key]), at / key) for key in GROUND_KEYS if key in own}:
            cost[y, x], blocks_shots = ground(given)
            low[y, x] = not blocks_shots
        if own.get("prefab"):
            placements.append(placement(own["prefab"], own, at, (x + 0.5) * cell, (y + 0.5) * cell))
    return placements


def _spawned(thing: Thing, extent: Extent, cell: float) -> Placement:
    """One that hangs over the rim is brought inside."""
    corners = np.array([extent.point(*corner) for corner in thing.corners])
    size = extent.width, extent.height
    if (corners.max(axis=0) < 0).any() or (corners.min(axis=0) > size).any():
        raise thing.place.error(f"lies outside the map{_OR_IGNORE}")
    x, y = np.clip(extent.point(*thing.centre), 0, size)[:, None] * cell
    return placement(thing.prefab, thing.properties, thing.place, x, y, _OR_IGNORE)
