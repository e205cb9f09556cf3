"""The world: its state, and the plugins and systems that move it on."""

import copy
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from types import ModuleType
from typing import Any, TypeVar

from ecs_game.core import plugins, registry
from ecs_game.core.component import require_instance
from ecs_game.core.errors import PluginError
from ecs_game.core.esper_code import esper_block, processor_system
from ecs_game.core.plugins import Plugin, PluginLike
from ecs_game.core.schedule import (
    Constraint,
    Constraints,
    Phase,
    Schedule,
    System,
    constraints_in,
    unused_name,
)
from ecs_game.core.state import State

T = TypeVar("T")

# Imported by name, on first use: saves are built on the core.
_SAVES = "ecs_game.saves"
_TIDY_EVERY = 16


class World(State):
    """Entities, the systems that process them, and a clock that moves in fixed steps."""

    def __init__(self, *plugins: PluginLike, seed: int = 0, hz: float = 60) -> None:
        super().__init__(seed, hz)
        self._schedule = Schedule()
        self._plugins: dict[str, Plugin] = {}
        self._registered: list[type] = []
        self._declared: list[tuple[str, object]] = []
        self._processors: dict[str, Any] = {}
        self._after_system: list[Callable[[System], None]] = []
        """For the engine's tools: each is called when a system's changes have been applied."""
        for plugin in plugins:
            self.use(plugin)

    def __repr__(self) -> str:
        return f"<World at tick {self._ticks}: {len(self)} entities, seed {self.seed}>"

    @property
    def plugins(self) -> tuple[str, ...]:
        """The names of the plugins in use, sorted."""
        return tuple(sorted(self._plugins))

    @property
    def systems(self) -> tuple[System, ...]:
        """The systems in running order."""
        if self._schedule.order is None:
            self._schedule.sort(self._plugins, plugins.each_name)
        return self._schedule.order or ()

    def use(self, plugin: PluginLike) -> None:
        """Install a plugin: a function, a module, a name or a file's Path. Again does nothing."""
        if isinstance(plugin, str) and plugin in self._plugins:
            return
        found = plugins.resolve(plugin, self._plugins)
        if not plugins.takes_the_world(found.function):
            raise PluginError(f"the plugin {found.name} must take the world alone: plugin(world)")
        if any(found.function == used.function for used in self._plugins.values()):
            return
        taken = set(self._plugins)
        if not getattr(found.module, "__name__", "").startswith(plugins.SYSTEMS_PACKAGE):
            taken.update(plugins.modules_in(plugins.SYSTEMS_PACKAGE))
        name = unused_name(found.name, taken)
        outer, self._installing = self._installing, name
        try:
            with self._undone_on_error():
                self._plugins[name] = found
                found.function(self)
        except Exception as error:
            error.add_note(f"while setting up the plugin {name}")
            raise
        finally:
            self._installing = outer

    def add_system(
        self,
        fn: Callable[["World"], object],
        phase: Phase = Phase.UPDATE,
        before: Constraints = (),
        after: Constraints = (),
        name: str | None = None,
    ) -> None:
        """Run `fn(world)` every tick, from the next one on."""
        if not callable(fn):
            raise TypeError(f"a system is a function of the world, not {fn!r}")
        if not plugins.takes_the_world(fn):
            raise TypeError(f"the system {fn.__name__} must take the world alone; dt is world.dt")
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a system's name is text, not {name!r}")
        name = name or self._schedule.default_name(fn, self._installing)
        order = constraints_in(before), constraints_in(after)
        self._schedule.add(System(name, phase, self._installing, fn, *order))

    def remove_system(self, system: Constraint) -> None:
        """Stop running a system, given by function or name, from the next tick on."""
        self._schedule.remove(system)
        for name in self._processors.keys() - self._schedule.systems.keys():
            self._context.remove_processor(self._processors.pop(name))

    def add_processor(
        self, processor: Any, priority: int | None = None, phase: Phase = Phase.UPDATE
    ) -> None:
        """Run an esper Processor as a system. As in esper, a higher priority runs earlier."""
        self._schedule_processor(processor, priority, phase)
        self._context.add_processor(
            processor, getattr(processor, "priority", 0) if priority is None else priority
        )

    @contextmanager
    def esper(self) -> Iterator[None]:
        """Make esper's functions act on this world. Their changes are taken up at the end."""
        if self._context.active:
            with self._context.current_again():
                yield
            return
        try:
            with esper_block(self._context, self._storage):
                yield
        finally:
            self._follow_processors()

    def register(self, *kinds: type) -> None:
        """Let scenes and saves name dataclasses or enums from outside the plugins' modules."""
        for kind in kinds:
            if not registry.is_data(kind):
                raise TypeError(f"only dataclasses and enums can be registered, not {kind!r}")
        self._registered += kinds

    def declare(self, declaration: object) -> None:
        """Offer something to tools, such as a `Look`. Like the schedule, it is not state."""
        require_instance(declaration, "a declaration")
        self._declared.append((self._installing, declaration))

    def declared(self, kind: type[T]) -> list[T]:
        """The declarations of a class, by plugin name and then in the order made."""
        found = [(plugin, each) for plugin, each in self._declared if isinstance(each, kind)]
        return [each for _, each in sorted(found, key=lambda item: item[0])]

    def tick(self, n: int = 1) -> None:
        """Run every system, `n` times."""
        if isinstance(n, float):
            raise TypeError(f"tick takes a whole number of ticks, not {n}: each lasts world.dt")
        if n < 0:
            raise ValueError(f"cannot tick {n} times; to go back, restore a snapshot")
        self._require_between_ticks("tick")
        changes, events, installing = self._storage.changes, self._events, self._installing
        for _ in range(n):
            systems = self.systems
            events.begin_tick()
            self._installing, changes.deferring = "", True
            try:
                for system in systems:
                    self._running = system
                    system.function(self)
                    if changes.queue or changes.reserved:
                        changes.apply()
                    for watch in self._after_system:
                        watch(system)
            except BaseException as error:
                changes.discard()
                self._failure = f"in the system {system.name} at tick {self._ticks}"
                error.add_note(self._failure)
                raise
            finally:
                self._running, self._installing, changes.deferring = None, installing, False
            events.end_tick()
            self._ticks += 1
            if not self._ticks % _TIDY_EVERY:
                self._storage.table.forget_unused_values()

    def run_until(self, predicate: Callable[["World"], object], max_ticks: int) -> int:
        """Tick until `predicate(world)` holds; return the ticks taken, or raise TimeoutError."""
        taken = 0
        while not predicate(self):
            if taken >= max_ticks:
                raise TimeoutError(f"the condition was still false after {max_ticks} ticks")
            self.tick()
            taken += 1
        return taken

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole state to a file, which `World.load` reads."""
        self._require_between_ticks("save")
        importlib.import_module(_SAVES).save_world(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *plugins: PluginLike) -> "World":
        """The world in a save. Pass the plugins it used that are neither built in nor installed."""
        world: World = importlib.import_module(_SAVES).load_world(path, *plugins)
        return world

    def _known_types(self, *modules: ModuleType) -> list[type]:
        """The classes that a file may name."""
        used = [plugin.module for plugin in self._plugins.values() if plugin.module]
        return registry.known_types([*used, *modules], self._registered)

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        """Take back whatever a plugin did to the world, if its set-up raises.

        If it made a structural change, that takes a restore, so earlier views become stale.
        """
        storage, version = self._storage, self._storage.table.version
        systems, removed = self._schedule.systems, self._schedule.removed
        sent, state = self._events.mark(), self._state()
        names = "_plugins", "_resources", "_registered", "_declared", "_processors"
        before = {name: copy.copy(getattr(self, name)) for name in names}
        try:
            with storage.changes.together() if storage.changes.deferring else nullcontext():
                yield
        except BaseException:
            for name in self._processors.keys() - before["_processors"].keys():
                self._context.remove_processor(self._processors[name])
            vars(self).update(before)
            self._schedule.replace(systems)
            self._schedule.removed = removed
            self._streams.restore(state.seed, state.streams)
            if self._storage is storage and storage.table.version == version:
                storage.rewrite(state)
            else:
                self._storage = self._storage.replaced(self._context, state)
            if self._running:
                self._events.rewind(sent)
            else:
                self._events.restore(state.events)
                self._ticks, self._hz = state.ticks, state.hz
            raise

    def _schedule_processor(self, processor: Any, priority: int | None, phase: Phase) -> None:
        function, plugin = processor_system(processor), self._installing
        name = self._schedule.default_name(function, plugin)
        rank = getattr(processor, "priority", 0) if priority is None else priority
        self._schedule.add(System(name, phase, plugin, function, priority=rank))
        self._processors[name] = processor

    def _follow_processors(self) -> None:
        """Bring the schedule into line with esper.add_processor and esper.remove_processor."""
        wanted = {id(processor): processor for processor in self._context.processors}
        for name, processor in list(self._processors.items()):
            if id(processor) not in wanted:
                del self._processors[name]
                self._schedule.remove(name)
        scheduled = set(map(id, self._processors.values()))
        for key, processor in wanted.items():
            if key not in scheduled:
                try:
                    self._schedule_processor(processor, None, Phase.UPDATE)
                except TypeError:
                    self._context.remove_processor(processor)
                    raise
