"""Running a search's independent parts side by side. The result never depends on how many."""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from ecs_game.core.errors import InputError


def thread_count() -> int:
    """`ECS_GAME_THREADS`, or else the cores that this process may use."""
    if not (setting := os.environ.get("ECS_GAME_THREADS", "").strip()):
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"ECS_GAME_THREADS must be a whole number, 1 or more, not {setting!r}")
    return int(setting)


def share_out(work: Callable[[int, int], int], parts: int) -> int:
    """Call `work(first, step)` so that each of the parts is covered once, and add the results."""
    threads = min(parts, thread_count())
    others = [_pool().submit(work, first, threads) for first in range(1, threads)]
    return work(0, threads) + sum(other.result() for other in others)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="ecs_game")


if hasattr(os, "register_at_fork"):
    # A forked child has the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
