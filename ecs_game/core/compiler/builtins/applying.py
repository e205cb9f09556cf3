"""The end of a system: applying its logged changes, and assigning the attributes that it has set.

Python's objects for the entities concerned are brought up to date before Python next runs.
"""

import functools
from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, FRAME, ITEMS, LOCALS, NULL, TABLE, TRUE
from ecs_game.core.compiler.builder.support import CLOSE_HOLES, COPY, api, harmless
from ecs_game.core.compiler.builtins import entities, fields
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.program import BEHIND, LENGTH, MOST_FORGOTTEN, WRITTEN, Shared, Slot
from ecs_game.core.schema.component import schema_of
from ecs_game.core.storage.change_queue import MANY_DESPAWNS
from ecs_game.core.storage.family import ChildOf

_SHARED = "shared"
_YES, _NO = Literal("i8", 1), Literal("i8", 0)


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
    """Does to the table what `ChangeQueue.apply` does."""

    def __init__(self, b: Builder) -> None:
        self._b, self._shared = b, b.fixed(Slot.SHARED, "ptr")

    def get(self, word: Shared, type: str = "i64") -> Operand:
        return self._b.load(type, _SHARED, self._shared, int(word))

    def put(self, word: Shared, value: Any) -> None:
        self._b.store(value, _SHARED, self._shared, int(word))

    def add(self, word: Shared, number: Any) -> None:
        self.put(word, self._b.add(self.get(word), number))

    def try_all(self) -> Operand:
        b, logs = self._b, self._b.program.logs
        tests = [b.compare("eq", self.get(Shared.NEEDS_PYTHON), 0)]
        for (action, kinds), slot in logs.items():
            is_allowed: Operand
            if action == "add for a time" or schema_of(ChildOf) in kinds:
                is_allowed = FALSE
            elif action == "spawn":
                count, last_slot, shift = (
                    b.read(Slot.RESERVED),
                    b.fixed(Slot.ROW_INDEX + 1),
                    b.fixed(Slot.ROW_INDEX + 2),
                )
                is_allowed = b.all_of(
                    b.compare("sle", b.add(b.fixed(Slot.ROWS), count), self.get(Shared.MOST_ROWS)),
                    b.compare("sle", b.add(b.fixed(Slot.NEXT_ID), count), b.add(last_slot, shift)),
                )
            else:
                is_allowed = b.compare(
                    "ne",
                    self.get(Shared.MAY_DESPAWN if action == "despawn" else Shared.MAY_ALTER),
                    0,
                )
            tests.append(b.any_of(is_allowed, b.compare("eq", b.length(b.slot(slot)), 0)))
        b.when(may := b.all_of(*tests), self._apply_all, True)
        return may

    def _apply_all(self) -> None:
        b = self._b
        if any(action == "spawn" for action, _ in b.program.logs):
            b.count(count := b.read(Slot.RESERVED), self._append)
            for word in Shared.ROWS, Shared.ENTITIES, Shared.NEXT_ID:
                self.add(word, count)
        for action in "spawn", "remove", "add", "despawn":
            for (logged, kinds), slot in b.program.logs.items():
                if logged == action and schema_of(ChildOf) not in kinds:
                    self._apply(action, kinds, b.slot(slot))

    def _apply(self, action: str, kinds: tuple[Any, ...], log: Operand) -> None:
        b = self._b
        has_values = action in ("spawn", "add")
        width = (
            1 + sum(len(each.fields) for each in kinds) if has_values else 1 + (action == "despawn")
        )
        write: Callable[..., None] = (
            self._give if has_values else self._take if kinds else self._vacate
        )

        def each_record() -> None:
            b.count(count, lambda index: write(b.entry(log, index, width), kinds, action))
            b.store(0, LOCALS, log, LENGTH)
            for each in kinds:
                self._changed(self._of("bits", each.kind if has_values else each))
            self._changed(
                Literal("i64", 1 << 62)
            )  # No pool's, but it shows that rows have come or gone.
            if action == "despawn":
                self._after_despawns(count)

        b.when(b.compare("ne", count := b.length(log), 0), each_record)

    def _of(self, what: str, kind: type) -> Operand:
        return self._b.fixed(self._b.address_slot(what, kind))

    def _changed(self, bits: Operand) -> None:
        self.put(Shared.CHANGED, self._b.binary("or", self.get(Shared.CHANGED), bits))

    def _set_row_of(self, slot: Operand, row: Any) -> None:
        self._b.store(row, TABLE, self._b.fixed(Slot.ROW_INDEX, "ptr"), slot)

    def _append(self, index: Operand) -> None:
        b = self._b
        row, entity = b.add(b.fixed(Slot.ROWS), index), b.add(b.fixed(Slot.NEXT_ID), index)
        b.store(entity, TABLE, b.address("ids"), row)
        b.store(_YES, TABLE, b.address("mask", None), row)
        self._set_row_of(b.sub(entity, b.fixed(Slot.ROW_INDEX + 2)), row)

    def _note(self, row: Operand, number: Any, is_gained: bool) -> None:
        b = self._b
        is_entered = b.compare("ne", b.load("i8", TABLE, b.address("entered"), row), 0)
        b.when(
            is_entered,
            lambda: b.push(
                self.get(Shared.NOTES, "ptr"), [row, b.id_at(row).only, number, int(is_gained)]
            ),
            False,
        )

    def _give(self, record: Operand, schemas: tuple[Any, ...], action: str) -> None:
        b, place = self._b, 0
        row = b.load("i64", ITEMS, record)
        bits: Operand = b.load("i64", TABLE, b.address("bits"), row)
        for schema in schemas:
            for field in schema.fields:
                fields.write_word(
                    b,
                    field,
                    row,
                    b.load(fields.word_type(field), ITEMS, record, place := place + 1),
                )
            b.store(_YES, TABLE, b.address("mask", schema.kind), row)
            bits = b.binary("or", bits, self._of("bits", schema.kind))
            if action == "add":
                self._note(row, self._of("number", schema.kind), True)
        b.store(bits, TABLE, b.address("bits"), row)

    def _take(self, record: Operand, kinds: tuple[type], action: str) -> None:
        b, schema = self._b, schema_of(kinds[0])
        row = b.load("i64", ITEMS, record)
        b.store(_NO, TABLE, b.address("mask", kinds[0]), row)
        for field in schema.fields if schema else ():
            fields.erase(b, field, row)
        self._note(row, self._of("number", kinds[0]), False)

    def _vacate(self, record: Operand, kinds: tuple[()], action: str) -> None:
        b = self._b
        row, entity = (b.load("i64", ITEMS, record, place) for place in range(2))
        self._changed(bits := b.load("i64", TABLE, b.address("bits"), row))

        def leave_pool(index: Operand) -> None:
            pool = b.offset(self.get(Shared.POOLS, "ptr"), index, 16)
            own = b.load("i64", _SHARED, pool, 1)
            may_be_in = b.compare("eq", b.binary("and", bits, own), own)
            b.when(may_be_in, lambda: b.store(_NO, TABLE, b.load("ptr", _SHARED, pool), row))

        b.count(self.get(Shared.POOL_COUNT), leave_pool)
        self._set_row_of(entities.slot_of(b, entity), -1)
        self._note(row, -1, False)
        b.push(self.get(Shared.GRAVES, "ptr"), [entity])

    def _after_despawns(self, count: Operand) -> None:
        b = self._b
        self.add(Shared.ENTITIES, b.sub(0, count))
        burial = [
            self.get(Shared.POSITION),
            b.fixed(Slot.TICKS),
            b.length(self.get(Shared.GRAVES, "ptr")),
        ]
        b.push(self.get(Shared.BURIALS, "ptr"), burial)
        rows, few = (
            self.get(Shared.ROWS),
            b.select(b.compare("sgt", count, MANY_DESPAWNS), 0, self.get(Shared.FEW_HOLES)),
        )
        has_holes = b.compare(
            "sgt", b.sub(rows, self.get(Shared.ENTITIES)), b.add(b.binary("ashr", rows, 2), few)
        )
        may_close = b.compare("ne", self.get(Shared.ARRAY_COUNT), 0)
        b.when(b.all_of(has_holes, may_close), lambda: b.call(CLOSE_HOLES, self._shared), False)
        self.put(Shared.HAS_HOLES, has_holes := b.all_of(has_holes, b.negate(may_close)))
        are_held = b.compare("eq", self.get(Shared.MAY_DESPAWN), 2)
        are_untold = b.test(are_held, lambda: b.negate(self._tell_holders(count)))
        self.add(Shared.NEEDS_PYTHON, b.op("zext", "i64", b.any_of(has_holes, are_untold)))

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
