"""What a Tiled map looks like: tiles in their cells, and pieces of images anywhere."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from ecs_game import InputError
from ecs_game.core.errors import warn
from ecs_game.drawing.colours import Rgba
from ecs_game.drawing.pictures import cut_out
from ecs_game.maths import atan2, cos, hypot, sin
from ecs_game.paths.scenery import Cycle, Pieces, Scenery, TileLayer, Tiles
from ecs_game.scenes.maps.tiled import schema
from ecs_game.scenes.maps.tiled.layers import Extent, Layer, Tint, channels
from ecs_game.scenes.maps.tiled.objects import Thing, fitted
from ecs_game.scenes.maps.tiled.tilesets import (
    ACROSS,
    DIAGONAL,
    UPSIDE_DOWN,
    Cutting,
    Tile,
    Tilesets,
    bitmap_of,
)

_MOST_PIXELS = 2048 * 2048
"""Of all the tiles in use together. Past it, they are scaled down."""
_ROUNDING = 0.5, 0.5, 0.5, 0
"""Opacity is rounded down, as the digests of saved maps have it."""
_BLOCK = 512
"""Pixels. A small image that repeats is laid in blocks about this large."""


def picture_of(
    document: schema.Map,
    props: Mapping[Layer, Sequence[Thing]],
    tilesets: Tilesets,
    extent: Extent,
) -> Tiles | None:
    """`props` has every layer, with those of its objects that spawn nothing."""
    grids, loose = _Grids(extent), _Loose(extent)
    planes: list[TileLayer | Pieces] = []
    for layer, things in props.items():
        if not layer.tint[3]:
            continue
        if layer.tiles.size:
            tiles = {gid: tilesets.find(gid, at) for gid, _, _, at in layer.by_tile()}
            plane = grids.add(layer, tiles)
            fits = all(_fills_a_cell(tile, extent) for tile in tiles.values())
            planes.append(plane if fits else loose.tiles(layer, tiles, document.renderorder))
        elif pieces := loose.objects(layer, things) or loose.image(layer):
            planes.append(pieces)
    if not planes:
        return None
    images, layers = grids.images(), np.array(grids.layers, np.int32)
    layers = layers.reshape(-1, extent.height, extent.width)
    plain = planes == [TileLayer(index) for index in range(len(layers))]
    if plain and not (grids.tiles.cycles or document.backgroundcolor):
        return Tiles(images, layers)
    files, cuttings = loose.cuttings()
    background = _colour(channels(document.backgroundcolor)) if document.backgroundcolor else None
    return Scenery(
        images,
        layers,
        planes=tuple(planes),
        files=files,
        cuttings=cuttings,
        tile_cycles=grids.tiles.cycles,
        cutting_cycles=loose.used.cycles,
        background=background,
    )


def _fills_a_cell(tile: Tile, extent: Extent) -> bool:
    if not (cutting := tile.cutting):
        return True
    size = (cutting.width, cutting.height)[:: -1 if tile.flips & DIAGONAL else 1]
    return size == extent.tile and tile.tileset.document.tileoffset == schema.Point()


def _colour(tint: Tint) -> tuple[int, ...]:
    return tuple(round(255 * each) for each in tint)


class _Numbered:
    """Pictures, numbered as they are met, and the cycles of those that are animated."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.cycles: dict[int, Cycle] = {}

    def still(self, key: Hashable) -> int:
        return self.numbers.setdefault(key, len(self.numbers))

    def tile(self, tile: Tile, tint: Tint | None = None) -> int:
        number = self.still((tile, tint))
        if number not in self.cycles and (frames := tile.frames):
            shown = tuple(self.still((frame, tint)) for frame, _ in frames)
            self.cycles[number] = Cycle(shown, tuple(length for _, length in frames))
        return number


class _Grids:
    """The tile layers as `Tiles` holds them: every tile flipped, tinted and fitted to a cell."""

    def __init__(self, extent: Extent) -> None:
        self._extent, self.tiles = extent, _Numbered()
        self.layers: list[np.ndarray] = []

    def add(self, layer: Layer, tiles: Mapping[int, Tile]) -> TileLayer:
        extent = self._extent
        grid = np.full((extent.height, extent.width), -1, np.int32)
        for gid, columns, rows, _ in layer.by_tile():
            x, y = extent.cells(columns, rows)
            grid[y, x] = self.tiles.tile(tiles[gid], layer.tint)
        self.layers.append(grid)
        across, down = layer.offset
        return TileLayer(len(self.layers) - 1, across / extent.tile[0], -down / extent.tile[1])

    def images(self) -> Rgba:
        (width, height), count = self._extent.tile, len(self.tiles.numbers)
        scale = min(1.0, math.sqrt(_MOST_PIXELS / (max(count, 1) * width * height)))
        size = max(int(width * scale), 1), max(int(height * scale), 1)
        images = np.zeros((count, size[1], size[0], 4), np.uint8)
        for image, (tile, tint) in zip(images, self.tiles.numbers, strict=True):
            if cutting := tile.cutting:
                pixels = cut_out(cutting.bitmap.pixels, cutting[1:], cutting.bitmap.clear)
                # In the order in which Tiled flips.
                pixels = pixels.swapaxes(0, 1) if tile.flips & DIAGONAL else pixels
                pixels = pixels[:, ::-1] if tile.flips & ACROSS else pixels
                pixels = pixels[::-1] if tile.flips & UPSIDE_DOWN else pixels
                image[:] = np.asarray(Image.fromarray(pixels).resize(size)) * tint + _ROUNDING
        return images


class _Loose:
    """Whatever does not fill one cell exactly."""

    def __init__(self, extent: Extent) -> None:
        self._extent, self.used = extent, _Numbered()

    def tiles(self, layer: Layer, tiles: Mapping[int, Tile], order: str) -> Pieces:
        """Each stands on its cell's lower left corner, and covers those that come before it."""
        columns, rows, gids = layer.tiles
        ranks = np.lexsort(
            (-columns if "left" in order else columns, -rows if "up" in order else rows)
        )
        kinds = np.searchsorted(list(tiles), gids[ranks])
        places = np.array([self._in_a_cell(tile) for tile in tiles.values()])[kinds]
        places[:, 0] += columns[ranks] * self._extent.tile[0] + layer.offset[0]
        places[:, 1] += (rows[ranks] + 1) * self._extent.tile[1] + layer.offset[1]
        places[:, 0], places[:, 1] = self._extent.point(places[:, 0], places[:, 1])
        numbers = np.array([self.used.tile(tile) for tile in tiles.values()], np.int32)
        tints = np.array([_colour(layer.tint)], np.uint8)
        return Pieces(numbers[kinds], places.astype(np.float32), tints)

    def _in_a_cell(self, tile: Tile) -> tuple[float, ...]:
        """Its middle, in pixels from the cell's corner, and its shape."""
        size, cutting = self._extent.tile, tile.cutting
        if cutting and tile.tileset.document.tilerendersize != "grid":
            size = cutting.width, cutting.height
        dx, dy, width, height = fitted(tile, size)
        across, up = size[:: -1 if tile.flips & DIAGONAL else 1]
        return dx + across / 2, dy - up / 2, *self._shape(width, height, 0, tile.flips)

    def objects(self, layer: Layer, things: Sequence[Thing]) -> Pieces | None:
        if layer.document.draworder != "index":
            things = sorted(things, key=lambda thing: thing.anchor[1])
        rows = []
        for thing in things:
            if not (thing.opacity and (tile := thing.tile)):
                continue
            try:
                cuttings = [each.cutting for each in [tile, *(frame for frame, _ in tile.frames)]]
            except InputError as error:
                _leave_out(error)
                continue
            if cuttings[0]:
                shape = self._shape(*fitted(tile, thing.size)[2:], thing.turn, tile.flips)
                place = *self._extent.point(*thing.centre), *shape
                tint = *layer.tint[:3], layer.tint[3] * thing.opacity
                rows.append((self.used.tile(tile), place, _colour(tint)))
        return _pieces(rows)

    def image(self, layer: Layer) -> Pieces | None:
        bitmap, extent, rows = None, self._extent, []
        try:
            bitmap = bitmap_of(layer.document, layer.source, layer.place)
        except InputError as error:
            _leave_out(error)
        if not bitmap:
            return None
        repeats = layer.document.repeatx, layer.document.repeaty
        spans = [
            _spans(layer.offset[axis], bitmap.size[axis], extent, axis, repeats[axis])
            for axis in (0, 1)
        ]
        for (x, left, width), (y, top, height) in itertools.product(*spans):
            number = self.used.still((Cutting(bitmap, left, top, width, height), None))
            middle = extent.point(x + width / 2, y + height / 2)
            rows.append((number, (*middle, *self._shape(width, height)), _colour(layer.tint)))
        return _pieces(rows)

    def _shape(
        self, width: float, height: float, turn: float = 0, flips: int = 0
    ) -> tuple[float, float, float]:
        """From pixels and a clockwise turn to the width, height and angle of a piece."""
        across, upside_down = bool(flips & ACROSS), bool(flips & UPSIDE_DOWN)
        if flips & DIAGONAL:
            turn, across, upside_down = turn + math.pi / 2, upside_down, not across
        # Cells are square even where tiles are not, which stretches the whole picture.
        (wide, high), x, y = self._extent.tile, cos(turn), -sin(turn)
        return (
            width * hypot(x / wide, y / high) * (-1 if across else 1),
            height * hypot(y / wide, x / high) * (-1 if upside_down else 1),
            atan2(y / high, x / wide),
        )

    def cuttings(self) -> tuple[tuple[bytes, ...], np.ndarray]:
        files: dict[bytes, int] = {}
        table = np.zeros((len(self.used.numbers), 6), np.int32)
        for row, (used, _) in zip(table, self.used.numbers, strict=True):
            if cutting := used.cutting if isinstance(used, Tile) else used:
                file = files.setdefault(cutting.bitmap.data, len(files))
                row[:] = file, cutting.bitmap.clear, *cutting[1:]
        return tuple(files), table


def _spans(
    offset: float, length: int, extent: Extent, axis: int, repeats: bool
) -> list[tuple[float, int, int]]:
    """Along one axis of an image layer: where each part starts, its first pixel and its length."""
    if not repeats:
        return [(offset, 0, length)]
    start, cells = (extent.left, extent.width) if axis == 0 else (extent.top, extent.height)
    start, whole = start * extent.tile[axis], cells * extent.tile[axis]
    step = length * -(-max(_BLOCK, whole // _BLOCK) // length)
    first = (start - round(offset)) % length
    return [(start + at, first, min(step, whole - at)) for at in range(0, whole, step)]


def _pieces(rows: Sequence[tuple[int, Sequence[float], Sequence[int]]]) -> Pieces | None:
    if not rows:
        return None
    numbers, places, tints = zip(*rows, strict=True)
    return Pieces(
        np.array(numbers, np.int32), np.array(places, np.float32), np.array(tints, np.uint8)
    )


def _leave_out(error: InputError) -> None:
    """An artist's sketch behind the map is often not kept with it, and changes no rule."""
    warn(f"{error}; it is left out of the picture")
