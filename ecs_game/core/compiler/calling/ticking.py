"""A world's compiled systems, run in turn by machine code with no Python between them.

Machine code is then ahead of Python's counts and objects, which catch up before Python next runs.
"""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.buffers import LENGTH, Buffer, address_of
from ecs_game.core.compiler.calling.forgetting import Forgetting
from ecs_game.core.compiler.calling.variants import LOCK
from ecs_game.core.compiler.llvm.machine_code import shared
from ecs_game.core.compiler.program import Outcome, Shared
from ecs_game.core.running.holders import UNTIED, Roster
from ecs_game.core.running.ticker import Step, Ticker
from ecs_game.core.storage import memory
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.table import Table

_ROWS_BETWEEN_PAUSES = 4_000_000
"""Python gets a turn, and with it Ctrl-C, when the systems have had about so many rows."""
_LEAST_ROWS = 200

# As plain ints, which index a memoryview sooner.
_ROWS, _ENTITIES, _NEXT_ID, _TICKS, _, _POSITION, _END, _TICKS_LEFT, _NEEDS_PYTHON, _CHANGED = (
    range(10)
)
_MOST_ROWS, _MAY_ALTER, _MAY_DESPAWN, _FEW_HOLES, _HAS_HOLES = range(10, 15)
assert (_CHANGED, _HAS_HOLES) == (Shared.CHANGED, Shared.HAS_HOLES)
_ARRAY_COUNT, _HOLDER_COUNT = int(Shared.ARRAY_COUNT), int(Shared.HOLDER_COUNT)
_DONE, _BEFORE = int(Outcome.DONE), int(Outcome.BEFORE)


class NativeTicks:
    """It is made for one plan of the ticker's, with the bindings that its systems then have."""

    def __init__(self, ticker: Ticker, runtime: Any, bindings: list[Any]) -> None:
        ticker = weakref.proxy(ticker)  # It holds this.
        self._runtime: Any = weakref.proxy(runtime)
        self._ticker, self._bindings, self._steps = ticker, bindings, ticker.steps
        self._words: Any = memoryview(bytearray(8 * Shared.SIZE)).cast("q")
        self._graves, self._burials, self._notes = Buffer(1), Buffer(3), Buffer(4)
        for word, each in enumerate((self._graves, self._burials, self._notes), Shared.GRAVES):
            self._words[word] = address_of(each.header)
        self._rows: dict[Shared, Ints] = {}
        self._list(
            Shared.STEPS,
            [(b.frame.address, *b.program.entry.as_a_step) if b else (0,) * 4 for b in bindings],
        )
        with LOCK:
            self._run = shared().bound_to(address := address_of(self._words))
            entries = map(shared().address_of, ("enter_ticks", "run_ticks", "leave_ticks"))
            self._task = address, *entries
        self._seen: Any = None
        """What the frames were last pointed at."""
        self._version = -1
        self._layout: tuple[Any, ...] = (None,)
        self._array_count = 0
        self._pools: list[Pool] = []
        self._forgetting: Forgetting | None = None
        self.is_running = self._has_despawned = False
        self.covers_all = all(bindings)
        self.keeps_to_its_world = all(b and b.program.keeps_to_its_world for b in bindings)

    def _list(self, word: Shared, rows: list[tuple[int, ...]]) -> None:
        self._rows[word] = listed = np.array(rows, np.int64)
        self._words[word], self._words[word + 1] = address_of(listed), len(rows)

    def steps(self, singly: bool) -> list[Step]:
        """The ticker's steps, with each run of compiled systems as one."""
        found: list[Step] = []
        start = 0
        for index, (binding, step) in enumerate(zip(self._bindings, self._steps, strict=True)):
            if binding and index and self._bindings[index - 1] and not singly:
                found.pop()
            else:
                start = index
            found.append(
                (step[0], functools.partial(self._run_some, start, index + 1)) if binding else step
            )
        return found

    def _run_some(self, start: int, end: int, world: Any) -> None:
        while start < end:
            start = self._go(world, start, end, 0)

    def run_ticks(self, world: Any, most: int, can_go_on: Callable[[], bool]) -> bool:
        """Run one whole tick or more. False if it has left the last for the ticker to end."""
        ticker, count, start = self._ticker, len(self._steps), 0
        last = ticker.state.ticks + (most if most == 1 else self._at_one_go(most))
        while (start := self._go(world, start, count, last - ticker.state.ticks)) >= 0:
            if self._runtime.has_changed or not can_go_on():
                self._run_some(start, count, world)
                return False
        return True

    def _at_one_go(self, most: int) -> int:
        rows = len(self._steps) * (self._ticker.state.entities.table.size + _LEAST_ROWS)
        return min(most, 1 + _ROWS_BETWEEN_PAUSES // rows)

    def launch(self, world: Any, most: int) -> tuple[int, ...]:
        """A `Task` that runs one whole tick or more. `land` must follow it."""
        self._arm(world, 0, len(self._steps), self._at_one_go(most))
        self.is_running = True
        return self._task

    def land(self, world: Any, outcome: int | BaseException) -> bool:
        """False if it has left the last tick for the ticker to end."""
        self.catch_up()
        if isinstance(outcome, BaseException):
            raise outcome
        if outcome != _DONE:
            self._run_some(self._take_over(world, outcome), len(self._steps), world)
        return outcome == _DONE

    def _go(self, world: Any, start: int, end: int, ticks: int) -> int:
        """Where to go on from. For whole ticks, -1 when they have all been run."""
        self._arm(world, start, end, ticks)
        try:
            self.is_running = True
            outcome = self._run()
        finally:
            self.catch_up()
        if outcome == _DONE:
            return -1 if ticks else end
        return self._take_over(world, outcome)

    def _arm(self, world: Any, start: int, end: int, ticks: int) -> None:
        words, state = self._words, self._ticker.state
        entities, events = state.entities, state.events
        table, changes = entities.table, entities.changes
        if events.has_loose:
            events.pack_shared()
        if table.version != self._version or self._seen != self._outline():
            self._follow(world)
        words[_ARRAY_COUNT] = 0 if state.held else self._array_count
        is_watched = entities.watches.logs
        words[_MOST_ROWS] = 0 if is_watched else len(table.ids) - 1
        words[_MAY_ALTER] = not (
            is_watched or (entities.expiries.due and any(entities.expiries.due.values()))
        )
        words[_MAY_DESPAWN] = (
            0 if is_watched or changes.family.parents else 2 if changes.after_despawns else 1
        )
        if words[_MAY_DESPAWN] == 2:
            self._list_holders(state.roster)
        words[_TICKS], words[_POSITION], words[_END], words[_TICKS_LEFT], words[_NEEDS_PYTHON] = (
            state.ticks,
            start,
            end,
            ticks,
            0,
        )

    def _take_over(self, world: Any, outcome: int) -> int:
        """Finish the system at which machine code has stopped, and give the next one's position."""
        words, ticker = self._words, self._ticker
        state, changes = ticker.state, ticker.state.entities.changes
        system, run = self._steps[words[_POSITION]]
        ticker.running = system
        binding = self._bindings[words[_POSITION]]
        if outcome == _BEFORE:
            run(world)
        elif binding.program.python_lines:
            binding.warn_if_hot()
        self._runtime.has_changed |= binding.program.is_retired
        if changes.pending:
            changes.apply(system, state.ticks)
        position: int = words[_POSITION] + 1
        return position

    def _list_holders(self, roster: Roster) -> None:
        """Not before a despawn, as most models have none, and it takes compiling."""
        if self._forgetting and self._forgetting.edition != roster.edition:
            self._forgetting = None  # It would keep alive a grid that has been replaced.
        if not self._forgetting and self._has_despawned:
            self._forgetting = made = Forgetting(self._runtime, roster)
            self._list(Shared.HOLDERS, made.calls)
            self._words[Shared.FORGOTTEN] = address_of(made.graves)
        self._words[_HOLDER_COUNT] = (
            len(self._forgetting.calls) if self._forgetting and not UNTIED else 0
        )

    def look_again(self) -> None:
        """A frame has been used for something else."""
        self._seen = None

    def _outline(self) -> tuple[Any, ...]:
        """What can change without the table's version doing so."""
        state = self._ticker.state
        table, events = state.entities.table, state.events
        return (
            table,
            len(table.pools),
            events.channels,
            len(events.channels),
            not events.taps,
            state.streams,
        )

    def _follow(self, world: Any) -> None:
        words, table = self._words, self._ticker.state.entities.table
        has_moved = self._outline() != self._seen or table.ids is not self._layout[0]
        layout = table.ids, table.row_index.layout, table.renumberings
        if has_moved or any(map(operator.is_not, layout, self._layout)):
            for binding, (system, _) in zip(self._bindings, self._steps, strict=True):
                if binding:
                    binding.prepare(world, system.name, system.name)
                    binding.ticks = weakref.proxy(self)
            slots = table.row_index.layout[0]
            words[Shared.ROW_INDEX], words[Shared.ROW_INDEX_SIZE] = address_of(slots), len(slots)
        if has_moved:
            self._list_memory(table)
        self._seen, self._layout, self._version = self._outline(), layout, table.version
        words[_ROWS], words[_ENTITIES], words[_NEXT_ID] = table.size, table.count, table.next_id

    def _list_memory(self, table: Table) -> None:
        channels, self._pools = (
            self._ticker.state.events.channels.values(),
            list(table.pools.values()),
        )
        self._list(
            Shared.CHANNELS,
            [(address_of(each.header), 8 * each.records.width) for each in channels],
        )
        self._list(
            Shared.POOLS,
            [(address_of(pool.mask), pool.bits) for pool in (table.alive, *self._pools)],
        )
        arrays = [table.alive.mask, table.ids, table.bits]
        arrays += [each for pool in self._pools for each in (pool.mask, *pool.columns.values())]
        self._list(Shared.ARRAYS, [(address_of(each), each.itemsize) for each in arrays])
        # In a large table Python passes over the pages that a rare class has never written.
        self._array_count = len(arrays) if len(table.ids) < memory.MANY_ROWS else 0
        self._kept = np.zeros(len(table.ids) if self._array_count else 1, np.int64)
        self._words[Shared.KEPT], self._words[_FEW_HOLES] = address_of(self._kept), table.few_holes

    def catch_up(self) -> None:
        """Bring Python's side of the world up to date. Machine code stops after this system."""
        words, ticker = self._words, self._ticker
        self.is_running, words[_NEEDS_PYTHON] = False, 1
        ticker.running = self._steps[min(words[_POSITION], words[_END] - 1)][0]
        state = ticker.state
        if ticks := words[_TICKS] - state.ticks:
            state.ticks += ticks
            state.entities.expiries.now += ticks
        if words[_CHANGED]:
            self._take_up_changes(state.entities)

    def _take_up_changes(self, entities: Any) -> None:
        words, table, changes = self._words, entities.table, entities.changes
        if entities.queries.in_use:
            entities.queries.interrupt()
        table.take_up(words[_ROWS], words[_ENTITIES], words[_NEXT_ID], words[_CHANGED])
        words[_CHANGED], self._version = 0, table.version
        if self._notes.header[LENGTH]:
            for row, entity, number, is_gained in self._notes.rows().tolist():
                entities.objects.follow(
                    row, entity, self._pools[number] if number >= 0 else None, is_gained
                )
            self._notes.header[LENGTH] = 0
        if self._burials.header[LENGTH]:
            gone, start = self._graves.rows()[:, 0].copy(), 0
            for position, tick, end in self._burials.rows().tolist():
                if tick >= words[_TICKS] - 1:
                    changes.graves.append((gone[start:end], self._steps[position][0], tick))
                start = end
            self._graves.header[LENGTH] = self._burials.header[LENGTH] = 0
            if changes.after_despawns:
                self._has_despawned = True
                changes.after_despawns(gone)
            if words[_HAS_HOLES]:
                words[_HAS_HOLES], self._version = 0, -1
                changes.close_holes()
