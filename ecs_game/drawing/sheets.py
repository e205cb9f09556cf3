"""How an image is cut into frames, and reading it."""

import functools
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import InputError
from ecs_game.core.arrays import is_whole
from ecs_game.drawing.assets import File, Folders, Reader, find, kept
from ecs_game.drawing.colours import from_numbers
from ecs_game.drawing.pictures import LONGEST_SIDE, Animation, Picture, cut, decode


@dataclass(frozen=True, eq=False)
class Sheet:
    """How to use an image: `Sheet("hero.png", cell=(16, 16), animations={"walk": range(4)})`.

    Declare it, and it holds wherever its file is named, and that file is checked before a run.
    """

    file: File | NDArray[Any]
    """An image, Aseprite's JSON, or pixels as [row from the top, column, 3 or 4 channels]."""
    _: KW_ONLY
    cell: tuple[int, int] | None = None
    """The width and height of a frame, in pixels. Frames count from 0, in reading order."""
    animations: Mapping[str, Iterable[int]] = field(default_factory=dict)
    fps: float = 10.0
    crisp: bool = False
    """Show each pixel as a sharp square."""
    pivot: tuple[float, float] = (0.5, 0.5)
    """The point that is placed, and turned about: (0, 0) is a frame's lower left corner."""
    margin: int = 0
    spacing: int = 0
    """Pixels around the cells, and between them."""

    def __post_init__(self) -> None:
        if not isinstance(self.file, str | os.PathLike | np.ndarray):
            raise TypeError(f"a Sheet takes a file's name or pixels, not {self.file!r}")
        if self.cell is not None:
            if np.shape(self.cell) != (2,) or not all(is_whole(side, 1) for side in self.cell):
                raise ValueError(f"Sheet.cell is (width, height) in pixels, not {self.cell!r}")
            object.__setattr__(self, "cell", tuple(self.cell))
        if not (is_whole(self.margin, 0) and is_whole(self.spacing, 0)):
            raise ValueError("Sheet.margin and Sheet.spacing are whole numbers of pixels")
        if not 0 < self.fps < math.inf:
            raise ValueError(f"Sheet.fps must be above 0, not {self.fps!r}")
        if np.shape(self.pivot) != (2,) or not np.isfinite(self.pivot).all():
            raise ValueError(f"Sheet.pivot is (across, up), such as (0.5, 0), not {self.pivot!r}")
        object.__setattr__(self, "pivot", tuple(self.pivot))
        animations = {}
        for name, frames in self.animations.items():
            animations[name] = tuple(frames) if isinstance(frames, Iterable) else ()
            if not (animations[name] and all(is_whole(frame, 0) for frame in animations[name])):
                raise ValueError(f"the animation {name!r} must list frames, such as range(4)")
        object.__setattr__(self, "animations", animations)

    @property
    def name(self) -> str:
        return "pixels" if isinstance(self.file, np.ndarray) else os.fspath(self.file)

    @functools.cached_property
    def _of_pixels(self) -> Picture:
        assert isinstance(self.file, np.ndarray)
        shape = self.file.shape
        if len(shape) != 3 or not 0 < min(shape) <= max(shape) <= LONGEST_SIDE:
            raise ValueError(
                f"a Sheet's pixels are [row, column, channel], up to {LONGEST_SIDE} each way, "
                f"not of shape {shape}"
            )
        return _styled(self, _whole_picture(self.name, from_numbers(self.file)))


def picture_of(sheet: Sheet, folders: Folders) -> Picture:
    if isinstance(sheet.file, np.ndarray):
        return sheet._of_pixels  # noqa: SLF001
    # By value, so that a plugin that is used again finds its images already read.
    style = (sheet.cell, sheet.fps, sheet.crisp, sheet.pivot, sheet.margin, sheet.spacing)
    key: Any = (sheet.name, folders, *style, *sheet.animations.items())
    return kept(key, functools.partial(_read, sheet, folders))


def _read(sheet: Sheet, folders: Folders, reader: Reader) -> Picture:
    path = find(sheet.name, folders)
    if path.suffix.lower() in (".ase", ".aseprite"):
        raise InputError(f"{path}: export it as a sprite sheet with JSON data, and name the JSON")
    if path.suffix.lower() != ".json":
        return _styled(sheet, _whole_picture(sheet.name, decode(reader.read(path), path)))
    if sheet.cell:
        raise InputError(f"{path}: lists its own frames, so give no size for its cells")
    from ecs_game.drawing.aseprite import read_aseprite

    return _styled(sheet, read_aseprite(sheet.name, path, reader))


def _whole_picture(name: str, pixels: NDArray[np.uint8]) -> Picture:
    box = np.array([[0, 0, pixels.shape[1], pixels.shape[0]]])
    return Picture(name, pixels, box, box, {}, crisp=False, pivot=(0.5, 0.5))


def _styled(sheet: Sheet, picture: Picture) -> Picture:
    if sheet.cell:
        boxes = cut(sheet.name, picture.pixels, sheet.cell, sheet.margin, sheet.spacing)
        picture = replace(picture, boxes=boxes, cells=boxes)
    animations = dict(picture.animations)
    for name, frames in sheet.animations.items():
        picture.require_frames(0, max(frames))
        animations[name] = Animation(np.array(frames, np.int32), sheet.fps)
    return replace(picture, animations=animations, crisp=sheet.crisp, pivot=sheet.pivot)
