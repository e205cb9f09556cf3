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
    suffix = path.suffix.lower()
    if suffix in _SAVE_SUFFIXES:
        return True
    if not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except OSError:
        return False
    if suffix in SCENE_SUFFIXES:
        return start.startswith(SIGNATURE)
    is_binary = SIGNATURE.startswith(start[: len(SIGNATURE)]) or b"\0" in start
    # `battle` stays the demo, even beside a save of that name; `./battle` is the file.
    return is_binary and find_scene(typed).path == path.absolute()
