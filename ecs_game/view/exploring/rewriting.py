"""A run played again from a new start, a little at a time and out of sight."""

import time
from collections.abc import Mapping, Sequence

from ecs_game.series.recorder import Series
from ecs_game.view.debugger.chart import Chart
from ecs_game.view.exploring.starts import Start
from ecs_game.view.playback.playback import Playback


class Rewrite:
    """It leaves the run that it is to replace untouched until `finish`."""

    def __init__(
        self, old: Playback, start: Start, until: int, inputs: Mapping[int, Sequence[object]]
    ) -> None:
        self.start, self.first, self.until = start, start.world.ticks, until
        self._old, self._inputs = old, inputs
        self.playback = Playback(old.run._like(start.world))
        self.chart = Chart(start.world)
        files = (each for each in old.listeners if isinstance(each, Series))
        self._drafts = [(series, series.draft(start.world)) for series in files]

    @property
    def tick(self) -> int:
        return self.playback.world.ticks

    @property
    def share(self) -> float:
        return (self.tick - self.first) / max(self.until - self.first, 1)

    def work(self, seconds: float) -> bool:
        """Play for about this long. True once it has reached its tick, or the scene has ended."""
        playback, deadline = self.playback, time.perf_counter() + seconds
        world, run = playback.world, playback.run
        while world.ticks < self.until and run.outcome is None:
            playback.catch_up(self._inputs.get(world.ticks, ()))
            self.chart.read()
            for _, draft in self._drafts:
                draft.note()
            if time.perf_counter() > deadline:
                return False
        return True

    def finish(self) -> None:
        self.playback.take_over_from(self._old)
        for series, draft in self._drafts:
            series.adopt(draft)
