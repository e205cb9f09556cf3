"""Drawing the map: its tiles, and over them one image of its cells' colours."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import World
from ecs_game.components import Terrain
from ecs_game.drawing import Backdrop, Canvas, Look, MapPicture

_NOTHING = "#00000000"
_BY_KIND = "#77808f", "#2b527d", "#3b4350", "#1c2430", "#4a412c", "#7a5a34"
"""Wall, moat, road, open ground, rough ground and barrier."""


class MapLook:
    def __init__(self) -> None:
        self._stamp = -1
        self._picture: MapPicture | None = None

    def draw(self, world: World, canvas: Canvas) -> None:
        if Terrain not in world or any(Terrain in look.replaces for look in world.declared(Look)):
            return
        terrain = world[Terrain]
        tiles = terrain.tiles
        if terrain.stamp != self._stamp:
            self._stamp, self._paint = terrain.stamp, _paint(terrain)
            self._paint.flags.writeable = False  # So the view need not look for changes.
            if not (self._picture and self._picture.tiles is tiles):
                self._picture = MapPicture(tiles) if tiles else None
        if self._picture:
            self._picture.draw(canvas, terrain.cell, background=not world.declared(Backdrop))
        palette = [_NOTHING, _NOTHING, *terrain.palette[2:], *_BY_KIND]
        canvas.grid(self._paint, cell=terrain.cell, palette=palette)


def _paint(terrain: Terrain) -> NDArray[Any]:
    cost, paint = terrain.cost, terrain.paint
    by_cost = np.select([terrain.blocks_shots, cost == math.inf, cost < 1, cost == 1], range(4), 4)
    for x, y in terrain.barriers:
        by_cost[y, x] = len(_BY_KIND) - 1
    unpainted = paint == 1 if terrain.tiles else paint <= 1
    return np.where(unpainted, len(terrain.palette) + by_cost, paint)
