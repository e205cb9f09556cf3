"""Running the systems, and knowing whose code is running."""

from collections.abc import Callable

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.running.interceptors import Interceptor
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.randomness import shuffled
from ecs_game.core.running.schedule import System
from ecs_game.core.running.setup import Setup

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
        """Each is called when a system's changes have been applied."""

    def stream_name(self) -> str:
        """The random stream of whoever is running."""
        if self.intercepting:
            return self.intercepting.stream
        if self.installing:
            return f"plugin:{self.installing}"
        return self.running.name if self.running else ""

    def random_order(self, count: int) -> Ints:
        return shuffled(np.arange(count), self.state.streams[self.stream_name()])

    def tick(self, world: object, n: int) -> None:
        if isinstance(n, float):
            raise TypeError(f"tick takes a whole number of ticks, not {n}: each lasts world.dt")
        if n < 0:
            raise ValueError(f"cannot tick {n} times; to go back, restore a snapshot")
        self.require_between_ticks("tick")
        state, installing = self.state, self.installing
        changes, events = state.entities.changes, state.events
        for _ in range(n):
            systems = self.setup.running_order()
            events.begin_tick()
            self.installing, changes.deferring = "", True
            try:
                for system in systems:
                    self.running = system
                    system.function(world)
                    if changes.queue or changes.reserved:
                        changes.apply()
                    for watch in self.after_system:
                        watch(system)
            except BaseException as error:
                changes.discard()
                self.failure = f"in the system {system.name} at tick {state.ticks}"
                error.add_note(self.failure)
                raise
            finally:
                self.running, self.installing, changes.deferring = None, installing, False
            events.end_tick()
            state.ticks += 1
            if not state.ticks % _TIDY_EVERY:
                state.entities.table.forget_unused_values()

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
