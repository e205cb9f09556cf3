"""Images as the GPU takes them: several in one texture, and a table of their frames."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ecs_game import InputError
from ecs_game.drawing.colours import Rgba
from ecs_game.drawing.pictures import LONGEST_SIDE, Picture

TABLE_WIDTH = 1024
_ALIGNMENT = 32
"""Pixels. Sheets start on multiples of it, so that halving them mixes none of their cells."""

Corners = dict[Picture, tuple[int, int]]


def premultiplied(pixels: Rgba) -> Rgba:
    """Or else the colour of transparent pixels would seep into the edges of the others."""
    return np.asarray(Image.fromarray(pixels).convert("RGBa"))


def packed(pictures: Sequence[Picture]) -> tuple[Rgba, Corners]:
    """The pictures side by side on shelves, and the left and top of each."""
    if len(pictures) == 1:
        return pictures[0].pixels, {pictures[0]: (0, 0)}
    corners, left, top, bottom, right = {}, 0, 0, 0, 0
    for picture in sorted(pictures, key=lambda picture: -len(picture.pixels)):
        height, width = (-(-side // _ALIGNMENT) * _ALIGNMENT for side in picture.pixels.shape[:2])
        if left + width > LONGEST_SIDE:
            left, top = 0, bottom
        corners[picture] = (left, top)
        left += width
        right, bottom = max(right, left), max(bottom, top + height)
    if bottom > LONGEST_SIDE:
        raise InputError(
            f"{', '.join(picture.name for picture in pictures)}: images that are drawn together, "
            f"as in order of y, must fit side by side in {LONGEST_SIDE} x {LONGEST_SIDE} pixels"
        )
    atlas = np.zeros((bottom, right, 4), np.uint8)
    for picture, (left, top) in corners.items():
        height, width = picture.pixels.shape[:2]
        atlas[top : top + height, left : left + width] = picture.pixels
    return atlas, corners


def frame_table(pictures: Sequence[Picture], corners: Corners) -> NDArray[np.float32]:
    """Rows of four numbers, as the shaders read them.

    First, for each picture: the row at which its frames start, and whether it is crisp. Then three
    for each frame: its left, top, right and bottom in the atlas; its left, bottom, right and top
    from the pivot, in widths and heights of its cell; and its cell's height over its width.
    """
    heads, frames, start = [], [], len(pictures)
    for picture in pictures:
        heads.append((start, picture.crisp, 0, 0))
        rows = np.zeros((len(picture.boxes), 3, 4))
        corner, size = picture.boxes[:, :2], picture.boxes[:, 2:]
        cell_corner, cell_size = picture.cells[:, :2], picture.cells[:, 2:]
        rows[:, 0] = np.hstack([corner, corner + size]) + corners[picture] * 2
        left, top = ((corner - cell_corner) / cell_size).T
        right, bottom = ((corner + size - cell_corner) / cell_size).T
        rows[:, 1] = np.column_stack([left, 1 - bottom, right, 1 - top]) - picture.pivot * 2
        rows[:, 2, 0] = cell_size[:, 1] / cell_size[:, 0]
        frames.append(rows.reshape(-1, 4))
        start += len(frames[-1])
    padding = np.zeros((-start % TABLE_WIDTH, 4))
    return np.concatenate([heads, *frames, padding], dtype=np.float32).reshape(-1, TABLE_WIDTH, 4)
