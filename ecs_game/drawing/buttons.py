"""Buttons on the screen, and how they look."""

from typing import NamedTuple

import numpy as np

from ecs_game import Floats
from ecs_game.drawing.colours import Colour, as_rgba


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


class MenuButton(Button):
    """One that the keyboard and a gamepad can reach."""


class Face(NamedTuple):
    fill: Floats
    ink: str
    opacity: float
    text_size: float


def face_of(button: Button, label: str, colour: Colour, hovered: bool) -> Face:
    fill = as_rgba(colour).astype(float)
    ink = "#10141b" if fill[3] > 127 and fill[:3] @ (0.3, 0.59, 0.11) > 150 else "#f2f5f9"
    if button.enabled and button.name and hovered:
        fill[:3] += (255 - fill[:3]) * 0.18
    # A letter is about 0.6 of its size wide.
    size = min(0.42 * button.height, (button.width - 12) / (0.6 * max(len(label), 1)))
    return Face(np.round(fill), ink, 1.0 if button.enabled else 0.45, size)
