"""How many threads may share the work. No result depends on it."""

import os

from ecs_game.core.errors import InputError


def thread_count() -> int:
    """`ECS_GAME_THREADS`, or else the cores that this process may use."""
    if not (setting := os.environ.get("ECS_GAME_THREADS", "").strip()):
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"ECS_GAME_THREADS must be a whole number, 1 or more, not {setting!r}")
    return int(setting)
