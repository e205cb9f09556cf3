"""Colours in every form that a look may give them, and a distinct one for each name."""

import colorsys
import functools
import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import SymbolColumn
from ecs_game.components.appearance import parse_colour

Colour: TypeAlias = str | tuple[int, ...]
"""A CSS name, "#rrggbb", "#rrggbbaa", or red, green, blue and perhaps alpha from 0 to 255."""
Colours: TypeAlias = Colour | Sequence[Colour] | NDArray[Any]
Rgba: TypeAlias = NDArray[np.uint8]
"""Four bytes along the last axis."""

# Softer than the CSS colours of these names, which glare or vanish on a dark field.
_PLAIN = {
    "red": "#f2555a",
    "blue": "#4a9eff",
    "green": "#4cc76e",
    "yellow": "#f5d442",
    "gold": "#f0b93c",
    "orange": "#ff9438",
    "purple": "#b07cff",
    "pink": "#ff8ac6",
    "cyan": "#3fdbe0",
    "brown": "#b58258",
    "white": "#f0f2f5",
    "grey": "#9aa3af",
    "gray": "#9aa3af",
    "black": "#5b6170",
}
_SPARE = ("gold", "green", "purple", "cyan", "orange", "pink", "blue", "red", "white", "brown")


@functools.lru_cache(maxsize=4096)
def rgba(colour: Colour) -> tuple[int, int, int, int]:
    """One colour as four numbers from 0 to 255."""
    channels = parse_colour(colour) if isinstance(colour, str) else colour
    red, green, blue, alpha = from_numbers(np.asarray(channels)).tolist()
    return red, green, blue, alpha


def as_rgba(colours: Colours, opacity: Any = 1.0) -> Rgba:
    """An array of shape (4,) for one colour, or (n, 4) for several."""
    if isinstance(colours, str):
        found = np.array(rgba(colours), np.uint8)
    elif isinstance(colours, SymbolColumn):
        found = pick([value or "white" for value in colours.values], colours.codes)
    elif isinstance(colours, np.ndarray) and colours.dtype.kind in "iuf":
        found = from_numbers(colours)
    elif isinstance(colours, list) or any(isinstance(each, str) for each in colours[:1]):
        listed: list[Any] = list(colours)
        if listed and isinstance(listed[0], int | float):
            return as_rgba(tuple(listed), opacity)
        each = [rgba(one if isinstance(one, str) else tuple(one)) for one in listed]
        found = np.array(each, np.uint8).reshape(-1, 4)
    else:
        found = from_numbers(np.asarray(colours))
    if isinstance(opacity, float) and opacity == 1:
        return found
    alpha = found[..., 3] * np.nan_to_num(np.clip(opacity, 0.0, 1.0)) + 0.5
    faded = np.array(np.broadcast_to(found, (*np.shape(alpha), 4)), order="C")
    faded[..., 3] = alpha
    return faded


def pick(palette: Sequence[Colour], indices: NDArray[Any]) -> Rgba:
    """`palette[index]` for each index."""
    return as_words(tuple(palette)).take(indices, mode="clip").view(np.uint8).reshape(-1, 4)


@functools.lru_cache(maxsize=32)
def as_words(palette: tuple[Colour, ...]) -> NDArray[np.uint32]:
    """NumPy gathers whole words several times faster than rows of bytes."""
    return np.array([rgba(colour) for colour in palette], np.uint8).view(np.uint32).ravel()


def from_numbers(numbers: NDArray[Any]) -> Rgba:
    if not numbers.size:
        return np.empty((0, 4), np.uint8)
    if numbers.dtype.kind not in "iuf" or numbers.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"a colour is a name, or 3 or 4 numbers from 0 to 255, not {numbers}")
    if numbers.dtype != np.uint8 and not 0 <= numbers.min() <= numbers.max() <= 255:
        raise ValueError(f"a colour's numbers are from 0 to 255, not {numbers}")
    if numbers.shape[-1] == 4:
        return numbers.astype(np.uint8, order="C", copy=numbers.flags.writeable)
    opaque = np.full((*numbers.shape[:-1], 4), 255, np.uint8)
    opaque[..., :3] = numbers
    return opaque


@functools.lru_cache(maxsize=8)
def palette_for(names: frozenset[str]) -> dict[str, str]:
    """A distinct colour for each name, whatever order they appeared in."""
    palette = {name: colour for name in names if (colour := _PLAIN.get(name.casefold()))}
    spare = [_PLAIN[name] for name in _SPARE]
    for name in sorted(names - palette.keys()):
        # From the name, so that each keeps its colour as others come and go.
        number = zlib.crc32(name.encode(errors="replace"))
        start = number % len(spare)
        taken = set(palette.values()) if len(palette) < 2 * len(spare) else set(spare)
        free = (colour for colour in spare[start:] + spare[:start] if colour not in taken)
        palette[name] = next(free, None) or _from_hash(number)
    return palette


def _from_hash(number: int) -> str:
    hue, saturation, value = (number & 0xFFFF) / 0xFFFF, (number >> 16) % 256, number >> 24
    channels = colorsys.hsv_to_rgb(hue, 0.4 + saturation / 640, 0.75 + value / 1024)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
