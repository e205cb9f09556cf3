"""Which entities have gained and lost each watched class. They are kept and read as events are."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ecs_game.core.arrays import Bools, Ints
from ecs_game.core.schema.component import require_class
from ecs_game.core.storage.doomed import Doomed
from ecs_game.core.storage.forecast import Change
from ecs_game.core.storage.table import Table
from ecs_game.core.values.snapshot import Pending, Watched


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


class Watches:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.logs: dict[type, tuple[Log, Log]] = {}
        """The gains and the losses."""

    def watch(self, kind: type) -> None:
        self._table.pool(kind)
        if kind not in self.logs:
            self.logs[kind] = Log(), Log()

    def logs_of(self, kind: type) -> tuple[Log, Log]:
        require_class(kind)
        if kind not in self.logs:
            name = kind.__name__
            raise ValueError(f"{name} is not watched; call world.watch({name}) in your plugin")
        return self.logs[kind]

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
            gains.ids += table.ids[rows[has > had]].tolist()
            losses.ids += table.ids[rows[has < had]].tolist()

    def begin_tick(self) -> None:
        for log in self._each():
            log.old = len(log.ids)

    def end_tick(self) -> None:
        for log in self._each():
            del log.ids[: log.old]
            log.expired += log.old

    def capture(self) -> dict[type, Watched]:
        return {k: Watched(a.capture(), b.capture()) for k, (a, b) in self.logs.items()}

    def restore(self, captured: dict[type, Watched], also: Iterable[type]) -> None:
        """A watch is never lifted by going back: the systems that need it are still there."""
        for kind in (*captured, *also):
            self.watch(kind)
        for kind, (gains, losses) in captured.items():
            self.logs[kind] = Log(*gains), Log(*losses)

    def keep_only(self, kinds: Iterable[type]) -> None:
        self.logs = {kind: self.logs[kind] for kind in kinds}

    def _each(self) -> Iterator[Log]:
        return (log for pair in self.logs.values() for log in pair)
