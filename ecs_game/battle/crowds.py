"""The standard look from far away, where each of a great many units and splats is one dot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Floats, World, compiled
from ecs_game.battle.colours import membership_colours
from ecs_game.battle.splats import REACH, splat_dots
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
from ecs_game.drawing.colours import as_words

_SPARK_PIXELS = 5.0
"""A splat that never reaches this far on the screen is a spark: one dot in place of ten."""
_SPARK_COLOURS = splat_dots(np.linspace(0, 1, 32)).colour.view(np.uint32).ravel()
_FEWEST = 5000
_TRANSPARENT = "#00000000"

Words = NDArray[np.uint32]
"""Colours, each as one number."""


class Crowd(NamedTuple):
    """Masks of the rows that are mere dots."""

    units: Bools
    sparks: Bools


def dot_radius(canvas: Canvas) -> float:
    """No unit is drawn smaller: 1.5 pixels, or down to 1 from very far away."""
    return min(max(canvas.scale, 1.0), 1.5) / canvas.scale


def find_crowd(world: World, canvas: Canvas, replaced: Sequence[type]) -> Crowd | None:
    """None unless there are enough plain units for it to matter."""
    special = [Appearance, Dead, Neutral, Splat, *replaced]
    units = world.mask(Position, FactionMember, without=special)
    if len(world.rows(Body)):
        large = world.column(Body.radius) > 1.5 * dot_radius(canvas)
        units = units & ~(world.mask(Body) & large)
    if np.count_nonzero(units) < max(_FEWEST, len(units) // 4):
        return None
    sparks = world.mask(Position, Splat, Timer, without=replaced).copy()
    new = _from_first(sparks)
    sparks[new] &= world.column(Splat.scale)[new] < _SPARK_PIXELS / REACH / canvas.scale
    return Crowd(units, sparks)


def draw_crowd(world: World, canvas: Canvas, crowd: Crowd) -> None:
    """Whole columns, with the other rows transparent: that is quicker than picking any out."""
    factions = world.column(FactionMember.factions)
    palette = as_words((_TRANSPARENT, *membership_colours(factions.values, side=0)[1:]))
    words = _colour_units(crowd.units, factions.codes, palette)
    new = _from_first(crowd.sparks)
    _colour_sparks(crowd.sparks[new], world.column(Timer.progress)[new], _SPARK_COLOURS, words[new])
    x, y = world.column(Position.x).view(), world.column(Position.y).view()
    for array in (x, y, words):
        array.flags.writeable = False  # Which spares the canvas from copying it.
    canvas.shapes(x, y, dot_radius(canvas), words.view(np.uint8).reshape(-1, 4))


def _from_first(splats: Bools) -> slice:
    """Splats are among the newest rows, so starting at the first skips most of a column."""
    first = int(splats.argmax())
    return slice(first if splats[first] else len(splats), None)


@compiled
def _colour_units(units: Bools, codes: NDArray[Any], palette: Words) -> Words:
    """Rows outside the crowd get code 0 by multiplying, as a branch would often be mispredicted."""
    words = np.empty(len(units), np.uint32)
    last: Any = np.uint32(len(palette) - 1)
    for row in range(len(units)):
        words[row] = palette[min(last, np.uint32(codes[row] * units[row]))]
    return words


@compiled
def _colour_sparks(sparks: Bools, progress: Floats, fading: Words, words: Words) -> None:
    for row in range(len(sparks)):
        if sparks[row] and 0 <= progress[row] <= 1:
            words[row] = fading[np.uint32(progress[row] * (len(fading) - 1))]
