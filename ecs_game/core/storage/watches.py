"""Which entities have gained, lost or changed each watched class, kept and read as events are."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Ints
from ecs_game.core.buffers import LENGTH, Buffer
from ecs_game.core.schema.component import require_class
from ecs_game.core.storage.doomed import Doomed
from ecs_game.core.storage.feeds import Feed
from ecs_game.core.storage.fingerprints import fingerprints, readings
from ecs_game.core.storage.forecast import Change
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table
from ecs_game.core.values.snapshot import Pending, Seen, Watched

_NOBODY = np.zeros(0, np.int64)
_MOST_GAINS = 1024
_FEW_ROWS = 4
"""Up to this many are looked at sooner one by one than by NumPy."""


class Notices(Feed):
    """Its records are ids."""

    def __init__(self, pending: Pending | None = None) -> None:
        super().__init__(1)
        if pending:
            self.records.extend(np.array(pending.events, np.int64))
            self.restore_seen(pending.seen)

    def read(self, reader: str | None) -> list[int]:
        if not self.header[LENGTH]:
            return []
        ids: list[int] = self.records.rows()[self.first_unread(reader) :, 0].tolist()
        return ids

    def capture(self) -> Pending:
        return Pending(self.read(None), self.seen())


class Values:
    """Finds changes by comparing, so no write costs anything, and no tick does until one asks."""

    def __init__(self, kind: type, table: Table, objects: Objects, seen: Seen | None) -> None:
        self.pool, self.table, self._objects = table.pool(kind), table, objects
        self.changes: Notices | None = None
        """None until someone has asked."""
        self._has_values = not self.pool.schema or bool(self.pool.fields)
        self._seen = [seen or self._look()]
        """What was last seen, and then the values that entities have since gained."""
        self.gains = Buffer(1 + (len(self.pool.fields) or 1))
        """The latest of those, as an id and its readings. They are fingerprinted many at a time."""
        self._captured = -1
        """The pool's version at the last snapshot."""
        self._cells: tuple[Any, list[Any]] = None, []

    @property
    def cells(self) -> list[Any]:
        """The pool's arrays, with their items as whole numbers."""
        if self._cells[0] is not (arrays := self.pool.arrays):
            self._cells = arrays, [each.view(f"i{each.itemsize}").data for each in arrays]
        return self._cells[1]

    def gained(self, rows: int | Ints) -> None:
        if type(rows) is int and self.pool.schema:
            self.gained_fields(rows)
        elif self._has_values:
            records = self.gains.spare_rows(len(rows := np.atleast_1d(rows)))
            for place, words in enumerate(self._read(rows)):
                records[:, place] = words.view(np.int64) if words.dtype.kind == "f" else words
            self.gains.header[LENGTH] += len(rows)
        if self.gains.header[LENGTH] > _MOST_GAINS:
            self.tidy()

    def gained_fields(self, row: int) -> None:
        """Machine code runs it too."""
        if len(cells := self.cells) > 1:
            record = self.gains.new_row(len(cells))
            record[0] = self.table.id_at[row]
            for place in range(1, len(cells)):
                record[place] = cells[place][row]

    def tidy(self) -> None:
        """It must be called before symbols are given other codes."""
        if self.gains.header[LENGTH] > (0 if self.pool.symbols else _MOST_GAINS):
            self._take_in_gains()
            # Bounds the memory of a watch under which entities come and go, and nobody asks.
            since = sum([len(each.ids) for each in self._seen[1:]])
            if since > max(len(self._seen[0].ids), _MOST_GAINS):
                self.seen()

    def seen(self) -> Seen:
        self._take_in_gains()
        if len(self._seen) > 1:
            ids, prints = (np.concatenate(each)[::-1] for each in zip(*self._seen, strict=True))
            ids, latest = np.unique(ids, return_index=True)
            self._seen = [self._of_holders(Seen(ids, prints[latest]))]
        return self._seen[0]

    def capture(self) -> Seen:
        seen = self.seen()
        if self._captured != self.pool.version:
            self._captured, self._seen = self.pool.version, [seen := self._of_holders(seen)]
        return seen

    def _of_holders(self, seen: Seen) -> Seen:
        """Without the entities that have lost the component since."""
        kept = self.pool.mask[self.table.row_index.rows_of(seen.ids)]
        return Seen(seen.ids[kept], seen.prints[kept])

    def read(self, reader: str | None) -> list[int]:
        self.changes = self.changes or Notices()
        if reader is None:
            # Looking from outside must leave what the systems will be told as it is.
            return sorted({*self.changes.read(None), *self._compare()[0].tolist()})
        self.notice()
        return sorted(set(self.changes.read(reader)))

    def notice(self) -> None:
        if self.changes:
            changed, now = self._compare()
            self.changes.records.extend(changed)
            self._seen = [now]

    def _compare(self) -> tuple[Ints, Seen]:
        before, now = self.seen(), self._look()
        if np.array_equal(before.ids, now.ids):
            return now.ids[before.prints != now.prints], now
        ids, old, new = np.intersect1d(before.ids, now.ids, True, return_indices=True)
        return ids[before.prints[old] != now.prints[new]], now

    def _take_in_gains(self) -> None:
        if self.gains.header[LENGTH]:
            ids, *fields = self.gains.rows().T.copy()
            for place, column in enumerate(self.pool.columns.values()):
                if column.dtype.kind == "f":
                    fields[place] = fields[place].view(np.float64)
            self._seen.append(Seen(ids, fingerprints(self.pool, fields)))
            self.gains.header[LENGTH] = 0

    def _look(self) -> Seen:
        if not self._has_values:
            return Seen(_NOBODY, _NOBODY)
        ids, *fields = self._read(self.pool.mask[: self.table.size].nonzero()[0])
        return Seen(ids, fingerprints(self.pool, fields))

    def _read(self, rows: Ints) -> list[Array]:
        ids = self.table.ids[rows]
        return [ids, *readings(self.pool, rows, ids, self._objects, cheaply=not self.changes)]


class Watch:
    def __init__(self, values: Values, gains: Notices, losses: Notices) -> None:
        self.table, self.pool, self.values = values.table, values.pool, values
        self.gains, self.losses = gains, losses
        self.had = self.table.side_column(bool)
        """The class's mask as it was last noticed. So only the outcome of a system counts."""
        self.had.array[self.pool.mask.nonzero()[0]] = True

    def notice(self, row: int) -> None:
        """Machine code runs it too."""
        if (has := self.pool.present[row]) != self.had.at[row]:
            self.had.at[row] = has
            (self.gains if has else self.losses).records.append(self.table.id_at[row])
            if has:
                self.values.gained(row)

    def notice_all(self, rows: Ints) -> None:
        has, had = self.pool.mask[rows], self.had.array[rows]
        self.had.array[rows] = has
        if len(gained := rows[has > had]):
            self.gains.records.extend(self.table.ids[gained])
            self.values.gained(gained)
        if len(lost := rows[has < had]):
            self.losses.records.extend(self.table.ids[lost])


class Watches:
    def __init__(self, table: Table, objects: Objects) -> None:
        self._table, self._objects = table, objects
        self.watched: dict[type, Watch] = {}
        self.edition = 0
        """Grows with each watch that is begun or ended."""
        self.compares = False
        """Whether anyone has asked what has changed, which Python must then see to in each tick."""

    def watch(self, kind: type) -> None:
        self._table.pool(kind)
        if kind not in self.watched:
            values = Values(kind, self._table, self._objects, None)
            self.edition += 1
            self.watched[kind] = Watch(values, Notices(), Notices())

    def of(self, kind: type) -> Watch:
        require_class(kind)
        if kind not in self.watched:
            name = kind.__name__
            raise ValueError(f"{name} is not watched; call world.watch({name}) in your plugin")
        return self.watched[kind]

    def changed(self, kind: type, reader: str | None) -> list[int]:
        values, self.compares = self.of(kind).values, True
        return values.read(reader)

    def touched(self, queue: list[Change], doomed: Doomed) -> list[int] | Ints:
        """In order, the rows that may gain or lose a watched class."""
        singles, arrays = set(doomed.singles), doomed.arrays[:]
        for _, changed, _, pools, _ in queue:
            if any(pool.kind in self.watched for pool in pools):
                if isinstance(changed, int):
                    singles.add(changed)
                else:
                    arrays.append(np.r_[changed] if isinstance(changed, slice) else changed)
        if not arrays and len(singles) <= _FEW_ROWS:
            return sorted(singles)
        rows = np.array(sorted(singles), np.int64)
        return np.unique(np.concatenate([rows, *arrays])) if arrays else rows

    def note(self, rows: list[int] | Ints) -> None:
        for watch in self.watched.values():
            if isinstance(rows, list):
                for row in rows:
                    watch.notice(row)
            else:
                watch.notice_all(rows)

    def feeds(self) -> list[Notices]:
        found: list[Notices] = []
        for watch in self.watched.values():
            found += filter(None, (watch.gains, watch.losses, watch.values.changes))
        return found

    def begin_tick(self) -> None:
        self._compare()
        for feed in self.feeds():
            feed.begin_tick()

    def end_tick(self) -> None:
        self._compare()
        for feed in self.feeds():
            feed.end_tick()

    def capture(self) -> dict[type, Watched]:
        captured = {}
        for kind, watch in self.watched.items():
            values, gains, losses = watch.values, watch.gains.capture(), watch.losses.capture()
            changes = values.changes.capture() if values.changes else None
            captured[kind] = Watched(gains, losses, values.capture(), changes)
        return captured

    def restore(self, captured: dict[type, Watched], also: Iterable[type]) -> None:
        """A watch is never lifted by going back: the systems that need it are still there."""
        for kind, (gains, losses, seen, changes) in captured.items():
            values = Values(kind, self._table, self._objects, seen)
            if changes:
                values.changes, self.compares = Notices(changes), True
            self.watched[kind] = Watch(values, Notices(gains), Notices(losses))
        for kind in also:
            self.watch(kind)

    def keep_only(self, kinds: Iterable[type]) -> None:
        self.edition += 1
        earlier, self.watched = self.watched, {kind: self.watched[kind] for kind in kinds}
        for kind in earlier.keys() - self.watched.keys():
            self._table.drop_side_column(earlier[kind].had)
        self.compares = any(watch.values.changes for watch in self.watched.values())

    def _compare(self) -> None:
        for watch in self.watched.values() if self.compares else ():
            watch.values.notice()
