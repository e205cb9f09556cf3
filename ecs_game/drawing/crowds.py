"""The standard look from far away, where each of a great many units is one dot."""

import numpy as np

from ecs_game import Bools, World
from ecs_game.components import Appearance, Body, Dead, FactionMember, Neutral, Position
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import membership_colours, pick

DOT_PIXELS = 1.0
"""Nothing has a smaller radius on the screen, however far the view is zoomed out."""
_FEWEST = 5000


def find_crowd(world: World, canvas: Canvas, shown: Bools) -> Bools | None:
    """The rows that are mere dots in their faction's colour, if there are enough to matter."""
    crowd = shown & world.mask(FactionMember, without=[Appearance, Dead, Neutral])
    if len(world.rows(Body)):
        crowd &= ~world.mask(Body) | (world.column(Body.radius) < 1.5 * DOT_PIXELS / canvas.scale)
    return crowd if np.count_nonzero(crowd) >= max(_FEWEST, len(crowd) // 4) else None


def draw_crowd(world: World, canvas: Canvas, crowd: Bools) -> None:
    """Whole columns, with the other rows transparent: that is quicker than picking any out."""
    factions = world.column(FactionMember.factions)
    colour = pick(membership_colours(factions.values, side=0), factions.codes)
    words = colour.view(np.uint32).ravel()
    words *= crowd
    x, y = world.column(Position.x), world.column(Position.y)
    canvas.shapes(x, y, DOT_PIXELS / canvas.scale, colour)
