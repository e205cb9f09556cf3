"""Drawing the ground and the forest, which go on beyond the map to fill any window."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import World
from ecs_game.components import Terrain
from ecs_game.demos.defence.ground import BRIDGE, FOREST, MARSH, ROAD, WATER
from ecs_game.demos.defence.looks import THINGS
from ecs_game.drawing import Canvas, Layer

GROUND, GRASS = "art/ground.png", "#6fae4e"
_BEYOND = 7
"""Cells."""
_VARIANTS, _TUFTS = 4, 7
_RIPPLES_A_SECOND = 1.5


def draw(world: World, canvas: Canvas) -> None:
    if Terrain not in world:
        return
    terrain = world[Terrain]
    colours = np.pad(np.array(terrain.palette)[terrain.paint], _BEYOND, "edge")
    luck = np.random.default_rng(0).integers(0, 16, colours.shape)
    _scatter(canvas, (luck < _TUFTS) & (colours == ""), luck, 0.5)
    ripple = int(canvas.tick / canvas.hz * _RIPPLES_A_SECOND)
    for row, kinds in enumerate([[MARSH], [ROAD, BRIDGE], [WATER, BRIDGE]]):
        variants = 1 + _VARIANTS * row + (luck[1:, 1:] + ripple * (WATER in kinds)) % _VARIANTS
        bits = _corners(np.isin(colours, kinds))
        _scatter(canvas, bits > 0, 16 * variants + bits, 1)
    _draw_forest(canvas, colours == FOREST, luck, terrain)


def _scatter(canvas: Canvas, wanted: NDArray[Any], frames: NDArray[Any], shift: float) -> None:
    """Most cells have none, so without a graphics card this is far quicker than `canvas.tiles`."""
    row, column = np.nonzero(wanted)
    x, y = column + shift - _BEYOND, row + shift - _BEYOND
    canvas.images(GROUND, x, y, 1, frame=frames[wanted])


def _corners(cells: NDArray[Any]) -> NDArray[Any]:
    """For the tile between each four cells, a bit for each of them that is set."""
    bits: NDArray[Any] = (
        cells[:-1, :-1] + 2 * cells[:-1, 1:] + 4 * cells[1:, :-1] + 8 * cells[1:, 1:]
    )
    return bits


def _draw_forest(
    canvas: Canvas, forest: NDArray[Any], luck: NDArray[Any], terrain: Terrain
) -> None:
    row, column = np.nonzero(forest)
    luck = luck[forest]
    x, y = column - _BEYOND + 0.3 + luck % 4 / 8, row - _BEYOND + 0.125 + luck // 4 / 8
    in_front = y < 1
    y[in_front] -= 0.6  # Or their crowns would hide the lowest row of the field.
    # The further from the map, the darker.
    outside = np.maximum(np.maximum(-x, x - terrain.width), np.maximum(-y, y - terrain.height))
    light = np.clip(235 - 28 * outside, 90, 255).round()
    shade, kinds = np.column_stack([light] * 3), np.where(luck % 3, "pine", "oak")
    seen = canvas.visible(x, y, 2)
    for some, layer in ((seen & ~in_front, Layer.UNITS - 1), (seen & in_front, Layer.UNITS + 1)):
        canvas.layer = layer
        canvas.images(THINGS, x[some], y[some], 3, shade[some], animation=kinds[some], by_y=True)
