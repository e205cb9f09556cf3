"""Running the systems, and knowing whose code is running."""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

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

Step: TypeAlias = tuple[System, Callable[[Any], object]]


class Ticker:
    def __init__(self, state: LiveState, setup: Setup) -> None:
        self.state, self.setup = state, setup
        state.roster.find_ticker = weakref.ref(self)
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
        self.steps: list[Step] = []
        self._expiry_tests: list[System] = []
        self._parts: dict[str, str] = {}
        self._native: Any = None
        self._launched_at = 0
        self._joined_steps = self._single_steps = self.steps
        """The steps with machine code in the place of compiled systems: several at once, or one."""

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

    def tick(self, world: object, n: int, runtime: Any) -> None:
        """`runtime` is the compiler's, and offers to run compiled systems without Python."""
        state = self.state
        changes = state.entities.changes
        if type(n) is not int or n < 0:
            _check_count(n)
        if changes.deferring or changes.interrupted or self.failure or state.context.active:
            self.require_between_ticks("tick")
        installing, listeners, left = self.installing, self.between_ticks, operator.index(n)
        if listeners:
            self._tell_listeners()
            changes = state.entities.changes
        while left:
            if self.setup.schedule.edition is not self._planned or runtime.has_changed:
                self._plan(runtime)
            native, before = self._native, state.ticks
            # No `finally`, which Ctrl-C could cut short: a tick gets to the end, or is handled.
            try:
                self.installing, changes.deferring = "", True
                if not (native and native.covers_all and self._needs_no_python()):
                    self._run_tick(world)
                elif not native.run_ticks(world, 1 if listeners else left, self._needs_no_python):
                    self._end_tick(True)
                self.running = None
                if state.ticks // _TIDY_EVERY != before // _TIDY_EVERY:
                    self._tidy(runtime)
                self.installing, changes.deferring = installing, False
            except BaseException as error:
                self.failure = "in a tick"
                self._fail(error, installing, runtime)
                raise
            left -= state.ticks - before
            if listeners:
                self._tell_listeners()

    def launch(self, world: object, most: int, runtime: Any) -> tuple[int, ...] | None:
        """Begin some ticks that can run beside other worlds', if there are any. Then `land`."""
        changes = self.state.entities.changes
        is_sound = not (self.failure or changes.deferring or changes.interrupted)
        if not (is_sound and self.is_at_rest) or self.between_ticks:
            return None
        if self.setup.schedule.edition is self._planned and runtime.has_changed:
            self._plan(runtime)
        if not (self._native and self._native.keeps_to_its_world and self._needs_no_python()):
            return None
        changes.deferring, self._launched_at = True, self.state.ticks
        task: tuple[int, ...] = self._native.launch(world, most)
        return task

    def land(self, world: object, outcome: int | BaseException, runtime: Any) -> int:
        """Give how many ticks have been run."""
        state, before = self.state, self._launched_at
        try:
            if not self._native.land(world, outcome):
                self._end_tick(True)
            self.running = None
            if state.ticks // _TIDY_EVERY != before // _TIDY_EVERY:
                self._tidy(runtime)
            state.entities.changes.deferring = False
        except BaseException as error:
            self.failure = "in a tick"
            self._fail(error, "", runtime)
            raise
        return state.ticks - before

    def _fail(self, error: BaseException, installing: str, runtime: Any) -> None:
        culprit, changes = self.running, self.state.entities.changes
        end_cut_blocks(error)
        self.running = self.intercepting = None
        self.installing, changes.deferring, self.previewing = installing, False, False
        place = f"in the system {culprit.name} " if culprit else ""
        self.failure, runtime.has_changed = f"{place}at tick {self.state.ticks}", True
        changes.discard()
        error.add_note(self.failure)

    def _needs_no_python(self) -> bool:
        """Whether there is nothing to a tick but its systems, and events that are records."""
        events, entities = self.state.events, self.state.entities
        if events.has_loose:
            events.pack_shared()
        return self.setup.schedule.edition is self._planned and not (
            events.has_loose
            or self.after_system
            or self._expiry_tests
            or entities.expiries.calendar
            or entities.watches.logs
        )

    def _run_tick(self, world: object) -> None:
        state, afterwards = self.state, self.after_system
        entities = state.entities
        changes, expiries = entities.changes, entities.expiries
        state.events.begin_tick()
        if entities.watches.logs:
            entities.watches.begin_tick()
        counting = not self._expiry_tests or self._all_hold(self._expiry_tests, world)
        if due := counting and expiries.now in expiries.calendar:
            afterwards = [self._expire, *afterwards]
        for system, run in self._single_steps if afterwards else self._joined_steps:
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
        self._end_tick(counting)

    def _end_tick(self, counting: bool) -> None:
        state, self.running = self.state, None
        entities = state.entities
        if counting:
            entities.expiries.now += 1
        state.events.end_tick()
        if entities.watches.logs:
            entities.watches.end_tick()
        if self.setup.schedule.edition is not self._planned:
            self.rescheduling.note(state.ticks, self._parts, self.setup.parts())
        state.ticks += 1

    def _tidy(self, runtime: Any) -> None:
        events = self.state.events
        self.state.entities.tidy(self.state.ticks - 1)
        vocabulary = events.vocabulary
        events.tidy()
        runtime.has_changed |= events.vocabulary is not vocabulary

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

    def _plan(self, runtime: Any) -> None:
        if self.setup.schedule.edition is not self._planned:
            self._plan_steps()
        self._native = native = runtime.native_ticks(self)
        self._joined_steps = native.steps(singly=False) if native else self.steps
        self._single_steps = native.steps(singly=True) if native else self.steps

    def _plan_steps(self) -> None:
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
        self.steps, self._expiry_tests = steps, schedule.tests_of(countdown) if is_free else []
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
