"""The rows of a world: one for each entity, always in the order of their ids.

Despawning leaves a hole, and holes are closed together once there are enough of them. So a
despawn costs the same in any size of world, and the order of rows never depends on history.
"""

import operator
from typing import Any, cast

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints, read_only
from ecs_game.core.schema.component import require_class
from ecs_game.core.schema.fields import Field
from ecs_game.core.schema.lookalikes import warn_of_lookalikes
from ecs_game.core.schema.symbol_column import SymbolColumn, symbol_column
from ecs_game.core.schema.text_column import TextColumn
from ecs_game.core.storage import memory
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.row_index import RowIndex

MAX_ENTITIES = 5_000_000
BLOCK = 64
"""The arrays hold whole blocks of so many rows, as machine code reads a block at a time."""
_FEW_ROWS = 1024
"""Up to this the table grows in long strides: each costs more than the memory is worth."""
_MOST_SLOTS_A_ROW = 8
_HOLES_AN_ARRAY = 4
"""Closing holes has a fixed cost for each array, which a small world should seldom pay."""
_MANY_DESPAWNS = 64
"""Despawning more than this at once is worth that cost."""
_OWN_ARRAYS = 24
"""The table's own share of it, counted in arrays."""
OWN_BITS = 31
"""So many classes have a bit each. A later one has two of as many more, and shares them."""
_MARKS = [1 << bit for bit in range(OWN_BITS)] + [
    (1 << bit | 1 << (bit + gap) % OWN_BITS) << OWN_BITS
    for gap in range(1, OWN_BITS // 2 + 1)
    for bit in range(OWN_BITS)
]
_UNKNOWN = -1
_SPARE_VALUES = 1024
_INT64 = np.dtype(np.int64)


class _Alive:
    """Stands in for a component that every entity has."""


class SideColumn:
    """What the engine itself keeps for each row. It starts at 0, and means nothing in a hole."""

    __slots__ = ("array", "at")

    def __init__(self, array: Array) -> None:
        self.use(array)

    def use(self, array: Array) -> None:
        self.array = array
        self.at: Any = array.data


class Table:
    """There is always a spare row after the last, so row -1 has id 0 and no components."""

    def __init__(self, capacity: int = BLOCK) -> None:
        capacity += -capacity % BLOCK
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
        self.side_columns: list[SideColumn] = []
        self.edition = 0
        """Grows whenever an array is added, dropped or replaced."""
        self.bits: Ints = np.zeros(capacity, np.int64)
        """For each row, the bits of the pools that it may be in, so that it need not try all."""
        self.column_bits = 0
        """The bits of all the pools whose components are views."""
        self._pools_with: dict[int, tuple[Pool, ...]] = {}
        self.few_holes = _HOLES_AN_ARRAY * _OWN_ARRAYS
        """Holes are closed when there are more than this and a quarter of the rows."""
        self.columns: dict[object, Array] = {}
        """What `column` has handed out since the number of rows last changed."""
        self.renumberings = object()
        """Replaced whenever the codes of a column are."""
        self.loans = memory.Loans()
        self._share_arrays()
        self.reindex()

    def pool(self, kind: type, *, common: bool = False) -> Pool:
        try:
            return self.pools[kind]
        except (KeyError, TypeError):
            pass
        require_class(kind)
        warn_of_lookalikes(kind, self.pools)
        pool = Pool(kind, len(self.ids), _MARKS[len(self.pools) % len(_MARKS)], common)
        excluded = pool.schema.excludes if pool.schema else ()
        for other in self.pools.values():
            if other.kind in excluded or (other.schema and kind in other.schema.excludes):
                pool.rivals.append(other)
                other.rivals.append(pool)
        self._pools_with.clear()
        self.column_bits |= pool.bits if pool.schema else 0
        self.few_holes += _HOLES_AN_ARRAY * (1 + len(pool.fields))
        self.edition += 1
        pool.number, self.pools[kind] = len(self.pools), pool
        return pool

    @property
    def every_pool(self) -> tuple[Pool, ...]:
        return self.alive, *self.pools.values()

    def side_column(self, dtype: type) -> SideColumn:
        self.edition += 1
        self.side_columns.append(column := SideColumn(memory.zeros(len(self.ids), dtype)))
        return column

    def drop_side_column(self, column: SideColumn) -> None:
        self.edition += 1
        self.side_columns.remove(column)

    def pools_at(self, row: int) -> tuple[Pool, ...]:
        """Every pool that the row is in, `alive` first, and perhaps a few others."""
        if (pools := self._pools_with.get(self.bits_at[row])) is not None:
            return pools
        if self.bits_at[row] == _UNKNOWN:
            self._work_out_bits()
        return self._pools_matching(self.bits_at[row])

    def forget_bits(self) -> None:
        """For after the masks were written directly. They are worked out when next needed."""
        self.bits[: self.size] = _UNKNOWN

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
        if field.fixed:
            read_only(column)
        self.loans.note(column)
        if field.name in pool.symbols and not pool.symbols[field.name].field.members:
            column = cast(Array, TextColumn(cast(SymbolColumn, column)))
        self.columns[field] = column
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
        self._room_until = 0
        """Ids below this need no array to grow."""

    def append(self, count: int) -> None:
        """Add entities without components, with the next ids."""
        if count == 1:
            return self.append_one()
        start, first = self.size, self.next_id
        if first + count > self._room_until:
            self._make_room(count)
        self.size = end = start + count
        self.next_id += count
        self.count += count
        self.ids[start:end] = np.arange(first, first + count)
        self.alive.mask[start:end] = True
        self.alive.version += 1
        self.row_index.enter(first, start, count)
        self.columns.clear()

    def expect(self, count: int) -> None:
        """Make room now for so many more, though for no more than an eighth of a large table."""
        if self.next_id + (count := min(count, self.size // 8 + BLOCK)) > self._room_until:
            self._make_room(count)
            self.version += 1

    def append_one(self) -> None:
        """Machine code runs it too."""
        row, entity, alive, index = self.size, self.next_id, self.alive, self.row_index
        if entity >= self._room_until:
            self._make_room(1)
        self.size, self.next_id = row + 1, entity + 1
        self.count += 1
        self.id_at[row] = entity
        alive.present[row] = True
        alive.version += 1
        index.row_at[entity - index.shift] = row
        if self.columns:
            self.columns.clear()

    def vacate(self, rows: Ints) -> Ints:
        """Turn entities' rows, which may be repeated, into holes. Return their ids."""
        self.row_index.forget(ids := self.ids[rows])
        few = len(rows) <= 64
        if few:
            bits = 0
            for each in set(self.bits[rows].tolist()):
                bits |= each
        else:
            bits = int(np.bitwise_or.reduce(self.bits[rows]))
        unsure = bits == _UNKNOWN or len(self.pools) > OWN_BITS
        for pool in self._pools_with.get(bits) or self._pools_matching(bits):
            if not unsure or np.count_nonzero(pool.mask[rows]):
                pool.mask[rows] = False
                pool.version += 1
        if few:
            self.count -= len(set(rows.tolist()))
        else:
            self.count = int(np.count_nonzero(self.alive.mask[: self.size]))
        return ids

    def vacate_one(self, row: int, entity: int) -> None:
        """Machine code runs it too."""
        index = self.row_index
        slot = entity - index.shift if entity > index.last_old else index.old_slot(entity)
        index.row_at[slot] = -1
        for pool in self.pools_at(row):
            if pool.present[row]:
                pool.present[row] = False
                pool.version += 1
        self.count -= 1

    def has_many_holes(self, despawned: int) -> bool:
        """Whether they are worth closing, just after so many despawns. Machine code runs it too."""
        few = 0 if despawned > _MANY_DESPAWNS else self.few_holes
        return self.size - self.count > (self.size >> 2) + few

    def close_holes(self) -> None:
        size, count = self.size, self.count
        kept = self.alive.mask[:size].nonzero()[0]
        self.columns.clear()
        for pool in self.pools.values():
            pool.close_up(size, kept)
        for array in self.ids, self.entered, self.bits, *[c.array for c in self.side_columns]:
            memory.close_up(array, size, kept)
        self.alive.close_up(size, kept)
        self.size = count
        if count < len(self.ids) // 4:
            self._reallocate(max(2 * count, BLOCK))
        self.reindex()

    def forget_unused_values(self) -> None:
        """Bound the memory of interned fields that keep taking new values."""
        for pool in self.pools.values():
            for name, symbols in pool.symbols.items():
                if len(symbols.values) > 2 * self.size + _SPARE_VALUES:
                    symbols.keep_only(pool.columns[name][: self.size])
                    self.version += 1
                    self.renumberings = object()

    def _pools_matching(self, bits: int) -> tuple[Pool, ...]:
        pools = (self.alive, *[p for p in self.pools.values() if p.bits & bits == p.bits])
        if len(self._pools_with) > 4096:
            self._pools_with.clear()
        if bits != _UNKNOWN:
            self._pools_with[bits] = pools
        return pools

    def _work_out_bits(self) -> None:
        bits = np.zeros(self.size, np.int64)
        for pool in self.pools.values():
            bits[pool.mask[: self.size].nonzero()[0]] |= pool.bits
        self.bits[: self.size] = bits

    def _make_room(self, count: int) -> None:
        start, end = self.size, self.size + count
        if end >= len(self.ids):
            self._reallocate(max(end + end // 8 + 1, start + start // 2, min(8 * start, _FEW_ROWS)))
        if self.next_id - self.row_index.shift > _MOST_SLOTS_A_ROW * (self.size + _FEW_ROWS):
            self.reindex()  # Machine code closes holes, but leaves the slots of ids that are gone.
        in_index = self.row_index.make_room(self.next_id + count)
        self._room_until = min(in_index, self.next_id + len(self.ids) - 1 - start)

    def _share_arrays(self) -> None:
        self.id_at: Any = self.ids.data
        self.is_entered: Any = self.entered.data
        self.bits_at: Any = self.bits.data

    def _reallocate(self, capacity: int) -> None:
        capacity += -capacity % BLOCK
        self.loans.lock()
        self.columns.clear()
        self.edition += 1
        own = self.ids, self.entered, self.bits
        self.ids, self.entered, self.bits = memory.resized(own, self.size, capacity)
        self._share_arrays()
        for column in self.side_columns:
            column.use(*memory.resized([column.array], self.size, capacity))
        for pool in self.every_pool:
            pool.use(memory.resized(pool.arrays, self.size, capacity))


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
