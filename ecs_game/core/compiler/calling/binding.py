"""A program at work in one world. Between calls its frame stays, and only what moved is set."""

import operator
from collections import Counter
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.compiler import types
from ecs_game.core.compiler.calling import exits
from ecs_game.core.compiler.calling.frame import Frame
from ecs_game.core.compiler.calling.logs import Logs
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.calling.words import Reader, Words, Writer, address_of, object_at
from ecs_game.core.compiler.program import DATA, LENGTH, Binding as _BINDING, Program, Slot, Table
from ecs_game.core.compiler.semantics import MISMATCH
from ecs_game.core.running.packing import Packed, Packer, packed
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.fields import Field, SymbolField
from ecs_game.core.schema.symbols import Symbols

_LAST_STAMP = 2**31 - 1
_ASSIGNED, _VALUE = 1, 2
"""The words after an input's slot."""


class Binding:
    def __init__(self, variant: Variant, program: Program, ticker: Ticker) -> None:
        self.variant, self.program, self.ticker = variant, program, ticker
        state, self.frame = ticker.state, Frame(program)
        self.vocabulary = vocabulary = state.events.vocabulary
        self.world: Any = None
        """Set only during a call, so that a world which is dropped is freed at once."""
        self.is_busy = False
        self.misses: Counter[Any] = Counter()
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
        for value, slot in program.objects.values():
            ints[slot] = id(value)
        for (_, value, *_), slot in program.symbols.items():
            ints[slot] = vocabulary.code(value)
        self._entry = program.entry.bound_to(self.frame.address)
        self._writer, self._answers = Writer(vocabulary), Writer(vocabulary)
        self._tables: dict[int, Array] = {}
        self._forget_tables()
        self._outboxes = [
            (Packer(schema, vocabulary), slot) for schema, slot in program.outboxes.items()
        ]
        self._packers: dict[type, Packer] = {}
        self._logs = Logs(program, self.frame, vocabulary)
        self._assigned = [
            each
            for each in program.inputs.values()
            if each.is_assigned and each.how == "attribute" and "object" not in each.type.parts
        ]
        self._streams: dict[int, Any] = {}
        self._table: Any = None
        self._version = self._queued = -1
        self._pointed_at: list[Any] = [None]
        """The table's ids, which move when any column does, and then the marks."""
        self._symbols: list[tuple[Symbols, list[Any]]] = []
        self._row_index: Any = None
        self._rivals = [
            (key[1], slot) for key, slot in program.addresses.items() if key[0] == "rivals"
        ]

    def run(self, world: Any, arguments: tuple[Any, ...]) -> Any:
        """What the function returns, or MISMATCH if the program was made for other inputs."""
        if world is not None:
            self._prepare(world)
        self.world, self.is_busy = world, True
        try:
            return self._entry(*arguments)
        finally:
            self.world, self.is_busy = None, False
            if self._ints[_PENDING]:  # Only if Ctrl-C has cut the handing over short.
                self._drop_pending()

    def culprit(self) -> tuple[Any, Any]:
        """After a mismatch, the input that has caused it, and what that has turned out to be."""
        if not (number := self._ints[Slot.FAILED]):
            return None, None
        return list(self.program.inputs.values())[number - 1], object_at(self._ints[Slot.CULPRIT])

    # The world

    def _prepare(self, world: Any) -> None:
        ints, ticker, program = self._ints, self.ticker, self.program
        state = ticker.state
        if (table := state.entities.table).version != self._version or table is not self._table:
            self._follow(table)
        ints[_WORLD] = id(world)
        for name, slot in program.streams.items():
            stream = state.streams[ticker.stream_name() if name is None else name]
            if stream is not self._streams.get(slot):
                self._streams[slot] = stream
                ints[slot], ints[slot + 1] = (
                    id(stream),
                    stream.bit_generator.ctypes.bit_generator.value,
                )
        for kind, chain in program.chains.items():
            if ticker.setup.interceptors_of(kind) == chain:
                ticker.setup.chains[kind] = chain  # Machine code knows it by its address.
        if program.changes_entities:
            if ints[_STAMP] == _LAST_STAMP:
                self._point_at(table)
            ints[_STAMP] += 1
            changes = state.entities.changes
            ints[_RESERVED], ints[_FOREIGN], ints[_UNSEEN] = changes.reserved, changes.pending, 0
            self._queued = changes.count_queued() if changes.pending else 0
            for kind, slot in self._rivals:
                ints[slot] = len(table.pool(kind).rivals)

    def _follow(self, table: Any) -> None:
        ints, state = self._ints, self.ticker.state
        if table.ids is not self._pointed_at[0] or any(
            each.values is not was for each, was in self._symbols
        ):
            self._point_at(table)
            self.frame.reals[Slot.DT] = 1 / state.hz
            ints[Slot.HELD], ints[Slot.CHILDREN] = (
                id(state.context.entities),
                id(state.entities.changes.family.children),
            )
        ints[_ROWS], ints[_ENTITIES], ints[_NEXT_ID] = table.size, table.count, table.next_id
        if (layout := table.row_index.layout) is not self._row_index:
            slots, shift, last_old, old_ids = self._row_index = layout
            index = (
                address_of(slots),
                len(slots) - 1,
                shift,
                last_old,
                address_of(old_ids),
                len(old_ids),
            )
            for slot, number in enumerate(index, Slot.ROW_INDEX):
                ints[slot] = number
        self._table, self._version = table, table.version

    def _point_at(self, table: Any) -> None:
        marks: list[Array] = []
        symbols = []
        for (what, *key), slot in self.program.addresses.items():
            if what == "ids":
                array = table.ids
            elif what == "mask":
                array = (table.alive if key == [None] else table.pool(*key)).mask
            elif what == "marks":
                marks.append(array := np.zeros(len(table.ids), np.int32))
            elif what == "column":
                pool = table.pool((field := key[0]).owner)
                array = pool.columns[field.name]
                if isinstance(field, SymbolField):
                    symbols.append((pool.symbols[field.name], pool.symbols[field.name].values))
            else:
                continue
            self._ints[slot] = address_of(array)
        if any(map(operator.is_not, [v for _, v in symbols], [v for _, v in self._symbols])):
            self._forget_tables()  # Codes have been given out anew.
        self._pointed_at, self._symbols, self._ints[_STAMP] = [table.ids, *marks], symbols, 0

    # What machine code may ask

    def symbols_of(self, field: Field) -> Symbols:
        symbols: Symbols = self._table.pool(field.owner).symbols[field.name]
        return symbols

    def view_at(self, row: int, kind: type) -> Any:
        objects = self.ticker.state.entities.objects
        return objects.held[objects.enter(row)][kind]

    def unread(self, kind: Any, is_intercepting: bool) -> tuple[Array, int]:
        """The records of the events that the running system has yet to read."""
        if kind.__schema__ in self.program.outboxes:
            self._send()
        reader = None if is_intercepting else self.ticker.reader_name()
        if not (chunks := self.ticker.state.events.unread(kind, reader)):
            return _NO_RECORDS, 0
        if kind not in self._packers:
            self._packers[kind] = Packer(kind.__schema__, self.vocabulary)
        events = packed(chunks, self._packers[kind])
        return np.frombuffer(events.records, np.int64), events.count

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

    def look_at_queue(self) -> None:
        """Take note of the changes that Python has queued."""
        ints, changes = self._ints, self.ticker.state.entities.changes
        self.hand_over()
        ints[_RESERVED], ints[_UNSEEN] = changes.reserved, 0
        ints[_FOREIGN] |= changes.count_queued() != self._queued

    # Handing over to Python

    def hand_over(self) -> None:
        """Make the world, and every object, what it would be by now if this were Python."""
        ints = self._ints
        if not ints[_PENDING]:
            return
        if self._outboxes:
            self._send()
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

    def _send(self) -> None:
        for packer, slot in self._outboxes:
            if count := self._ints[slot + LENGTH]:
                self._ints[slot + LENGTH] = 0
                records = Words.at(
                    self._ints[slot + DATA], count * len(packer.schema.fields)
                ).ints.tobytes()
                self.ticker.state.events.send_packed(Packed(packer, records, count))

    def _drop_pending(self) -> None:
        slots = [
            slot + LENGTH for slot in (*self.program.outboxes.values(), *self.program.logs.values())
        ]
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
    if number == 0:
        return binding.hand_over()
    return binding.answer(number) if number > 0 else binding.give_way(~number)


_NO_RECORDS = np.zeros(1, np.int64)
# As plain ints, which index a memoryview sooner.
_WORLD, _QUESTION, _PENDING, _UNSEEN = map(
    int, (Slot.WORLD, Slot.QUESTION, Slot.PENDING, Slot.UNSEEN)
)
_ROWS, _ENTITIES, _NEXT_ID = map(int, (Slot.ROWS, Slot.ENTITIES, Slot.NEXT_ID))
_RESERVED, _STAMP, _FOREIGN = map(int, (Slot.RESERVED, Slot.STAMP, Slot.FOREIGN))
