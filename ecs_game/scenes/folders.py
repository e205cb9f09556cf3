"""The folder that a scene came from, where its images and sounds are, and a save's way to it."""

import importlib
import os
from pathlib import Path

from ecs_game import World
from ecs_game.core.host import HOST
from ecs_game.drawing.assets import Assets, File


class SceneFolder(Assets):
    pass


def way_to_scene(world: World, save: File) -> str | None:
    """From the save's folder, so that the two can be moved together. None for a built-in scene."""
    folders = [Path(each.folder).resolve() for each in world.declared(SceneFolder)]
    demos = Path(importlib.import_module(HOST.demos).__path__[0]).resolve()
    if not folders or folders[0].is_relative_to(demos):
        return None
    try:
        return Path(os.path.relpath(folders[0], Path(save).resolve().parent)).as_posix()
    except ValueError:  # On another drive.
        return folders[0].as_posix()


def follow_way_to_scene(world: World, save: File, way: str | None) -> None:
    if way is not None:
        world.declare(SceneFolder(os.path.normpath(Path(save).resolve().parent / way)))
