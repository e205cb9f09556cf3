"""The general path: boxing values, and calling Python through its C API.

Every new reference goes on one list. A loop sweeps that at the end of each turn, keeping only what
its variables still hold, and the call's end empties it. So no reference is leaked or lost.
"""

import ast
import functools
from collections.abc import Callable, Sequence
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FRAME, ITEMS, LOCALS, NULL, PYTHON, STACK, TRUE
from ecs_game.core.compiler.builder.guards import Guards
from ecs_game.core.compiler.builder.support import api, harmless
from ecs_game.core.compiler.builder.values import Inputs
from ecs_game.core.compiler.facts import ESCAPED, REORDERED, Facts, Lessons
from ecs_game.core.compiler.ir import Callee, Op, Operand
from ecs_game.core.compiler.program import (
    DATA,
    LENGTH,
    WANTED,
    Binding,
    PythonLine,
    Question,
    Slot,
    Table,
)
from ecs_game.core.compiler.syntax.narrowing import code_of, function_of
from ecs_game.core.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    OBJECT,
    Array,
    Closure,
    Const,
    Object,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    World,
    known,
)

BINDING = known(Binding)


class NeedsPython(Exception):
    """A plain function that was being inlined is better called as it is."""


def _itself(value: Any) -> Any:
    return value


class General(Guards):
    def __init__(self, facts: Facts, lessons: Lessons) -> None:
        super().__init__(facts, lessons)
        self.references = 0
        """How many places have taken a reference, so that a loop can tell whether it has any."""
        self.borrowed: set[Operand] = set()
        self.copied: set[int] = set()
        """The sites that this step has handed copies of to Python."""
        self.is_only_shown = False
        """While True, what is boxed is only turned into text, so a copy will do."""
        self._is_stale = self.stack(initial=0)
        self.program.questions.append(Question(_hand_over, (BINDING.type,), NONE, 0, False))

    # References

    def own(self, reference: Op) -> Op:
        self.references += 1
        self.call(support.OWN, self.function.frame, reference)
        return reference

    def checked(self, reference: Op) -> Op:
        """A new reference, from a call that may have raised."""
        self.succeeded(self.compare("ne", reference, NULL))
        return self.own(reference)

    def require_no_error(self) -> None:
        self.succeeded(self.compare("eq", self.call(support.reading("PyErr_Occurred")), NULL))

    def keep(self, borrowed: Any) -> None:
        self.call(harmless("Py_IncRef", "void"), borrowed)
        self.own(borrowed)

    def borrow(self, reference: Operand) -> Operand:
        self.borrowed.add(reference)
        return reference

    def _objects(self) -> list[Op]:
        parts = (part for value in self.live_values(False) for part in value.parts)
        return list(dict.fromkeys(p for p in parts if isinstance(p, Op) and p.type == "object"))

    def poke(self) -> None:
        """Call before changing an object through the C API, which may free what it held."""
        self.pin()
        self.effect()
        self.program.pokes = True

    def pin(self) -> None:
        """Take a reference to each borrowed object, before Python can let go of it."""
        for each in self._objects():
            if each.opcode in ("param", "select") or each in self.borrowed:
                self.keep(each)

    def sweep(self) -> None:
        def sweep() -> None:
            kept = self._objects()
            self.call(support.SWEEP, self.function.frame, self.in_a_row(kept), len(kept))

        self.when(self.compare("ne", self.read(Slot.OWNED + LENGTH), self.read(Slot.SWEPT)), sweep)

    def in_a_row(self, operands: Sequence[Operand]) -> Op:
        address = self.stack(len(operands))
        for index, each in enumerate(operands):
            self.store(each, STACK, address, index)
        return address

    # Boxing

    def box(self, value: Value, is_last_use: bool = False) -> Operand:
        """The Python object. With `is_last_use`, a list that no variable needs later is copied."""
        kind = value.type
        if isinstance(kind, Object) or (isinstance(kind, Array) and kind.is_whole):
            return value.parts[0]
        if types.is_constant(kind):
            return self.constant(types.constant_of(kind))
        if isinstance(kind, World):
            return self.fixed(Slot.WORLD, "object")
        if kind == BOOL:
            return self.select(value.only, self.constant(True), self.constant(False))
        if kind in (INT, FLOAT):
            name = "PyLong_FromLongLong" if kind == INT else "PyFloat_FromDouble"
            return self.checked(self.call(harmless(name), value.only))
        if isinstance(kind, Symbol):
            words = self.fixed(Slot.VOCABULARY, "object")
            return self.load("object", PYTHON, self.field(words, 1, "ptr"), value.only)
        if isinstance(kind, Union):
            boxed = self.cases(value, lambda each: Value(OBJECT, (self.box(each, is_last_use),)))
            return boxed.parts[0]
        if types.is_virtual(kind, types.Stream):
            return value.parts[0]
        if isinstance(kind, Struct) and kind.python_class in (tuple, list):
            return self._box_sequence(value, is_last_use)
        if isinstance(kind, types.View):
            return self.box_view(value)
        self._release(kind, is_last_use)
        if isinstance(kind, types.Local) and kind.python_class is list:
            item = self.facts.held(kind.site, "item")
            # Python would be asked for each record, and reads a whole list of them faster.
            is_record = isinstance(item, Struct) and item.python_class is not tuple
            if item and not is_record and not self.facts.sites_in(item):
                return self.box_items(value, "PyList")
        return self.ask(_itself, value, result=OBJECT).parts[0]

    def _box_sequence(self, value: Value, is_last_use: bool) -> Operand:
        name = "PyTuple" if value.type.python_class is tuple else "PyList"
        items = [self.box(each, is_last_use) for each in types.items_of(value)]
        made = self.checked(self.call(harmless(f"{name}_New"), len(items)))
        for index, item in enumerate(items):
            self.call(harmless("Py_IncRef", "void"), item)
            self.call(harmless(f"{name}_SetItem", "i32"), made, index, item)
        return made

    def box_items(self, items: Value, name: str) -> Op:
        """A `PyList` or a `PyTuple` of what a list of ours holds."""
        size, kind = (
            self.load("i64", LOCALS, items.only, LENGTH),
            self.facts.held(items.type.site, "item"),
        )
        made = self.checked(self.call(harmless(f"{name}_New"), size))

        def put(index: Operand) -> None:
            assert kind
            entry = self.offset(
                self.load("ptr", LOCALS, items.only, DATA), index, 8 * len(kind.parts)
            )
            self.call(
                harmless("Py_IncRef", "void"), item := self.box(self.load_value(kind, ITEMS, entry))
            )
            self.call(harmless(f"{name}_SetItem", "i32"), made, index, item)

        if kind:
            self.count(size, put)
        return made

    def box_view(self, view: Value) -> Operand:
        return self.ask(_itself, view, result=OBJECT).parts[0]

    def _release(self, kind: Type, is_last_use: bool) -> None:
        """Make sure that Python and machine code never have two copies of one thing."""
        for each in types.within(kind):
            if isinstance(each, Closure):
                self.facts.add("object", each.owner, each.step)
            elif types.is_virtual(each, types.Cursor):
                self.facts.add("iterator given", self.line())
        sites = self.facts.sites_in(kind)
        for site in sites:
            if self.facts.has_trait(site, REORDERED):
                self.facts.give_trait(site, ESCAPED)
        if sites and not self.is_only_shown:
            later = self.facts.sites_in(*[each.type for each in self.live_values(True)])
            for site in sites:
                if not is_last_use or site in later or site in self.copied:
                    self.facts.give_trait(site, ESCAPED)
            self.copied |= sites

    def field(self, target: Operand, place: int, type: str = "i64") -> Op:
        """A word of an object's own struct."""
        return self.load(type, PYTHON, target, support.HEAD // 8 + place)

    def is_a(self, target: Operand, kind: type) -> Operand:
        return self.compare("eq", self.field(target, -1, "object"), self.constant(kind))

    # The engine's own functions

    def ask(
        self,
        function: Callable[..., Any],
        *arguments: Value,
        result: Type = NONE,
        is_worldly: bool = False,
    ) -> Value:
        """Call a function that runs none of the user's code and keeps nothing that it is given.

        Unless it is worldly, it neither reads what machine code has changed nor changes anything.
        """
        program, given = self.program, types.struct(tuple, *arguments)
        slot = program.reserve(max(len(given.parts), len(result.parts)))
        program.questions.append(Question(function, given.type.items, result, slot, is_worldly))
        self.store_value(given, FRAME, self.slot(slot))
        if is_worldly:
            self.effect()
        if isinstance(result, Object):
            return Value(
                result,
                (
                    self.checked(
                        self.call(support.ASK, self.function.frame, len(program.questions) - 1)
                    ),
                ),
            )
        self._answered(len(program.questions) - 1)
        return self.load_value(result, FRAME, self.slot(slot))

    def _answered(self, question: int) -> None:
        self.succeeded(self.call(support.TELL, self.function.frame, question))

    def usually(self, test: Operand, value: Value, function: Any, *arguments: Value) -> Value:
        """The value if the test holds, and otherwise what a pure function gives."""
        otherwise = functools.partial(self.ask, function, *arguments, result=value.type)
        return self.choose(test, lambda: value, otherwise, True)

    def table(self, function: Any, key: Value, result: Type, *constants: Any) -> Value:
        """`function(*constants, key)`, of a symbol or a small number, worked out once for each."""
        tables, name = (
            self.program.tables,
            (function, tuple(map(Const, constants)), key.type, result),
        )
        if name not in tables:
            tables[name] = Table(function, constants, key.type, result, self.program.reserve(3))
        slot, width = tables[name].slot, 1 + len(result.parts)
        # The last entry is never filled, and stands for all beyond it.
        index = self.intrinsic("umin", key.only, self.read(slot + LENGTH))
        entry = self.offset(self.read(slot + DATA, "ptr"), index, 8 * width)

        def fill() -> Value:
            self.write(slot + WANTED, key.only)
            self.program.questions.append(tables[name])
            self._answered(len(self.program.questions) - 1)
            return Value(
                types.ADDRESS, (self.offset(self.read(slot + DATA, "ptr"), key.only, 8 * width),)
            )

        is_filled = self.compare("ne", self.load("i64", LOCALS, entry), 0)
        found = self.choose(is_filled, lambda: Value(types.ADDRESS, (entry,)), fill, True)
        return self.load_value(result, LOCALS, found.only, 1)

    # The user's code

    def note_python(self, reason: str, is_excused: bool = False) -> None:
        """Say that this line needs Python, and count the times."""
        is_excused |= any(call.step.node.lineno in call.scope.flat.printing for call in self.calls)
        optional = [
            each for each in self.calls if each.interceptor or (each.is_optional and not is_excused)
        ]
        if optional:
            self.facts.add("called", optional[-1].number)
            raise NeedsPython
        self.program.changes_entities |= not is_excused
        self.facts.add("calls Python")
        users = [call for call in self.calls if not call.is_the_engines]
        lines, place = self.program.python_lines, (users or self.calls)[-1].place
        if place not in lines:
            lines[place] = PythonLine(reason, self.program.reserve(1), is_excused, bool(users))
        elif lines[place].is_excused and not is_excused:
            lines[place] = lines[place]._replace(reason=reason, is_excused=False)
        self.write(lines[place].counter, self.add(self.read(lines[place].counter), 1))

    def publish(self) -> None:
        """Make the world, and every object, what it would be by now if this were Python."""
        is_pending = self.compare("ne", self.read(Slot.PENDING), 0)
        self.when(is_pending, lambda: self._answered(support.HAND_OVER), False)

    def go_stale(self) -> None:
        self.store(1, STACK, self._is_stale)
        self.inputs = Inputs.STALE

    def run_python(self, callee: Callee, *arguments: Any) -> Op:
        """A call of the C API that may run any code at all."""
        self.pin()
        self.publish()
        self.effect()
        self.go_stale()
        self.write(Slot.UNSEEN, 1)
        if any(call.loops for call in self.calls):  # A call may be long, and never look itself.
            self.succeeded(self.compare("eq", self.call(api("PyErr_CheckSignals", "i32")), 0))
        return self.call(callee, *arguments)

    def call_python(
        self,
        function: Value,
        arguments: Sequence[Value],
        keywords: tuple[str, ...] = (),
        from_its_line: bool = True,
    ) -> Value:
        """With `from_its_line`, warnings and logs that look for a caller find the user's line."""
        boxed = [self.box(each, True) for each in (function, *arguments)]
        if from_its_line:
            boxed.insert(0, self.constant(self._caller(len(arguments), keywords)))
            keywords = ()
        names = self.constant(keywords) if keywords else NULL
        given = self.in_a_row(boxed[1:]), len(boxed) - 1 - len(keywords), names
        made = self.run_python(api("PyObject_Vectorcall"), boxed[0], *given)
        return Value(OBJECT, (self.checked(made),))

    def _caller(self, count: int, keywords: tuple[str, ...]) -> Any:
        call = self.calls[-1]
        made, like = call.scope.flat.resumers, call.function
        if (key := (call.step, count, keywords)) not in made:
            names = [f"_{index}" for index in range(count)]
            labels = [""] * (count - len(keywords)) + [f"{each}=" for each in keywords]
            given = ", ".join(map(str.__add__, labels, names))
            tree: Any = ast.parse(f"def call(_f, {', '.join(names)}): return _f({given})").body[0]
            for node in ast.walk(tree):
                ast.copy_location(node, call.step.node)
            made[key] = code_of(tree, like.__code__, (), call.scope.dialect, call.scope.nested_name)
        function = function_of(made[key], like, {})
        self.program.callers[function] = like, call.scope.dialect
        return function

    def refresh(self) -> None:
        """Load the inputs again, if Python has run."""

        def load() -> None:
            self.store(0, STACK, self._is_stale)
            self.references += 1
            failed = self.call(support.LOAD, self.function.frame, 0)
            self.guard(self.compare("eq", failed, 0), Slot.FAILED)

        if self.inputs is not Inputs.FRESH:
            is_stale = self.compare("ne", self.load("i64", STACK, self._is_stale), 0)
            self.when(TRUE if self.inputs is Inputs.STALE else is_stale, load, False)
            self.inputs = Inputs.FRESH


def _hand_over(binding: Any) -> None:
    binding.hand_over()
