"""How far a world's looks reach, for a world that does not say how large it is."""

import numpy as np

from ecs_game import Floats, World
from ecs_game.drawing import paint
from ecs_game.drawing.marks import Grids, Images, Lines, Marks, Rectangles, Shapes


def corners_drawn(world: World) -> Floats:
    """Points, one to a row, between which lies everything that is drawn in the world."""
    try:
        marks = paint(world).marks
    except Exception:  # The frame that follows will meet it again, and report it.
        marks = []
    return np.concatenate([np.zeros((0, 2)), *(p for each in marks for p in _corners(each))])


def _corners(marks: Marks) -> list[Floats]:
    points = np.column_stack([marks.x, marks.y])
    if isinstance(marks, Shapes):
        return [points - marks.radius[:, None], points + marks.radius[:, None]]
    if isinstance(marks, Images):
        half = np.maximum(marks.width, marks.height)[:, None] / 2
        return [points - half, points + half]
    if isinstance(marks, Rectangles | Grids):
        return [points, points + np.column_stack([marks.width, marks.height])]
    if isinstance(marks, Lines):
        return [points, np.column_stack([marks.to_x, marks.to_y])]
    return [points]
