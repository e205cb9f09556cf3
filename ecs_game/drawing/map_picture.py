"""Drawing a map's own picture: its layers of tiles, and the pieces of images among them."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game.drawing.animating import Coded
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.pictures import LONGEST_SIDE, cut_out, decode
from ecs_game.drawing.sheets import Sheet
from ecs_game.paths.scenery import Cycle, Pieces, Scenery, TileLayer, Tiles

_MOST_PIXELS = LONGEST_SIDE * LONGEST_SIDE // 2
"""Of all the pieces' images together. Past it, they are scaled down."""


class MapPicture:
    """A `Terrain`'s `tiles`, made ready to draw. Make it once, and keep it."""

    def __init__(self, tiles: Tiles) -> None:
        self.tiles = tiles
        self._sheet = _sheet_of(tiles.images) if len(tiles.images) else None
        self._layers = [_frozen(layer) for layer in tiles.layers]
        self._shown: NDArray[Any] = np.arange(len(tiles.images))
        if isinstance(tiles, Scenery):
            self._cuttings = _Cuttings(tiles)
            self._moving = [np.isin(each, list(tiles.tile_cycles)).any() for each in tiles.layers]

    def draw(self, canvas: Canvas, cell: float = 1.0, *, background: bool = True) -> None:
        """Draw it from (0, 0), on the map's own background colour if it has one."""
        if not isinstance(scenery := self.tiles, Scenery):
            for index in range(len(self._layers)):
                self._draw_layer(canvas, TileLayer(index), cell)
            return
        if background and scenery.background:
            height, width = scenery.layers.shape[1:]
            canvas.rectangles(0, 0, width * cell, height * cell, scenery.background)
        now = canvas.tick / canvas.hz * 1000
        shown = _shown_at(now, scenery.tile_cycles, len(scenery.images))
        if not np.array_equal(shown, self._shown):
            self._shown = shown
            for index in np.flatnonzero(self._moving).tolist():
                self._layers[index] = _frozen(np.append(shown, -1)[scenery.layers[index]])
        cuttings = _shown_at(now, scenery.cutting_cycles, len(scenery.cuttings))
        for plane in scenery.planes:
            if isinstance(plane, TileLayer):
                self._draw_layer(canvas, plane, cell)
            else:
                self._cuttings.draw(canvas, plane, cuttings, cell)

    def _draw_layer(self, canvas: Canvas, plane: TileLayer, cell: float) -> None:
        if self._sheet:
            canvas.tiles(
                self._layers[plane.index], self._sheet, plane.x * cell, plane.y * cell, cell
            )


class _Cuttings:
    """Those of one size share a sheet, so that a new frame needs nothing new on the GPU."""

    def __init__(self, scenery: Scenery) -> None:
        table = scenery.cuttings
        images = [
            decode(file, Path("the map's image"), longest_side=None) for file in scenery.files
        ]
        sizes, self._sheet = np.unique(table[:, 4:], axis=0, return_inverse=True)
        self._sheet, self._frame = self._sheet.ravel(), np.zeros(len(table), int)
        self._sheets = []
        scale = min(math.sqrt(_MOST_PIXELS / max(table[:, 4:].prod(axis=1).sum(), 1)), 1)
        for index, size in enumerate(sizes):
            alike = table[self._sheet == index]
            self._frame[self._sheet == index] = range(len(alike))
            if not size.all():
                self._sheets.append(_sheet_of(np.zeros((len(alike), 1, 1, 4), np.uint8)))
                continue
            across = _columns(len(alike), *size)
            longest = max(size * (across, -(-len(alike) // across)))
            smaller = np.maximum(size * min(scale, LONGEST_SIDE / longest), 1).astype(int)
            cut = [cut_out(images[file], box, clear) for file, clear, *box in alike.tolist()]
            self._sheets.append(_sheet_of(np.array([_sized(x, smaller) for x in cut]), across))

    def draw(self, canvas: Canvas, pieces: Pieces, shown: NDArray[Any], cell: float) -> None:
        x, y, width, height, angle = pieces.places.T
        seen = canvas.visible(x * cell, y * cell, float(np.abs(pieces.places[:, 2:4]).max()) * cell)
        x, y, width, height = (each[seen].astype(float) * cell for each in (x, y, width, height))
        cuttings = shown[pieces.cuttings[seen]]
        canvas.images(
            Coded(self._sheets, self._sheet[cuttings]),
            x,
            y,
            abs(width),
            pieces.tints[0] if len(pieces.tints) == 1 else pieces.tints[seen],
            height=abs(height),
            frame=self._frame[cuttings],
            angle=angle[seen],
            flip_x=width < 0,
            flip_y=height < 0,
        )


def _shown_at(milliseconds: float, cycles: Mapping[int, Cycle], count: int) -> NDArray[Any]:
    """For each picture, the one that is shown in its place."""
    shown = np.arange(count, dtype=np.int32)
    now = max(milliseconds, 0) + 1e-6  # Or a frame could start a tick late.
    for number, cycle in cycles.items():
        left = now % sum(cycle.milliseconds) if all(cycle.milliseconds) else now
        for frame, length in zip(cycle.frames, cycle.milliseconds, strict=True):
            shown[number] = frame
            if not length or (left := left - length) < 0:
                break
    return shown


def _columns(count: int, width: int, height: int) -> int:
    """How many side by side make a sheet about square."""
    return min(max(round(math.sqrt(count * int(height) / int(width))), 1), count)


def _sized(pixels: NDArray[np.uint8], size: NDArray[Any]) -> NDArray[np.uint8]:
    from PIL import Image  # Slow to import, and most maps have no picture.

    return np.asarray(Image.fromarray(pixels).resize((int(size[0]), int(size[1]))))


def _sheet_of(images: NDArray[np.uint8], across: int = 0) -> Sheet:
    count, height, width, _ = images.shape
    down = -(-count // (across := across or _columns(count, width, height)))
    cells = np.zeros((down * across, height, width, 4), np.uint8)
    cells[:count] = images
    pixels = cells.reshape(down, across, height, width, 4).swapaxes(1, 2)
    pixels = _frozen(pixels.reshape(down * height, across * width, 4))
    return Sheet(pixels, cell=(width, height), crisp=True)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The view need not look at a read-only array to know that it has not changed."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy
