"""Buttons on the screen, and how they look."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ecs_game.drawing.colours import Colour, as_rgba

if TYPE_CHECKING:
    from ecs_game.drawing.canvas import Canvas


class Button(NamedTuple):
    """In pixels, from its lower left corner."""

    name: str
    x: float
    y: float
    width: float
    height: float
    enabled: bool

    def covers(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


def draw_button(screen: "Canvas", button: Button, label: str, colour: Colour) -> None:
    _, x, y, width, height, enabled = button
    fill = as_rgba(colour).astype(float)
    ink = "#10141b" if fill[3] > 127 and fill[:3] @ (0.3, 0.59, 0.11) > 150 else "#f2f5f9"
    if enabled and button.name and screen.pointer and button.covers(*screen.pointer):
        fill[:3] += (255 - fill[:3]) * 0.18
    fading = 1.0 if enabled else 0.45
    if fill[3]:
        screen.rectangles(x, y, width, height, np.round(fill), rounding=6, opacity=fading)
    if label:
        # A letter is about 0.6 of its size wide.
        size = min(0.42 * height, (width - 12) / (0.6 * len(label)))
        screen.text(label, x + width / 2, y + height / 2, size, ink, opacity=fading)
