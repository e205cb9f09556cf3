"""Telling a save from a scene, where a command takes either."""

import os
from pathlib import Path

from ecs_game.saves.archive import SIGNATURE
from ecs_game.scenes import find_scene

SCENE_SUFFIXES = (".toml", ".py")
_SAVE_SUFFIXES = (".save", ".sav", ".zip")


def is_save(typed: str) -> bool:
    """True also for what was meant as one, so that it is refused as a save and not as a scene."""
    path = Path(typed)
    if path.suffix.lower() in _SAVE_SUFFIXES:
        return True
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        is_zip = file.read(len(SIGNATURE)) == SIGNATURE
    # `battle` stays the demo, even beside a save of that name; `./battle` is the file.
    return is_zip and (path.suffix == ".py" or find_scene(typed).path == path.absolute())
