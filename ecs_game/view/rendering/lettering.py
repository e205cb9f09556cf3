"""Text as grey pixels, by Pillow: it can be measured without OpenGL, and has a font of its own."""

import functools
import io
from typing import NamedTuple, TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ecs_game.drawing import Texts
from ecs_game.drawing.fonts import Typeface
from ecs_game.view.rendering.camera import Camera

_REGULAR = ("DejaVuSans.ttf", "segoeui.ttf", "Helvetica.ttc", "NotoSans-Regular.ttf", "Arial.ttf")
_BOLD = ("DejaVuSans-Bold.ttf", "segoeuib.ttf", "Arial Bold.ttf", "NotoSans-Bold.ttf")
_EAST_ASIAN = ("NotoSansCJK-Regular.ttc", "msyh.ttc", "Arial Unicode.ttf", "wqy-microhei.ttc")
_LONGEST = 300
"""Characters. The rest would not fit on a screen."""
_WIDEST = 8192
_SMALLEST, _LARGEST = 4, 160
"""Pixels. Smaller text is left out, and larger text is stretched."""
_ALIGNMENT = {"left": 0.0, "centre": 0.5, "right": 1.0}

Box: TypeAlias = tuple[float, float, float, float]
"""Left, bottom, width and height."""


class Inscription(NamedTuple):
    text: str
    size: int
    bold: bool
    typeface: Typeface | None = None


def width_of(text: str, size: float, bold: bool = False) -> float:
    return _width(text[:_LONGEST], round(size), bold)


def shortened(text: str, size: float, room: float, bold: bool = False) -> str:
    """As much of the text as fits in `room` pixels."""
    if (width := width_of(text, size, bold)) <= room:
        return text
    kept = int(min(len(text), _LONGEST) * max(room, 0) / max(width, 1))
    while kept and width_of(text[:kept] + "…", size, bold) > room:
        kept -= 1
    return text[:kept] + "…" if kept else ""


def lettered(inscription: Inscription) -> Image.Image:
    """The text in white on black, with room all round, and its capitals centred in the height."""
    text, size, _, typeface = inscription
    font = _font_for(*inscription)
    image = Image.new("L", _image_size(inscription))
    baseline = size + round(_capital_height(font) / 2)
    pen = ImageDraw.Draw(image)
    if typeface and typeface.crisp:
        pen.fontmode = "1"
    pen.text((_margin(size), baseline), text, 255, font, anchor="ls")
    return image


@functools.lru_cache(maxsize=32)
def placed(texts: Texts, camera: Camera) -> list[tuple[Inscription, Box, list[float]]]:
    """For each text that can be seen: what to letter, where, and its colour from 0 to 1."""
    found = []
    with np.errstate(all="ignore"):
        x = (texts.x - camera.x) * camera.scale + camera.width / 2
        y = (texts.y - camera.y) * camera.scale + camera.height / 2
        size = texts.size * camera.scale
        seen = (size >= _SMALLEST) & (size < 100 * camera.height)
        seen &= abs(x - camera.width / 2) < camera.width / 2 + _LONGEST * size
        seen &= abs(y - camera.height / 2) < camera.height / 2 + size
    faces = np.broadcast_to(texts.typeface, len(texts))
    fields = (texts.text, x, y, size, texts.bold, faces, texts.align, texts.colour / 255)
    for text, at_x, at_y, pixels, bold, face, align, colour in zip(
        *(each[seen].tolist() for each in fields), strict=True
    ):
        inscription = Inscription(text[:_LONGEST], min(round(pixels), _LARGEST), bold, face)
        stretch, margin = max(pixels / _LARGEST, 1.0), _margin(inscription.size)
        width, height = _image_size(inscription)
        before = margin + _ALIGNMENT[align] * (width - 2 * margin)
        # On whole pixels, or the letters would blur.
        left, bottom = round(at_x - before * stretch), round(at_y - height / 2 * stretch)
        if text and -width * stretch < left < camera.width:
            found.append((inscription, (left, bottom, width * stretch, height * stretch), colour))
    return found


def _image_size(inscription: Inscription) -> tuple[int, int]:
    width = round(_width(*inscription)) + 2 * _margin(inscription.size)
    return min(width, _WIDEST), 2 * inscription.size


def _margin(size: int) -> int:
    return size // 4 + 1


@functools.lru_cache(maxsize=64)
def _capital_height(font: ImageFont.FreeTypeFont) -> float:
    return -font.getbbox("H", anchor="ls")[1]


@functools.lru_cache(maxsize=2048)
def _width(text: str, size: int, bold: bool, typeface: Typeface | None = None) -> float:
    mode = "1" if typeface and typeface.crisp else ""
    return _font_for(text, size, bold, typeface).getlength(text, mode)


def _font_for(
    text: str, size: int, bold: bool, typeface: Typeface | None
) -> ImageFont.FreeTypeFont:
    if typeface:
        return _games_font(typeface, size)
    east_asian = not text.isascii() and any("\u2e80" <= letter <= "\ud7af" for letter in text)
    return _font(_installed(_EAST_ASIAN * east_asian + _BOLD * bold + _REGULAR), size)


@functools.lru_cache(maxsize=64)
def _font(path: str | None, size: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(path, size) if path else ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


@functools.lru_cache(maxsize=64)
def _games_font(typeface: Typeface, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(typeface.data), size)


@functools.cache
def _installed(names: tuple[str, ...]) -> str | None:
    for name in names:
        try:
            return str(ImageFont.truetype(name).path)
        except OSError:
            continue
    return None
