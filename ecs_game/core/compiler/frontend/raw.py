"""Compiling the engine's own methods, to run on a world's memory with no Python object touched.

It is the usual front end, with the forms below for what `layouts.py` describes. The code is
trusted: it has no guards, and a line that would need Python is a fault.
"""

import builtins
import contextlib
import operator
from collections.abc import Hashable
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from ecs_game.core.compiler import layouts, tick, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FALSE, ITEMS, LOCALS, NULL, TABLE, operand
from ecs_game.core.compiler.builder.guards import Call
from ecs_game.core.compiler.builder.guessing import Guesses
from ecs_game.core.compiler.builder.values import DeadEnd, boolean
from ecs_game.core.compiler.builtins import numbers
from ecs_game.core.compiler.builtins.iterators import GoOn, Walk
from ecs_game.core.compiler.facts import Facts, Lessons
from ecs_game.core.compiler.frontend.specialising import Specialiser
from ecs_game.core.compiler.ir import INDIRECT, Callee, Function, InvalidError, Operand
from ecs_game.core.compiler.layouts import Arrays, Cells, Listed, Records, Side, Words
from ecs_game.core.compiler.program import DATA, LENGTH, Caller, Checkpoint, Outcome, Shared
from ecs_game.core.compiler.semantics import Dialect, NoSourceError
from ecs_game.core.compiler.syntax.flattening import flat_of
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.types import BOOL, FLOAT, INT, NONE, Const, Value, known
from ecs_game.core.storage.row_index import RowIndex
from ecs_game.core.storage.table import Table

_NEVER_WRITTEN = "arrays' own fields"
_HELD_AS = {np.int64: "i64", np.int32: "i32", np.int8: "i8", np.bool_: "i8", np.float64: "double"}
_NO_CHECKPOINT = Checkpoint([], [])

ENTRIES: dict[Any, tuple[Any, ...]] = {
    tick.run_ticks: (Shared, Words()),
    tick.enter_ticks: (Shared, int),
    tick.leave_ticks: (Shared, int),
    tick.expire: (Shared, int),
    tick.append: (Shared, int),
    tick.take: (Shared, int, Records()),
    tick.give: (Shared, int, Records(), int, int),
    tick.time: (Shared, int, Records(), Records(np.float64), int),
    tick.despawn: (Shared, Records()),
    tick.notice: (Shared,),
    tick.close_up: (Table, layouts.ANY_CELLS, layouts.INTS),
}
"""The functions that are called, and not copied in. Each gives an `Outcome`."""


@dataclass(frozen=True)
class Raw(types.Type):
    """An address, and what `layouts.py` says is there."""

    shape: Any
    python_class, parts = None, ("ptr",)

    @property
    def sort(self) -> type:
        return layouts.sort_of(self.shape)


def _raw(shape: Any, address: Operand) -> Value:
    return Value(Raw(shape), (address,))


def _word_of(kind: type, name: str) -> tuple[str, int]:
    """Each attribute is a region of its own, so that loops keep the others in registers."""
    return f"{kind.__name__}.{name}", layouts.place_of(kind, name)


class _Items(Walk):
    """Something raw, and the next index. Its length is looked at in each turn."""

    @staticmethod
    def advance(b: Any, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        whole, index = items
        go_on(b.compare("slt", index.only, b.length_of(whole)))
        return b.item_of(whole, index.only), [whole, Value(INT, (b.add(index.only, 1),))]


def functions() -> list[Function]:
    return [_compile(function, shapes) for function, shapes in ENTRIES.items()]


def _compile(function: Any, shapes: tuple[Any, ...]) -> Function:
    facts, lessons = Facts(), Lessons()
    while True:
        facts.begin_run()
        run = _RawSpecialiser(facts, lessons, Guesses(), Caller(None, None, None, ()))
        run.write_entry(function, shapes)
        if not facts.has_grown:
            return run.function


class _RawSpecialiser(Specialiser):
    def write_entry(self, function: Any, shapes: tuple[Any, ...]) -> None:
        own, size = self.function, self.program.size
        own.name, own.result = function.__name__, "i64"
        given = [_raw(shapes[0], own.frame)] + [
            Value(INT, (own.entry.param("i64"),))
            if shape is int
            else _raw(shape, own.entry.param("ptr"))
            for shape in shapes[1:]
        ]
        with contextlib.suppress(DeadEnd):
            result = self._enter(function, given, self.lessons.number("top"))
            self.block.operand = operand(0) if result.type == NONE else self.held(result).only
        if self.program.size != size:
            raise InvalidError(f"{function.__qualname__} needs a frame")

    def _enter(self, function: Any, arguments: list[Value], number: int) -> Value:
        if isinstance(flat := flat_of(function, Dialect.PYTHON), str):
            raise NoSourceError(flat)
        variables = self.bind(function, flat.tree, arguments, ())
        assert variables is not None
        return self.enter(Call(number, Scope(flat, function, Dialect.PYTHON), variables))

    # Nothing gives way to Python

    def state(self, is_under_way: bool = False, result: Value | None = None) -> Checkpoint:
        return _NO_CHECKPOINT

    def guard(self, test: Operand, lesson: Hashable = None, witness: Operand = NULL) -> None:
        if test == FALSE:
            self.leave()

    def leave(self, lesson: Hashable = None, witness: Operand = NULL) -> NoReturn:
        raise InvalidError(f"{self.calls[-1].place} needs Python")

    def note_python(self, reason: str, is_excused: bool = False) -> None:
        raise InvalidError(f"{self.calls[-1].place} needs Python: {reason}")

    def succeeded(self, test: Operand) -> None:
        onward, failed = self.fork(test, True)
        failed.operand, self.block = operand(Outcome.RAISED), onward

    def outer_variable(self, name: str) -> Value:
        names = self.calls[-1].function.__globals__
        return known(names[name] if name in names else getattr(builtins, name))

    # Calls

    def call_value(
        self, function: Value, arguments: list[Value], keywords: tuple[str, ...] = ()
    ) -> Value:
        kind = function.type
        if isinstance(kind, Raw):
            words = [self._word(each) for each in arguments]
            return Value(INT, (self.call(Callee(INDIRECT, "i64"), function.only, *words),))
        if isinstance(kind, Const):
            called, first = kind.value, arguments[0].type if arguments else None
            if called is getattr and isinstance(first, Const):
                return known(getattr(first.value, arguments[1].type.value))
            if isinstance(first, Raw) and (form := _FORMS.get(called)):
                made: Value = form(self, *arguments)
                return made
            if isinstance(called, FunctionType) and called in ENTRIES:
                words = [self._word(each) for each in arguments]
                outcome = self.call(Callee(f"own.{called.__name__}", "i64"), *words)
                self.succeeded(self.compare("eq", outcome, Outcome.DONE))
                return known(None)
            if isinstance(called, FunctionType) and called.__module__.startswith(_RULES):
                called = tick.IN_PLACE_OF.get(called, called)
                return self._enter(called, arguments, self.key("call", called.__code__))
        return super().call_value(function, arguments, keywords)

    def _word(self, value: Value) -> Any:
        return value.only if isinstance(value.type, Raw) else numbers.whole(self, self.held(value))

    # Objects

    def attribute_of(self, owner: Value, name: Value) -> Value:
        kind, label = owner.type, name.type.value
        if kind.sort is Side:
            return _raw(kind.shape.cells, owner.only)
        if label == "itemsize":
            return Value(INT, (self._of_array(owner, "strides"),))
        if kind.sort in (Cells, Listed, Records):
            return types.struct(
                types.Method, known(getattr(_RawSpecialiser, f"method_{label}")), owner
            )
        if label not in layouts.LAYOUTS[kind.shape]:
            return types.struct(types.Method, known(getattr(kind.shape, label)), owner)
        if (shape := layouts.shape_of(kind.shape, label)) is layouts.EMPTY:
            return known(shape)
        region, place = _word_of(kind.shape, label)
        if shape in (int, layouts.Tally, float):
            return self.load_value(FLOAT if shape is float else INT, region, owner.only, place)
        return _raw(shape, self.load("ptr", region, owner.only, place))

    def set_attribute(self, owner: Value, name: Value, value: Value) -> Value:
        region, place = _word_of(owner.type.shape, name.type.value)
        self.store(self._word(value), region, owner.only, place)
        return known(None)

    # Arrays, lists and buffers

    def _of_array(self, array: Value, name: str) -> Operand:
        place = self.offset(array.only, support.FIELDS[name], 1)
        found = self.load("ptr", _NEVER_WRITTEN, place)
        return found if name == "data" else self.load("i64", _NEVER_WRITTEN, found)

    def _data_of(self, whole: Value) -> tuple[str, Operand]:
        if whole.type.sort is Words:
            return LOCALS, whole.only
        if whole.type.sort is Arrays:
            return _NEVER_WRITTEN, self.offset(whole.only, support.HEAD // 8 + support.TUPLE_ITEMS)
        if whole.type.sort is Records:
            return ITEMS, self.load("ptr", LOCALS, whole.only, DATA)
        return _NEVER_WRITTEN if whole.type.sort is Listed else TABLE, self._of_array(whole, "data")

    def length_of(self, whole: Value) -> Operand:
        if whole.type.sort is Arrays:
            return self.load("i64", _NEVER_WRITTEN, whole.only, support.HEAD // 8)
        is_a_buffer = whole.type.sort is Records
        return self.length(whole.only) if is_a_buffer else self._of_array(whole, "shape")

    def _by_size(self, cells: Value, write: Any) -> Value:
        def of(item: type) -> Any:
            return lambda: write(_raw(Cells(item), cells.only))

        size = self._of_array(cells, "strides")
        return self.choose(
            self.compare("eq", size, 8),
            of(np.int64),
            lambda: self.choose(self.compare("eq", size, 4), of(np.int32), of(np.int8)),
        )

    def item_of(self, whole: Value, index: Operand) -> Value:
        item: Any = layouts.ANY_CELLS if whole.type.sort is Arrays else whole.type.shape.item
        if item is None:
            return self._by_size(whole, lambda cells: self.item_of(cells, index))
        region, data = self._data_of(whole)
        if whole.type.sort in (Listed, Arrays):
            return _raw(item, self.load("ptr", region, data, index))
        found = self.load(held := _HELD_AS[item], region, data, index)
        if item is np.bool_:
            return Value(BOOL, (self.compare("ne", found, 0),))
        if held in ("i8", "i32"):
            found = self.op("sext", "i64", found)
        return Value(FLOAT if held == "double" else INT, (found,))

    def set_item(self, whole: Value, index: Value, value: Value) -> Value:
        if (item := whole.type.shape.item) is None:
            return self._by_size(whole, lambda cells: self.set_item(cells, index, value))
        word, held = self._word(value), _HELD_AS[item]
        word = word if held == "i64" else self.op("trunc", held, word)
        self.store(word, *self._data_of(whole), self._word(index))
        return known(None)

    def method_values(self, listed: Value) -> Value:
        return listed

    def method_view(self, cells: Value, item: Value) -> Value:
        """Only for its items, as its length stays the same."""
        return _raw(Cells(item.type.value), cells.only)

    def method_append(self, buffer: Value, *row: Value) -> Value:
        self.push(buffer.only, list(map(self._word, row)))
        return known(None)

    def method_new_row(self, buffer: Value, width: Value) -> Value:
        start = self.mul(count := self.length(buffer.only), width.only)
        self.make_room(buffer.only, self.add(start, width.only), 1)
        self.store(self.add(count, 1), LOCALS, buffer.only, LENGTH)
        return _raw(Words(), self.entry(buffer.only, start, 1))

    def method_move_to_front(self, buffer: Value, first: Value, words: Value) -> Value:
        to, source = (self.entry(buffer.only, each, 1) for each in (0, first.only))
        self.call(support.COPY, to, source, self.mul(words.only, 8), FALSE)
        return known(None)

    def old_slot(self, index: Value, entity: Value) -> Value:
        ids = self.attribute_of(index, known("_old_ids"))
        given = self._data_of(ids)[1], self.length_of(ids), entity.only
        return Value(INT, (self.call(support.OLD_ROW, *given),))


_RULES = "ecs_game.core.storage.", tick.__name__
_FORMS: dict[Any, Any] = {
    getattr: _RawSpecialiser.attribute_of,
    setattr: _RawSpecialiser.set_attribute,
    operator.getitem: lambda b, whole, index: b.item_of(whole, b.held(index).only),
    operator.setitem: _RawSpecialiser.set_item,
    len: lambda b, whole: Value(INT, (b.length_of(whole),)),
    iter: lambda b, whole: types.struct(_Items, whole, b.held(known(0))),
    operator.truth: lambda b, raw: boolean(b.compare("ne", raw.only, 0)),
    operator.is_: lambda b, one, other: boolean(b.compare("eq", one.only, other.only)),
    RowIndex.old_slot: _RawSpecialiser.old_slot,
    **{each: each for name, each in vars(_RawSpecialiser).items() if name.startswith("method_")},
}
