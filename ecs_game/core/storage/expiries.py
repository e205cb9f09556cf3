"""When each component that was added for a time is to be removed."""

import math
import numbers
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.arrays import Ints, lowest
from ecs_game.core.buffers import LENGTH, Buffer
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.table import Table
from ecs_game.core.values.snapshot import Countdowns

Due: TypeAlias = tuple[int, str]
"""A tick, and the system after which it goes: "" for the end of the tick."""

NOW, IS_PAUSED, WAITING = range(3)
"""The clock's words. NOW counts the ticks in which the countdown has run, from 1. WAITING counts
the systems after which something is still to go in this tick."""
SOONEST = 3
"""After the header of a `Countdown.due`: no component of its class goes before this tick."""
NEVER = 2**63 - 1
ANY_SYSTEM = -1
_FEW_DUE, _FEW_ROWS = 3, 24
"""Up to so many are removed, and looked at, sooner one by one than by NumPy."""
_MANY_ROWS, _SAMPLE, _OFTEN = 8192, 256, 32
"""In a large table, a class is common if so many of a sample of rows have it."""

# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to last 55.
_ROUNDING = 1e-10
_FOR_EVER = 2.0**61


def whole_ticks(seconds: float, hz: float) -> int:
    if isinstance(seconds, bool) or not isinstance(seconds, float | int | numbers.Real):
        raise TypeError(f"seconds must be a number, not {seconds!r}")
    if not 0 <= seconds < math.inf:
        raise ValueError(f"seconds must be a finite number, 0 or more, not {seconds}")
    return ticks_in(float(min(seconds, _FOR_EVER)), hz)


def ticks_in(seconds: float, hz: float) -> int:
    """Rounded up, and at least one. Machine code runs it too."""
    ticks = min(seconds * hz, _FOR_EVER)
    return max(1, math.ceil(ticks - _ROUNDING * ticks))


class Countdown:
    """Two columns beside one class's own. A row's tick is 0 if its component is there to stay."""

    def __init__(self, pool: Pool, table: Table) -> None:
        self.pool = pool
        self.ticks, self.afters = table.side_column(np.int64), table.side_column(np.int32)
        self.due = Buffer(1, header_words=4)
        """The entities whose time was up when this tick began."""
        self.header = self.due.header
        self.header[SOONEST] = NEVER

    # Machine code runs these too

    def set(self, rows: int | Ints, tick: int, after: int) -> None:
        self.ticks.array[rows], self.afters.array[rows] = tick, after
        if 0 < tick < self.header[SOONEST]:
            self.header[SOONEST] = tick

    def is_up(self, row: int, now: int, after: int) -> Any:
        if row < 0 or not self.pool.present[row] or self.ticks.at[row] != now:
            return False
        return after == ANY_SYSTEM or self.afters.at[row] == after


class Expiries:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.clock: Any = np.array([1, 0, 0], np.int64).data
        self.countdowns: dict[type, Countdown] = {}
        self.waits: Any = np.zeros(0, bool).data
        """By a system's code, whether it is among the WAITING."""
        self._codes: dict[str, int] = {}

    def of(self, kind: type) -> Countdown:
        if kind not in self.countdowns:
            self.countdowns[kind] = Countdown(self.table.pool(kind), self.table)
        return self.countdowns[kind]

    def code(self, system: str) -> int:
        if system not in self._codes:
            if len(self._codes) == len(self.waits):
                self.table.edition += 1
                self.waits = np.append(self.waits, np.zeros(64, bool)).data
            self._codes[system] = len(self._codes)
        return self._codes[system]

    def set_due(self, kind: type, rows: int | Ints, due: Due | None) -> None:
        """None makes the components permanent."""
        if due:
            self.of(kind).set(rows, due[0], self.code(due[1]))
        elif kind in self.countdowns:
            self.countdowns[kind].set(rows, 0, 0)

    def take_due(self, system: str | None) -> Iterator[tuple[type, int | Ints]]:
        """The entities that lose a class after a system; with None, all that are left."""
        after = ANY_SYSTEM if system is None else self._codes.get(system)
        if after is None or not self.end_wait(after):
            return
        index, now = self.table.row_index, self.clock[NOW]
        for kind, countdown in self.countdowns.items():
            if (count := countdown.header[LENGTH]) > _FEW_DUE:
                rows = index.rows_of(ids := countdown.due.rows()[:, 0])
                are_up = countdown.pool.mask[rows] & (countdown.ticks.array[rows] == now)
                if after != ANY_SYSTEM:
                    are_up &= countdown.afters.array[rows] == after
                yield kind, ids[are_up]
            elif count:
                for (entity,) in countdown.due.rows().tolist():
                    if countdown.is_up(index.row_of(entity), now, after):
                        yield kind, entity

    def capture(self) -> dict[type, Countdowns]:
        captured, names, size = {}, list(self._codes), self.table.size
        for kind, countdown in self.countdowns.items():
            ticks = countdown.ticks.array
            if len(rows := (countdown.pool.mask[:size] & (ticks[:size] != 0)).nonzero()[0]):
                afters = map(names.__getitem__, countdown.afters.array[rows].tolist())
                left = zip((ticks[rows] - self.clock[NOW]).tolist(), afters, strict=True)
                captured[kind] = dict(zip(self.table.ids[rows].tolist(), left, strict=True))
        return captured

    def restore(self, captured: dict[type, Countdowns]) -> None:
        for kind, countdowns in captured.items():
            groups: dict[Due, list[int]] = {}
            for entity, left in countdowns.items():
                groups.setdefault(left, []).append(entity)
            for (ticks, system), entities in groups.items():
                rows = self.table.row_index.rows_of(np.array(entities, np.int64))
                self.set_due(kind, rows, (min(self.clock[NOW] + ticks, NEVER), system))

    def gather(self, countdown: Countdown) -> None:
        """Look at each row that has the component."""
        has, now = countdown.pool.mask[: self.table.size], self.clock[NOW]
        is_common = len(has) > _MANY_ROWS and np.count_nonzero(has[:: len(has) // _SAMPLE]) > _OFTEN
        if is_common and (are_up := has & (countdown.ticks.array[: len(has)] == now)).any():
            # Some are likely to go in each tick, and finding the soonest takes longer than this.
            has, countdown.header[SOONEST] = are_up, now + 1
        rows = has.nonzero()[0]
        if len(rows) > _FEW_ROWS:
            ticks = countdown.ticks.array[rows]
            if len(later := ticks[ticks > now]):
                countdown.header[SOONEST] = lowest(later)
            rows = rows[ticks == now]
        if len(rows) > _FEW_ROWS:
            countdown.due.extend(self.table.ids[rows])
            for after in set(countdown.afters.array[rows].tolist()):
                self.begin_wait(after)
        else:
            for row in rows.tolist():
                self.look_at(countdown, row)

    # Machine code runs these too

    def begin_tick(self, has_conditions: bool) -> None:
        """With conditions, the countdown waits for `count_down`."""
        if has_conditions:
            self.clock[IS_PAUSED] = 1
        else:
            self.count_down()

    def count_down(self) -> None:
        self.clock[IS_PAUSED] = 0
        for countdown in self.countdowns.values():
            countdown.header[LENGTH] = 0
            if countdown.header[SOONEST] <= self.clock[NOW]:
                countdown.header[SOONEST] = NEVER
                self.gather(countdown)

    def look_at(self, countdown: Countdown, row: int) -> None:
        if (tick := countdown.ticks.at[row]) == self.clock[NOW]:
            countdown.due.append(self.table.id_at[row])
            self.begin_wait(countdown.afters.at[row])
        elif self.clock[NOW] < tick < countdown.header[SOONEST]:
            countdown.header[SOONEST] = tick

    def begin_wait(self, after: int) -> None:
        if not self.waits[after]:
            self.waits[after] = True
            self.clock[WAITING] += 1

    def end_wait(self, after: int) -> bool:
        """Whether anything was to go after this system."""
        before: int = self.clock[WAITING]
        if after == ANY_SYSTEM:
            for each in range(len(self.waits)):
                self.waits[each] = False
            self.clock[WAITING] = 0
        elif self.waits[after]:
            self.waits[after] = False
            self.clock[WAITING] -= 1
        return before != self.clock[WAITING]  # type: ignore[no-any-return]

    def end_tick(self) -> None:
        self.clock[NOW] += 1 - self.clock[IS_PAUSED]
        self.clock[IS_PAUSED] = 0
