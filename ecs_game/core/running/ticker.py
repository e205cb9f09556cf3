"""Running the systems, and knowing whose code is running."""

import operator
import weakref
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.interrupts import end_cut_blocks
from ecs_game.core.running.holders import UNTIED
from ecs_game.core.running.interceptors import Interceptor
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.planning import Plan, Run
from ecs_game.core.running.randomness import shuffled
from ecs_game.core.running.rescheduling import Rescheduling
from ecs_game.core.running.schedule import System
from ecs_game.core.running.setup import Setup
from ecs_game.core.storage.change_queue import half_changed
from ecs_game.core.storage.expiries import NOW, WAITING, whole_ticks

_TIDY_EVERY = 16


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
        self.plan: Plan = None  # type: ignore[assignment]
        self._planned: object = None
        """The edition of the schedule that the plan is for."""
        self._native: Any = None
        self._launched_at = 0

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
        ticks, now = whole_ticks(seconds, self.state.hz), self.state.entities.expiries.clock[NOW]
        # At this very point of a later tick, so that every system meets it equally often.
        return (now + ticks, self.running.name) if self.running else (now + ticks - 1, "")

    def tick(self, world: object, n: int, runtime: Any) -> None:
        """`runtime` is the compiler's, and offers to run compiled systems without Python."""
        state = self.state
        if UNTIED:
            state.roster.before_ticking()
        changes = state.entities.changes
        if type(n) is not int or n < 0:
            n = _checked_count(n)
        if changes.deferring or changes.interrupted or self.failure or state.context.active:
            self.require_between_ticks("tick")
        if listeners := self.between_ticks:
            self._tell_listeners()
        while n:
            if self.setup.schedule.edition is not self._planned or runtime.has_changed:
                self._plan(world, runtime)
            n -= self.advance(world, 1 if listeners else n, runtime)
            if listeners:
                self._tell_listeners()

    def stride(self, world: object, most: int, runtime: Any, heeded: Collection[type]) -> bool:
        """Run some ticks, of which only the last can call Python or send one of these events.

        False if it cannot promise that, and has run none.
        """
        if is_able := self._is_ready(world, runtime) and self._native.sends.isdisjoint(heeded):
            self.advance(world, most, runtime)
        return is_able

    def warm_up(self, world: object, runtime: Any) -> None:
        """Do now what the next tick would have to do first."""
        if self.is_at_rest and not self.failure:
            self._plan(world, runtime)
            if self._native:
                self._native.follow(world)

    def launch(self, world: object, most: int, runtime: Any) -> tuple[int, ...] | None:
        """Begin some ticks that can run beside other worlds', if there are any. Then `advance`."""
        if not (self._is_ready(world, runtime) and self._native.keeps_to_its_world):
            return None
        self.state.entities.changes.deferring, self._launched_at = True, self.state.ticks
        task: tuple[int, ...] = self._native.launch(world, most)
        return task

    def advance(self, world: object, most: int, runtime: Any, outcome: Any = None) -> int:
        """Run one tick or more, and give how many. With an outcome, finish those launched."""
        state, native, installing = self.state, self._native, self.installing
        changes = state.entities.changes
        before = state.ticks if outcome is None else self._launched_at
        # No `finally`, which Ctrl-C could cut short: a tick gets to the end, or is handled.
        try:
            self.installing, changes.deferring = "", True
            if outcome is not None:
                stop = native.land(outcome)
            elif native and native.covers_all and self._needs_no_python():
                stop = native.run(world, 0, most)
            else:
                stop = None
                self._run_tick(world, None)
            if stop:
                self._run_tick(world, stop)
            self.running = None
            if state.ticks // _TIDY_EVERY != before // _TIDY_EVERY:
                self._tidy(runtime)
            self.installing, changes.deferring = installing, False
        except BaseException as error:
            self.failure = "in a tick"
            self._fail(error, installing, runtime)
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

    def _is_ready(self, world: object, runtime: Any) -> bool:
        """Whether machine code can take over at once, with none of what `tick` does first."""
        changes = self.state.entities.changes
        is_sound = not (self.failure or changes.deferring or changes.interrupted)
        if not (is_sound and self.is_at_rest) or self.between_ticks or self.setup.in_cells:
            return False
        if self.setup.schedule.edition is not self._planned:
            return False
        if UNTIED:
            self.state.roster.before_ticking()
        if runtime.has_changed:
            self._plan(world, runtime)
        return bool(self._native) and self._needs_no_python()

    def _needs_no_python(self) -> bool:
        """Whether machine code can begin and end a tick."""
        state = self.state
        if state.events.has_loose:
            state.events.pack_shared()
        return not (state.events.has_loose or self.after_system or state.entities.watches.compares)

    def _run_tick(self, world: object, stop: tuple[int, Run] | None) -> None:
        """A whole one; or from where machine code has stopped, with what is left of that step."""
        state, native, afterwards, plan = self.state, self._native, self.after_system, self.plan
        entities, events = state.entities, state.events
        changes, expiries, watches = entities.changes, entities.expiries, entities.watches
        clock, steps, countdown = expiries.clock, plan.unpacked, plan.countdown
        if not stop:
            for channel in events.channels.values():
                channel.begin_tick()
            if watches.watched:
                watches.begin_tick()
            if expiries.countdowns or countdown >= 0:
                expiries.begin_tick(countdown >= 0)
        position, instead = stop or (0, None)
        end, is_due = len(steps), clock[WAITING]
        while position < end:
            if native and not instead and native.bindings[position]:
                stop, is_due = native.run(world, position, 0), clock[WAITING]
                if not stop:
                    break
                position, instead = stop
            system, run, guards = steps[position]
            self.running = system
            position += 1
            if instead:
                run, instead = instead, None
            holds = run(world)
            if changes.pending:
                changes.apply(system, state.ticks)
            if guards:
                if not holds:
                    position, instead = guards, plan.steps[guards].skip
            elif position - 1 == countdown:
                is_due = clock[WAITING]
            else:
                if is_due:
                    entities.expire(system.name)
                    is_due = clock[WAITING]
                if afterwards:
                    for follow in afterwards:
                        follow(system)
        self.running = None
        if is_due:
            entities.expire(None)
        if expiries.countdowns or countdown >= 0:
            expiries.end_tick()
        for channel in events.channels.values():
            channel.end_tick()
        if watches.watched:
            watches.end_tick()
        if self.setup.schedule.edition is not self._planned:
            self.rescheduling.note(state.ticks, plan.parts, self.setup.parts())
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

    def _plan(self, world: object, runtime: Any) -> None:
        self._native, runtime.has_changed = None, True
        if self.setup.schedule.edition is not self._planned:
            self.plan = Plan(self.state, self.setup)
            self._planned = self.plan.edition
        self._native = runtime.native_ticks(self, world)


def _checked_count(n: int) -> int:
    if isinstance(n, float):
        raise TypeError(f"tick takes a whole number of ticks, not {n}: each lasts world.dt")
    if n < 0:
        raise ValueError(f"cannot tick {n} times; to go back, restore a snapshot")
    return operator.index(n)
