"""The standard look from far away, where each of a great many units and splats is one dot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Floats, World, compiled
from ecs_game.components import (
    Appearance,
    Body,
    Dead,
    FactionMember,
    Neutral,
    Position,
    Splat,
    Timer,
)
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import as_words, membership_colours
from ecs_game.drawing.splats import REACH, splat_dots

DOT_PIXELS = 1.0
"""No unit has a smaller radius on the screen, however far the view is zoomed out."""
_SPARK_PIXELS = 5.0
"""A splat that never reaches this far on the screen is a spark: one dot in place of ten."""
_SPARK_COLOURS = splat_dots(np.linspace(0, 1, 32)).colour.view(np.uint32).ravel()
_FEWEST = 5000


class Crowd(NamedTuple):
    """Masks of the rows that are mere dots."""

    units: Bools
    sparks: Bools


def find_crowd(world: World, canvas: Canvas, replaced: Sequence[type]) -> Crowd | None:
    """None unless there are enough plain units for it to matter."""
    special = [Appearance, Dead, Neutral, Splat, *replaced]
    units = world.mask(Position, FactionMember, without=special)
    if len(world.rows(Body)):
        units = units & ~_larger(world.mask(Body), world.column(Body.radius), 1.5 / canvas.scale)
    if np.count_nonzero(units) < max(_FEWEST, len(units) // 4):
        return None
    splats = world.mask(Position, Splat, Timer, without=replaced)
    large = _larger(splats, world.column(Splat.scale), _SPARK_PIXELS / REACH / canvas.scale)
    return Crowd(units, splats & ~large)


def draw_crowd(world: World, canvas: Canvas, crowd: Crowd) -> None:
    """Whole columns, with the other rows transparent: that is quicker than picking any out."""
    factions = world.column(FactionMember.factions)
    palette = as_words(membership_colours(factions.values, side=0))
    progress = world.column(Timer.progress)
    words = _colour_dots(
        crowd.units, factions.codes, palette, crowd.sparks, progress, _SPARK_COLOURS
    )
    x, y = world.column(Position.x).view(), world.column(Position.y).view()
    for array in (x, y, words):
        array.flags.writeable = False  # Which spares the canvas from copying it.
    canvas.shapes(x, y, DOT_PIXELS / canvas.scale, words.view(np.uint8).reshape(-1, 4))


def _larger(mask: Bools, column: Floats, limit: float) -> Bools:
    # Splats are the newest rows, so starting at the first saves reading most of a column.
    larger = mask.copy()
    if mask.any():
        start = mask.argmax()
        larger[start:] &= column[start:] > limit
    return larger


@compiled
def _colour_dots(
    units: Bools,
    codes: NDArray[Any],
    palette: NDArray[np.uint32],
    sparks: Bools,
    progress: Floats,
    fading: NDArray[np.uint32],
) -> NDArray[np.uint32]:
    words = np.empty(len(units), np.uint32)
    for row in range(len(units)):
        words[row] = palette[min(max(codes[row], 0), len(palette) - 1)] * units[row]
    for row in range(len(sparks)):
        if sparks[row] and 0 <= progress[row] <= 1:
            words[row] = fading[int(progress[row] * (len(fading) - 1))]
    return words
