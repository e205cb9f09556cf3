"""The rows of a world: one for each entity, always in the order of their ids.

Despawning leaves a hole, and holes are closed together once there are enough of them. So a
despawn costs the same in any size of world, and the order of rows never depends on history.
"""

import operator
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.component import require_class
from ecs_game.core.store import Store

MAX_ENTITIES = 5_000_000
_SMALLEST_CAPACITY = 16


class _Alive:
    """Stands in for a component that every entity has."""


class Table:
    def __init__(self, capacity: int = _SMALLEST_CAPACITY) -> None:
        self.size = 0
        self.count = 0
        """Entities: the rows that are not holes."""
        self.next_id = 1
        self.version = 0
        """Grows with every structural change."""
        self.ids: Ints = np.zeros(capacity, np.int64)
        self.entered: Bools = np.zeros(capacity, bool)
        """The rows whose entity esper holds as objects."""
        self.alive = Store(_Alive, capacity)
        self.stores: dict[type, Store] = {}
        self._id_at: Any = self.ids.data

    def store(self, kind: type) -> Store:
        try:
            return self.stores[kind]
        except (KeyError, TypeError):
            require_class(kind)
            store = self.stores[kind] = Store(kind, len(self.ids))
            return store

    def row_of(self, entity: int) -> int:
        """The entity's row, or -1."""
        size, id_at = self.size, self._id_at
        if not size:
            return -1
        # Ids are consecutive since the holes were last closed, so counting back often lands on it.
        row: int = size - 1 - (id_at[size - 1] - entity)
        if row >= size:
            return -1
        if row < 0 or id_at[row] != entity:
            row = bisect_left(id_at, entity, max(row, 0), size - 1)
        return row if id_at[row] == entity and self.alive.present[row] else -1

    def rows_of(self, entities: Ints) -> Ints:
        """Each entity's row, or -1."""
        size = self.size
        if not size:
            return np.full(len(entities), -1)
        ids, first = self.ids[:size], self._id_at[0]
        consecutive = self._id_at[size - 1] - first == size - 1
        rows = entities - first if consecutive else ids.searchsorted(entities)
        found = ids.take(rows, mode="clip") == entities
        found &= self.alive.mask.take(rows, mode="clip")
        rows[~found] = -1
        return rows

    def append(self, count: int) -> None:
        """Add empty rows for the next `count` ids."""
        start, end = self.size, self.size + count
        if end > len(self.ids):
            self._reallocate(max(end, start + start // 2))
        if count == 1:
            self._id_at[start] = self.next_id
        else:
            self.ids[start:end] = np.arange(self.next_id, self.next_id + count)
        self.size, self.next_id = end, self.next_id + count

    def vacate(self, rows: Ints) -> None:
        """Turn rows into holes."""
        for store in (self.alive, *self.stores.values()):
            if np.count_nonzero(store.mask[rows]):
                store.mask[rows] = False
                store.version += 1
        self.count = int(np.count_nonzero(self.alive.mask[: self.size]))

    def vacate_one(self, row: int) -> None:
        for store in (self.alive, *self.stores.values()):
            if store.present[row]:
                store.present[row] = False
                store.version += 1
        self.count -= 1

    def close_holes(self) -> bool:
        """Move the rows together if over a quarter of them are holes. True if they moved."""
        size, count = self.size, self.count
        if size - count <= size // 4 + _SMALLEST_CAPACITY:
            return False
        kept = self.alive.mask[:size].nonzero()[0]

        def close(array: Array) -> Array:
            array[:count] = array.take(kept)
            array[count:size] = 0
            return array

        self._reshape(close)
        self.size = count
        for store in (self.alive, *self.stores.values()):
            store.version += 1
        if count < len(self.ids) // 4:
            self._reallocate(max(2 * count, _SMALLEST_CAPACITY))
        return True

    def _reallocate(self, capacity: int) -> None:
        def moved(array: Array) -> Array:
            new = np.zeros(capacity, array.dtype)
            new[: self.size] = array[: self.size]
            return new

        self._reshape(moved)

    def _reshape(self, change: Callable[[Array], Array]) -> None:
        self.ids, self.entered = change(self.ids), change(self.entered)
        self._id_at = self.ids.data
        for store in (self.alive, *self.stores.values()):
            store.reshape(change)


def as_ids(entities: Any) -> int | Ints:
    """One id as an int, or several as an array."""
    if type(entities) is int:
        return entities
    if isinstance(entities, np.integer):
        return operator.index(entities)
    is_sequence = isinstance(entities, np.ndarray | list | tuple | range)
    array = np.asarray(sorted(entities) if isinstance(entities, set | frozenset) else entities)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        given = f"an array of {array.dtype}" if is_sequence else repr(entities)
        raise TypeError(f"expected an entity id or a flat array of ids, not {given}")
    return array.astype(np.int64, copy=False)
