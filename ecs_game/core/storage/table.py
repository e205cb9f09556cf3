"""The rows of a world: one for each entity, always in the order of their ids.

Despawning leaves a hole, and holes are closed together once there are enough of them. So a
despawn costs the same in any size of world, and the order of rows never depends on history.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.component import require_class
from ecs_game.core.schema.fields import Field
from ecs_game.core.schema.symbols import symbol_column
from ecs_game.core.storage import memory
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.row_index import RowIndex

MAX_ENTITIES = 5_000_000
_SMALLEST_CAPACITY = 16
_FEW_HOLES = 32
"""Closing holes has a fixed cost, which a small world should seldom pay."""
_SPARE_VALUES = 1024
_INT64 = np.dtype(np.int64)


class _Alive:
    """Stands in for a component that every entity has."""


class Table:
    """There is always a spare row after the last, so row -1 has id 0 and no components."""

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
        self.alive = Pool(_Alive, capacity)
        self.pools: dict[type, Pool] = {}
        self.exclusive: list[Pool] = []
        """The pools whose class excludes another."""
        self.columns: dict[object, Array] = {}
        """What `column` has handed out since the number of rows last changed."""
        self.loans = memory.Loans()
        self.id_at: Any = self.ids.data
        self.reindex()

    def pool(self, kind: type) -> Pool:
        try:
            return self.pools[kind]
        except (KeyError, TypeError):
            pass
        require_class(kind)
        pool = self.pools[kind] = Pool(kind, len(self.ids))
        if pool.schema and pool.schema.excludes:
            self.exclusive.append(pool)
        return pool

    def column(self, field: object) -> Array:
        try:
            if (column := self.columns.get(field)) is not None:
                return column
        except TypeError:
            pass
        if not isinstance(field, Field):
            raise TypeError(
                f"expected a field of a @component class, such as Position.x, not {field!r}; "
                "a plain dataclass has no columns"
            )
        pool = self.pool(field.owner)
        column = pool.columns[field.name][: self.size]
        if field.name in pool.symbols:
            column = symbol_column(column, pool.symbols[field.name])
        self.columns[field] = column
        self.loans.note(column)
        return column

    def ids_at(self, rows: Any) -> Ints:
        index: Ints = np.asarray(rows)
        if index.dtype.kind == "b":
            return self.ids[: self.size][index]
        if not index.size:
            return np.zeros(index.shape, np.int64)
        return self.ids[: self.size + 1][index]

    def reindex(self) -> None:
        """Work out which row each id is in."""
        rows = self.alive.mask[: self.size].nonzero()[0]
        self.row_index = RowIndex(self.ids[rows], rows, self.next_id)

    def append(self, count: int) -> None:
        """Add holes for the next `count` ids."""
        start, end = self.size, self.size + count
        if end >= len(self.ids):
            self._reallocate(max(end + end // 8 + 1, start + start // 2))
        if count == 1:
            self.id_at[start] = self.next_id
        else:
            self.ids[start:end] = np.arange(self.next_id, self.next_id + count)
        self.size, self.next_id = end, self.next_id + count
        self.row_index.make_room(self.next_id)
        self.columns.clear()

    def occupy(self, row: int, count: int) -> None:
        """Turn holes that were just appended into entities without components."""
        if count == 1:
            self.alive.present[row] = True
        else:
            self.alive.mask[row : row + count] = True
        self.alive.version += 1
        self.count += count
        self.row_index.enter(self.id_at[row], row, count)

    def vacate(self, rows: Ints) -> None:
        """Turn rows into holes."""
        self.row_index.forget(self.ids[rows])
        for pool in (self.alive, *self.pools.values()):
            if np.count_nonzero(pool.mask[rows]):
                pool.mask[rows] = False
                pool.version += 1
        self.count = int(np.count_nonzero(self.alive.mask[: self.size]))

    def vacate_one(self, row: int) -> None:
        self.row_index.forget_one(self.id_at[row])
        for pool in (self.alive, *self.pools.values()):
            if pool.present[row]:
                pool.present[row] = False
                pool.version += 1
        self.count -= 1

    def close_holes(self) -> bool:
        """Move the rows together if over a quarter of them are holes. True if they moved."""
        size, count = self.size, self.count
        if size - count <= size // 4 + _FEW_HOLES:
            return False
        kept = self.alive.mask[:size].nonzero()[0]
        self._reshape(lambda array: memory.close_up(array, size, kept))
        self.size = count
        for pool in (self.alive, *self.pools.values()):
            pool.version += 1
        if count < len(self.ids) // 4:
            self._reallocate(max(2 * count, _SMALLEST_CAPACITY))
        self.reindex()
        return True

    def forget_unused_values(self) -> None:
        """Bound the memory of interned fields that keep taking new values."""
        for pool in self.pools.values():
            for name, symbols in pool.symbols.items():
                if len(symbols.values) > 2 * self.size + _SPARE_VALUES:
                    symbols.keep_only(pool.columns[name][: self.size])
                    self.version += 1

    def _reallocate(self, capacity: int) -> None:
        self.loans.lock()
        self._reshape(lambda array: memory.resized(array, self.size, capacity))

    def _reshape(self, change: Callable[[Array], Array]) -> None:
        self.columns.clear()
        self.ids, self.entered = change(self.ids), change(self.entered)
        self.id_at = self.ids.data
        for pool in (self.alive, *self.pools.values()):
            pool.reshape(change)


def as_ids(entities: Any) -> int | Ints:
    """One id as an int, or several as an array."""
    if type(entities) is int:
        return entities
    if type(entities) is np.ndarray and entities.dtype is _INT64 and entities.ndim == 1:
        return entities
    if isinstance(entities, np.integer):
        return operator.index(entities)
    is_sequence = isinstance(entities, np.ndarray | list | tuple | range)
    array = np.asarray(sorted(entities) if isinstance(entities, set | frozenset) else entities)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        given = f"an array of {array.dtype}" if is_sequence else repr(entities)
        raise TypeError(f"expected an entity id or a flat array of ids, not {given}")
    return array.astype(np.int64, copy=False)
