"""Running the systems, and knowing whose code is running."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.interrupts import end_cut_blocks
from ecs_game.core.running.interceptors import Interceptor
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.randomness import shuffled
from ecs_game.core.running.rescheduling import Rescheduling
from ecs_game.core.running.schedule import EXPIRY, Phase, System
from ecs_game.core.running.setup import Setup
from ecs_game.core.storage.change_queue import half_changed
from ecs_game.core.storage.expiries import whole_ticks

_TIDY_EVERY = 16


class Ticker:
    def __init__(self, state: LiveState, setup: Setup) -> None:
        self.state, self.setup = state, setup
        self.installing = ""
        """The plugin that is being set up."""
        self.running: System | None = None
        self.intercepting: Interceptor | None = None
        self.previewing = False
        """While True, whatever writes to the world must go through its public methods."""
        self.failure: str | None = None
        """Where an exception left the world half-ticked."""
        self.after_system: list[Callable[[System], None]] = []
        """Each is called when a system's changes have been applied, or it has been skipped."""
        self.between_ticks: list[Callable[[], None]] = []
        """Each is called after every tick, and before the first of those asked for."""
        self.rescheduling = Rescheduling()
        self._planned: object = object()
        """The edition of the schedule that the next three were made from."""
        self._steps: list[tuple[System, Callable[[Any], object]]] = []
        self._expiry_tests: list[System] = []
        self._parts: dict[str, str] = {}

    @property
    def is_at_rest(self) -> bool:
        """Whether the caller is outside every system, plugin and esper block."""
        busy = self.running or self.installing or self.intercepting or self.state.context.active
        return not busy

    def stream_name(self) -> str:
        """The random stream of whoever is running."""
        if self.intercepting:
            return self.intercepting.stream
        if self.installing:
            return f"plugin:{self.installing}"
        return self.running.name if self.running else ""

    def reader_name(self) -> str | None:
        return self.running.name if self.running and not self.intercepting else None

    def random_order(self, count: int) -> Ints:
        return shuffled(np.arange(count), self.state.streams[self.stream_name()])

    def due_after(self, seconds: float) -> tuple[int, str]:
        """When a component expires that is added now."""
        ticks, now = whole_ticks(seconds, self.state.hz), self.state.entities.expiries.now
        # At this very point of a later tick, so that every system meets it equally often.
        return (now + ticks, self.running.name) if self.running else (now + ticks - 1, "")

    def tick(self, world: object, n: int) -> None:
        state = self.state
        entities = state.entities
        changes, expiries, watches = entities.changes, entities.expiries, entities.watches
        if type(n) is not int or n < 0:
            _check_count(n)
        if changes.deferring or changes.interrupted or self.failure or state.context.active:
            self.require_between_ticks("tick")
        events, installing, listeners = state.events, self.installing, self.between_ticks
        if listeners:
            self._tell_listeners()
        for _ in range(n):
            if self.setup.schedule.edition is not self._planned:
                self._plan()
            # No `finally`, which Ctrl-C could cut short: a tick gets to the end, or is handled.
            try:
                self.installing, changes.deferring = "", True
                events.begin_tick()
                if watches.logs:
                    watches.begin_tick()
                afterwards = self.after_system
                counting = not self._expiry_tests or self._all_hold(self._expiry_tests, world)
                if due := counting and expiries.now in expiries.calendar:
                    afterwards = [self._expire, *afterwards]
                for system, run in self._steps:
                    self.running = system
                    run(world)
                    if changes.pending:
                        changes.apply(system, state.ticks)
                    if afterwards:
                        for follow in afterwards:
                            follow(system)
                self.running = None
                if due:
                    self._expire(None)
                if counting:
                    expiries.now += 1
                events.end_tick()
                if watches.logs:
                    watches.end_tick()
                if state.ticks % _TIDY_EVERY == _TIDY_EVERY - 1:
                    entities.tidy(state.ticks)
                if self.setup.schedule.edition is not self._planned:
                    self.rescheduling.note(state.ticks, self._parts, self.setup.parts())
                state.ticks += 1
                self.installing, changes.deferring = installing, False
            except BaseException as error:
                culprit, self.failure = self.running, "in a tick"
                end_cut_blocks(error)
                self.running = self.intercepting = None
                self.installing, changes.deferring, self.previewing = installing, False, False
                place = f"in the system {culprit.name} " if culprit else ""
                self.failure = f"{place}at tick {state.ticks}"
                changes.discard()
                error.add_note(self.failure)
                raise
            if listeners:
                self._tell_listeners()

    def require_idle(self, action: str) -> None:
        if self.intercepting:
            raise RuntimeError(f"cannot {action} inside the interceptor {self.intercepting.name}")
        if self.running or self.state.context.active:
            place = f"the system {self.running.name}" if self.running else "with world.esper()"
            raise RuntimeError(f"cannot {action} inside {place}")

    def require_between_ticks(self, action: str) -> None:
        self.require_idle(action)
        if self.failure:
            raise RuntimeError(
                f"cannot {action}: an exception {self.failure} left the world half-ticked; "
                "restore a snapshot first"
            )
        changes = self.state.entities.changes
        if changes.interrupted or changes.deferring:
            raise half_changed(action)

    def _tell_listeners(self) -> None:
        try:
            for listen in self.between_ticks:
                listen()
        except BaseException as error:
            end_cut_blocks(error)
            raise

    def _plan(self) -> None:
        order, schedule = self.setup.running_order(), self.setup.schedule
        steps = []
        for system in order:
            run = system.function
            if tests := schedule.tests_of(system):
                run = functools.partial(self._run_if, tests, system)
            steps.append((system, run))
        places = [n for n, system in enumerate(order) if system.name in self.setup.processors]
        if len(places) > 1:
            for place, around in (places[0], self._run_first), (places[-1], self._run_last):
                steps[place] = order[place], functools.partial(around, steps[place][1])
        is_free = EXPIRY not in (*schedule.systems, *self.setup.plugins)
        countdown = System(EXPIRY, Phase.INPUT, "", lambda world: None)
        self._steps, self._expiry_tests = steps, schedule.tests_of(countdown) if is_free else []
        self._parts, self._planned = self.setup.parts(), schedule.edition

    def _run_first(self, processor: Callable[[Any], object], world: object) -> None:
        """In esper, what a processor deletes is there until they have all run."""
        self.state.context.postponing = True
        processor(world)

    def _run_last(self, processor: Callable[[Any], object], world: object) -> None:
        context = self.state.context
        context.postponing = False
        processor(world)
        for entity in sorted(context.postponed):
            self.state.entities.changes.despawn(int(entity))
        context.postponed.clear()

    def _run_if(self, tests: list[System], system: System, world: object) -> None:
        if self._all_hold(tests, world):
            self.running = system
            system.function(world)

    def _all_hold(self, tests: list[System], world: object) -> bool:
        changes = self.state.entities.changes
        for test in tests:
            self.running = test
            holds = test.function(world)
            if changes.pending:
                changes.apply(test, self.state.ticks)
            if not holds:
                return False
        return True

    def _expire(self, system: System | None) -> None:
        self.state.entities.expire(system.name if system else None)


def _check_count(n: int) -> None:
    if isinstance(n, float):
        raise TypeError(f"tick takes a whole number of ticks, not {n}: each lasts world.dt")
    if n < 0:
        raise ValueError(f"cannot tick {n} times; to go back, restore a snapshot")
