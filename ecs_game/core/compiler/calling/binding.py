"""A program at work in one world: calling it, and answering what its machine code asks."""

import contextlib
import ctypes
import functools
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.calling import exits
from ecs_game.core.compiler.calling.logs import Logs
from ecs_game.core.compiler.calling.pointers import Pointers
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.calling.words import Reader, Writer, object_at
from ecs_game.core.compiler.program import LENGTH, WRITTEN, Program, Question, Slot, Table
from ecs_game.core.compiler.semantics import MISMATCH
from ecs_game.core.errors import InputError
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.fields import Field
from ecs_game.core.schema.symbols import Symbols
from ecs_game.core.threads import thread_count

_ENTRY = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_HOT_CALLS, _HOT_RATE = 100_000, 100
_ASSIGNED, _VALUE = 1, 2
"""The words after an input's slot."""

# As plain ints, which index a memoryview sooner.
_WORLD, _QUESTION, _PENDING = map(int, (Slot.WORLD, Slot.QUESTION, Slot.PENDING))
_RESERVED, _FOREIGN, _UNSEEN = map(int, (Slot.RESERVED, Slot.FOREIGN, Slot.UNSEEN))
_TAPPED, _BUSY, _SHARED = map(int, (Slot.TAPPED, Slot.BUSY, Slot.SHARED))
_OBJECTS = [*map(int, (Slot.BINDING, Slot.ANSWER, Slot.MISMATCH, Slot.STATE, Slot.SETUP))]
_OBJECTS += range(Slot.VOCABULARY, Slot.VOCABULARY + 4)


class Binding(Pointers):
    def __init__(self, variant: Variant, program: Program, ticker: Ticker) -> None:
        super().__init__(program, ticker)
        self.variant, self.vocabulary = variant, (vocabulary := ticker.state.events.vocabulary)
        self.ticks: Any = None
        """The `NativeTicks` that runs it as a system, if one does."""
        self._hot_ticks, self._last_tick, ints = 0, -1, self._ints
        self._kept = kept = (
            vocabulary.values,
            vocabulary.codes_of_texts,
            vocabulary.codes_by_address,
            vocabulary.code,
        )
        objects = self, _answer, MISMATCH, ticker.state, ticker.setup, *kept
        for slot, value in zip(_OBJECTS, objects, strict=True):
            ints[slot] = id(value)
        for key, slot in program.symbols.items():
            ints[slot] = vocabulary.code(key[1])
        self.entry = program.entry.bound_to(self.frame.address)
        if program.has_threads:
            with contextlib.suppress(InputError):  # A large world is refused for a bad setting.
                ints[Slot.THREADS] = thread_count()
        self.as_a_task = self.frame.address, *program.entry.as_a_task

    @functools.cached_property
    def _logs(self) -> Logs:
        return Logs(self.program, self.frame, self.vocabulary)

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

    # What machine code may ask

    def symbols_of(self, field: Field) -> Symbols:
        symbols: Symbols = self._table.pool(field.owner).symbols[field.name]
        return symbols

    def view_at(self, row: int, kind: type) -> Any:
        objects = self.ticker.state.entities.objects
        return objects.held[objects.enter(row)][kind]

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
        for source in self.program.plan.assigned:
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
        for slot in (
            *slots,
            *(each.slot + _ASSIGNED for each in self.program.plan.assigned),
            _PENDING,
        ):
            self._ints[slot] = 0

    def answer(self, question: Question) -> Any:
        if question.is_worldly:
            self.hand_over()
        result = question.function(
            *Reader(self).each(question.arguments, self.frame, question.slot)
        )
        if question.is_worldly:
            self.look_at_queue()
        if isinstance(question.result, types.Object):
            return result
        # Kept until the next answer, with the arrays that it lends.
        self._last_writer = writer = Writer(self.vocabulary)
        writer.write(question.result, result, self.frame, question.slot)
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
    question = binding.program.questions[max(number, 0)]
    if isinstance(question, Table):  # Its function is pure, so the tick can go on.
        return binding.tables.fill(binding, question)
    if binding.frame.ints[_SHARED]:
        binding.catch_up()
    if number == 0:
        return binding.hand_over()
    return binding.answer(question) if number > 0 else binding.give_way(~number)
