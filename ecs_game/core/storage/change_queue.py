"""Structural changes: checked when asked for, then applied at once or when the system returns."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints, highest, lowest
from ecs_game.core.errors import MissingError
from ecs_game.core.storage import applying
from ecs_game.core.storage.bundles import Bundle
from ecs_game.core.storage.doomed import FEW_DESPAWNS, Doomed
from ecs_game.core.storage.expiries import Due, Expiries
from ecs_game.core.storage.family import ChildOf, Family, Links
from ecs_game.core.storage.forecast import Change, Forecast, Rows
from ecs_game.core.storage.graves import Grave, why_gone
from ecs_game.core.storage.incoming import Incoming, complete, incoming_one
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.queries import Queries
from ecs_game.core.storage.sharing import Sharing
from ecs_game.core.storage.table import MAX_ENTITIES, Table, as_ids
from ecs_game.core.storage.watches import Watches

_MOST_BUNDLES = 4096


class ChangeQueue:
    def __init__(self, table: Table, objects: Objects, queries: Queries) -> None:
        self._table, self._objects, self._queries = table, objects, queries
        self.family, self.expiries = Family(table), Expiries(table)
        self.watches = Watches(table, objects)
        self.deferring = False
        self.pending = False
        """Whether `apply` has anything to do."""
        self.interrupted = False
        """Whether an exception, such as Ctrl-C, has left the table half-changed."""
        self.reserved = 0
        """Ids handed out whose rows are still to be appended."""
        self.graves: list[Grave] = []
        self.after_despawns: Callable[[Ints], None] | None = None
        """Hears the ids, of which some may be repeated. It is false while nobody need hear."""
        self._queue: list[Change] = []
        self._doomed = Doomed(table)
        self._forecast, self._sharing = Forecast(self._queue), Sharing(table, objects)
        self._bundles: dict[tuple[type, ...], Bundle | None] = {}
        """None for a combination that has been spawned only once."""

    # Asking for changes

    def spawn_values(self, components: tuple[object, ...]) -> int:
        """As `spawn`, from the user's own objects, and several times as quick once it is usual."""
        bundle = self._bundles.get(kinds := (*map(type, components),))
        if bundle is None:
            return self._spawn_and_learn(kinds, components)
        if bundle.brought:
            components += tuple([make() for make in bundle.brought])
        table, objects, sharing = self._table, self._objects, self._sharing
        checked = bundle.check(bundle, components, objects, sharing.given)
        if checked[0]:
            for place, _ in bundle.plain:
                sharing.check(components[place], -1, self._will_have)
        if table.count + self.reserved >= MAX_ENTITIES:
            self.require_room(1)
        row, entity = table.size + self.reserved, table.next_id + self.reserved
        if self.deferring or self.watches.watched or self.interrupted:
            try:
                self.pending = True
                self.reserved += 1
                self._queue.append((bundle.write, row, checked, bundle.pools, True))
                for place, kind in bundle.plain:
                    sharing.given[id(components[place])] = row, kind
                if not self.deferring:
                    self.apply()
            except BaseException:
                self.interrupted = True
                raise
            return entity
        try:
            if self._queries.in_use:
                self._queries.interrupt()
            table.append_one()
            bundle.write(table, objects, row, checked)
            table.version += 1
        except BaseException:
            self.interrupted = True
            raise
        return entity

    def spawn(self, components: list[Incoming], reserved_id: int | None = None) -> int:
        table = self._table
        complete(components, None, None)
        pools = self._pools_for(components, None)
        self._check_sharing(components, -1)
        entity = reserved_id or table.next_id + self.reserved
        row = table.size + entity - table.next_id
        if not reserved_id:
            self.require_room(1)
        links = self._links(components, entity)
        self._doomed.singles.pop(row, None)
        self._submit((applying.add_one, row, components, pools, True), int(not reserved_id), links)
        return entity

    def spawn_many(self, count: int, components: list[Incoming]) -> Ints:
        table = self._table
        complete(components, count, None)
        pools = self._pools_for(components, None)
        self.require_room(count)
        start, first = table.size + self.reserved, table.next_id + self.reserved
        entities = np.arange(first, first + count)
        if count:
            links, rows = self._links(components, entities), slice(start, start + count)
            self._submit((applying.add_many, rows, components, pools, True), count, links)
        return entities

    def add(self, entities: int | Ints, components: list[Incoming], due: Due | None = None) -> None:
        rows = self._existing(entities)
        count = None if isinstance(rows, int) else len(rows)
        complete(
            components, count, lambda kind: self._forecast.all_have(self._table.pool(kind), rows)
        )
        pools = self._pools_for(components, rows)
        if isinstance(rows, int):
            self._check_sharing(components, rows)
        elif not count:
            return
        step = applying.add_one if count is None else applying.add_many
        links, timed = self._links(components, entities), None
        if due or self.expiries.countdowns:
            timed = [each.kind for each in components if not each.brought], due
        self._submit((step, rows, components, pools, True), 0, links, timed)

    def remove(self, entities: int | Ints, kind: type) -> None:
        rows, pool = self._existing(entities), self._table.pool(kind)
        if not self._forecast.all_have(pool, rows):
            lacking = np.atleast_1d(entities)[np.argmin(self._forecast.has(pool, rows))]
            raise MissingError(f"entity {lacking} has no {kind.__name__} to remove")
        if isinstance(rows, int) or len(rows):
            links = dict.fromkeys(_listed(entities), 0) if kind is ChildOf else None
            timed = ([kind], None) if kind in self.expiries.countdowns else None
            self._submit((applying.remove, rows, pool, (pool,), False), 0, links, timed)

    def despawn(self, entities: Any) -> None:
        if type(entities) is not int and not isinstance(entities := as_ids(entities), int):
            return self._despawn_many(entities)
        table = self._table
        row = table.row_index.row_of(entities)
        if row < 0 and (row := int(self._rows_of(entities))) < 0:
            return self._check_issued(entities)
        try:
            if (
                self.deferring
                or self.watches.watched
                or (
                    self.family.pool and (self.family.first.at[row] or self.family.previous.at[row])
                )
                or self.after_despawns
                or self.interrupted
            ):
                self.pending = True
                self._doomed.singles[row] = entities
                if not self.deferring:
                    self.apply()
                return None
            if self._queries.in_use:
                self._queries.interrupt()
            if table.is_entered[row]:
                self._objects.drop(row, entities)
            table.vacate_one(row, entities)
            table.version += 1
            if table.has_many_holes(1):
                self.close_holes()
        except BaseException:
            self.interrupted = True
            raise

    def reserve(self, count: int) -> int:
        """The first of `count` new ids. Any that `spawn` is not given later become holes."""
        self.require_room(count)
        self.pending = True
        self.reserved += count
        self._abandon(self.reserved - count)
        return self._table.next_id + self.reserved - count

    # From machine code, which has made every check, and runs only while changes are deferred

    def submit_checked(
        self,
        change: Change,
        new_entities: int = 0,
        links: Links | None = None,
        due: Due | None = None,
    ) -> None:
        is_timed = due or (self.expiries.countdowns and not new_entities)
        timed = ([pool.kind for pool in change[3]], due) if is_timed else None
        self._submit(change, new_entities, links, timed)

    def despawn_rows(self, rows: Ints) -> None:
        self.pending = True
        if len(rows) <= FEW_DESPAWNS:
            ids = self._table.ids[rows]
            self._doomed.singles.update(zip(rows.tolist(), ids.tolist(), strict=True))
        else:
            self._doomed.arrays.append(rows.copy())

    # Questions

    def require_room(self, count: int) -> None:
        if (total := self._table.count + self.reserved + count) > MAX_ENTITIES:
            raise ValueError(f"a world holds at most {MAX_ENTITIES:,} entities, not {total:,}")

    def count_queued(self) -> int:
        return len(self._queue) + len(self._doomed.singles) + len(self._doomed.arrays)

    def despawning(self, entity: int) -> bool:
        return self._doomed.holds(int(self._rows_of(entity)))

    def missing(self, entity: int) -> MissingError:
        """The error for an id that has no row."""
        next_id = self._table.next_id
        if next_id <= entity < next_id + self.reserved:
            why = "is still queued: it joins the world when this system returns"
        elif 0 < entity < next_id:
            why = f"is not in the world: {why_gone(entity, self.graves)}"
        else:
            why = "is not in the world: no entity has had that id"
        return MissingError(f"entity {entity} {why}")

    # Applying them, or not

    def apply(self, system: object = None, tick: int = 0) -> None:
        """The system and the tick are for the message to whoever misses a despawned entity."""
        table, objects, family, doomed = self._table, self._objects, self.family, self._doomed
        if self.interrupted:
            self.discard()
            raise half_changed("change the entities")
        try:
            if self._queries.in_use:
                self._queries.interrupt()
            if self.reserved:
                table.append(self.reserved)
            if family.planned:
                family.commit()
            if family.pool and (doomed.singles or doomed.arrays):
                doomed.add_descendants(family)
            if watching := self.watches.watched:
                touched = self.watches.touched(self._queue, doomed)
            for step, rows, values, _, _ in self._queue:
                step(table, objects, rows, values)
            gone: Collection[int] = ()
            if doomed.singles or doomed.arrays:
                gone = doomed.bury(objects)
                if system:
                    self.graves.append((gone, system, tick))
                if self.after_despawns:
                    is_array = isinstance(gone, np.ndarray)
                    self.after_despawns(
                        np.asarray(gone) if is_array else np.fromiter(gone, np.int64)
                    )
            if watching:
                self.watches.note(touched)
            table.version += 1
            if table.has_many_holes(len(gone)):
                self.close_holes()
            self.discard()
        except BaseException:
            self.interrupted = True
            raise

    def discard(self) -> None:
        self.reserved, self.pending = 0, False
        if self._queue:
            self._queue.clear()
            self._forecast.masks.clear()
            if self._sharing.given:
                self._sharing.given.clear()
                self._sharing.replaced.clear()
            if self.family.planned:
                self.family.forget_plans()
        self._doomed.singles.clear()
        self._doomed.arrays.clear()

    @contextmanager
    def together(self) -> Iterator[None]:
        """Queue the changes made inside, and keep none of them if the block raises."""
        if self.interrupted:
            raise half_changed("change the entities")
        was_deferring, reserved, mark = self.deferring, self.reserved, self.mark()
        try:
            self.deferring = True
            yield
        except BaseException:
            self._forget_since(mark)
            # Ids stay reserved, and become holes: the caller has already seen them.
            self._abandon(reserved)
            raise
        finally:
            if self.interrupted:
                self.discard()
            elif not was_deferring and self.pending:
                self.apply()
            self.deferring = was_deferring

    def mark(self) -> tuple[Any, ...]:
        doomed, sharing = self._doomed, self._sharing
        parts = doomed.singles, doomed.arrays, sharing.given, sharing.replaced, self.family.planned
        flags = self.deferring, self.reserved, self.pending
        return len(self._queue), [part.copy() for part in parts], flags

    def rewind(self, mark: tuple[Any, ...]) -> None:
        """Keep none of the changes queued since the mark, nor their ids."""
        self._forget_since(mark)
        self.deferring, self.reserved, self.pending = mark[2]

    def _forget_since(self, mark: tuple[Any, ...]) -> None:
        doomed, sharing, (length, parts, _) = self._doomed, self._sharing, mark
        doomed.singles, doomed.arrays, sharing.given, sharing.replaced, self.family.planned = parts
        del self._queue[length:]
        self._forecast.masks.clear()

    def _abandon(self, kept: int) -> None:
        for offset in range(kept, self.reserved):
            self._doomed.singles[self._table.size + offset] = self._table.next_id + offset

    def _submit(
        self,
        change: Change,
        new_entities: int,
        links: Links | None,
        timed: tuple[list[type], Due | None] | None = None,
    ) -> None:
        try:
            self.pending = True
            self.reserved += new_entities
            self._queue.append(change)
            step, rows, components, _, _ = change
            if links:
                self.family.plan(links)
            if timed:
                for kind in timed[0] if timed[1] else ():
                    self.expiries.of(kind)
                self._queue.append((self._set_due, rows, timed, (), True))
            if not self.deferring:
                return self.apply()
            for component in components if step is applying.add_one else ():
                if component.objects and not (component.schema or component.brought):
                    self._sharing.given[id(component.objects[0])] = rows, component.kind
                    self._sharing.replaced[rows, component.kind] = component.objects[0]
        except BaseException:
            self.interrupted = True
            raise

    def _set_due(
        self, table: Table, _: Objects, rows: Rows, timed: tuple[list[type], Due | None]
    ) -> None:
        kinds, due = timed
        for kind in kinds:
            self.expiries.set_due(kind, rows, due)

    def _spawn_and_learn(self, kinds: tuple[type, ...], components: Sequence[object]) -> int:
        entity = self.spawn(incoming := list(map(incoming_one, components)))
        if all(each.kind is not ChildOf for each in incoming):
            if len(self._bundles) >= _MOST_BUNDLES:
                self._bundles.clear()
            pools = tuple([self._table.pools[each.kind] for each in incoming])
            self._bundles[kinds] = Bundle(pools, len(kinds)) if kinds in self._bundles else None
        return entity

    def _despawn_many(self, entities: Ints) -> None:
        if not len(entities):
            return
        rows = np.asarray(self._rows_of(entities))
        if lowest(rows) < 0:
            gone = entities[rows < 0]
            self._check_issued(lowest(gone))
            self._check_issued(highest(gone))
            if not len(rows := rows[rows >= 0]):
                return
        try:
            self.pending = True
            self._doomed.arrays.append(rows)
            if not self.deferring:
                self.apply()
        except BaseException:
            self.interrupted = True
            raise

    def close_holes(self) -> None:
        self._table.close_holes()
        self._objects.follow_rows()

    # Checks

    def _rows_of(self, entities: int | Ints) -> Rows:
        table = self._table
        first, shift = table.next_id, table.size - table.next_id
        if isinstance(entities, int):
            queued = first <= entities < first + self.reserved
            return entities + shift if queued else table.row_index.row_of(entities)
        rows = table.row_index.rows_of(entities)
        if self.reserved and len(rows) and lowest(rows) < 0:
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

    def _will_have(self, row: int, kind: type) -> bool:
        return self._forecast.has(self._table.pool(kind), row) and not self._doomed.holds(row)

    def _pools_for(self, components: list[Incoming], rows: Rows | None) -> tuple[Pool, ...]:
        """Refuses a class that excludes another of them, or one that the rows have."""
        pools = tuple([self._table.pool(component.kind) for component in components])
        for pool in pools:
            for rival in pool.rivals:
                if rival in pools or (rows is not None and self._forecast.any_has(rival, rows)):
                    names = f"{pool.kind.__name__} and {rival.kind.__name__}"
                    raise ValueError(f"an entity cannot have both {names}")
        return pools

    def _check_sharing(self, components: list[Incoming], row: int) -> None:
        for component in components:
            if not component.schema:
                self._sharing.check(component.objects[0], row, self._will_have)

    def _links(self, components: list[Incoming], entities: int | Ints) -> Links | None:
        """The parents that the components give these entities, checked."""
        for component in components:
            if component.kind is ChildOf:
                parents, children = as_ids(np.asarray(component.values[0])[()]), _listed(entities)
                self._existing(parents)
                if isinstance(parents, int):
                    links = dict.fromkeys(children, parents)
                else:
                    links = dict(zip(children, parents.tolist(), strict=True))
                self.family.check(links)
                return links
        return None


def half_changed(action: str) -> RuntimeError:
    return RuntimeError(
        f"cannot {action}: an interruption left the world half-changed; restore a snapshot first"
    )


def _listed(entities: Any) -> list[int]:
    listed: list[int] = entities.tolist() if np.ndim(entities) else [int(entities)]
    return listed
