"""A world's whole state as inert data: what restores, digests and saves all work from."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.batch import Batch
from ecs_game.core.values.copying import Memo, copied_together
from ecs_game.core.values.sizing import size_of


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

    def is_common(self, size: int) -> bool:
        """Whether over a quarter of this many rows have it."""
        return 4 * len(self.which) > size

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


class Seen(NamedTuple):
    """What `changed` compares with: the fingerprint of each entity's component, by ascending id."""

    ids: Ints
    prints: Ints


class Watched(NamedTuple):
    """The ids that have lately gained a class, lost it, and had it change."""

    added: Pending
    removed: Pending
    seen: Seen | None = None
    changed: Pending | None = None
    """None until someone has asked."""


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

    @functools.cached_property
    def nbytes(self) -> int:
        """Roughly the memory it holds. What is held in several places counts once."""
        arrays, listed = [self.ids, self.alive], 0
        for which, columns, symbols in self.columns.values():
            arrays += [which, *columns.values()]
            listed += sum(map(sys.getsizeof, symbols.values()))
        for events, _ in self.events.values():
            if isinstance(events, Batch):
                arrays += vars(events).values()
        noted = sum(map(len, self.countdowns.values()))
        for added, removed, seen, changed in self.watched.values():
            noted += sum(len(log.events) for log in (added, removed, changed) if log)
            arrays += seen or ()
        plain = size_of(itertools.chain.from_iterable(self._plain_groups()))
        upkeep = 64 * noted + 400 * (len(self.streams) + len(arrays))
        return plain + listed + upkeep + sum(array.nbytes for array in arrays)

    def with_own_objects(self, memo: Memo | None = None) -> "Snapshot":
        copies = iter(copied_together(self._plain_groups(), memo))
        return dataclasses.replace(
            self,
            objects={k: dict(zip(o, next(copies), strict=True)) for k, o in self.objects.items()},
            resources={kind: next(copies)[0] for kind in self.resources},
            events={
                kind: Pending(events if isinstance(events, Batch) else next(copies), dict(seen))
                for kind, (events, seen) in self.events.items()
            },
        )

    def _plain_groups(self) -> list[list[Any]]:
        return [
            *(list(objects.values()) for objects in self.objects.values()),
            *([resource] for resource in self.resources.values()),
            *(events for events, _ in self.events.values() if not isinstance(events, Batch)),
        ]

    def __repr__(self) -> str:
        return f"<snapshot at tick {self.ticks}>"
