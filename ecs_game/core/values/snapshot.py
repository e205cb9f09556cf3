"""A world's whole state as inert data: what restores, digests and saves all work from."""

import copy
import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.batch import Batch


class Columns(NamedTuple):
    """A column component. A common one is copied whole, which is quicker than picking rows."""

    which: Bools | Ints
    """A mask, if the arrays have an item for every row; otherwise the rows that they are for."""
    arrays: dict[str, Array]
    symbols: dict[str, list[Any]]
    """For each interned field, the value of each code. Code 0 is unused."""

    @classmethod
    def copied(
        cls, mask: Bools, live: Mapping[str, Array], symbols: dict[str, list[Any]]
    ) -> "Columns":
        if 4 * np.count_nonzero(mask) > len(mask):
            return cls(mask.copy(), {n: a[: len(mask)].copy() for n, a in live.items()}, symbols)
        rows = mask.nonzero()[0]
        return cls(rows, {name: array[rows] for name, array in live.items()}, symbols)

    @property
    def is_whole(self) -> bool:
        return self.which.dtype.kind == "b"

    @property
    def places(self) -> Array | slice:
        """Where in a live column each array belongs."""
        return slice(len(self.which)) if self.is_whole else self.which

    def mark(self, mask: Bools) -> None:
        """Set the rows that have the component in an empty mask."""
        mask[self.places] = self.which if self.is_whole else True

    def rows(self) -> Array:
        return self.which.nonzero()[0] if self.is_whole else self.which

    def held(self, name: str) -> Array:
        """A field's values, one for each of `rows`."""
        return self.arrays[name][self.which] if self.is_whole else self.arrays[name]


class Pending(NamedTuple):
    """The events of one class that have not expired."""

    events: Batch[Any] | list[Any]
    seen: dict[str, int]
    """How many of them each system has read."""


class Watched(NamedTuple):
    """The ids that have lately gained and lost a class."""

    added: Pending
    removed: Pending


Countdowns: TypeAlias = dict[int, tuple[int, str]]
"""By entity, ascending: the ticks that end before it expires, and the system that it follows."""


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
    countdowns: dict[type, Countdowns] = dataclasses.field(default_factory=dict)
    watched: dict[type, Watched] = dataclasses.field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        """Roughly the memory it holds: its arrays exactly, and a typical size for each object."""
        arrays = [self.ids, self.alive]
        for which, columns, _ in self.columns.values():
            arrays += [which, *columns.values()]
        count = len(self.resources) + len(self.streams) + sum(map(len, self.objects.values()))
        for events, _ in self.events.values():
            if isinstance(events, Batch):
                arrays += vars(events).values()
            else:
                count += len(events)
        noted = sum(map(len, self.countdowns.values()))
        noted += sum(len(log.events) for logs in self.watched.values() for log in logs)
        return sum(array.nbytes for array in arrays) + 64 * noted + 400 * (count + len(arrays))

    def with_own_objects(self) -> "Snapshot":
        # One deepcopy, so that objects which share a part still do.
        plain = {k: p for k, p in self.events.items() if not isinstance(p.events, Batch)}
        objects, resources, plain = copy.deepcopy((self.objects, self.resources, plain))
        return dataclasses.replace(
            self, objects=objects, resources=resources, events=self.events | plain
        )

    def __repr__(self) -> str:
        return f"<snapshot at tick {self.ticks}>"
