"""The part of `World` that a snapshot holds: entities, events, resources, chance and time."""

import copy
import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar

import numpy as np

from ecs_game.core.batch import Batch
from ecs_game.core.component import require_class, require_instance
from ecs_game.core.digest import digest
from ecs_game.core.entities import Entities
from ecs_game.core.errors import MissingError
from ecs_game.core.events import Events, each_event
from ecs_game.core.randomness import Streams
from ecs_game.core.schedule import System
from ecs_game.core.snapshot import Snapshot

T = TypeVar("T")


class State(Entities):
    def __init__(self, seed: int, hz: float) -> None:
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
        self._events = Events()
        self._streams = Streams(int(seed))
        self._resources: dict[type, Any] = {}
        self._installing = ""
        """The plugin that is being set up."""
        self._running: System | None = None
        self._failure: str | None = None
        """Where an exception left the world half-ticked."""

    def __reduce__(self) -> NoReturn:
        raise TypeError("a World cannot be copied or pickled; use world.snapshot() or world.save()")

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

    def send(self, event: object) -> None:
        """Send one event, or a `batch` of them."""
        self._events.send(event)

    def read(self, kind: type[T]) -> list[T]:
        """The events this system has not yet seen. Outside a system, all that have not expired."""
        return self._events.read(kind, self._running)

    def read_batch(self, kind: type[T]) -> Batch[T]:
        """As `read`, with an array for each field."""
        return self._events.read_batch(kind, self._running)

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
        if isinstance(item, bool) or not isinstance(item, int | np.integer):
            return False
        return self._storage.table.directory.row_of(int(item)) >= 0

    def __iter__(self) -> Iterator[int]:
        """The ids of the entities, oldest first."""
        return iter(self._storage.queries.select((), ()).ids())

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
        self._storage = self._storage.replaced(self._context, own)
        self._resources = own.resources
        self._events.restore(own.events)
        self._streams.restore(own.seed, own.streams)
        self._ticks, self._hz, self._failure = own.ticks, own.hz, None

    def digest(self) -> str:
        """A fingerprint of the whole state."""
        return digest(self._state())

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

    def _require_idle(self, action: str) -> None:
        if self._running or self._context.active:
            place = f"the system {self._running.name}" if self._running else "with world.esper()"
            raise RuntimeError(f"cannot {action} inside {place}")

    def _require_between_ticks(self, action: str) -> None:
        self._require_idle(action)
        if self._failure:
            raise RuntimeError(
                f"cannot {action}: an exception {self._failure} left the world half-ticked; "
                "restore a snapshot first"
            )


def _with_own_objects(snapshot: Snapshot) -> Snapshot:
    # One deepcopy, so that objects which share a part still do.
    plain = {k: p for k, p in snapshot.events.items() if not isinstance(p.events, Batch)}
    objects, resources, plain = copy.deepcopy((snapshot.objects, snapshot.resources, plain))
    return dataclasses.replace(
        snapshot, objects=objects, resources=resources, events=snapshot.events | plain
    )
