"""Structural changes: checked when asked for, then applied at once or when the system returns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_game.core import edits
from ecs_game.core.arrays import Ints
from ecs_game.core.component import schema_of
from ecs_game.core.errors import MissingError
from ecs_game.core.objects import Objects
from ecs_game.core.parts import Part, can_be_shared
from ecs_game.core.plan import Plan, Rows
from ecs_game.core.table import MAX_ENTITIES, Table


class Changes:
    def __init__(self, table: Table, objects: Objects) -> None:
        self._table, self._objects = table, objects
        self.deferring = False
        self.queue: list[tuple[Callable[..., None], Any, Any]] = []
        self.reserved = 0
        """Ids handed out whose rows are still to be appended."""
        self._plan = Plan()
        self._given: dict[int, tuple[int, type]] = {}
        self._replaced: dict[tuple[int, type], object] = {}

    def reserve(self, count: int) -> int:
        """The first of `count` new ids."""
        if (total := self._table.count + self.reserved + count) > MAX_ENTITIES:
            raise ValueError(f"a world holds at most {MAX_ENTITIES:,} entities, not {total:,}")
        self.reserved += count
        return self._table.next_id + self.reserved - count

    def spawn(self, parts: list[Part], reserved_id: int | None = None) -> int:
        table = self._table
        self._check_exclusions(parts, None)
        self._check_sharing(parts, -1)
        entity = reserved_id or self.reserve(1)
        self._submit(edits.spawn_one, table.size + entity - table.next_id, parts, True)
        return entity

    def spawn_many(self, count: int, parts: list[Part]) -> Ints:
        self._check_exclusions(parts, None)
        start = self._table.size + self.reserved
        first = self.reserve(count)
        self._submit(edits.spawn_many, slice(start, start + count), parts, True)
        return np.arange(first, first + count)

    def add(self, entities: int | Ints, parts: list[Part]) -> None:
        rows = self._existing(entities)
        self._check_exclusions(parts, rows)
        if isinstance(rows, int):
            self._check_sharing(parts, rows)
        self._submit(edits.add_one if isinstance(rows, int) else edits.add_many, rows, parts, True)

    def remove(self, entities: int | Ints, kind: type) -> None:
        rows = self._existing(entities)
        has = self._plan.has(self._table.store(kind), rows)
        if not has.all():
            lacking = np.atleast_1d(entities)[np.argmin(has)]
            raise MissingError(f"entity {lacking} has no {kind.__name__} to remove")
        self._submit(edits.remove, rows, [Part(kind)], False)

    def despawn(self, entities: int | Ints) -> None:
        rows = self._rows_of(entities)
        if isinstance(rows, int):
            if rows < 0:
                return self._check_issued(entities)
        elif len(rows) and rows.min() < 0:
            self._check_issued(np.asarray(entities)[rows < 0])
            rows = rows[rows >= 0]
        if self.deferring:
            self._plan.note(self._table.alive, rows, False)
        self._submit(
            edits.despawn_one if isinstance(rows, int) else edits.despawn_many, rows, [], False
        )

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
        if self.reserved:
            table.append(self.reserved)
        for step, rows, parts in self.queue:
            step(table, objects, rows, parts)
        table.version += 1
        if table.close_holes():
            objects.follow_rows()
        self.discard()

    def discard(self) -> None:
        self.reserved = 0
        self.queue.clear()
        self._plan.rewind(0)
        self._given.clear()
        self._replaced.clear()

    @contextmanager
    def together(self) -> Iterator[None]:
        """Queue the changes made inside, and keep none of them if the block raises."""
        was_deferring, self.deferring = self.deferring, True
        mark = len(self.queue), self._plan.mark(), dict(self._given), dict(self._replaced)
        try:
            yield
        except BaseException:
            # Ids stay reserved, and become holes: the caller has already seen them.
            del self.queue[mark[0] :]
            self._plan.rewind(mark[1])
            self._given, self._replaced = mark[2:]
            raise
        finally:
            self.deferring = was_deferring
            if not was_deferring and (self.queue or self.reserved):
                self.apply()

    def _submit(self, step: Callable[..., None], rows: Any, parts: list[Part], has: bool) -> None:
        self.queue.append((step, rows, parts))
        if not self.deferring:
            return self.apply()
        for part in parts:
            self._plan.note(self._table.store(part.kind), rows, has)
            if part.objects and isinstance(rows, int) and not part.brought:
                self._given[id(part.objects[0])] = rows, part.kind
                self._replaced[rows, part.kind] = part.objects[0]

    def _rows_of(self, entities: int | Ints) -> Rows:
        table = self._table
        first, shift = table.next_id, table.size - table.next_id
        if isinstance(entities, int):
            queued = first <= entities < first + self.reserved
            return entities + shift if queued else table.row_of(entities)
        rows = table.rows_of(entities)
        if self.reserved:
            are_queued = (entities >= first) & (entities < first + self.reserved)
            rows[are_queued] = entities[are_queued] + shift
        return rows

    def _existing(self, entities: int | Ints) -> Rows:
        rows = self._rows_of(entities)
        if rows < 0 if isinstance(rows, int) else len(rows) and rows.min() < 0:
            raise self.missing(int(np.atleast_1d(entities)[np.argmin(rows)]))
        return rows

    def _check_issued(self, entities: int | Ints) -> None:
        for extreme in (int(np.min(entities)), int(np.max(entities))):
            if not 0 < extreme < self._table.next_id:
                raise self.missing(extreme)

    def _check_exclusions(self, parts: list[Part], rows: Rows | None) -> None:
        for part in parts:
            schema = schema_of(part.kind)
            rivals = list(schema.excludes) if schema else []
            for other in parts if rivals else ():
                if other.kind in rivals:
                    raise _conflict(part.kind, other.kind)
            if rows is None:
                continue
            for store in self._table.stores.values():
                excludes_it = store.schema and part.kind in store.schema.excludes
                if (excludes_it or store.kind in rivals) and self._plan.has(store, rows).any():
                    raise _conflict(part.kind, store.kind)

    def _check_sharing(self, parts: list[Part], row: int) -> None:
        for part in parts:
            if not part.objects:
                continue
            value = part.objects[0]
            if id(value) in self._given:
                owner, kind = self._given[id(value)]
            elif id(value) in self._objects.owners:
                owner, kind = self._table.row_of(self._objects.owners[id(value)]), part.kind
            else:
                continue
            if (
                owner != row
                and self._replaced.get((owner, kind), value) is value
                and self._plan.has(self._table.store(kind), owner)
                and (owner >= self._table.size or self._plan.has(self._table.alive, owner))
                and not can_be_shared(value)
            ):
                raise TypeError(
                    f"this {kind.__name__} instance already belongs to another entity; "
                    "give each entity its own"
                )


def _conflict(one: type, other: type) -> ValueError:
    return ValueError(f"an entity cannot have both {one.__name__} and {other.__name__}")
