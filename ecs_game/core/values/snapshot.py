"""A world's whole state as inert data: what restores, digests and saves all work from."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.batch import Batch


class Columns(NamedTuple):
    """A column component. Each array has an item for every row, holes included."""

    mask: Bools
    arrays: dict[str, Array]
    symbols: dict[str, list[Any]]
    """For each interned field, the value of each code. Code 0 is unused."""


class Pending(NamedTuple):
    """The events of one class that have not expired."""

    events: Batch[Any] | list[Any]
    seen: dict[str, int]
    """How many of them each system has read."""


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """The result of `world.snapshot()`. Only `ticks` and `nbytes` are public."""

    ticks: int
    seed: int
    hz: float
    next_id: int
    ids: Ints
    alive: Bools
    columns: dict[type, Columns]
    objects: dict[type, dict[int, Any]]
    """Plain components, by entity in ascending order."""
    resources: dict[type, Any]
    events: dict[type, Pending]
    streams: dict[str, Mapping[str, Any]]

    @property
    def nbytes(self) -> int:
        """Roughly the memory it holds: its arrays exactly, and a typical size for each object."""
        arrays = [self.ids, self.alive]
        for mask, columns, _ in self.columns.values():
            arrays += [mask, *columns.values()]
        count = len(self.resources) + len(self.streams) + sum(map(len, self.objects.values()))
        for events, _ in self.events.values():
            if isinstance(events, Batch):
                arrays += vars(events).values()
            else:
                count += len(events)
        return sum(array.nbytes for array in arrays) + 400 * (count + len(arrays))

    def with_own_objects(self) -> "Snapshot":
        # One deepcopy, so that objects which share a part still do.
        plain = {k: p for k, p in self.events.items() if not isinstance(p.events, Batch)}
        objects, resources, plain = copy.deepcopy((self.objects, self.resources, plain))
        return dataclasses.replace(
            self, objects=objects, resources=resources, events=self.events | plain
        )

    def __repr__(self) -> str:
        return f"<snapshot at tick {self.ticks}>"
