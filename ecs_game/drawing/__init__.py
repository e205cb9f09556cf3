"""How a world looks, as plain arrays: no window, no OpenGL, and no import of pyglet."""

from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import faction_colour
from ecs_game.drawing.controls import Controls
from ecs_game.drawing.declarations import Backdrop, Layer, Look, Status
from ecs_game.drawing.marks import Lines, Rectangles, Shapes, Texts
from ecs_game.drawing.painting import paint
from ecs_game.drawing.splats import splat_dots

__all__ = [
    "Backdrop",
    "Canvas",
    "Controls",
    "Layer",
    "Lines",
    "Look",
    "Rectangles",
    "Shapes",
    "Status",
    "Texts",
    "faction_colour",
    "paint",
    "splat_dots",
]
