"""Walls, towers, roofs and trees, seen from above and lit from the north-west."""

import functools
import math
from typing import Any

import numpy as np
from PIL import ImageColor

from ecs_game import Bools, World
from ecs_game.components import Barrier, Health, Position, Terrain
from ecs_game.drawing import Canvas

_STONE, _MORTAR, _WALK = "#c9c3b2", "#4d4a45", "#8f8b80"
_TIMBER, _IRON, _GOLD = "#94703f", "#2d2a28", "#f0c95a"
_SLATE, _TILES, _LEAVES = "#44669b", ("#a8683f", "#b08a4c", "#96593f"), ("#35602f", "#4a6d2c")


class Mason:
    """Gathers rounded boxes and then lines, so that each sort is one call on a canvas."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(1)
        self._boxes: list[tuple[float, ...]] = []
        self._lines: list[tuple[float, ...]] = []

    def draw(self, canvas: Canvas) -> None:
        (x, y, width, height, rounding), colours = self._box_arrays
        canvas.rectangles(x, y, width, height, colours, rounding=rounding)
        (x, y, to_x, to_y, width), colours = self._line_arrays
        canvas.lines(x, y, to_x, to_y, colours, width=width)

    def walls(self, cells: Bools, side: float) -> None:
        places, around, half = np.argwhere(cells).tolist(), np.pad(cells, 1), side / 2
        for row, column in places:
            self._box(column * side - 0.1, row * side - 0.1, side + 0.2, side + 0.2, _MORTAR)
        for row, column in places:
            for dx, dy in (0, 0), (0, half), (half, 0), (half, half):
                x, y = column * side + dx, row * side + dy
                self._box(x, y, half * 0.95, half * 0.95, _WALK, self._tone(0.06))
        for row, column in places:
            for dx, dy in (1, 0), (-1, 0), (0, 1), (0, -1):
                if not around[row + 1 + dy, column + 1 + dx]:
                    x, y = (column + 0.5 + dx * 0.34) * side, (row + 0.5 + dy * 0.34) * side
                    self._merlon(x, y, 0.7 if dx else side * 0.6, 0.7 if dy else side * 0.6)

    def tower(self, x: float, y: float, radius: float) -> None:
        self._disc(x, y, radius + 0.15, _MORTAR)
        self._disc(x, y, radius, _WALK)
        for angle in np.linspace(0, math.tau, round(radius * 3.4), endpoint=False):
            at_x, at_y = (
                x + (radius - 0.45) * math.cos(angle),
                y + (radius - 0.45) * math.sin(angle),
            )
            self._disc(at_x + 0.15, at_y - 0.12, 0.5, _MORTAR)
            self._disc(at_x, at_y, 0.5, _STONE, self._tone(0.05))
        roof = radius - 1.25
        self._disc(x + 0.3, y - 0.25, roof + 0.15, _MORTAR, 0.9)
        for angle in np.linspace(0, math.tau, 56, endpoint=False):
            light = 1 + 0.4 * math.cos(angle - 2.4) + self._rng.uniform(-0.03, 0.03)
            self._line(x, y, angle, roof * 0.1, roof * 0.94, roof * 0.13, _SLATE, light)
        self._line(x, y, 0, 0, 0.01, 0.6, _GOLD)

    def house(self, x: float, y: float, width: float, height: float) -> None:
        self._roof(x, y, width, height, _TILES[self._rng.integers(len(_TILES))])
        self._merlon(x + width * 0.7, y + height * 0.7, 0.8, 0.8)

    def keep(self, x: float, y: float, width: float, height: float) -> None:
        self._box(x - 0.15, y - 0.15, width + 0.3, height + 0.3, _MORTAR)
        self._box(x, y, width, height, _WALK, 1.1)
        for along in np.arange(1, width, 2):
            for edge in y + 0.35, y + height - 0.35:
                self._merlon(x + along, edge, 1.2, 0.7)
        for along in np.arange(1, height, 2):
            for edge in x + 0.35, x + width - 0.35:
                self._merlon(edge, y + along, 0.7, 1.2)
        self._roof(x + 2.4, y + 2.4, width - 4.8, height - 4.8, _SLATE)
        for dx, dy in (0, 0), (0, 1), (1, 0), (1, 1):
            self.tower(x + 1.2 + dx * (width - 2.4), y + 1.2 + dy * (height - 2.4), 2.7)

    def bridge(self, x: float, y: float, width: float, height: float, across: bool) -> None:
        self._box(x, y, width, height, _IRON, 1.4)
        for along in np.arange(0, (width if across else height) - 0.1, 2 / 3):
            if across:
                self._box(x + along, y, 0.58, height, _TIMBER, self._tone(0.12))
            else:
                self._box(x, y + along, width, 0.58, _TIMBER, self._tone(0.12))
        for side in 0, 1:
            if across:
                self._box(x - 0.3, y + side * height - 0.25, width + 0.6, 0.5, _TIMBER, 0.6)
            else:
                self._box(x + side * width - 0.25, y - 0.3, 0.5, height + 0.6, _TIMBER, 0.6)

    def tree(self, x: float, y: float) -> None:
        leaves, size = _LEAVES[self._rng.integers(len(_LEAVES))], self._rng.uniform(1.0, 1.45)
        for lift, light, spread, count in (
            (0, 0.68, 1, 7),
            (0.25, 0.95, 0.7, 6),
            (0.55, 1.25, 0.4, 4),
        ):
            for angle in np.arange(count) * math.tau / count + self._rng.random():
                dx, dy = spread * math.cos(angle) - lift, spread * math.sin(angle) + lift
                radius = size * (0.2 + spread * 0.65) * self._tone(0.2)
                self._disc(x + dx * size, y + dy * size, radius, leaves, light * self._tone(0.05))

    def _roof(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        self._box(x - 0.15, y - 0.15, width + 0.3, height + 0.3, colour, 0.4)
        short = min(width, height)
        rows = 2 * round(short / 1.3)
        for row in range(rows):
            start, is_far_half = short * row / rows, row >= rows // 2
            light = (1.15 if is_far_half == (width >= height) else 0.75) * self._tone(0.04)
            if width >= height:
                self._box(x, y + start, width, short / rows - 0.06, colour, light)
            else:
                self._box(x + start, y, short / rows - 0.06, height, colour, light)

    def _merlon(self, x: float, y: float, width: float, height: float) -> None:
        left, low = x - width / 2, y - height / 2
        self._box(left + 0.18, low - 0.15, width, height, _MORTAR)
        self._box(left, low, width, height, _STONE, self._tone(0.05))

    def _disc(self, x: float, y: float, radius: float, colour: str, light: float = 1) -> None:
        square = x - radius, y - radius, 2 * radius, 2 * radius
        self._boxes.append((*square, radius, *_lit(colour, light)))

    def _box(
        self, x: float, y: float, width: float, height: float, colour: str, light: float = 1
    ) -> None:
        self._boxes.append((x, y, width, height, 0, *_lit(colour, light)))

    def _line(
        self,
        x: float,
        y: float,
        angle: float,
        start: float,
        end: float,
        width: float,
        colour: str,
        light: float = 1,
    ) -> None:
        dx, dy = math.cos(angle), math.sin(angle)
        ends = x + dx * start, y + dy * start, x + dx * end, y + dy * end
        self._lines.append((*ends, width, *_lit(colour, light)))

    def _tone(self, spread: float) -> float:
        return self._rng.uniform(1 - spread, 1 + spread)

    @functools.cached_property
    def _box_arrays(self) -> tuple[Any, Any]:
        return _split(self._boxes)

    @functools.cached_property
    def _line_arrays(self) -> tuple[Any, Any]:
        return _split(self._lines)


def draw_gates(world: World, canvas: Canvas) -> None:
    """Each cell of a gate is baulks of timber, which shrink and darken as it is hacked."""
    if Terrain not in world:
        return
    rows, side = world.rows(Barrier, Position, Health), world[Terrain].cell
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    whole = world.column(Health.current)[rows] / world.column(Health.maximum)[rows]
    canvas.rectangles(x - side / 2, y - side / 2, side, side, _IRON, opacity=0.3 + 0.7 * whole)
    colour = np.outer(0.55 + 0.45 * whole, _lit(_TIMBER, 0.95)).astype(np.uint8)
    for index in range(3):
        length = side * np.clip(whole * 2 + 0.3 - 0.35 * (index * 2 % 3), 0.15, 0.94)
        left = x + side * (index / 3 - 0.48)
        canvas.rectangles(left, y - length / 2, side * 0.29, length, colour, rounding=0.1)


def _lit(colour: str, light: float) -> list[float]:
    return [min(channel * light, 255) for channel in ImageColor.getrgb(colour)]


def _split(marks: list[tuple[float, ...]]) -> tuple[Any, Any]:
    """Five rows of numbers, and the colours."""
    table = np.array(marks).reshape(-1, 8)
    return table[:, :5].T.copy(), table[:, 5:].astype(np.uint8)
