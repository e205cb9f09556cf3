"""`ECS_GAME_COMPILE`, for all that chooses between Python and machine code."""

import os

from ecs_game.core.errors import InputError

_SETTING = "ECS_GAME_COMPILE"


def mode() -> str:
    chosen = os.environ.get(_SETTING, "").strip().lower() or "auto"
    if chosen not in ("auto", "always", "never"):
        raise InputError(f"{_SETTING} must be never, always or auto, not {os.environ[_SETTING]!r}")
    return chosen
