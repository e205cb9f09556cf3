"""An image once it is read: its pixels, its frames and its animations."""

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ecs_game import InputError
from ecs_game.core.errors import suggestion
from ecs_game.drawing.colours import Rgba

LONGEST_SIDE = 8192
"""Pixels, or cells of a grid. Every graphics card of OpenGL 3.3's time takes this much."""
MOST_FRAMES = 65536
_FORMATS = "PNG JPEG BMP GIF WEBP TIFF PPM XPM XBM QOI DDS PSD PCX ICO TGA"
_PNG = b"\x89PNG\r\n\x1a\n"
_GREY_STEPS = {"L;2": 85, "L;4": 17}


class Animation(NamedTuple):
    frames: NDArray[np.int32]
    """The frame at each step. A frame that lasts longer has more steps."""
    rate: float
    """Steps a second."""
    ends: bool = False
    """Whether it stops on its last frame even when asked to loop."""

    @classmethod
    def timed(cls, frames: Sequence[int], milliseconds: Sequence[int], ends: bool) -> Self:
        step = max(math.gcd(*milliseconds), sum(milliseconds) // MOST_FRAMES)
        steps = np.maximum(np.array(milliseconds) // step, 1)
        return cls(np.array(frames, np.int32).repeat(steps), 1000 / step, ends)


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    pixels: Rgba
    """Row 0 is the top."""
    boxes: NDArray[Any]
    """For each frame, its left, top, width and height among the pixels."""
    cells: NDArray[Any]
    """For each frame, the same of its whole cell, which is larger where the frame was trimmed."""
    animations: Mapping[str, Animation]
    crisp: bool
    pivot: tuple[float, float]

    def animation(self, name: str) -> Animation:
        if name not in self.animations:
            hint = suggestion(name, self.animations) or "; it has none"
            raise InputError(f"{self.name}: no animation is named {name!r}{hint}")
        return self.animations[name]

    def require_frames(self, lowest: float, highest: float) -> None:
        if not 0 <= lowest <= highest < len(self.boxes):
            whole = "; give the size of its cells to cut it up" if len(self.boxes) == 1 else ""
            raise InputError(
                f"{self.name}: has no frame {lowest if lowest < 0 else highest:.0f}, only 0 to "
                f"{len(self.boxes) - 1}{whole}"
            )


def decode(data: bytes, path: Path, longest_side: int | None = LONGEST_SIDE) -> Rgba:
    """Every image is read here: a sprite's, a sheet's or a map's."""
    from PIL import Image, UnidentifiedImageError  # Slow to import, and most tests draw nothing.

    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(_without_notes(data)), formats=_FORMATS.split())
        if not longest_side or max(image.size) <= longest_side:
            return _as_rgba(image)
    except Image.DecompressionBombError:
        if not longest_side:
            raise InputError(f"{path}: has too many pixels") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: is not an image; save it as a PNG") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: the image is damaged ({error})") from None
    raise InputError(f"{path}: is more than {longest_side} pixels wide or high")


def _without_notes(data: bytes) -> bytes:
    """Pillow refuses a PNG for a long or damaged profile or text, which changes no pixel."""
    if not data.startswith(_PNG):
        return data
    kept, at = [_PNG], len(_PNG)
    while at < len(data):
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if data[at + 4 : at + 8] not in (b"iCCP", b"tEXt", b"zTXt", b"iTXt"):
            kept.append(data[at:end])
        at = end
    return b"".join(kept)


def _as_rgba(image: Any) -> Rgba:
    """Pillow brings a PNG's pixels to 8 bits, but leaves its clear colour at the file's depth."""
    stored = image.tile[0][3] if image.format == "PNG" and image.tile else None
    clear = image.info.get("transparency")
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white.
        grey = np.asarray(image)
        channels = [grey >> 8] * 3 + [np.where(grey == clear, 0, 255)]
        return np.stack(channels, axis=-1, dtype=np.uint8, casting="unsafe")
    if clear is not None and stored in _GREY_STEPS:
        image.info["transparency"] = clear * _GREY_STEPS[stored]
    elif clear is not None and stored == "RGB;16B":
        image.info["transparency"] = tuple(channel >> 8 for channel in clear)
    return np.asarray(image.convert("RGBA"))


def cut_out(pixels: Rgba, box: Sequence[int], clear: int = -1) -> Rgba:
    """A copy of a box, in which the image repeats past its edges, without the colour 0xRRGGBB."""
    left, top, width, height = box
    rows, columns = np.arange(top, top + height), np.arange(left, left + width)
    part: Rgba = pixels[(rows % pixels.shape[0])[:, None], columns % pixels.shape[1]]
    if clear >= 0:
        part[(part[..., :3] == tuple(clear.to_bytes(3))).all(axis=2)] = 0
    return part


def cut(name: str, pixels: Rgba, cell: tuple[int, int], margin: int, spacing: int) -> NDArray[Any]:
    """The box of each whole cell, in reading order."""
    height, width = pixels.shape[:2]
    lefts = np.arange(margin, width - cell[0] + 1, cell[0] + spacing)
    tops = np.arange(margin, height - cell[1] + 1, cell[1] + spacing)
    if not 0 < (count := len(lefts) * len(tops)) <= MOST_FRAMES:
        raise InputError(
            f"{name}: its {width} x {height} pixels make {count:,} cells of {cell[0]} x {cell[1]}, "
            f"and a sheet has 1 to {MOST_FRAMES:,}"
        )
    return np.stack(np.broadcast_arrays(lefts, tops[:, None], *cell), axis=-1).reshape(-1, 4)
