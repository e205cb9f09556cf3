"""The window's overlays: help, the inspector, the systems' times and the timeline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ecs_game import World
from ecs_game.components import Position, Shape
from ecs_game.drawing import Canvas
from ecs_game.view.debugger.inspector import describe
from ecs_game.view.rendering.camera import STATUS_HEIGHT, Camera
from ecs_game.view.rendering.lettering import shortened, width_of

PANEL, BRIGHT, DIM, ACCENT = "#0a0d12eb", "#e8edf4", "#8f9bad", "#ffd166"
TEXT_SIZE = 13
TIMELINE_HEIGHT = 30
_ROW, _PADDING, _MARGIN = 18, 14, 14
_TIMELINE_INSET = 90


class Row(NamedTuple):
    name: str
    value: str = ""
    heading: bool = False
    share: float = 0.0
    """How much of the row a bar behind it fills."""


def draw_help(screen: Canvas, sections: dict[str, Sequence[tuple[str, str]]]) -> None:
    rows = []
    for heading, listed in sections.items():
        if listed:
            rows += [Row(heading, heading=True), *(Row(*each) for each in listed), Row("")]
    names = max(width_of(row.name, TEXT_SIZE) for row in rows) + 24
    values = max(width_of(row.value, TEXT_SIZE) for row in rows)
    width = min(names + values + 2 * _PADDING + 1, screen.width - 2 * _MARGIN)
    top = (screen.height + STATUS_HEIGHT + len(rows) * _ROW) / 2
    _draw_table(screen, rows[:-1], (screen.width - width) / 2, top, width, names, (BRIGHT, DIM))


def draw_centred_note(screen: Canvas, text: str) -> None:
    x, y, width = screen.width / 2, screen.height / 2, width_of(text, 16) + 4 * _PADDING
    screen.rectangles(x - width / 2, y - 26, width, 52, PANEL, rounding=10)
    screen.text(text, x, y, 16, BRIGHT)


def draw_inspector(screen: Canvas, camera: Camera, world: World, entity: int, taken: int) -> None:
    """At the right side, of which `taken` pixels are another panel's."""
    present = entity in world
    rows = [Row(f"Entity {entity}", "" if present else "gone", heading=True)]
    for name, fields in describe(world, entity) if present else ():
        rows += [Row(name, heading=True), *(Row(f"   {field}", value) for field, value in fields)]
    if world.has(entity, Position):
        position = world.get(entity, Position)
        x, y = camera.to_screen(position.x, position.y)
        screen.shapes(x, y, min(max(camera.scale, 10), 24), ACCENT, shape=Shape.RING)
    # In as many columns as it takes, so that the last component is not lost below the edge.
    width, height = 270, max(_rows_that_fit(screen.height - _MARGIN), 1)
    columns = [rows[start : start + height] for start in range(0, len(rows), height)]
    for index, column in enumerate(columns):
        left = max(screen.width - taken - len(columns) * (width + _MARGIN), _MARGIN)
        left += index * (width + _MARGIN)
        _draw_table(screen, column, left, screen.height - _MARGIN, width, 120)


def draw_timings(screen: Canvas, systems: dict[str, float], frame: float) -> None:
    tick = sum(systems.values())
    rows = [Row("A tick", f"{1000 * tick:.2f} ms", heading=True)]
    for name, seconds in systems.items():
        rows.append(Row(name, f"{1000 * seconds:.2f}", share=seconds / tick if tick else 0))
    rows.append(Row("Drawing a frame", f"{1000 * frame:.2f} ms", heading=True))
    _draw_table(screen, rows, _MARGIN, screen.height - _MARGIN, 300, 195)


def draw_timeline(screen: Canvas, first: int, now: int, last: int, problem: str) -> None:
    y, length = STATUS_HEIGHT + TIMELINE_HEIGHT / 2, screen.width - 2 * _TIMELINE_INSET
    screen.rectangles(0, STATUS_HEIGHT, screen.width, TIMELINE_HEIGHT, PANEL)
    if problem:
        screen.text(f"No history: {problem}", _MARGIN, y, TEXT_SIZE, DIM, align="left")
        return
    x = _TIMELINE_INSET + length * ((now - first) / (last - first) if last > first else 1)
    ends = [_TIMELINE_INSET + length, x]
    screen.lines(_TIMELINE_INSET, y, ends, y, ["#39424f", ACCENT], width=4)
    screen.shapes(x, y, 7, BRIGHT)
    screen.text(f"{first:,}", _TIMELINE_INSET - 16, y, TEXT_SIZE, DIM, align="right")
    screen.text(f"{last:,}", _TIMELINE_INSET + length + 16, y, TEXT_SIZE, DIM, align="left")


def draw_box(screen: Canvas, start: tuple[float, float], end: tuple[float, float]) -> None:
    (left, right), (bottom, top) = map(sorted, zip(start, end, strict=True))
    screen.rectangles(left, bottom, right - left, top - bottom, BRIGHT, opacity=0.12)
    x, y = [left, right, right, left], [bottom, bottom, top, top]
    screen.lines(x, y, x[1:] + x[:1], y[1:] + y[:1], BRIGHT, width=1.5)


def tick_on_timeline(x: float, width: int, first: int, last: int) -> int:
    share = (x - _TIMELINE_INSET) / max(width - 2 * _TIMELINE_INSET, 1)
    return round(first + share * (last - first))


def _rows_that_fit(top: float) -> int:
    return int((top - STATUS_HEIGHT - TIMELINE_HEIGHT - _MARGIN - _PADDING) // _ROW)


def _draw_table(
    screen: Canvas,
    rows: Sequence[Row],
    left: float,
    top: float,
    width: float,
    name_width: float,
    colours: tuple[str, str] = (DIM, BRIGHT),
) -> None:
    left, top = round(left), round(min(top, screen.height - _MARGIN))
    if len(rows) > (fit := max(_rows_that_fit(top), 1)):
        rows = [*rows[: fit - 1], Row(f"and {len(rows) - fit + 1} more")]
    height, inner = len(rows) * _ROW + _PADDING, width - 2 * _PADDING
    screen.rectangles(left, top - height, width, height, PANEL, rounding=8)
    left += _PADDING
    middles = top - _PADDING / 2 - _ROW * (np.arange(len(rows)) + 0.5)
    bars = [row.share * inner for row in rows]
    screen.rectangles(left - 3, middles - 8, bars, 16, "#4a9eff", rounding=2, opacity=0.35)
    for row, y in zip(rows, middles.tolist(), strict=True):
        name = shortened(row.name, TEXT_SIZE, name_width - 8 if row.value else inner, row.heading)
        colour = ACCENT if row.heading else colours[0]
        screen.text(name, left, y, TEXT_SIZE, colour, align="left", bold=row.heading)
    values = [shortened(row.value, TEXT_SIZE, inner - name_width) for row in rows]
    screen.text(values, left + name_width, middles, TEXT_SIZE, colours[1], align="left")
