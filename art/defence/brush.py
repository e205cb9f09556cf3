"""The palette, and painting with it a pixel at a time."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from PIL import Image, ImageColor, ImageDraw

# A capital is the darker shade.
PALETTE = {
    "k": "#241c2b", "w": "#fdf6e3", "i": "#c9d3dc", "s": "#97a3b4", "S": "#626c85", "Z": "#434860",
    "t": "#d9a866", "b": "#a8703f", "B": "#6e4530", "f": "#f5c59a",
    "r": "#e0493e", "R": "#9c2c3a", "o": "#f58a33", "y": "#ffd84d", "Y": "#d69a2b",
    "l": "#a5dd5a", "g": "#5fae45", "G": "#377a43", "D": "#245238",
    "c": "#b5f2ff", "C": "#5cc4ea", "u": "#4079d6", "U": "#2d4a9c",
    "m": "#f2a0ec", "p": "#a565d6", "P": "#5f3d8f",
}  # fmt: skip
_SHEET_WIDTH = 480


class Cel:
    """One frame. Points are counted from its anchor, with y up, and boxes include both ends."""

    def __init__(self, side: int = 48, anchor: float = 0.25) -> None:
        self.image = Image.new("RGBA", (side, side))
        self._x, self._y = side // 2, round(side * (1 - anchor))

    def stamp(self, rows: str, x: int = 0, y: int = 0) -> Self:
        """Letters of the palette, in rows from the top, with the middle of the last at a point."""
        lines = rows.split()
        for up, line in enumerate(reversed(lines)):
            for across, letter in enumerate(line):
                if letter != ".":
                    self.dot(x + across - len(lines[0]) // 2, y + up, letter)
        return self

    def dot(self, x: float, y: float, colour: str) -> Self:
        return self.box(x, y, x, y, colour)

    def box(self, left: float, bottom: float, right: float, top: float, colour: str) -> Self:
        self._pen.rectangle(self._points(left, top, right, bottom), PALETTE[colour])
        return self

    def oval(self, x: float, y: float, across: float, up: float, colour: str, rim: int = 0) -> Self:
        """With a `rim`, only that is painted. The colour "" rubs out."""
        corners = self._points(x - across, y + up, x + across - 1, y - up + 1)
        ink = PALETTE.get(colour, "#00000000")
        self._pen.ellipse(corners, None if rim else ink, ink, max(rim, 1))
        return self

    def polygon(self, colour: str, *corners: float) -> Self:
        self._pen.polygon(self._points(*corners), PALETTE[colour])
        return self

    def line(self, colour: str, *points: float) -> Self:
        self._pen.line(self._points(*points), PALETTE[colour])
        return self

    def outlined(self, shadow: int = 0, y: int = -2) -> Image.Image:
        """With a dark edge, over a shadow of this radius."""
        ground = Image.new("RGBA", self.image.size)
        if shadow:
            corners = self._points(-shadow, y + shadow // 2, shadow - 1, y - shadow // 2)
            ImageDraw.Draw(ground).ellipse(corners, "#14202848")
        return Image.alpha_composite(ground, outlined(self.image))

    @property
    def _pen(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.image)

    def _points(self, *numbers: float) -> list[tuple[int, int]]:
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        return [(self._x + round(x), self._y - 1 - round(y)) for x, y in pairs]


def outlined(image: Image.Image) -> Image.Image:
    pixels = np.array(image)
    solid = pixels[..., 3] > 0
    beside = np.any([np.roll(solid, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
    pixels[beside & ~solid] = ImageColor.getcolor(PALETTE["k"], "RGBA")
    return Image.fromarray(pixels)


class Strip(NamedTuple):
    frames: list[Image.Image]
    milliseconds: int = 120


def save_sheet(path: Path, animations: dict[str, Strip]) -> None:
    """As Aseprite exports one: an image, and JSON with a tag for each animation."""
    sheet = Image.new("RGBA", (_SHEET_WIDTH, 2048))
    frames: list[object] = []
    tags, x, y, bottom = [], 0, 0, 0
    for name, (images, milliseconds) in animations.items():
        tags.append({"name": name, "from": len(frames), "to": len(frames) + len(images) - 1})
        for whole in images:
            # Trimmed, so that the empty pixels round it are never drawn.
            left, top, *_ = kept = whole.getbbox() or (0, 0, 1, 1)
            image = whole.crop(kept)
            if x + image.width > _SHEET_WIDTH:
                x, y = 0, bottom
            sheet.paste(image, (x, y))
            size = {"w": image.width, "h": image.height}
            frames.append(
                {
                    "frame": {"x": x, "y": y, **size},
                    "spriteSourceSize": {"x": left, "y": top, **size},
                    "sourceSize": {"w": whole.width, "h": whole.height},
                    "duration": milliseconds,
                }
            )
            x, bottom = x + image.width, max(bottom, y + image.height)
    sheet.crop((0, 0, _SHEET_WIDTH, bottom)).save(path.with_suffix(".png"))
    meta = {"image": path.with_suffix(".png").name, "frameTags": tags}
    path.write_text(json.dumps({"frames": frames, "meta": meta}) + "\n", "utf-8", newline="")
