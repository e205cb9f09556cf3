"""Variables, and the statements that Python runs as they stand."""

import builtins
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.emitter import NULL
from ecs_game.core.compiler.builder.general import NeedsPython
from ecs_game.core.compiler.builder.guards import CELL, Call
from ecs_game.core.compiler.builder.support import TUPLE_ITEMS, harmless
from ecs_game.core.compiler.frontend.calls import Calls
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.syntax import resuming
from ecs_game.core.compiler.syntax.steps import Atom, Constant, Define, Island
from ecs_game.core.compiler.types import NOTHING, OBJECT, Closure, Const, Cursor, Value, known


class Variables(Calls):
    def read_variable(self, name: str, call: Call) -> Value:
        value = call.variables.get(name, Value(NOTHING))
        if NOTHING in types.members_of(value.type):
            self.guard(self.is_member(value, lambda kind: kind != NOTHING))
            value = call.variables[name] = self.without(value, NOTHING)
        return value

    def value_of(self, atom: Atom) -> Value:
        if isinstance(atom, Constant):
            return known(atom.value)
        call = self.calls[-1]
        value = self.read_variable(atom, call)
        if has_cursor(value.type) and atom in call.live(True):
            # Two holders of one iterator must see each other's progress.
            value = call.variables[atom] = Value(OBJECT, (self.box(value),))
        return value

    def set_variable(self, name: str, value: Value) -> None:
        call = self.calls[-1]
        if name in call.shared:
            value = Value(OBJECT, (self.box(value),)) if has_cursor(value.type) else value
            self.effect()
            self.pin()
            self.call(
                harmless("PyCell_Set", "i32"), call.variables[CELL + name].only, self.box(value)
            )
        call.variables[name] = value

    def open_cells(self, call: Call) -> None:
        names = sorted(
            name
            for name in call.scope.flat.variables
            if self.facts.holds("shared", call.number, name)
        )
        for name in names:
            call.variables[CELL + name] = Value(
                OBJECT, (self.checked(self.call(harmless("PyCell_New"), NULL)),)
            )
        call.shared = tuple(names)
        for name in names:
            if name in call.variables:
                self.set_variable(name, call.variables[name])

    def outer_variable(self, name: str) -> Value:
        """A variable of a function around this one, a global, or a built-in."""
        call = self.calls[-1]
        while call.definition:
            call = next(each for each in self.calls if each.number == call.definition.owner)
            if name in call.scope.flat.variables:
                value = call.variables.get(name, Value(NOTHING))
                if has_cursor(value.type):
                    self.needs_an_object(self.calls[-1])
                self.guard(self.is_member(value, lambda kind: kind != NOTHING))
                return self.without(value, NOTHING)
        function = call.function
        if name in function.__code__.co_freevars:
            cell = (function.__closure__ or ())[function.__code__.co_freevars.index(name)]
            found = self.input(self.root(cell), "cell", None, _contents(cell), is_constant=True)
        else:
            for names in function.__globals__, vars(builtins):
                found = self.input(
                    self.root(names),
                    "item",
                    Const(name),
                    names.get(name, UNBOUND),
                    is_constant=True,
                )
                if found.type != NOTHING:
                    break
        self.guard(self.is_member(found, lambda kind: kind != NOTHING))
        return self.without(found, NOTHING)

    def needs_an_object(self, call: Call) -> None:
        """Start again, with the nested function that is being inlined left to Python."""
        assert call.definition
        self.facts.add("object", call.definition.owner, call.definition.step)
        raise NeedsPython

    def define(self, step: Define) -> None:
        call = self.calls[-1]
        if self.facts.holds("object", call.number, step) or step.target in call.shared:
            self.island(step)
        else:
            call.variables[step.target] = Value(Closure(step, call.number))

    def island(self, step: Island) -> tuple[Any, Value]:
        """Have Python run a statement. It gives how that has ended, and what it has returned."""
        call = self.calls[-1]
        if call.definition:
            self.needs_an_object(call)
        if tries := [(each.number, around) for each in self.calls[-1:] for around in each.tries]:
            # A handler must find the variables as the statement left them.
            self.facts.add("island", *tries[-1])
        for name in step.captures:
            self.facts.add("shared", call.number, name)
        self.note_python(step.reason)
        shared = [name for name in call.shared if name in step.names]
        given = sorted(step.names.difference(shared))
        wanted = sorted(step.binds & step.live_after)
        values = [call.variables.get(name, Value(NOTHING)) for name in given]
        for index, name in enumerate(given):
            if has_cursor(values[index].type):
                values[index] = call.variables[name] = Value(OBJECT, (self.box(values[index]),))
        cells = [call.variables[CELL + name] for name in shared]
        function = resuming.island(call.scope, step, given, shared, wanted)
        result = self.call_python(known(function), cells + values, from_its_line=False).only
        how, returned, *found = (
            self.borrow(self.field(result, TUPLE_ITEMS + index, "object"))
            for index in range(2 + len(wanted))
        )
        for name, each in zip(wanted, found, strict=True):
            is_sure = name.startswith(".") or isinstance(step, Define)
            call.variables[name] = Value(OBJECT, (each,)) if is_sure else self._if_bound(each)
        return self.whole_number(how)[0], Value(OBJECT, (returned,))

    def _if_bound(self, found: Any) -> Value:
        is_bound = self.compare("ne", found, self.constant(UNBOUND))
        return self.choose(is_bound, lambda: Value(OBJECT, (found,)), lambda: Value(NOTHING))


def has_cursor(kind: Any) -> bool:
    return any(types.is_virtual(each, Cursor) for each in types.within(kind))


def _contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND
