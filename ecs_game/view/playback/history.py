"""Recent history: a snapshot every so often, and the inputs that lead on from each."""

import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ecs_game import Snapshot, World
from ecs_game.view.playback.inputs import Held

BUDGET = 256 << 20
"""Bytes."""
_SECONDS_APART = 0.25
_SHARE_OF_TIME = 0.1
"""A world that is slow to copy gets its snapshots further apart, to stay within this."""
_MOST_RELOADS = 16
"""It reaches back past so many. A snapshot keeps alive the code of its day, machine code too."""


class Moment(NamedTuple):
    snapshot: Snapshot
    held: Held


class History:
    def __init__(self, budget: int = BUDGET) -> None:
        self.budget = budget
        self.nbytes = 0
        self.last = 0
        """The latest tick reached."""
        self.problem = "" if budget else "it is turned off"
        """Why there is no history, if there is none."""
        self._moments: deque[Moment] = deque()
        self._inputs: dict[int, Sequence[object]] = {}
        self._not_before = 0.0
        self._reloads: list[int] = []
        """The ticks at which the code changed."""

    @property
    def first(self) -> int:
        """The earliest tick that can be reached."""
        return self._moments[0].snapshot.ticks if self._moments else self.last

    def note(self, world: World, held: Held, inputs: Sequence[object] = ()) -> None:
        """Call at the start and after each new tick, with the inputs that were sent before it."""
        self.last = world.ticks
        if self.problem:
            return
        if inputs:
            self._inputs[world.ticks - 1] = inputs
        if not self._moments or (
            world.ticks - self._moments[-1].snapshot.ticks >= _SECONDS_APART * world.hz
            and time.perf_counter() >= self._not_before
        ):
            self._take_snapshot(world, held)

    def before(self, tick: int) -> Moment:
        """The last snapshot at or before a tick that is `first` or later."""
        return next(each for each in reversed(self._moments) if each.snapshot.ticks <= tick)

    def inputs_at(self, tick: int) -> Sequence[object]:
        return self._inputs.get(tick, ())

    def forget_after(self, tick: int) -> None:
        while self._moments and self._moments[-1].snapshot.ticks > tick:
            self.nbytes -= self._moments.pop().snapshot.nbytes
        self._inputs = {at: inputs for at, inputs in self._inputs.items() if at < tick}
        self._reloads = [at for at in self._reloads if at <= tick]
        self.last = tick

    def clear(self) -> None:
        self.forget_after(-1)

    def start_again(self, world: World, held: Held) -> None:
        """Keep the past, and go on from a snapshot of the world as it now is."""
        self.forget_after(world.ticks)
        if self._moments and self._moments[-1].snapshot.ticks == world.ticks:
            self.nbytes -= self._moments.pop().snapshot.nbytes
        self._reloads = sorted({*self._reloads, world.ticks})
        if len(self._reloads) > _MOST_RELOADS:
            first = self._reloads.pop(0)
            while self._moments and self._moments[0].snapshot.ticks < first:
                self.nbytes -= self._moments.popleft().snapshot.nbytes
        if not self.problem:
            self._take_snapshot(world, held)

    def _take_snapshot(self, world: World, held: Held) -> None:
        start = time.perf_counter()
        try:
            snapshot = world.snapshot()
        except Exception as error:  # Such as a component that holds a lock: the run can go on.
            self._moments.clear()
            self.nbytes, self.problem = 0, f"the world cannot be copied: {error}"
            return
        self._moments.append(Moment(snapshot, dict(held)))
        self.nbytes += snapshot.nbytes
        self._not_before = start + (time.perf_counter() - start) / _SHARE_OF_TIME
        while self.nbytes > self.budget:
            self.nbytes -= self._moments.popleft().snapshot.nbytes
        if not self._moments:
            self.problem = f"one snapshot takes more than {self.budget >> 20} MB"
        while self._inputs and (oldest := next(iter(self._inputs))) < self.first:
            del self._inputs[oldest]
