"""A program at work in one world. Between calls its frame stays, and only what moved is set."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.compiler import kinds
from ecs_game.core.compiler.calling.crossing import Crossing, Slots, Writer, offsets
from ecs_game.core.compiler.calling.frame import Frame, address_of
from ecs_game.core.compiler.calling.loading import loader, write
from ecs_game.core.compiler.calling.logs import Logs
from ecs_game.core.compiler.calling.tracebacks import traceback_through
from ecs_game.core.compiler.kinds import NONE, UNSET, Instance, is_made
from ecs_game.core.compiler.program import BINDING, Caller, Input, Program, Slot, fetcher
from ecs_game.core.running.packing import Packed, packed
from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import Field, SymbolField
from ecs_game.core.schema.symbols import Symbols

_LAST_STAMP = 2**31 - 1
# As plain ints, which index a memoryview sooner.
_CALLBACK, _QUESTION, _ROWS, _ENTITIES, _NEXT_ID, _ROW_INDEX = map(int, list(Slot)[:6])
_RESERVED, _STAMP, _FOREIGN, _LOGGED = map(int, list(Slot)[6:10])


class _Writers(dict[int, Writer]):
    """The writer of each input, by its slot. Few are needed, so each is made when it is."""

    def __init__(self, program: Program, crossing: Crossing) -> None:
        self._program, self._crossing = program, crossing

    def __missing__(self, slot: int) -> Writer:
        (kind,) = (each.kind for each in self._program.inputs.values() if each.slot == slot)
        self[slot] = self._crossing.writer(kind)
        return self[slot]


class Binding:
    def __init__(self, program: Program, caller: Caller) -> None:
        self.program, self.caller, self.frame = program, caller, Frame(program)
        self.vocabulary = caller.state.events.vocabulary
        self._crossing = crossing = Crossing(self.frame, caller, self.vocabulary)
        self._slots, self._ints = Slots(self.frame.memory), self.frame.ints
        for (_, word), slot in program.words.items():
            self._ints[slot] = self.vocabulary.code(word)
        inputs = program.inputs.values()
        writers = _Writers(program, crossing)
        self.load = functools.partial(loader(program), caller, crossing, self._slots, writers)
        """Copies the inputs in. False if the program was made for other kinds or constants."""
        self._writers = writers
        self._assigned = [self._assigner(each) for each in inputs if each.assigned]
        self._outboxes = [(crossing.packer(s), slot) for s, slot in program.outboxes.items()]
        self._callbacks: dict[int, Callable[[Binding], None]] = {}
        self._result = None if program.result == NONE else crossing.reader(program.result)
        self._logs = Logs(program, crossing)
        self._stamps = program.changes_entities or any(k[0] == "marks" for k in program.addresses)
        self._table: Any = None
        self._version = -1
        self._pointed_at: list[Any] = [None]
        """The table's ids, which move when any column does, and then the marks."""
        self._symbols: list[tuple[Symbols, list[Any]]] = []
        self._row_index: Any = None
        self._lent = any(isinstance(k, kinds.Array) for e in inputs for k in kinds.within(e.kind))
        self._borrows = self._lent
        """Whether this call may be holding arrays or objects, which Python has given it."""
        self.busy = False

    def run(self) -> Any:
        """Call the machine code, after `load`."""
        ints, entities = self._ints, self.caller.state.entities
        if (table := entities.table).version != self._version or table is not self._table:
            self._follow(table)
        if self._stamps:
            if ints[_STAMP] == _LAST_STAMP:
                self._point_at(table)
            ints[_STAMP] += 1
            ints[_RESERVED], ints[_FOREIGN] = entities.changes.reserved, entities.changes.pending
        answer = self._answer
        ints[_CALLBACK], self.busy = id(answer), True
        try:
            self.program.entry(self.frame.address)  # type: ignore[misc]
            return self._result and self._result(self._slots, self.program.result_slot)
        finally:
            self.busy = False
            if ints[_LOGGED] or self._assigned:
                self._hand_over()
            if self._borrows:
                self._let_go()

    def _let_go(self) -> None:
        self._borrows = self._lent
        self._crossing.arrays = {}
        self.frame.free_rooms()
        self.caller.results.clear()

    # What callbacks may ask

    def symbols_of(self, field: Field) -> Symbols:
        symbols: Symbols = self._table.pool(field.owner).symbols[field.name]
        return symbols

    def read(self, schema: Schema, intercepting: bool, slot: int) -> None:
        """Put the unread events of a class in a buffer."""
        caller = self.caller
        if schema in self.program.outboxes:
            self._send()
        reader = None if intercepting else caller.ticker.reader_name()
        if chunks := caller.state.events.unread(schema.kind, reader):
            self._crossing.fill(slot, packed(chunks, self._crossing.packer(schema)))
        else:
            self._ints[slot + 1] = 0

    def make_room(self) -> None:
        self.frame.make_room()

    # The table

    def _follow(self, table: Any) -> None:
        ints = self._ints
        if table.ids is not self._pointed_at[0]:
            self._point_at(table)
        for symbols, values in self._symbols:
            if symbols.values is not values:
                self._point_at(table)
                break
        ints[_ROWS], ints[_ENTITIES], ints[_NEXT_ID] = table.size, table.count, table.next_id
        if (layout := table.row_index.layout) is not self._row_index:
            slots, shift, last_old, old_ids = self._row_index = layout
            index = address_of(slots), len(slots) - 1, shift, last_old, address_of(old_ids)
            self.frame.memory[_ROW_INDEX : _ROW_INDEX + 6] = *index, len(old_ids)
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
            else:
                pool = table.pool((field := key[0]).owner)
                array = pool.columns[field.name]
                if isinstance(field, SymbolField):
                    symbols.append((pool.symbols[field.name], pool.symbols[field.name].values))
            self._ints[slot] = address_of(array)
        if any(map(operator.is_not, [v for _, v in symbols], [v for _, v in self._symbols])):
            # Codes have been given out anew.
            self.frame.forget_answers()
        self._pointed_at, self._symbols, self._ints[_STAMP] = [table.ids, *marks], symbols, 0

    # Handing over to Python

    def _hand_over(self) -> None:
        """Make the world what it would be by now if the function were running as Python."""
        ints = self._ints
        logged, ints[_LOGGED] = ints[_LOGGED], 0
        if self._outboxes:
            self._send()
        for flag, assign in self._assigned:
            if ints[flag]:
                ints[flag] = 0
                assign()
        if logged and self.program.logs:
            self._logs.queue(self.caller.state.entities)

    def _send(self) -> None:
        ints = self._ints
        for packer, slot in self._outboxes:
            if count := ints[slot + 1]:
                ints[slot + 1] = 0
                records = self.frame.buffers[slot][:count].tobytes()
                self.caller.state.events.send_packed(Packed(packer, records, count))

    def _assigner(self, target: Input) -> tuple[int, Callable[[], None]]:
        caller, slots, read = self.caller, self._slots, self._crossing.reader(target.kind)
        owner, (step, key) = fetcher(target.path[:-1]), target.path[-1]
        assign = setattr if step == "attribute" else operator.setitem
        return target.last_slot, lambda: assign(owner(caller), key, read(slots, target.slot))

    def _answer(self) -> None:
        question, self._borrows = self._ints[_QUESTION], True
        try:
            if question not in self._callbacks:
                self._callbacks[question] = self._prepare(question)
            self._callbacks[question](self)
        except BaseException as error:
            trail = self.program.callbacks[question].trail
            raise error.with_traceback(traceback_through(trail, error.__traceback__))  # noqa: B904

    def _prepare(self, question: int) -> Callable[["Binding"], None]:
        callback, crossing, slots = self.program.callbacks[question], self._crossing, self._slots
        function, taken = callback.function, callback.arguments
        *starts, end = (callback.slot + offset for offset in offsets(taken))
        skipped = taken[:1] == (BINDING,)
        readers = list(zip(map(crossing.reader, taken[skipped:]), starts[skipped:], strict=True))
        write_result = crossing.writer(callback.result)
        kept = None

        def answer(binding: Binding) -> None:
            nonlocal kept
            if callback.worldly:
                binding._hand_over()
            given = [read(slots, at) for read, at in readers]
            if callback.worldly:
                result = binding._in_python(function, [binding] * skipped + given)
            else:
                result = function(binding, *given) if skipped else function(*given)
            if not write_result(slots, end, result) and callback.result.parts:
                raise TypeError(f"{function} gave {result!r} in place of {callback.result}")
            if callback.memo:
                binding.frame.remember(callback)
            elif type(result) is np.ndarray and not callback.worldly:
                # Nothing else can be pointing into the last one, so a loop need not keep them all.
                kept = crossing.arrays.pop(id(result))

        return answer

    def _in_python(self, function: Callable[..., Any], given: list[Any]) -> Any:
        """Call what may change the world, and then take up its changes."""
        caller, ints = self.caller, self._ints
        changes = caller.state.entities.changes
        mark = changes.count_queued()
        result = function(*given)
        ints[_RESERVED] = changes.reserved
        ints[_FOREIGN] |= changes.count_queued() != mark
        if caller.state.entities.table.version != self._version:
            raise RuntimeError("the entities were changed under a compiled function")
        is_loaded = self.load()
        for made in caller.results:
            is_loaded &= loader(self.program, made)(*self.load.args)
        if not is_loaded:
            # A constant may have changed, which counts from the next call.
            self._load_each()
        return result

    def _load_each(self) -> None:
        caller = self.caller
        for target in self.program.inputs.values():
            if is_made(target.path) and (
                isinstance(target.kind, Instance) or target.path[0][1] not in caller.results
            ):
                continue
            try:
                value = target.fetch(caller)
            except (LookupError, AttributeError):
                value = UNSET
            if not write(target, value, self._slots, self._writers[target.slot]):
                raise TypeError(
                    f"{target.path[-1][1]} was {target.kind} when the compiled function began, and "
                    "has become something else; give it an annotation that covers both"
                )
