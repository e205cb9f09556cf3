"""Soldiers from above: shoulders, a helmet, and a spear and shield or a bow. And their arrows."""

import numpy as np
from PIL import ImageColor

from ecs_game import Floats, Ints, World
from ecs_game.components import (
    Activity,
    Barrier,
    FactionMember,
    Fighter,
    Position,
    Shape,
    Velocity,
    Weapon,
)
from ecs_game.drawing import Canvas, Layer, faction_colour

_ARMS_FROM = 8.0
"""Pixels to a metre."""
_BOW_RANGE = 4.0
_THRUST_SECONDS, _FLIGHT_SECONDS = 0.3, 0.7
_SHADOW, _STEEL, _WOOD = "#0d141c", "#d5dae0", "#e0c48c"


def draw_soldiers(world: World, canvas: Canvas) -> None:
    x, y = world.column(Position.x), world.column(Position.y)
    rows = (world.mask(Fighter, without=[Barrier]) & canvas.visible(x, y, 2)).nonzero()[0]
    x, y, (dx, dy), coats = x[rows], y[rows], _facing(world, rows), _coats(world, rows)
    canvas.shapes(x + 0.2, y - 0.15, 0.56, _SHADOW, opacity=0.5)
    if canvas.scale < _ARMS_FROM:
        canvas.shapes(x, y, max(0.48, 1.2 / canvas.scale), coats)
        canvas.shapes(x + 0.1 * dx, y + 0.1 * dy, 0.14, _STEEL, opacity=0.55)
    else:
        canvas.lines(x + 0.2 * dy, y - 0.2 * dx, x - 0.2 * dy, y + 0.2 * dx, coats, width=0.62)
        bows = world.column(Weapon.range)[rows] > _BOW_RANGE
        _draw_bows(canvas, *(each[bows] for each in (x, y, dx, dy)))
        thrust = np.clip(1 - _since_acting(world, canvas, rows) / _THRUST_SECONDS, 0, 1)
        _draw_spears(canvas, *(each[~bows] for each in (x, y, dx, dy, thrust)))
        shield_x, shield_y = x + 0.3 * dx - 0.3 * dy, y + 0.3 * dy + 0.3 * dx
        canvas.shapes(shield_x[~bows], shield_y[~bows], 0.26, coats[~bows], rim=0.8)
        canvas.shapes(x + 0.03 * dx, y + 0.03 * dy, 0.2, _STEEL, rim=0.7)
    canvas.layer = Layer.EFFECTS
    _draw_arrows(world, canvas)


def _draw_spears(
    canvas: Canvas, x: Floats, y: Floats, dx: Floats, dy: Floats, thrust: Floats
) -> None:
    reach = 0.8 + 0.7 * thrust
    x, y = x + 0.4 * dy + reach * dx, y - 0.4 * dx + reach * dy
    canvas.lines(x - 1.2 * dx, y - 1.2 * dy, x, y, "#8a6a3c", width=0.06)
    canvas.shapes(x, y, 0.12, _STEEL, shape=Shape.TRIANGLE, angle=np.arctan2(dy, dx))


def _draw_bows(canvas: Canvas, x: Floats, y: Floats, dx: Floats, dy: Floats) -> None:
    for side in 0.5, -0.5:
        end_x, end_y = x + 0.4 * dx + side * dy, y + 0.4 * dy - side * dx
        canvas.lines(x + 0.7 * dx, y + 0.7 * dy, end_x, end_y, _WOOD, width=0.09)


def _draw_arrows(world: World, canvas: Canvas) -> None:
    rows = world.rows(Fighter, Weapon)
    rows = rows[world.column(Weapon.range)[rows] > _BOW_RANGE]
    flown = _since_acting(world, canvas, rows) / _FLIGHT_SECONDS
    rows, flown = rows[flown < 1], flown[flown < 1].clip(0)
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    dx, dy = world.column(Activity.aim_x)[rows] - x, world.column(Activity.aim_y)[rows] - y
    length = np.hypot(dx, dy) + 1e-9

    def at(behind: float) -> tuple[Floats, Floats]:
        share = np.maximum(flown - behind / length, 0)
        return x + dx * share, y + dy * share + 0.3 * length * share * (1 - share)

    canvas.lines(*at(4), *at(0), "#fff3cf", width=0.08, opacity=0.25)
    canvas.lines(*at(1.2), *at(0), "#fff3cf", width=0.08)


def _since_acting(world: World, canvas: Canvas, rows: Ints) -> Floats:
    acted_at = world.column(Activity.acted_at)[rows]
    return np.where(acted_at >= 0, (canvas.tick - acted_at) / world.hz, np.inf)


def _facing(world: World, rows: Ints) -> tuple[Floats, Floats]:
    """The way that each is going, or else where it last aimed, or else west."""
    dx, dy = world.column(Velocity.x)[rows], world.column(Velocity.y)[rows]
    still, has_aimed = (dx == 0) & (dy == 0), world.column(Activity.acted_at)[rows] >= 0
    aim_x = world.column(Activity.aim_x)[rows] - world.column(Position.x)[rows]
    aim_y = world.column(Activity.aim_y)[rows] - world.column(Position.y)[rows]
    angle = np.where(
        still, np.where(has_aimed, np.arctan2(aim_y, aim_x), np.pi), np.arctan2(dy, dx)
    )
    return np.cos(angle), np.sin(angle)


def _coats(world: World, rows: Ints) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
    """Each its faction's colour, a little lighter or darker, so that a crowd is not one blot."""
    factions = world.column(FactionMember.factions)
    names = [faction_colour(world, each[0]) if each else "silver" for each in factions.values]
    colours = np.array([ImageColor.getrgb(name) for name in names])
    tone = 0.68 + 0.37 * (world.entities(rows) * 0.618034 % 1)
    coats = colours.take(factions.codes[rows], axis=0, mode="clip") * tone[:, None]
    return np.asarray(coats.clip(0, 255), np.uint8)
