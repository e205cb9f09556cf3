"""A world's compiled systems, run in turn by machine code with no Python between them.

Machine code is then ahead of Python's counts and objects, which catch up before Python next runs.
"""

import contextlib
import functools
import weakref
from typing import Any

import numpy as np

from ecs_game.core.buffers import LENGTH, Buffer, address_of
from ecs_game.core.compiler.calling.forgetting import Forgetting
from ecs_game.core.compiler.calling.variants import LOCK
from ecs_game.core.compiler.ir import Function
from ecs_game.core.compiler.layouts import LAYOUTS, Mirror, NativeStep, place_of
from ecs_game.core.compiler.llvm.machine_code import MachineCode, engine_code
from ecs_game.core.compiler.program import Outcome, Shared, Slot
from ecs_game.core.compiler.semantics import NoSourceError
from ecs_game.core.running.holders import UNTIED, Roster
from ecs_game.core.running.planning import Run
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.storage import memory
from ecs_game.core.storage.family import ChildOf
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.row_index import RowIndex
from ecs_game.core.storage.table import Table

_ROWS_BETWEEN_PAUSES = 4_000_000
"""Python gets a turn, and with it Ctrl-C, when the systems have had about so many rows."""
_LEAST_ROWS = 200

# As plain ints, which index a memoryview sooner.
_TICKS, _POSITION, _TICKS_LEFT = map(int, (Shared.TICKS, Shared.POSITION, Shared.TICKS_LEFT))
_IS_WHOLE, _NEEDS_PYTHON, _HOLDS = map(int, (Shared.IS_WHOLE, Shared.NEEDS_PYTHON, Shared.HOLDS))
_STOPS, _MAY_CLOSE = int(Shared.STOPS_AFTER_EACH), int(Shared.MAY_CLOSE_HOLES)
_HAS_HOLES, _ARE_HELD, _HOLDER_COUNT = map(
    int, (Shared.HAS_HOLES, Shared.ARE_HELD, Shared.HOLDER_COUNT)
)
_SIZE, _COUNT, _NEXT_ID, _VERSION = (
    place_of(Table, each) for each in ("size", "count", "next_id", "version")
)
_BEFORE = int(Outcome.BEFORE)

Stop = tuple[int, Run] | None
"""Where machine code has stopped, and what Python has left to do of that step."""


@functools.cache
def tick_code() -> MachineCode | None:
    """None if the engine's own source cannot be read."""

    def write() -> list[Function]:
        from ecs_game.core.compiler.calling.compiling import tick_functions

        return tick_functions()

    with LOCK, contextlib.suppress(NoSourceError):
        return engine_code("tick", write)
    return None


@functools.cache
def _first_words() -> tuple[bytes, tuple[int, ...]]:
    """The `Shared` words that every world has alike, and the functions of its `Task`."""
    words: Any = memoryview(bytearray(8 * Shared.SIZE)).cast("q")
    words[Shared.TRUE], words[Shared.FALSE] = id(True), id(False)
    code: Any = tick_code()
    with LOCK:
        for word in range(Shared.APPEND, Shared.NOTICE + 1):
            words[word] = code.address_of(Shared(word).name.lower())
        task = tuple(map(code.address_of, ("enter_ticks", "run_ticks", "leave_ticks")))
    return words.tobytes(), task


class NativeTicks:
    """It is made for one plan of the ticker's, with the bindings that its steps then have."""

    def __init__(self, ticker: Ticker, runtime: Any, bindings: list[Any]) -> None:
        ticker = weakref.proxy(ticker)  # It holds this.
        self._runtime: Any = weakref.proxy(runtime)
        self._ticker, self._state, self._steps = ticker, ticker.state, ticker.plan.steps
        self.bindings = bindings
        first_words, task = _first_words()
        self._words: Any = memoryview(bytearray(first_words)).cast("q")
        self._words[Shared.COUNTDOWN] = countdown = ticker.plan.countdown
        self._graves, self._burials, self._notes = Buffer(1), Buffer(3), Buffer(4)
        self._run = tick_code().bound_to(address := address_of(self._words))  # type: ignore[union-attr]
        self._task = address, *task
        self._seen: Any = None
        """What the frames were last pointed at."""
        self._version = -1
        self._renumberings: Any = None
        self._index_layout: Any = None
        self._mirrored: Any = None
        self._strayed: set[Any] = set()
        self._counts: Any = bytes(_VERSION + 1)
        """The table's words in the mirror."""
        self._forgetting: Forgetting | None = None
        self.is_running = self._has_despawned = False
        guarded = {step.guards for step in self._steps if step.guards}
        self.covers_all = all(each or at in guarded for at, each in enumerate(bindings))
        """Whether a tick may well get to its end without Python."""
        self.sends = {kind for each in bindings if each for kind in each.program.sends}
        self.keeps_to_its_world = all(
            each.program.keeps_to_its_world if each else at == countdown
            for at, each in enumerate(bindings)
        )

    def run(self, world: Any, position: int, most: int) -> Stop:
        """Run one whole tick or more; or for none, the steps from a position on."""
        self._arm(world, position, most)
        first_id = self._counts[_NEXT_ID]
        try:
            outcome = self._run()
        finally:
            self.catch_up()
        if outcome:
            return self._stop(outcome)
        if most > 1 and (spawned := self._counts[_NEXT_ID] - first_id):
            # A spawn that finds no room is left to Python, with the rest of its tick.
            self._state.entities.table.expect(spawned)
        return None

    def launch(self, world: Any, most: int) -> tuple[int, ...]:
        """A `Task` that runs one whole tick or more. `land` must follow it."""
        self._arm(world, 0, most)
        return self._task

    def land(self, outcome: int | BaseException) -> Stop:
        self.catch_up()
        if isinstance(outcome, BaseException):
            raise outcome
        return self._stop(outcome) if outcome else None

    def _arm(self, world: Any, position: int, ticks: int) -> None:
        words, state = self._words, self._state
        table, events = state.entities.table, state.events
        if events.has_loose:
            events.pack_shared()
        if table.version != self._version or self._outline() != self._seen:
            self.follow(world)
        if ticks > 1:
            rows = len(self._steps) * (table.size + _LEAST_ROWS)
            ticks = min(ticks, 1 + _ROWS_BETWEEN_PAUSES // rows)
        words[_MAY_CLOSE] = self._is_small and not state.held
        words[_ARE_HELD] = are_held = bool(state.roster)
        if are_held:
            self._list_holders(state.roster)
        words[_TICKS], words[_POSITION], words[_NEEDS_PYTHON] = state.ticks, position, 0
        words[_TICKS_LEFT] = words[_IS_WHOLE] = ticks
        words[_STOPS] = not ticks and bool(self._ticker.after_system)
        self.is_running = True

    def _stop(self, outcome: int) -> Stop:
        binding = self.bindings[position := self._words[_POSITION]]
        if binding:
            self._runtime.has_changed |= binding.program.is_retired
        if outcome == _BEFORE:
            return position, self._steps[position].run
        if binding.program.python_lines:
            binding.warn_if_hot()
        return position, self._result

    def _result(self, world: object) -> object:
        return self._words[_HOLDS]

    def _list_holders(self, roster: Roster) -> None:
        """Not before a despawn, as most models have none, and it takes compiling."""
        if self._forgetting and self._forgetting.edition != roster.edition:
            self._forgetting = None  # It would keep alive a grid that has been replaced.
        if not self._forgetting and self._has_despawned:
            self._forgetting = made = Forgetting(self._runtime, roster)
            self._calls = np.array(made.calls, np.int64)
            self._words[Shared.HOLDERS] = address_of(self._calls)
            self._words[Shared.FORGOTTEN] = address_of(made.graves)
        self._words[_HOLDER_COUNT] = (
            len(self._forgetting.calls) if self._forgetting and not UNTIED else 0
        )

    def look_again(self, binding: Any) -> None:
        """Its frame has been used for something else."""
        self._version = -1
        self._strayed.add(binding)

    def _outline(self) -> tuple[Any, ...]:
        """What can change without the table's version doing so. The mirror has the first four."""
        state = self._state
        table, events = state.entities.table, state.events
        channels = events.channels
        return table, table.edition, channels, len(channels), not events.taps, state.streams

    def follow(self, world: Any) -> None:
        """Point the frames and the mirror at the world as it now is."""
        table = self._state.entities.table
        is_stale = table.renumberings is not self._renumberings or self._outline() != self._seen
        if is_stale or self._strayed:
            for binding, step in zip(self.bindings, self._steps, strict=True):
                if binding and (is_stale or binding in self._strayed):
                    binding.prepare(world, step.system.name, step.system.name)
                    binding.ticks = weakref.proxy(self)
            self._strayed.clear()
        if is_stale:
            if not self._mirrored or table is not self._mirrored[0]:
                self._open_side_columns()
            if (outline := self._outline())[:4] != self._mirrored:
                self._mirror_all()
            self._seen, self._mirrored = outline, outline[:4]
            self._renumberings = table.renumberings
        if (layout := table.row_index.layout) is not self._index_layout:
            self._mirror.rewrite(self._index, RowIndex, table.row_index)
            for binding in filter(None, self.bindings):
                binding.frame.ints[Slot.ROW_INDEX : Slot.ROW_INDEX + len(layout)] = layout
            self._index_layout = layout
        counts, self._version = self._counts, table.version
        counts[_SIZE], counts[_COUNT], counts[_NEXT_ID] = table.size, table.count, table.next_id

    def _open_side_columns(self) -> None:
        """Machine code cannot make them."""
        changes = self._state.entities.changes
        self._codes = [changes.expiries.code(step.system.name) for step in self._steps]
        for binding in filter(None, self.bindings):
            for action, schemas in binding.program.logs:
                for schema in schemas if action != "remove" else ():
                    if schema.kind is ChildOf:
                        changes.family.open()
                    if action == "add for a time":
                        changes.expiries.of(schema.kind)

    def _mirror_all(self) -> None:
        state, words, mirror = self._state, self._words, Mirror()
        entities, table = state.entities, state.entities.table
        watches = entities.watches.watched.values()
        steps = []
        for each, step, code in zip(self.bindings, self._steps, self._codes, strict=True):
            calls = (each.frame.address, *each.program.entry.as_a_step) if each else (0,) * 4
            steps.append(tuple.__new__(NativeStep, (*calls, step.guards, code)))
        # In a large table Python passes over the pages that a rare class has never written.
        self._is_small = len(table.ids) < memory.MANY_ROWS
        self._kept = np.zeros(len(table.ids) if self._is_small else 1, np.int64)
        parts = {
            "table": table,
            "family": entities.changes.family,
            "expiries": entities.expiries,
            "watches": watches,
            "feeds": [*state.events.channels.values(), *entities.watches.feeds()],
            "steps": steps,
            "kept": self._kept,
            "graves": self._graves,
            "burials": self._burials,
            "notes": self._notes,
        }
        for name, part in parts.items():
            words[place_of(Shared, name)] = mirror.word(LAYOUTS[Shared][name], part)
        words[Shared.MOST_ROWS] = len(table.ids) - 1
        words.cast("B").cast("d")[Shared.HZ] = state.hz
        self._mirror, records = mirror, mirror.records
        self._counts, self._index = records[id(table)], records[id(table.row_index)]
        self._pools: list[tuple[Pool, Any]] = [(p, records[id(p)]) for p in table.every_pool]
        self._watches = [(records[id(each)], records[id(each.pool)]) for each in watches]

    def catch_up(self) -> None:
        """Bring Python's side of the world up to date. Machine code stops after this system."""
        words, state = self._words, self._state
        self.is_running, words[_NEEDS_PYTHON] = False, 1
        self._ticker.running = self._steps[words[_POSITION]][0]
        state.ticks = words[_TICKS]
        if self._counts[_VERSION]:
            self._take_up_changes(state.entities)

    def _take_up_changes(self, entities: Any) -> None:
        words, counts, table, changes = self._words, self._counts, entities.table, entities.changes
        if entities.queries.in_use:
            entities.queries.interrupt()
        table.size, table.count, table.next_id = counts[_SIZE], counts[_COUNT], counts[_NEXT_ID]
        table.columns.clear()
        # The tally is the first word of a pool, and of a watch.
        for noticed, tally in self._watches:
            noticed[0] -= tally[0]
        for pool, tally in self._pools:
            if tally[0]:
                pool.version += 1
                tally[0] = 0
        table.version += 1
        self._version = -1 if self._strayed else table.version
        counts[_VERSION] = 0
        if self._notes.header[LENGTH]:
            for row, entity, number, is_gained in self._notes.rows().tolist():
                pool = self._pools[1 + number][0]
                entities.objects.follow(row, entity, pool if number >= 0 else None, is_gained)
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
