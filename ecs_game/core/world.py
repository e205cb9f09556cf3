"""The world: a thin front over storage, the schedule, events and randomness."""

import copy
import dataclasses
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from ecs_game.core import plugins, registry
from ecs_game.core.batch import Batch, column_schema, joined
from ecs_game.core.component import require_class, require_instance
from ecs_game.core.digest import digest
from ecs_game.core.entities import Entities
from ecs_game.core.errors import MissingError
from ecs_game.core.esper_code import esper_block, processor_system
from ecs_game.core.events import Events, each_event
from ecs_game.core.plugins import Plugin, PluginLike
from ecs_game.core.randomness import Streams
from ecs_game.core.schedule import Constraint, Phase, Schedule, System, unused_name
from ecs_game.core.snapshot import Snapshot
from ecs_game.core.storage import Storage

T = TypeVar("T")
Constraints = Constraint | Iterable[Constraint]


class World(Entities):
    """Entities, the systems that process them, and a clock that moves in fixed steps."""

    def __init__(self, *plugins: PluginLike, seed: int = 0, hz: float = 60) -> None:
        if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
            raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")
        if (
            isinstance(hz, bool)
            or not isinstance(hz, int | float | np.number)
            or not 0 < hz < math.inf
        ):
            raise ValueError(f"hz must be a finite number above 0, not {hz!r}")
        super().__init__()
        self._hz: float = int(hz) if hz == int(hz) else float(hz)
        self._ticks = 0
        self._schedule = Schedule()
        self._events = Events()
        self._streams = Streams(int(seed))
        self._resources: dict[type, Any] = {}
        self._plugins: dict[str, Plugin] = {}
        self._registered: list[type] = []
        self._declared: list[tuple[str, object]] = []
        self._processors: dict[str, Any] = {}
        self._installing = ""
        self._running: System | None = None
        self._in_esper = False
        self._failure: str | None = None
        self._after_system: list[Callable[[System], None]] = []
        """For the engine's tools: each is called when a system's changes have been applied."""
        for plugin in plugins:
            self.use(plugin)

    def __repr__(self) -> str:
        return f"<World at tick {self._ticks}: {len(self)} entities, seed {self.seed}>"

    @property
    def ticks(self) -> int:
        """How many ticks have finished."""
        return self._ticks

    @property
    def hz(self) -> float:
        """Ticks a second."""
        return self._hz

    @property
    def dt(self) -> float:
        """Seconds a tick."""
        return 1 / self._hz

    @property
    def seed(self) -> int:
        """What every random stream is derived from."""
        return self._streams.seed

    @property
    def rng(self) -> np.random.Generator:
        """The running system's own random stream; outside any system, the caller's."""
        if self._installing:
            return self._streams[f"plugin:{self._installing}"]
        return self._streams[self._running.name if self._running else ""]

    @property
    def plugins(self) -> tuple[str, ...]:
        """The names of the plugins in use, sorted."""
        return tuple(sorted(self._plugins))

    @property
    def systems(self) -> tuple[System, ...]:
        """The systems in running order."""
        if self._schedule.order is None:
            self._schedule.sort(self._plugins, plugins.available)
        return self._schedule.order or ()

    def use(self, plugin: PluginLike) -> None:
        """Install a plugin: a function, a module, a name or a file's Path. Again does nothing."""
        if isinstance(plugin, str) and plugin in self._plugins:
            return
        found = plugins.resolve(plugin, self._plugins)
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
        if not isinstance(phase, Phase):
            raise TypeError(f"phase must be a Phase, such as Phase.UPDATE, not {phase!r}")
        name = name or self._schedule.default_name(fn, self._installing)
        self._schedule.add(System(name, phase, self._installing, fn, _each(before), _each(after)))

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
        if self._in_esper:
            yield
            return
        self._in_esper = True
        try:
            with esper_block(self._context, self._storage):
                yield
        finally:
            self._in_esper = False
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

    def send(self, event: object) -> None:
        """Send one event, or a `batch` of them."""
        self._events.send(event)

    def read(self, kind: type[T]) -> list[T]:
        """The events this system has not yet seen. Outside a system, all that have not expired."""
        return list(each_event(self._events.unread(kind, self._reader())))

    def read_batch(self, kind: type[T]) -> Batch[T]:
        """As `read`, with an array for each field."""
        schema = column_schema(kind)
        return joined(schema, self._events.unread(kind, self._reader()))

    def record(self, kind: type[T]) -> list[T]:
        """A list that collects every such event from now on."""
        require_class(kind)
        collected: list[T] = []

        def collect(sent: type, chunk: object) -> None:
            if sent is kind:
                collected.extend(each_event([chunk]))

        self._events.taps.append(collect)
        return collected

    def __getitem__(self, kind: type[T]) -> T:
        """The resource of this class."""
        require_class(kind)
        if kind not in self._resources:
            name = kind.__name__
            raise MissingError(f"the world has no {name}; set one: world[{name}] = {name}(...)")
        resource: T = self._resources[kind]
        return resource

    def __setitem__(self, kind: type[T], resource: T) -> None:
        require_class(kind)
        require_instance(resource, "a resource")
        if not isinstance(resource, kind):
            raise TypeError(f"world[{kind.__name__}] cannot be a {type(resource).__name__}")
        self._resources[kind] = resource

    def __delitem__(self, kind: type) -> None:
        self[kind]
        del self._resources[kind]

    def __contains__(self, item: object) -> bool:
        """Whether an entity, or a resource of a class, is in the world."""
        if isinstance(item, type):
            return item in self._resources
        return isinstance(item, int | np.integer) and self._storage.table.row_of(int(item)) >= 0

    def __iter__(self) -> Iterator[int]:
        """The ids of the entities, oldest first."""
        ids: list[int] = self.entities(self.rows()).tolist()
        return iter(ids)

    def tick(self, n: int = 1) -> None:
        """Run every system, `n` times."""
        if n < 0:
            raise ValueError(f"cannot tick {n} times; to go back, restore a snapshot")
        self._require_between_ticks("tick")
        changes, events = self._storage.changes, self._events
        for _ in range(n):
            systems = self.systems
            events.begin_tick()
            changes.deferring = True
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
                self._running, changes.deferring = None, False
            events.end_tick()
            self._ticks += 1

    def run_until(self, predicate: Callable[["World"], object], max_ticks: int) -> int:
        """Tick until `predicate(world)` holds; return the ticks taken, or raise TimeoutError."""
        taken = 0
        while not predicate(self):
            if taken >= max_ticks:
                raise TimeoutError(f"the condition was still false after {max_ticks} ticks")
            self.tick()
            taken += 1
        return taken

    def snapshot(self) -> Snapshot:
        """A copy of the whole state, which can be restored any number of times."""
        self._require_between_ticks("snapshot")
        return _with_own_objects(self._state())

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot. Every earlier view and column becomes stale."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore takes the result of world.snapshot(), not {snapshot!r}")
        self._require_idle("restore")
        own = _with_own_objects(snapshot)
        self._storage.retire()
        self._storage = Storage.restored(self._context, own, own.objects)
        self._resources = own.resources
        self._events.restore(own.events)
        self._streams.restore(own.seed, own.streams)
        self._ticks, self._hz, self._failure = own.ticks, own.hz, None

    def digest(self) -> str:
        """A fingerprint of the whole state."""
        return digest(self._state())

    def _reader(self) -> str | None:
        return self._running.name if self._running else None

    def _state(self) -> Snapshot:
        """A snapshot that still shares its plain objects with the world."""
        table = self._storage.table
        columns, objects = self._storage.capture()
        return Snapshot(
            ticks=self._ticks,
            seed=self.seed,
            hz=self._hz,
            next_id=table.next_id,
            ids=table.ids[: table.size].copy(),
            alive=table.alive.mask[: table.size].copy(),
            columns=columns,
            objects=objects,
            resources=dict(self._resources),
            events=self._events.capture(),
            streams=self._streams.capture(),
        )

    def _known_types(self, *modules: ModuleType) -> list[type]:
        """The classes that a file may name."""
        used = [plugin.module for plugin in self._plugins.values() if plugin.module]
        return registry.known_types([*used, *modules], self._registered)

    def _require_idle(self, action: str) -> None:
        if self._running or self._in_esper:
            place = f"the system {self._running.name}" if self._running else "with world.esper()"
            raise RuntimeError(f"cannot {action} inside {place}")

    def _require_between_ticks(self, action: str) -> None:
        self._require_idle(action)
        if self._failure:
            raise RuntimeError(
                f"cannot {action}: an exception {self._failure} left the world half-ticked; "
                "restore a snapshot first"
            )

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        """Take back whatever a plugin added to the world, if its set-up raises."""
        table, systems = self._storage.table, self._schedule.systems
        first_id, sent, streams = table.next_id, self._events.mark(), self._streams.capture()
        names = "_plugins", "_resources", "_registered", "_declared", "_processors"
        before = {name: copy.copy(getattr(self, name)) for name in names}
        try:
            yield
        except BaseException:
            for name in self._processors.keys() - before["_processors"].keys():
                self._context.remove_processor(self._processors[name])
            vars(self).update(before)
            self._schedule.replace(systems)
            self._events.rewind(sent)
            self._streams.restore(self.seed, streams)
            if table.next_id > first_id:
                self.despawn(np.arange(first_id, table.next_id))
            raise

    def _schedule_processor(self, processor: Any, priority: int | None, phase: Phase) -> None:
        function, plugin = processor_system(processor), self._installing
        name = self._schedule.default_name(function, plugin)
        rank = getattr(processor, "priority", 0) if priority is None else priority
        self._schedule.add(System(name, phase, plugin, function, priority=rank))
        self._processors[name] = processor

    def _follow_processors(self) -> None:
        """Bring the schedule into line with esper.add_processor and esper.remove_processor."""
        wanted = self._context.processors
        for name, processor in list(self._processors.items()):
            if not any(processor is each for each in wanted):
                del self._processors[name]
                self._schedule.remove(name)
        for processor in wanted:
            if not any(processor is each for each in self._processors.values()):
                self._schedule_processor(processor, None, Phase.UPDATE)


def _each(constraints: Constraints) -> tuple[Constraint, ...]:
    if isinstance(constraints, str) or callable(constraints):
        return (constraints,)
    return tuple(constraints)


def _with_own_objects(snapshot: Snapshot) -> Snapshot:
    # One deepcopy, so that objects which share a part still do.
    plain = {k: p for k, p in snapshot.events.items() if not isinstance(p.events, Batch)}
    objects, resources, plain = copy.deepcopy((snapshot.objects, snapshot.resources, plain))
    return dataclasses.replace(
        snapshot, objects=objects, resources=resources, events=snapshot.events | plain
    )
