"""Structural changes: checked when asked for, then applied at once or when the system returns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints, highest, lowest
from ecs_game.core.errors import MissingError
from ecs_game.core.storage import applying
from ecs_game.core.storage.forecast import Forecast, Rows
from ecs_game.core.storage.incoming import Incoming, can_be_shared, complete
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.queries import Queries
from ecs_game.core.storage.table import MAX_ENTITIES, Table


class ChangeQueue:
    def __init__(self, table: Table, objects: Objects, queries: Queries) -> None:
        self._table, self._objects, self._queries = table, objects, queries
        self.deferring = False
        self.queue: list[tuple[Callable[..., None], Any, Any]] = []
        self.reserved = 0
        """Ids handed out whose rows are still to be appended."""
        self._forecast = Forecast()
        self._given: dict[int, tuple[int, type]] = {}
        """Where each queued plain object is going, by the object's id."""
        self._replaced: dict[tuple[int, type], object] = {}
        """The plain object that is queued for a row and class."""
        self.after_despawns: Callable[[Callable[[], Ints]], None] = lambda despawned: None
        """Its argument gives the ids, which are seldom wanted."""

    def require_room(self, count: int) -> None:
        if (total := self._table.count + self.reserved + count) > MAX_ENTITIES:
            raise ValueError(f"a world holds at most {MAX_ENTITIES:,} entities, not {total:,}")

    def reserve(self, count: int) -> int:
        """The first of `count` new ids."""
        self.require_room(count)
        self.reserved += count
        return self._table.next_id + self.reserved - count

    def spawn(self, components: list[Incoming], reserved_id: int | None = None) -> int:
        table = self._table
        complete(components, None, None)
        self._check_exclusions(components, None)
        self._check_sharing(components, -1)
        entity = reserved_id or self.reserve(1)
        row = table.size + entity - table.next_id
        if self.deferring:
            self._forecast.note(table.alive, row, True)
        self._submit(applying.spawn_one, row, components, True)
        return entity

    def spawn_many(self, count: int, components: list[Incoming]) -> Ints:
        complete(components, count, None)
        self._check_exclusions(components, None)
        start = self._table.size + self.reserved
        first, rows = self.reserve(count), slice(start, start + count)
        if count:
            if self.deferring:
                self._forecast.note(self._table.alive, rows, True)
            self._submit(applying.spawn_many, rows, components, True)
        return np.arange(first, first + count)

    def add(self, entities: int | Ints, components: list[Incoming]) -> None:
        rows = self._existing(entities)
        count = None if isinstance(rows, int) else len(rows)
        complete(
            components, count, lambda kind: self._forecast.all_have(self._table.pool(kind), rows)
        )
        self._check_exclusions(components, rows)
        if isinstance(rows, int):
            self._check_sharing(components, rows)
            self._submit(applying.add_one, rows, components, True)
        elif count:
            self._submit(applying.add_many, rows, components, True)

    def remove(self, entities: int | Ints, kind: type) -> None:
        rows, pool = self._existing(entities), self._table.pool(kind)
        if not self._forecast.all_have(pool, rows):
            lacking = np.atleast_1d(entities)[np.argmin(self._forecast.has(pool, rows))]
            raise MissingError(f"entity {lacking} has no {kind.__name__} to remove")
        if isinstance(rows, int) or len(rows):
            self._submit(applying.remove, rows, [Incoming(kind)], False)

    def despawn(self, entities: int | Ints) -> None:
        rows = self._rows_of(entities)
        if isinstance(rows, int):
            if rows < 0:
                return self._check_issued(int(entities))
        else:
            if len(rows) and lowest(rows) < 0:
                gone = np.asarray(entities)[rows < 0]
                self._check_issued(lowest(gone))
                self._check_issued(highest(gone))
                rows = rows[rows >= 0]
            if not len(rows):
                return
        if self.deferring:
            self._forecast.note(self._table.alive, rows, False)
        step = applying.despawn_one if isinstance(rows, int) else applying.despawn_many
        self._submit(step, rows, [], False)

    def despawning(self, entity: int) -> bool:
        row = int(self._rows_of(entity))
        return row >= 0 and not self._forecast.has(self._table.alive, row)

    def missing(self, entity: int) -> MissingError:
        """The error for an id that has no row."""
        next_id = self._table.next_id
        if next_id <= entity < next_id + self.reserved:
            why = "is still queued: it joins the world when this system returns"
        elif 0 < entity < next_id:
            why = "is not in the world: it was despawned"
        else:
            why = "is not in the world: no entity has had that id"
        return MissingError(f"entity {entity} {why}")

    def apply(self) -> None:
        table, objects = self._table, self._objects
        self._queries.interrupt()
        if self.reserved:
            table.append(self.reserved)
        without_despawns = table.count + self.reserved
        for step, rows, components in self.queue:
            step(table, objects, rows, components)
        if table.count < without_despawns:
            self.after_despawns(self._despawned)
        table.version += 1
        if table.close_holes():
            objects.follow_rows()
        self.discard()

    def _despawned(self) -> Ints:
        singly = [rows for step, rows, _ in self.queue if step is applying.despawn_one]
        arrays = [rows for step, rows, _ in self.queue if step is applying.despawn_many]
        return self._table.ids_at(np.concatenate([np.array(singly, np.int64), *arrays]))

    def discard(self) -> None:
        self.reserved = 0
        self.queue.clear()
        self._forecast.rewind(0)
        if self._given:
            self._given.clear()
            self._replaced.clear()

    @contextmanager
    def together(self) -> Iterator[None]:
        """Queue the changes made inside, and keep none of them if the block raises."""
        was_deferring, self.deferring = self.deferring, True
        mark = self._mark()
        try:
            yield
        except BaseException:
            # Ids stay reserved, and become holes: the caller has already seen them.
            self._rewind(mark)
            raise
        finally:
            self.deferring = was_deferring
            if not was_deferring and (self.queue or self.reserved):
                self.apply()

    @contextmanager
    def discarded(self) -> Iterator[None]:
        """Check the changes made inside, and keep none of them, nor their ids."""
        was_deferring, reserved, mark = self.deferring, self.reserved, self._mark()
        try:
            self.deferring = True
            yield
        finally:
            self._rewind(mark)
            self.deferring, self.reserved = was_deferring, reserved

    def _mark(self) -> tuple[Any, ...]:
        return len(self.queue), self._forecast.mark(), dict(self._given), dict(self._replaced)

    def _rewind(self, mark: tuple[Any, ...]) -> None:
        del self.queue[mark[0] :]
        self._forecast.rewind(mark[1])
        self._given, self._replaced = mark[2:]

    def _submit(
        self, step: Callable[..., None], rows: Any, components: list[Incoming], has: bool
    ) -> None:
        self.queue.append((step, rows, components))
        if not self.deferring:
            return self.apply()
        for component in components:
            self._forecast.note(self._table.pool(component.kind), rows, has)
            if (
                component.objects
                and isinstance(rows, int)
                and not (component.schema or component.brought)
            ):
                self._given[id(component.objects[0])] = rows, component.kind
                self._replaced[rows, component.kind] = component.objects[0]

    def _rows_of(self, entities: int | Ints) -> Rows:
        table = self._table
        first, shift = table.next_id, table.size - table.next_id
        if isinstance(entities, int):
            queued = first <= entities < first + self.reserved
            return entities + shift if queued else table.row_index.row_of(entities)
        rows = table.row_index.rows_of(entities)
        if self.reserved:
            are_queued = (entities >= first) & (entities < first + self.reserved)
            rows[are_queued] = entities[are_queued] + shift
        return rows

    def _existing(self, entities: int | Ints) -> Rows:
        rows = self._rows_of(entities)
        if rows < 0 if isinstance(rows, int) else len(rows) and lowest(rows) < 0:
            raise self.missing(int(np.atleast_1d(entities)[np.argmin(rows)]))
        return rows

    def _check_issued(self, entity: int) -> None:
        if not 0 < entity < self._table.next_id:
            raise self.missing(entity)

    def _check_exclusions(self, components: list[Incoming], rows: Rows | None) -> None:
        table, forecast = self._table, self._forecast
        for component in components:
            for rival in component.schema.excludes if component.schema else ():
                given = any(other.kind is rival for other in components)
                if given or (rows is not None and forecast.any_has(table.pool(rival), rows)):
                    raise _conflict(component.kind, rival)
            if rows is not None:
                for pool in table.exclusive:
                    assert pool.schema
                    if component.kind in pool.schema.excludes and forecast.any_has(pool, rows):
                        raise _conflict(component.kind, pool.kind)

    def _check_sharing(self, components: list[Incoming], row: int) -> None:
        table, owners = self._table, self._objects.owners
        for component in components:
            if component.schema:
                continue
            value = component.objects[0]
            if id(value) in self._given:
                owner, kind = self._given[id(value)]
            elif entity := owners[value]:
                owner, kind = table.row_index.row_of(entity), component.kind
            else:
                continue
            if (
                owner != row
                and not can_be_shared(value)
                and self._replaced.get((owner, kind), value) is value
                and self._forecast.has(table.pool(kind), owner)
                and self._forecast.has(table.alive, owner)
            ):
                raise TypeError(
                    f"this {kind.__name__} instance already belongs to another entity; "
                    "give each entity its own"
                )


def _conflict(one: type, other: type) -> ValueError:
    return ValueError(f"an entity cannot have both {one.__name__} and {other.__name__}")
