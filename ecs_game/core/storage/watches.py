"""Which entities have gained, lost or changed each watched class, kept and read as events are."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Bools, Ints
from ecs_game.core.schema.component import require_class
from ecs_game.core.storage.doomed import Doomed
from ecs_game.core.storage.fingerprints import fingerprints, readings
from ecs_game.core.storage.forecast import Change
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table
from ecs_game.core.values.snapshot import Pending, Seen, Watched

_NOBODY = np.zeros(0, np.int64)
_MOST_GAINS = 256


class Log:
    def __init__(self, ids: Iterable[int] = (), seen: Any = ()) -> None:
        self.ids = list(ids)
        self.expired = 0
        self.old = 0
        """How many of the ids were here when this tick began."""
        self.cursors: dict[str, int] = dict(seen)

    def read(self, reader: str | None) -> list[int]:
        if reader is None:
            return self.ids[:]
        start = self.cursors.get(reader, 0) - self.expired
        self.cursors[reader] = self.expired + len(self.ids)
        return self.ids[max(start, 0) :]

    def capture(self) -> Pending:
        seen = {name: at - self.expired for name, at in self.cursors.items() if at > self.expired}
        return Pending(self.ids[:], seen)


class Values:
    """Finds changes by comparing, so no write costs anything, and no tick does until one asks."""

    def __init__(self, kind: type, table: Table, objects: Objects, seen: Seen | None) -> None:
        self._pool, self._table, self._objects = table.pool(kind), table, objects
        self.log: Log | None = None
        """None until someone has asked."""
        self._has_values = not self._pool.schema or bool(self._pool.fields)
        self._seen = [seen or self._look()]
        """What was last seen, and then the values that entities have since gained."""
        self._gains: list[list[Array]] = []
        """The latest of those, as ids and readings. They are fingerprinted many at a time."""

    def gained(self, rows: Ints) -> None:
        if self._has_values:
            self._gains.append(self._read(rows))
        if len(self._gains) > _MOST_GAINS:
            self._take_in_gains()
            # Bounds the memory of a watch under which entities come and go, and nobody asks.
            if sum(len(each.ids) for each in self._seen[1:]) > len(self._seen[0].ids):
                self.seen()

    def seen(self) -> Seen:
        self._take_in_gains()
        if len(self._seen) > 1:
            ids, prints = (np.concatenate(each)[::-1] for each in zip(*self._seen, strict=True))
            ids, latest = np.unique(ids, return_index=True)
            kept = self._pool.mask[self._table.row_index.rows_of(ids)]
            self._seen = [Seen(ids[kept], prints[latest[kept]])]
        return self._seen[0]

    def read(self, reader: str | None) -> list[int]:
        self.log = self.log or Log()
        if reader is None:
            # Looking from outside must leave what the systems will be told as it is.
            return sorted({*self.log.read(None), *self._compare()[0]})
        self.notice()
        return sorted(set(self.log.read(reader)))

    def notice(self) -> None:
        if self.log:
            changed, now = self._compare()
            self.log.ids += changed
            self._seen = [now]

    def _compare(self) -> tuple[list[int], Seen]:
        before, now = self.seen(), self._look()
        if np.array_equal(before.ids, now.ids):
            return now.ids[before.prints != now.prints].tolist(), now
        ids, old, new = np.intersect1d(before.ids, now.ids, True, return_indices=True)
        return ids[before.prints[old] != now.prints[new]].tolist(), now

    def _take_in_gains(self) -> None:
        if self._gains:
            ids, *fields = map(np.concatenate, zip(*self._gains, strict=True))
            self._seen.append(Seen(ids, fingerprints(fields)))
            self._gains = []

    def _look(self) -> Seen:
        if not self._has_values:
            return Seen(_NOBODY, _NOBODY)
        ids, *fields = self._read(self._pool.mask[: self._table.size].nonzero()[0])
        return Seen(ids, fingerprints(fields))

    def _read(self, rows: Ints) -> list[Array]:
        ids = self._table.ids[rows]
        return [ids, *readings(self._pool, rows, ids, self._objects, cheaply=not self.log)]


class Watches:
    def __init__(self, table: Table, objects: Objects) -> None:
        self._table, self._objects = table, objects
        self._values: dict[type, Values] = {}
        self.logs: dict[type, tuple[Log, Log]] = {}
        """The gains and the losses."""

    def watch(self, kind: type, seen: Seen | None = None) -> None:
        self._table.pool(kind)
        if kind not in self.logs:
            self._values[kind] = Values(kind, self._table, self._objects, seen)
            self.logs[kind] = Log(), Log()

    def logs_of(self, kind: type) -> tuple[Log, Log]:
        require_class(kind)
        if kind not in self.logs:
            name = kind.__name__
            raise ValueError(f"{name} is not watched; call world.watch({name}) in your plugin")
        return self.logs[kind]

    def changed(self, kind: type, reader: str | None) -> list[int]:
        self.logs_of(kind)
        return self._values[kind].read(reader)

    def before(self, queue: list[Change], doomed: Doomed) -> tuple[Ints, list[Bools]]:
        """In order, the rows that may gain or lose a watched class, and what they have now."""
        singles, arrays = set(doomed.singles), doomed.arrays[:]
        for _, changed, _, pools, _ in queue:
            if any(pool.kind in self.logs for pool in pools):
                if isinstance(changed, int):
                    singles.add(changed)
                else:
                    arrays.append(np.r_[changed] if isinstance(changed, slice) else changed)
        rows = np.array(sorted(singles), np.int64)
        if arrays:
            rows = np.unique(np.concatenate([rows, *arrays]))
        return rows, [self._table.pools[kind].mask[rows] for kind in self.logs]

    def note(self, rows: Ints, before: list[Bools]) -> None:
        """Only the outcome counts, so the order of a system's changes makes no difference."""
        table = self._table
        for (kind, (gains, losses)), had in zip(self.logs.items(), before, strict=True):
            has = table.pools[kind].mask[rows]
            if len(gained := rows[has > had]):
                gains.ids += table.ids[gained].tolist()
                self._values[kind].gained(gained)
            losses.ids += table.ids[rows[has < had]].tolist()

    def begin_tick(self) -> None:
        self._notice()
        for log in self._each():
            log.old = len(log.ids)

    def end_tick(self) -> None:
        self._notice()
        for log in self._each():
            del log.ids[: log.old]
            log.expired += log.old

    def capture(self) -> dict[type, Watched]:
        captured = {}
        for kind, (gains, losses) in self.logs.items():
            values = self._values[kind]
            changes = values.log.capture() if values.log else None
            captured[kind] = Watched(gains.capture(), losses.capture(), values.seen(), changes)
        return captured

    def restore(self, captured: dict[type, Watched], also: Iterable[type]) -> None:
        """A watch is never lifted by going back: the systems that need it are still there."""
        for kind, (gains, losses, seen, changes) in captured.items():
            self.watch(kind, seen)
            self.logs[kind] = Log(*gains), Log(*losses)
            self._values[kind].log = Log(*changes) if changes else None
        for kind in also:
            self.watch(kind)

    def keep_only(self, kinds: Iterable[type]) -> None:
        self.logs = {kind: self.logs[kind] for kind in kinds}
        self._values = {kind: self._values[kind] for kind in self.logs}

    def _notice(self) -> None:
        for values in self._values.values():
            values.notice()

    def _each(self) -> Iterator[Log]:
        yield from (log for pair in self.logs.values() for log in pair)
        yield from (values.log for values in self._values.values() if values.log)
