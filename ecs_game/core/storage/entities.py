"""All that holds a world's entities. A restore replaces it whole."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.errors import MissingError
from ecs_game.core.schema.component import require_class
from ecs_game.core.schema.lookalikes import warn_of_lookalikes
from ecs_game.core.schema.views import fix_values, is_view_class, values_in
from ecs_game.core.storage.change_queue import ChangeQueue
from ecs_game.core.storage.esper_adapter import EsperContext, Held
from ecs_game.core.storage.expiries import Due
from ecs_game.core.storage.family import ChildOf
from ecs_game.core.storage.incoming import Incoming, incoming_many, incoming_one
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.queries import Classes, Items, Queries, Shuffle, as_classes
from ecs_game.core.storage.table import MAX_ENTITIES, Table, as_ids
from ecs_game.core.values.snapshot import Columns, Snapshot

T = TypeVar("T")


class Entities:
    def __init__(self, context: EsperContext, table: Table | None = None) -> None:
        self._context = context
        self.table = table or Table()
        self.objects = Objects(self.table, context)
        self.queries = Queries(self.table, self.objects)
        self.changes = ChangeQueue(self.table, self.objects, self.queries)
        self.expiries, self.watches = self.changes.expiries, self.changes.watches

    def __contains__(self, item: object) -> bool:
        if isinstance(item, bool) or not isinstance(item, int | np.integer):
            return False
        return self.table.row_index.row_of(int(item)) >= 0

    def spawn_many(self, count: int, components: Sequence[object]) -> Ints:
        if isinstance(count, bool) or not isinstance(count, int | np.integer):
            raise TypeError(f"spawn_many takes the number of entities first, not {count!r}")
        count, changes = int(count), self.changes
        if not 0 <= count <= MAX_ENTITIES:
            raise ValueError(f"count must be from 0 to {MAX_ENTITIES:,}, not {count:,}")
        changes.require_room(count)
        # The caller may write to its arrays before a queued change is applied.
        incoming = [incoming_many(each, count, changes.deferring) for each in components]
        return changes.spawn_many(count, incoming)

    def add(self, ids: int | Ints, components: Sequence[object], due: Due | None) -> None:
        if isinstance(ids, int):
            incoming = list(map(incoming_one, components))
            if not self.changes.deferring and any(map(is_view_class, map(type, components))):
                return self._add_from_views(ids, components, incoming, due)
        else:
            # Copied even outside a system, since an array may be a column that is being written.
            incoming = [incoming_many(each, len(ids), True) for each in components]
        self.changes.add(ids, incoming, due)

    def expire(self, system: str | None) -> None:
        """Remove what falls due after this system; with None, all that is left of this tick."""
        for kind, ids in self.expiries.take_due(system):
            self.changes.remove(ids, kind)
        if self.changes.pending:
            self.changes.apply()

    def tidy(self, tick: int) -> None:
        """Bound the memory of what would otherwise only grow."""
        for watch in self.watches.watched.values():
            watch.values.tidy()
        self.table.forget_unused_values()
        if graves := self.changes.graves:
            graves[:] = [grave for grave in graves if grave[2] >= tick - 1]

    def exists(self, entity: int) -> bool:
        return self.table.row_index.row_of(entity) >= 0

    def children(self, entity: object) -> list[int]:
        if not isinstance(one := as_ids(entity), int):
            raise TypeError("children takes one entity id")
        if (row := self.table.row_index.row_of(one)) < 0:
            raise self.changes.missing(one)
        return self.changes.family.children(row)

    def _add_from_views(
        self, entity: int, components: Sequence[object], incoming: list[Incoming], due: Due | None
    ) -> None:
        """A view that is replaced by another keeps its values, so that two entities can swap."""
        held = self.objects.held.get(entity, {})
        replaced = [
            (old, values_in(old))
            for new in components
            if is_view_class(type(new)) and (old := held.get(new.__class__, new)) is not new
        ]
        version = self.table.version
        try:
            self.changes.add(entity, incoming, due)
            for old, values in replaced:
                row, kind = self.table.row_index.row_of(entity), old.__class__
                self.objects.put(row, self.table.pools[kind], None)
                fix_values(old, values, self.component(entity, kind))
        except BaseException:
            self.changes.interrupted |= self.table.version != version
            raise

    def has(self, ids: int | Ints, kind: type) -> bool | Bools:
        pool, row_index = self.table.pool(kind), self.table.row_index
        if isinstance(ids, int):
            present: bool = pool.present[row_index.row_of(ids)]
            return present
        return pool.mask[row_index.rows_of(ids)]

    def despawning(self, entity: object) -> bool:
        if not isinstance(one := as_ids(entity), int):
            raise TypeError("despawning takes one entity id")
        return self.changes.despawning(one)

    def component(self, entity: object, kind: type[T]) -> T:
        require_class(kind)
        held = self.components(entity)
        if kind not in held:
            warn_of_lookalikes(kind, held)
            has = ", ".join(sorted(each.__name__ for each in held)) or "nothing"
            raise MissingError(f"entity {entity} has no {kind.__name__}; it has {has}")
        found: T = held[kind]
        return found

    def components(self, entity: object) -> Held:
        if not isinstance(one := as_ids(entity), int):
            raise TypeError("expected one entity id; for several, use rows_of and column")
        row = self.table.row_index.row_of(one)
        if row < 0 or (held := self.objects.held.get(self.objects.enter(row))) is None:
            raise self.changes.missing(one)
        return held

    def count(self, kinds: Classes, without: Iterable[type], having: Iterable[type]) -> int:
        if self._context.active:
            return sum(1 for _ in self.query(kinds, without, having, None))
        return len(self.queries.select(kinds, without, having).rows())

    def single(self, kinds: Classes, without: Iterable[type], having: Iterable[type]) -> Any:
        without, having = as_classes(without), as_classes(having)
        if (count := self.count(kinds, without, having)) == 1:
            return next(self.query(kinds, without, having, None))
        wanted = " and ".join(kind.__name__ for kind in kinds + having) or "anything"
        wanted += "".join(f" but no {kind.__name__}" for kind in without)
        if not count:
            raise MissingError(f"no entity has {wanted}")
        first, second = self.table.ids[self.queries.select(kinds, without, having).rows()[:2]]
        raise ValueError(
            f"expected one entity with {wanted}, but there are {count:,}, such as {first} and "
            f"{second}; to go through them, use world.query"
        )

    def query(
        self, kinds: Classes, without: Iterable[type], having: Iterable[type], shuffle: Shuffle
    ) -> Items:
        selection = self.queries.select(kinds, without, having)
        if self._context.active:
            # Esper code may have taken objects away, which the table has yet to hear of.
            return selection.checked_items(self.objects, selection.ids(shuffle))
        if self.changes.deferring:
            return selection.items(self.objects, shuffle)
        return self.queries.walk(selection, shuffle)

    def column(self, field: object) -> Array:
        return self.table.column(field)

    def capture(self) -> tuple[dict[type, Columns], dict[type, dict[int, Any]]]:
        """Copies of the columns, and the plain components themselves."""
        table, size, held = self.table, self.table.size, self.objects.held
        columns, objects = {}, {}
        for kind, pool in table.pools.items():
            mask = pool.mask[:size]
            if not mask.any():
                continue
            if pool.schema:
                symbols = {name: each.values[:] for name, each in pool.symbols.items()}
                columns[kind] = Columns.copied(mask, pool.columns, symbols)
            else:
                ids = table.ids[:size][mask].tolist()
                if self._context.active:
                    # Only then can the table list an object that is not held.
                    ids = [entity for entity in ids if kind in held.get(entity, ())]
                objects[kind] = {entity: held[entity][kind] for entity in ids}
        return columns, objects

    def replaced(self, snapshot: Snapshot) -> "Entities":
        """The entities of a snapshot, whose plain objects they take over. These are retired."""
        size = len(snapshot.ids)
        table = Table(size + size // 8 + 1)
        table.size, table.next_id = size, snapshot.next_id
        table.count = int(np.count_nonzero(snapshot.alive))
        table.ids[:size], table.alive.mask[:size] = snapshot.ids, snapshot.alive
        table.reindex()
        for kind, columns in snapshot.columns.items():
            pool, symbols = table.pool(kind, common=columns.is_common(size)), columns.symbols
            columns.mark(pool.mask)
            for name, array in columns.arrays.items():
                if name in symbols:
                    codes = [0, *map(pool.symbols[name].intern, symbols[name][1:])]
                    if codes != list(range(len(codes))):
                        array = np.array(codes)[array]
                pool.columns[name][columns.places] = array
        self._retire()
        self._context.clear()
        entities = Entities(self._context, table)
        entities.changes.after_despawns = self.changes.after_despawns
        entities.expiries.restore(snapshot.countdowns)
        if links := snapshot.columns.get(ChildOf):
            entities.changes.family.link_all(links.rows(), links.held("parent"))
        table.forget_bits()
        for kind, values in snapshot.objects.items():
            pool = table.pool(kind)
            rows = table.row_index.rows_of(np.fromiter(values, np.int64, len(values)))
            pool.mask[rows] = True
            table.bits[rows] |= pool.bits
            for row, value in zip(rows.tolist(), values.values(), strict=True):
                entities.objects.put(row, pool, value)
        entities.watches.restore(snapshot.watched, also=self.watches.watched)
        return entities

    def rewrite(self, snapshot: Snapshot) -> None:
        """Put back the values of a snapshot taken since the last structural change."""
        for kind, columns in snapshot.columns.items():
            for name, array in columns.arrays.items():
                self.table.pools[kind].columns[name][columns.places] = array

    def _retire(self) -> None:
        """Make every view stale, and end any query that is being iterated."""
        for pool in self.table.pools.values():
            pool.retire()
        self.table.loans.lock()
        self.objects.retired = self.changes.interrupted = True
        self.queries.interrupt()
