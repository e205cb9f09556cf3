"""Pointing a frame at a world. Between calls the frame stays, and only what has moved is set."""

import operator
import weakref
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.buffers import address_of, addresses_of
from ecs_game.core.compiler.calling.frame import Frame
from ecs_game.core.compiler.calling.tables import Tables
from ecs_game.core.compiler.program import Program, Slot
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.fields import SymbolField
from ecs_game.core.storage import memory

# As plain ints, which index a memoryview sooner.
_WORLD, _TICKS, _TAPPED, _UNSEEN = map(int, (Slot.WORLD, Slot.TICKS, Slot.TAPPED, Slot.UNSEEN))
_ROWS, _ENTITIES, _NEXT_ID = map(int, (Slot.ROWS, Slot.ENTITIES, Slot.NEXT_ID))
_RESERVED, _STAMP, _FOREIGN = map(int, (Slot.RESERVED, Slot.STAMP, Slot.FOREIGN))


class Pointers:
    def __init__(self, program: Program, ticker: Ticker) -> None:
        self.program, self.ticker, self.frame = program, weakref.proxy(ticker), Frame(program)
        self._ints = self.frame.ints
        self.tables = Tables(program, self._ints)
        self._channels: Any = None
        self._reader: str | None = None
        self._feeds: list[Any] = []
        self._streams: dict[int, Any] = {}
        self._table: Any = None
        self._version = self._queued = self._edition = self._pools = -1
        self._layout: Any = None, None
        self._marks: list[Array] = []
        self._symbols: list[list[Any]] = []
        self._row_index: Any = None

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
        for what, key, slot in self.program.plan.addresses:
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
            self.tables.forget()  # Codes have been given out anew.
        self._marks, self._symbols, self._ints[_STAMP] = marks, symbols, 0

    def _number_pools(self, table: Any) -> None:
        for what, kind, slot in self.program.plan.numbers:
            pool = table.pools[kind]
            if what == "number":
                self._ints[slot] = pool.number
            else:
                self._ints[slot] = pool.bits if what == "bits" else len(pool.rivals)
        self._pools = len(table.pools)
