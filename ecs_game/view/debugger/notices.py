"""A line of news, or a traceback, over the picture."""

import textwrap
from dataclasses import dataclass

import numpy as np

from ecs_game.drawing import Canvas
from ecs_game.view.debugger.panels import BRIGHT, PANEL, TEXT_SIZE
from ecs_game.view.rendering.lettering import shortened, width_of

FAULT, NEWS = "#ff6b6b", "#7ee787"
_ROW, _PADDING, _MARGIN = 18, 14, 14
_MOST_LINES = 24


@dataclass(frozen=True)
class Notice:
    heading: str
    lines: tuple[str, ...] = ()
    """What went wrong. Good news has none."""


def draw_notice(screen: Canvas, notice: Notice) -> None:
    room = screen.width - 2 * (_MARGIN + _PADDING)
    letters = max(int(room / width_of("n", TEXT_SIZE)), 10)
    # Without the carets, which could only line up in a terminal's font.
    kept = [line[:2000] for line in notice.lines if line.strip(" ^~")]
    lines = [
        part for line in kept for part in textwrap.wrap(line, letters, subsequent_indent="    ")
    ]
    # The end of a traceback says the most.
    lines = lines[-min(max(int(0.6 * screen.height) // _ROW, 1), _MOST_LINES) :]
    lines = [shortened(line, TEXT_SIZE, room) for line in lines]
    heading = shortened(notice.heading, TEXT_SIZE, room, bold=True)
    inner = max(
        [width_of(heading, TEXT_SIZE, True), *(width_of(each, TEXT_SIZE) for each in lines)]
    )
    width, height = inner + 2 * _PADDING, (len(lines) + 1) * _ROW + _PADDING
    left, top = round((screen.width - width) / 2), screen.height - _MARGIN
    colour = FAULT if lines else NEWS
    screen.rectangles(left, top - height, width, height, PANEL, rounding=8)
    screen.rectangles(left, top - height + 6, 3, height - 12, colour)
    middles = top - _PADDING / 2 - _ROW * (np.arange(len(lines) + 1) + 0.5)
    screen.text(heading, left + _PADDING, middles[0], TEXT_SIZE, colour, align="left", bold=True)
    screen.text(lines, left + _PADDING, middles[1:], TEXT_SIZE, BRIGHT, align="left")
