"""Single pictures, with or without a display."""

import os
from collections.abc import Collection
from pathlib import Path

from PIL import Image

from ecs_game import InputError, World
from ecs_game.core.atomic import naming_failures, replacing, require_writable
from ecs_game.view.asset_check import check_files
from ecs_game.view.debugger.status import frame_with_status
from ecs_game.view.rendering.camera import Camera
from ecs_game.view.rendering.display import prepare_pyglet
from ecs_game.view.rendering.surface import SIZE, Surface

_SIDES = range(64, 8193)


def screenshot(world: World, path: str | os.PathLike[str], *, size: tuple[int, int] = SIZE) -> None:
    """Save a PNG of the whole field, or of what the world's Camera shows. It needs no display."""
    check_size(size)
    check_screenshot(path)
    save_picture(picture_of(world, size), path)


def picture_of(world: World, size: tuple[int, int]) -> Image.Image:
    check_size(size)
    check_files(world)
    frame = frame_with_status(world, Camera.opening(world, *size))
    with Surface() as surface:
        return surface.picture(frame)


def check_screenshot(path: str | os.PathLike[str]) -> None:
    """Raise InputError now if a screenshot could not be drawn, or saved at this path."""
    check_output(path, [".png"], "a screenshot")


def check_output(path: str | os.PathLike[str], suffixes: Collection[str], what: str) -> None:
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: {what}'s name must end in {' or '.join(suffixes)}")
    require_writable(path)
    prepare_pyglet(window=False)


def check_size(size: tuple[int, int]) -> None:
    if len(size) != 2 or not all(isinstance(side, int) and side in _SIDES for side in size):
        raise InputError(f"size is a width and height from {_SIDES[0]} to {_SIDES[-1]}, not {size}")


def save_picture(picture: Image.Image, path: str | os.PathLike[str]) -> None:
    with naming_failures(path), replacing(path) as temporary:
        picture.save(temporary, "PNG")
