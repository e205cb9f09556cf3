"""The end of a system: applying its logged changes, and assigning the attributes that it has set.

Python's objects for the entities concerned are brought up to date before Python next runs.
"""

import functools
from typing import Any

from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, FRAME, ITEMS, LOCALS, NULL, TABLE, TRUE
from ecs_game.core.compiler.builder.support import COPY, api, harmless
from ecs_game.core.compiler.builtins import fields
from ecs_game.core.compiler.ir import INDIRECT, Callee, Literal, Operand
from ecs_game.core.compiler.program import (
    ACTIONS,
    BEHIND,
    LENGTH,
    MOST_FORGOTTEN,
    WRITTEN,
    Outcome,
    Shared,
    Slot,
)

_SHARED = "shared"
_YES = Literal("i8", 1)


def settle(b: Builder) -> None:
    """Whatever is left pending after this is handed over to Python."""
    shared = b.fixed(Slot.SHARED, "ptr")
    is_a_step = b.compare("ne", shared, 0)

    def new_epoch() -> None:
        b.when(is_a_step, lambda: _Applying(b).add(Shared.EPOCH, 1))

    def assign(source: Any) -> None:
        owner, value = (
            b.read(source.parent.slot, "object"),
            b.load_value(source.type, FRAME, b.slot(source.slot), 2),
        )
        done = b.call(
            harmless("PyObject_GenericSetAttr", "i32"), owner, b.constant(source.name), b.box(value)
        )
        b.write(source.slot + 1, 0)
        b.succeeded(b.compare("eq", done, 0))
        new_epoch()

    def finish() -> None:
        for source in b.program.assigned():
            b.when(b.compare("ne", b.read(source.slot + 1), 0), functools.partial(assign, source))
        is_logged = b.any_of(
            *[b.compare("ne", b.length(b.slot(each)), 0) for each in b.program.logs.values()]
        )
        is_done = b.test(
            is_logged, lambda: b.test(is_a_step, _Applying(b).try_all), Literal("i1", 1)
        )
        is_done = b.all_of(is_done, b.compare("eq", b.fixed(Slot.TAPPED), 0))
        b.write(Slot.PENDING, b.select(is_done, b.select(is_a_step, BEHIND, 0), WRITTEN))

    if b.program.pokes:
        new_epoch()
    if b.program.logs or b.program.assigned():
        b.when(b.compare("eq", b.read(Slot.PENDING), WRITTEN), finish)


class _Applying:
    """It writes the fields itself, since it knows them, and calls `tick.py` for all else."""

    def __init__(self, b: Builder) -> None:
        self._b, self._shared = b, b.fixed(Slot.SHARED, "ptr")

    def get(self, word: Shared, type: str = "i64") -> Operand:
        return self._b.load(type, _SHARED, self._shared, int(word))

    def put(self, word: Shared, value: Any) -> None:
        self._b.store(value, _SHARED, self._shared, int(word))

    def add(self, word: Shared, number: Any) -> None:
        self.put(word, self._b.add(self.get(word), number))

    def call(self, function: Shared, *given: Any) -> None:
        b = self._b
        outcome = b.call(Callee(INDIRECT, "i64"), self.get(function, "ptr"), self._shared, *given)
        b.succeeded(b.compare("eq", outcome, Outcome.DONE))

    def try_all(self) -> Operand:
        b = self._b
        tests = [b.compare("eq", self.get(Shared.NEEDS_PYTHON), 0)]
        if spawns := any(action == "spawn" for action, _ in b.program.logs):
            count = b.read(Slot.RESERVED)
            last_id = b.add(b.fixed(Slot.ROW_INDEX + 1), b.fixed(Slot.ROW_INDEX + 2))
            tests += (
                b.compare("sle", b.add(b.fixed(Slot.ROWS), count), self.get(Shared.MOST_ROWS)),
                b.compare("sle", b.add(b.fixed(Slot.NEXT_ID), count), last_id),
            )

        def apply_all() -> None:
            if spawns:
                self.call(Shared.APPEND, count)
            logs = sorted(b.program.logs.items(), key=lambda log: ACTIONS.index(log[0][0]))
            for (action, kinds), slot in logs:
                is_logged = b.compare("ne", b.length(b.slot(slot)), 0)
                b.when(is_logged, functools.partial(self._apply, action, kinds, b.slot(slot)))
            self.call(Shared.NOTICE)

        b.when(may := b.all_of(*tests), apply_all, True)
        return may

    def _apply(self, action: str, kinds: tuple[Any, ...], log: Operand) -> None:
        b = self._b
        if action == "despawn":
            self.call(Shared.DESPAWN, log)
            are_held = b.compare("ne", self.get(Shared.ARE_HELD), 0)
            are_untold = b.test(are_held, lambda: b.negate(self._tell_holders(b.length(log))))
            self.add(Shared.NEEDS_PYTHON, b.op("zext", "i64", are_untold))
        elif action == "remove":
            self.call(Shared.TAKE, self._of("number", *kinds), log)
        else:
            is_timed = action == "add for a time"
            width = 1 + sum(len(each.fields) for each in kinds) + is_timed
            b.count(b.length(log), lambda index: self._write(b.entry(log, index, width), kinds))
            for number in [self._of("number", each.kind) for each in kinds]:
                self.call(Shared.GIVE, number, log, width, action == "spawn")
                if is_timed:
                    self.call(Shared.TIME, number, log, log, width)
        b.store(0, LOCALS, log, LENGTH)

    def _of(self, what: str, kind: type) -> Operand:
        return self._b.fixed(self._b.address_slot(what, kind))

    def _write(self, record: Operand, schemas: tuple[Any, ...]) -> None:
        b, place = self._b, 0
        row = b.load("i64", ITEMS, record)
        bits: Operand = b.load("i64", TABLE, b.address("bits"), row)
        for schema in schemas:
            for field in schema.fields:
                word = b.load(fields.word_type(field), ITEMS, record, place := place + 1)
                fields.write_word(b, field, row, word)
            b.store(_YES, TABLE, b.address("mask", schema.kind), row)
            bits = b.binary("or", bits, self._of("bits", schema.kind))
        b.store(bits, TABLE, b.address("bits"), row)

    def _tell_holders(self, count: Operand) -> Operand:
        """Whether they have all heard of the latest graves."""
        b = self._b

        def tell(index: Operand, has_heard: Operand) -> list[Operand]:
            row = b.offset(self.get(Shared.HOLDERS, "ptr"), index, 16)
            call = [b.load("object", _SHARED, row, place) for place in range(2)]
            b.succeeded(b.compare("ne", result := b.call(api("PyObject_CallObject"), *call), NULL))
            b.call(harmless("Py_DecRef", "void"), result)
            return [b.all_of(has_heard, b.compare("eq", result, b.constant(None)))]

        def tell_all() -> Operand:
            graves, given = self.get(Shared.GRAVES, "ptr"), self.get(Shared.FORGOTTEN, "ptr")
            latest = b.entry(graves, b.sub(b.length(graves), count), 1)
            b.store(count, _SHARED, given)
            b.call(COPY, b.offset(given, 1), latest, b.mul(count, 8), FALSE)
            self.add(Shared.EPOCH, 1)
            return b.count(holders, tell, TRUE)[0]

        holders = self.get(Shared.HOLDER_COUNT)
        fit = b.compare("sle", count, MOST_FORGOTTEN)
        return b.test(b.all_of(fit, b.compare("ne", holders, 0)), tell_all)
