"""A Tiled map's layers, out of their groups, and the cells that they cover."""

import base64
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ecs_game import InputError, Ints
from ecs_game.extras import require
from ecs_game.scenes.maps.map_data import require_size
from ecs_game.scenes.maps.tiled import schema
from ecs_game.scenes.maps.tiled.documents import Source, inside
from ecs_game.scenes.maps.tiled.properties import Values, values_of
from ecs_game.scenes.places import Place, shortened

Pair: TypeAlias = tuple[float, float]
Tint: TypeAlias = tuple[float, ...]
"""Red, green, blue and opacity, from 0 to 1."""

_NO_TILES = np.zeros((3, 0), np.int64)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True, eq=False)
class Layer:
    """A layer, with what it has from the groups that it is in."""

    document: schema.Layer
    source: Source
    place: Place
    properties: Values
    tint: Tint
    offset: Pair
    """In pixels."""
    shift: tuple[int, ...]
    """The offset to the nearest cell, so that a wall is where it is seen."""
    tiles: Ints
    """The column, the row from the top and the global id of each cell that has a tile."""

    def by_tile(self) -> Iterator[tuple[int, Ints, Ints, Place]]:
        """Each global id in use, from the lowest, with its columns and rows and the first place."""
        columns, rows, gids = self.tiles
        order = np.argsort(gids, kind="stable")
        for these in np.split(order, np.flatnonzero(np.diff(gids[order])) + 1) if len(gids) else ():
            at = inside(self.place, f"column {columns[these[0]]}, row {rows[these[0]]}")
            yield int(gids[these[0]]), columns[these], rows[these], at


class Extent(NamedTuple):
    """The part of Tiled's plane that becomes the terrain, in cells."""

    left: int
    top: int
    width: int
    height: int
    tile: tuple[int, int]
    """A cell's width and height in pixels."""

    def cells(self, columns: Ints, rows: Ints) -> tuple[Ints, Ints]:
        """The x and y of those that are in it."""
        x, y = columns - self.left, self.height - 1 - (rows - self.top)
        within = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        return x[within], y[within]

    def point(self, across: Any, down: Any) -> tuple[Any, Any]:
        """From Tiled's pixels to cells from the lower left corner."""
        return across / self.tile[0] - self.left, self.height - (down / self.tile[1] - self.top)


def flattened(document: schema.Map, source: Source) -> Iterator[Layer]:
    size = document.tilewidth, document.tileheight

    def within(group: Layer) -> Iterator[Layer]:
        for each in group.document.layers:
            place = inside(source.place, f"layer {each.name}")
            *colour, alpha = channels(each.tintcolor)
            own = *colour, alpha * min(max(each.opacity, 0), 1) * each.visible
            across, down = _offset(each)
            offset = group.offset[0] + across, group.offset[1] + down
            layer = Layer(
                each,
                source,
                place,
                group.properties | values_of(each.properties, source),
                tuple(a * b for a, b in zip(group.tint, own, strict=True)),
                offset,
                tuple(_nearest(a / b) for a, b in zip(offset, size, strict=True)),
                _tiles_of(each, document, place),
            )
            yield from within(layer) if each.type == "group" else [layer]

    whole = schema.Layer(type="group", layers=document.layers)
    return within(Layer(whole, source, source.place, {}, (1, 1, 1, 1), (0, 0), (0, 0), _NO_TILES))


def channels(colour: str) -> Tint:
    """Of Tiled's #AARRGGBB or #RRGGBB. With none, it is white."""
    alpha, *rest = bytes.fromhex(colour.removeprefix("#").rjust(8, "f"))
    return tuple(each / 255 for each in (*rest, alpha))


def _offset(layer: schema.Layer) -> Pair:
    if layer.type == "imagelayer" and layer.offsetx is None and layer.offsety is None:
        return layer.x, layer.y  # Before Tiled 0.15.
    return layer.offsetx or 0, layer.offsety or 0


def _nearest(cells: float) -> int:
    """Exactly half a cell counts for none."""
    return int(math.copysign(math.ceil(abs(cells) - 0.5), cells))


def _tiles_of(layer: schema.Layer, document: schema.Map, place: Place) -> Ints:
    chunks = layer.chunks
    if not chunks and (layer.data.strip() if isinstance(layer.data, str) else layer.data):
        width, height = layer.width or document.width, layer.height or document.height
        chunks = [schema.Chunk(int(layer.x), int(layer.y), width, height, layer.data)]
    found = [_NO_TILES]
    for chunk in chunks:
        require_size(chunk.width, chunk.height, place)
        try:
            gids = _decoded(chunk.data or [], layer, count := chunk.width * chunk.height)
        except (ValueError, OverflowError, zlib.error) as error:
            if isinstance(error, InputError):
                raise
            raise place.error(f"its tiles cannot be read: {shortened(str(error))}") from None
        if len(gids) != count:
            raise place.error("its tiles do not fill its rows")
        # Some scripts write the highest bit as a sign.
        gids = gids.astype(np.int64).reshape(chunk.height, chunk.width) & 0xFFFFFFFF
        rows, columns = gids.nonzero()
        found.append(np.array([columns + chunk.x, rows + chunk.y, gids[rows, columns]], np.int64))
    return np.concatenate(found, axis=1)


def _decoded(data: list[int] | str, layer: schema.Layer, count: int) -> Ints:
    if not isinstance(data, str):
        return np.array(data, np.int64)
    if layer.encoding != "base64":
        return np.array(data.replace(",", " ").split(), np.int64)
    packed, most = base64.b64decode(data), 4 * (count + 1)
    if layer.compression == "zstd":
        zstandard = require("zstandard", "tiled")
        try:
            packed = zstandard.ZstdDecompressor().stream_reader(packed).read(most)
        except zstandard.ZstdError as error:
            raise ValueError(error) from None
    elif layer.compression:
        packed = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(packed, most)
    return np.frombuffer(packed, "<u4", len(packed) // 4)


def extent_of(
    document: schema.Map, layers: Sequence[Layer], spawns: Sequence[Pair], place: Place
) -> Extent:
    """An infinite map is as large as what is painted on it and what it spawns."""
    tile = document.tilewidth, document.tileheight
    low, high = np.zeros(2), np.array([document.width, document.height])
    if document.infinite:
        painted = np.concatenate([_NO_TILES, *(layer.tiles for layer in layers)], axis=1)[:2]
        if painted.size:
            low, high = painted.min(axis=1), painted.max(axis=1) + 1
        for point in np.reshape(spawns, (-1, 2)) / tile:
            if (point < low).any() or (point > high).any():
                low, high = np.minimum(low, np.floor(point)), np.maximum(high, np.floor(point) + 1)
    left, top, width, height = map(int, (*low, *(high - low)))
    require_size(width, height, place)
    return Extent(left, top, width, height, tile)
