"""How a world looks and sounds, as plain data: no window, no OpenGL, and no import of pyglet."""

import importlib
from typing import TYPE_CHECKING

from ecs_game.drawing.assets import Assets
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.controls import Controls
from ecs_game.drawing.declarations import Backdrop, GameWindow, Layer, Look, Status
from ecs_game.drawing.fonts import Font
from ecs_game.drawing.map_picture import MapPicture
from ecs_game.drawing.marks import Grids, Images, Lines, Rectangles, Shapes, Texts
from ecs_game.drawing.network_layout import node_places
from ecs_game.drawing.painting import paint
from ecs_game.drawing.sheets import Sheet
from ecs_game.drawing.sliders import Slider
from ecs_game.drawing.sounds import Sound

if TYPE_CHECKING:
    from ecs_game.battle.colours import faction_colour
    from ecs_game.battle.splats import splat_dots
else:

    def __getattr__(name: str) -> object:
        # Released here. They are the battle's, which imports this package, so they come on demand.
        if home := {"faction_colour": "colours", "splat_dots": "splats"}.get(name):
            return getattr(importlib.import_module(f"ecs_game.battle.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Assets",
    "Backdrop",
    "Canvas",
    "Controls",
    "Font",
    "GameWindow",
    "Grids",
    "Images",
    "Layer",
    "Lines",
    "Look",
    "MapPicture",
    "Rectangles",
    "Shapes",
    "Sheet",
    "Slider",
    "Sound",
    "Status",
    "Texts",
    "faction_colour",
    "node_places",
    "paint",
    "splat_dots",
]
