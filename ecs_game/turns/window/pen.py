"""Rounded boxes, and text that stays inside them."""

import textwrap
from collections.abc import Iterable

from ecs_game.drawing import Canvas
from ecs_game.turns.window.layout import Box

_LETTER_WIDTH = 0.56
"""Of the font's height, on average. A look cannot measure text."""
_LINE_HEIGHT = 1.4
_SMALLEST = 9.0


def fill(canvas: Canvas, box: Box, colour: str, rounding: float, opacity: float = 1.0) -> None:
    canvas.rectangles(*box, colour, rounding=rounding, opacity=opacity)


def label(
    canvas: Canvas, text: str, box: Box, size: float, colour: str, bold: bool = False
) -> None:
    """One line in the middle of a box: smaller if it must be, and then shorter."""
    room = box.width / (_LETTER_WIDTH * (1.15 if bold else 1))
    size = min(size, max(room / max(len(text), 1), _SMALLEST))
    letters = max(round(room / size), 1)
    shown = text if len(text) <= letters else text[: letters - 1] + "…"
    canvas.text(shown, *box.middle, size, colour, bold=bold)


def paragraphs(
    canvas: Canvas, texts: Iterable[str], box: Box, size: float, colour: str, centred: bool = False
) -> None:
    """Wrapped lines from the top of a box, as large as will fit."""
    texts = list(texts)
    while True:
        letters = int(box.width / (size * _LETTER_WIDTH))
        lines = [line for text in texts for line in textwrap.wrap(text, letters) or [""]]
        room = int(box.height / (size * _LINE_HEIGHT))
        if len(lines) <= room or size <= _SMALLEST:
            break
        size -= 1
    if len(lines) > room:
        lines[room - 1 :] = ["…"]
    heights = [box.top - (index + 0.5) * size * _LINE_HEIGHT for index in range(len(lines))]
    x = box.middle[0] if centred else box.x
    canvas.text(lines, x, heights, size, colour, align="centre" if centred else "left")
