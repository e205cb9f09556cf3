"""A program at work in one world. Between calls its frame stays, and only what moved is set."""

import contextlib
import ctypes
import operator
import weakref
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.buffers import address_of, addresses_of
from ecs_game.core.compiler import types
from ecs_game.core.compiler.calling import exits
from ecs_game.core.compiler.calling.frame import Frame
from ecs_game.core.compiler.calling.logs import Logs
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.calling.words import Reader, Words, Writer, object_at
from ecs_game.core.compiler.program import (
    DATA,
    LENGTH,
    WRITTEN,
    Binding as _BINDING,
    Program,
    Slot,
    Table,
)
from ecs_game.core.compiler.semantics import MISMATCH
from ecs_game.core.errors import InputError
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.fields import Field, SymbolField
from ecs_game.core.schema.symbols import Symbols
from ecs_game.core.storage import memory
from ecs_game.core.threads import thread_count

_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_HOT_CALLS, _HOT_RATE = 100_000, 100
_ASSIGNED, _VALUE = 1, 2
"""The words after an input's slot."""


class Binding:
    def __init__(self, variant: Variant, program: Program, ticker: Ticker) -> None:
        self.variant, self.program, self.ticker = variant, program, weakref.proxy(ticker)
        state, self.frame = ticker.state, Frame(program)
        self.vocabulary = vocabulary = state.events.vocabulary
        self.ticks: Any = None
        """The `NativeTicks` that runs it as a system, if one does."""
        self._hot_ticks, self._last_tick = 0, -1
        self._ints = ints = self.frame.ints
        self._kept = (
            vocabulary.values,
            vocabulary.codes_of_texts,
            vocabulary.codes_by_address,
            vocabulary.code,
        )
        fixed = {
            Slot.BINDING: self,
            Slot.ANSWER: _answer,
            Slot.MISMATCH: MISMATCH,
            Slot.STATE: state,
            Slot.SETUP: ticker.setup,
        }
        for slot, value in (*fixed.items(), *enumerate(self._kept, Slot.VOCABULARY)):
            ints[slot] = id(value)
        for (_, value, *_), slot in program.symbols.items():
            ints[slot] = vocabulary.code(value)
        self.entry = program.entry.bound_to(self.frame.address)
        if program.has_threads:
            with contextlib.suppress(InputError):  # A large world is refused for a bad setting.
                ints[Slot.THREADS] = thread_count()
        self.as_a_task = self.frame.address, *program.entry.as_a_task
        self._writer, self._answers = Writer(vocabulary), Writer(vocabulary)
        self._tables: dict[int, Array] = {}
        self._forget_tables()
        self._channels: Any = None
        self._reader: str | None = None
        self._edition, self._feeds = -1, list[Any]()
        self._logs = Logs(program, self.frame, vocabulary)
        self._assigned = program.plan.assigned
        self._streams: dict[int, Any] = {}
        self._table: Any = None
        self._version = self._queued = -1
        self._layout: Any = None, None
        self._marks: list[Array] = []
        self._symbols: list[list[Any]] = []
        self._row_index: Any = None
        self._pools = -1

    @property
    def world(self) -> Any:
        """Only during a call. It is not kept, so that a world which is dropped is freed at once."""
        return object_at(self._ints[_WORLD])

    @property
    def is_busy(self) -> bool:
        return bool(self._ints[_BUSY])

    def run(self, world: Any, arguments: tuple[Any, ...]) -> Any:
        """What the function returns, or MISMATCH if the program was made for other inputs."""
        if world is not None:
            self.prepare(world, self.ticker.stream_name(), self.ticker.reader_name())
            if self.ticks:
                self.ticks.look_again(self)
        try:
            return self.entry(*arguments)
        finally:
            if self._ints[_PENDING]:  # Only if Ctrl-C has cut the handing over short.
                self.drop_pending()
            if self.program.python_lines:
                self.warn_if_hot()

    def fits(self, world: Any) -> bool:
        """Whether it was made for a world with such inputs. Nothing is run."""
        frame, enter, _, release = self.as_a_task
        if not self.program.takes_a_world_alone:
            return False
        self._ints[_WORLD] = id(world)
        self._show_chains()
        try:
            return bool(_ENTRY(enter)(frame, 1))
        finally:
            _ENTRY(release)(frame, 0)

    def warn_if_hot(self) -> None:
        if (now := self.ticker.state.ticks) != self._last_tick or not self.ticker.running:
            self._hot_ticks, self._last_tick = self._hot_ticks + 1, now
        for place, line in self.program.python_lines.items():
            calls = self._ints[line.counter]
            if calls >= _HOT_CALLS and calls >= _HOT_RATE * self._hot_ticks and line.is_the_users:
                self.variant.warn(
                    place, f"this line has called Python {calls:,} times: {line.reason}"
                )

    def culprit(self) -> tuple[Any, Any]:
        """After a mismatch, the input that has caused it, and what that has turned out to be."""
        if not (number := self._ints[Slot.FAILED]):
            return None, None
        return list(self.program.inputs.values())[number - 1], object_at(self._ints[Slot.CULPRIT])

    # The world

    def prepare(self, world: Any, stream_name: str, reader: str | None) -> None:
        ints, ticker, program = self._ints, self.ticker, self.program
        state = ticker.state
        table, events = state.entities.table, state.events
        if (
            table.version != self._version
            or table is not self._table
            or len(table.pools) != self._pools
        ):
            self._follow(table)
        ints[_WORLD], ints[_TICKS] = id(world), state.ticks
        ints[_ROWS], ints[_ENTITIES], ints[_NEXT_ID] = table.size, table.count, table.next_id
        for name, slot in program.streams.items():
            stream = state.streams[stream_name if name is None else name]
            if stream is not self._streams.get(slot):
                self._streams[slot] = stream
                ints[slot], ints[slot + 1] = (
                    id(stream),
                    stream.bit_generator.ctypes.bit_generator.value,
                )
        if program.chains:
            self._show_chains()
        if program.channels:
            if (
                events.channels is not self._channels
                or reader != self._reader
                or state.entities.watches.edition != self._edition
            ):
                self._open_channels(reader)
            self._see_events()
        ints[_UNSEEN] = self._queued = 0
        if program.changes_entities:
            ints[_STAMP] += 1
            changes = state.entities.changes
            ints[_RESERVED], ints[_FOREIGN] = changes.reserved, changes.pending
            self._queued = changes.count_queued() if changes.pending else 0

    def _show_chains(self) -> None:
        setup = self.ticker.setup
        for kind, chain in self.program.chains.items():
            if setup.interceptors_of(kind) == chain:
                setup.chains[kind] = chain  # Machine code knows it by its address.

    def _open_channels(self, reader: str | None) -> None:
        state, nobody = self.ticker.state, self.frame.address + 8 * Slot.NOBODY
        self._feeds = []
        for key, slot in self.program.channels.items():
            if isinstance(key, tuple):
                feed: Any = getattr(state.entities.watches.watched.get(key[0]), key[1], None)
            else:
                feed = state.events.share(key, key in self.program.sends)
            self._feeds.append(feed)
            self._ints[slot] = feed.records.address if feed else 0
            is_read = feed and reader is not None and key in self.program.reads
            self._ints[slot + 1] = address_of(feed.cursor(reader)) if is_read else nobody
        self._channels, self._reader = state.events.channels, reader
        self._edition = state.entities.watches.edition

    def _see_events(self) -> None:
        events = self.ticker.state.events
        if events.has_loose:
            events.pack_shared()
        self._ints[_TAPPED] = bool(events.taps)
        for kind in self.program.sends if events.taps else ():
            events.channels[kind].told = events.channels[kind].total

    def _follow(self, table: Any) -> None:
        ints, state = self._ints, self.ticker.state
        layout = table.ids, table.renumberings
        if any(map(operator.is_not, layout, self._layout)):
            self._layout = layout
            self._point_at(table)
            self.frame.reals[Slot.DT] = 1 / state.hz
            ints[Slot.HELD] = id(state.context.entities)
        if len(table.pools) != self._pools or table is not self._table:
            self._number_pools(table)
        if (layout := table.row_index.layout) is not self._row_index:
            self._row_index = ints[Slot.ROW_INDEX : Slot.ROW_INDEX + len(layout)] = layout
        self._table, self._version = table, table.version

    def _point_at(self, table: Any) -> None:
        marks: list[Array] = []
        arrays, symbols, pools = {}, [], table.pools
        for (what, *key), slot in self.program.addresses.items():
            if not key:
                arrays[slot] = getattr(table, what)
            elif what == "family":
                arrays[slot] = getattr(self.ticker.state.entities.changes.family.open(), *key).array
            elif what == "marks":
                marks.append(memory.zeros(len(table.ids), np.int64))
                arrays[slot] = marks[-1]
            elif what == "column":
                pool = pools.get((field := key[0]).owner) or table.pool(field.owner)
                arrays[slot] = pool.columns[field.name]
                if isinstance(field, SymbolField):
                    symbols.append(pool.symbols[field.name].values)
            else:
                pool = table.alive if key[0] is None else pools.get(key[0]) or table.pool(*key)
                if what == "mask":
                    arrays[slot] = pool.mask
        for slot, address in zip(arrays, addresses_of(arrays.values()), strict=True):
            self._ints[slot] = address
        if any(map(operator.is_not, symbols, self._symbols)):
            self._forget_tables()  # Codes have been given out anew.
        self._marks, self._symbols, self._ints[_STAMP] = marks, symbols, 0

    def _number_pools(self, table: Any) -> None:
        for what, kind, slot in self.program.plan.numbers:
            pool = table.pools[kind]
            if what == "number":
                self._ints[slot] = pool.number
            else:
                self._ints[slot] = pool.bits if what == "bits" else len(pool.rivals)
        self._pools = len(table.pools)

    # What machine code may ask

    def symbols_of(self, field: Field) -> Symbols:
        symbols: Symbols = self._table.pool(field.owner).symbols[field.name]
        return symbols

    def view_at(self, row: int, kind: type) -> Any:
        objects = self.ticker.state.entities.objects
        return objects.held[objects.enter(row)][kind]

    def fill(self, table: Table, key: Any, index: int) -> None:
        value = table.function(
            *[self if each is _BINDING else each for each in table.constants], key
        )
        entries = self._tables[table.slot]
        if index >= len(entries) - 1:
            entries = self._use(
                table, np.concatenate([entries, np.zeros((index + 8, entries.shape[1]), np.int64)])
            )
        self._writer.write(table.result, value, Words(entries[index]), 1)
        entries[index, 0] = 1

    def _use(self, table: Table, entries: Array) -> Array:
        self._tables[table.slot] = entries
        self._ints[table.slot + DATA], self._ints[table.slot + LENGTH] = (
            address_of(entries),
            len(entries) - 1,
        )
        return entries

    def _forget_tables(self) -> None:
        self._writer.lent.clear()
        for table in self.program.tables.values():
            self._use(table, np.zeros((1, 1 + len(table.result.parts)), np.int64))

    def catch_up(self) -> None:
        """For when Python first runs in a system that the tick's machine code has called."""
        if self.ticks.is_running:
            self.ticks.catch_up()
            self._queued = 0

    def look_at_queue(self) -> None:
        """Take note of the changes that Python has queued."""
        ints, changes = self._ints, self.ticker.state.entities.changes
        self.hand_over()
        ints[_RESERVED], ints[_UNSEEN] = changes.reserved, 0
        ints[_FOREIGN] |= changes.count_queued() != self._queued
        if self.program.channels:
            self._see_events()

    # Handing over to Python

    def hand_over(self) -> None:
        """Make the world, and every object, what it would be by now if this were Python."""
        ints = self._ints
        if ints[_PENDING] != WRITTEN:
            ints[_PENDING] = 0
            return
        for kind in self.program.sends if ints[_TAPPED] else ():
            self.ticker.state.events.tell_taps(kind)
        for source in self._assigned:
            if ints[source.slot + _ASSIGNED]:
                ints[source.slot + _ASSIGNED] = 0
                owner = object_at(ints[source.parent.slot])  # type: ignore[union-attr]
                setattr(
                    owner,
                    source.name,
                    Reader(self).read(source.type, self.frame, source.slot + _VALUE),
                )
        if self.program.logs:
            changes = self.ticker.state.entities.changes
            ints[_FOREIGN] |= changes.count_queued() != self._queued
            self._logs.queue(self.ticker)
            self._queued = changes.count_queued()
        ints[_PENDING] = 0

    def drop_pending(self) -> None:
        slots = [slot + LENGTH for slot in self.program.logs.values()]
        for slot in *slots, *(each.slot + _ASSIGNED for each in self._assigned), _PENDING:
            self._ints[slot] = 0

    def answer(self, number: int) -> Any:
        question = self.program.questions[number]
        if question.is_worldly:
            self.hand_over()
        result = question.function(
            *Reader(self).each(question.arguments, self.frame, question.slot)
        )
        if question.is_worldly:
            self.look_at_queue()
        if isinstance(question.result, types.Object):
            return result
        self._answers.lent.clear()
        self._answers.write(question.result, result, self.frame, question.slot)
        return None

    def give_way(self, number: int) -> Any:
        exit = self.program.exits[number]
        witness = (
            object_at(address)
            if (address := self._ints[Slot.WITNESS])
            and (exit.is_raising or exit.lesson is not None)
            else None
        )
        culprit = self.culprit() if exit.lesson is Slot.FAILED else None
        self.hand_over()
        try:
            result = exits.finish(self, exit, witness if exit.is_raising else None)
        except BaseException:
            del witness  # Or this frame and the error would keep each other alive.
            raise
        self.variant.learn(self.program, exit, witness, culprit)
        return result


def _answer(binding: Binding) -> Any:
    number = binding.frame.ints[_QUESTION]
    is_aside = number > 0 and binding.program.questions[number].fills_a_table
    if binding.frame.ints[_SHARED] and not is_aside:
        binding.catch_up()
    if number == 0:
        return binding.hand_over()
    return binding.answer(number) if number > 0 else binding.give_way(~number)


# As plain ints, which index a memoryview sooner.
_WORLD, _QUESTION, _PENDING, _UNSEEN = map(
    int, (Slot.WORLD, Slot.QUESTION, Slot.PENDING, Slot.UNSEEN)
)
_ROWS, _ENTITIES, _NEXT_ID = map(int, (Slot.ROWS, Slot.ENTITIES, Slot.NEXT_ID))
_RESERVED, _STAMP, _FOREIGN = map(int, (Slot.RESERVED, Slot.STAMP, Slot.FOREIGN))
_TICKS, _TAPPED, _BUSY, _SHARED = map(int, (Slot.TICKS, Slot.TAPPED, Slot.BUSY, Slot.SHARED))
