"""Drawing the map: its tiles, and over them one image of its cells' colours."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import World
from ecs_game.components import Terrain, Tiles
from ecs_game.drawing import Canvas, Look, Sheet

_NOTHING = "#00000000"
_BY_KIND = "#77808f", "#2b527d", "#3b4350", "#1c2430", "#4a412c", "#7a5a34"
"""Wall, moat, road, open ground, rough ground and barrier."""


class MapLook:
    def __init__(self) -> None:
        self._stamp = -1
        self._tiles: Tiles | None = None
        self._layers: list[NDArray[Any]] = []

    def draw(self, world: World, canvas: Canvas) -> None:
        if Terrain not in world or any(Terrain in look.replaces for look in world.declared(Look)):
            return
        terrain = world[Terrain]
        if terrain.stamp != self._stamp:
            self._stamp, self._paint = terrain.stamp, _frozen(_paint(terrain))
            self._take_tiles(terrain.tiles)
        for layer in self._layers:
            canvas.tiles(layer, self._sheet, cell=terrain.cell)
        palette = [_NOTHING, _NOTHING, *terrain.palette[2:], *_BY_KIND]
        canvas.grid(self._paint, cell=terrain.cell, palette=palette)

    def _take_tiles(self, tiles: Tiles | None) -> None:
        if tiles is self._tiles:
            return
        self._tiles, self._layers = tiles, [_frozen(each) for each in tiles.layers] if tiles else []
        if tiles:
            count, height, width, _ = tiles.images.shape
            across = math.isqrt(count - 1) + 1
            square = np.zeros((across * across, height, width, 4), np.uint8)
            square[:count] = tiles.images
            pixels = square.reshape(across, across, height, width, 4).swapaxes(1, 2)
            pixels = _frozen(pixels.reshape(across * height, across * width, 4))
            self._sheet = Sheet(pixels, cell=(width, height), crisp=True)


def _paint(terrain: Terrain) -> NDArray[Any]:
    cost, paint = terrain.cost, terrain.paint
    by_cost = np.select([terrain.blocks_shots, cost == math.inf, cost < 1, cost == 1], range(4), 4)
    for x, y in terrain.barriers:
        by_cost[y, x] = len(_BY_KIND) - 1
    unpainted = paint == 1 if terrain.tiles else paint <= 1
    return np.where(unpainted, len(terrain.palette) + by_cost, paint)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The view need not look at a read-only array to know that it has not changed."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy
