"""How long each system takes."""

import statistics
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.running.schedule import System


class Timings:
    def __init__(self, world: World) -> None:
        self._world = world
        self._samples: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=30))
        self._since = 0.0

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Time the systems of one tick."""
        self._since = time.perf_counter()
        with tooling.after_each_system(self._world, self._finished):
            yield

    def seconds(self) -> dict[str, float]:
        """For each system in running order, the median of its recent runs."""
        names = [system.name for system in self._world.systems]
        return {name: statistics.median(self._samples[name] or [0.0]) for name in names}

    def _finished(self, system: System) -> None:
        now = time.perf_counter()
        self._samples[system.name].append(now - self._since)
        self._since = now
