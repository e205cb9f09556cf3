"""What a snapshot is a copy of: entities, events, resources, chance and time."""

import math
from typing import Any, TypeVar

import numpy as np

from ecs_game.core.arrays import is_whole
from ecs_game.core.errors import MissingError
from ecs_game.core.running.events import Events
from ecs_game.core.running.holders import Roster
from ecs_game.core.running.randomness import Streams
from ecs_game.core.schema.component import require_class, require_instance
from ecs_game.core.schema.lookalikes import warn_of_lookalikes
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.esper_adapter import EsperContext
from ecs_game.core.values.snapshot import Snapshot

T = TypeVar("T")


class LiveState:
    def __init__(self, seed: int, hz: float) -> None:
        if not is_whole(seed, 0):
            raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")
        if (
            isinstance(hz, bool)
            or not isinstance(hz, int | float | np.number)
            or not 0 < hz < math.inf
        ):
            raise ValueError(f"hz must be a finite number above 0, not {hz!r}")
        self.context = EsperContext()
        self.entities = Entities(self.context)
        self.held = self.context.entities
        """Where `get` looks first."""
        self.events = Events()
        self.resources: dict[type, Any] = {}
        self.streams = Streams(int(seed))
        self.hz: float = int(hz) if hz == int(hz) else float(hz)
        self.ticks = 0
        self.roster = self.entities.changes.after_despawns = Roster(self)

    def resource(self, kind: type[T]) -> T:
        require_class(kind)
        if kind not in self.resources:
            name = kind.__name__
            warn_of_lookalikes(kind, self.resources)
            if plugin := getattr(kind, "__kept_by__", None):
                # One that the user set would never be brought up to date.
                raise MissingError(
                    f'the world has no {name}; use the plugin that keeps it: world.use("{plugin}")'
                )
            raise MissingError(f"the world has no {name}; set one: world[{name}] = {name}(...)")
        resource: T = self.resources[kind]
        return resource

    def set_resource(self, kind: type[T], resource: T) -> None:
        require_class(kind)
        require_instance(resource, "a resource")
        if not isinstance(resource, kind):
            raise TypeError(f"world[{kind.__name__}] cannot be a {type(resource).__name__}")
        if kind not in self.resources:
            warn_of_lookalikes(kind, self.resources)
        self.roster.note_resource(resource)
        self.resources[kind] = resource

    def capture(self) -> Snapshot:
        """A snapshot that still shares its plain objects with the world."""
        table = self.entities.table
        columns, objects = self.entities.capture()
        return Snapshot(
            ticks=self.ticks,
            seed=self.streams.seed,
            hz=self.hz,
            next_id=table.next_id,
            ids=table.ids[: table.size].copy(),
            alive=table.alive.mask[: table.size].copy(),
            columns=columns,
            objects=objects,
            resources=dict(self.resources),
            events=self.events.capture(),
            streams=self.streams.capture(),
            countdowns=self.entities.expiries.capture(),
            watched=self.entities.watches.capture(),
        )

    def take_over(self, snapshot: Snapshot) -> None:
        """Become a snapshot's state. Its plain objects are not copied."""
        self.entities = self.entities.replaced(snapshot)
        self.resources = snapshot.resources
        self.roster.newest_gone = snapshot.next_id - 1
        self.events.restore(snapshot.events)
        self.streams.restore(snapshot.seed, snapshot.streams)
        self.ticks, self.hz = snapshot.ticks, snapshot.hz
