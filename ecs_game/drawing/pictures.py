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
_FORMATS = ["PNG", "JPEG", "BMP", "GIF", "WEBP"]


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


def decode(data: bytes, path: Path) -> Rgba:
    from PIL import Image, UnidentifiedImageError  # Slow to import, and most tests draw nothing.

    try:
        with warnings.catch_warnings(action="ignore"):
            image: Image.Image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if max(image.size) <= LONGEST_SIDE:
            if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip to white.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            return np.asarray(image.convert("RGBA"))
    except Image.DecompressionBombError:
        pass
    except UnidentifiedImageError:
        raise InputError(f"{path}: is not an image; save it as a PNG") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: the image is damaged ({error})") from None
    raise InputError(f"{path}: is more than {LONGEST_SIDE} pixels wide or high")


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
