"""A function of numbers and arrays that calls itself, as machine code that does.

Every depth shares the one frame. So this is only for a function that keeps nothing there but its
inputs: one that makes no list or the like, and takes no reference.
"""

import sys
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.emitter import BUDGET, FRAME, NULL
from ecs_game.core.compiler.builder.inputs import VALUE
from ecs_game.core.compiler.builder.values import DeadEnd
from ecs_game.core.compiler.frontend.variables import Variables
from ecs_game.core.compiler.ir import Callee, Operand
from ecs_game.core.compiler.program import Slot
from ecs_game.core.compiler.types import OBJECT, Object, Value

_BODY = Callee("own.body", "object")
_DEEPEST = 4_000 if sys.platform == "win32" else 16_000
"""A thread's stack has room for so many calls."""
_DEEPEST_TRACED = 100
_CALL_TURNS = 8
_DEPTH, _BUDGET, _RESULT, _WORDS = 0, 1, 2, 34


class Recursion(Variables):
    _arguments: list[Value]
    _slot = 0

    def poll(self) -> None:
        raise NotImplementedError

    def _is_nested(self) -> Operand:
        return self.compare("ne", self.read(self._slot + _DEPTH), 0)

    def _lend_budget(self) -> None:
        self.write(self._slot + _BUDGET, self.load("i64", BUDGET, self.budget))

    def _take_budget(self) -> None:
        self.store(self.read(self._slot + _BUDGET), BUDGET, self.budget)

    def begin_depth(self, arguments: list[Value]) -> None:
        self._arguments = arguments
        if self.facts.holds("recursive") and not self.facts.holds("not re-entrant"):
            self._slot = self.program.reserve(_WORDS)
            self.when(self._is_nested(), self._take_budget)

    def end_depth(self, result: Value) -> None:
        """A nested call leaves its result in the frame, and returns a marker."""
        if not self._slot:
            return
        kind = self.facts.widen("result", types.variable_type(result.type))
        if self.references or self.has_allocated or len(kind.parts) > _WORDS - _RESULT:
            self.facts.add("not re-entrant")
            return

        def give() -> None:
            self.store_value(self.convert(result, kind), FRAME, self.slot(self._slot), _RESULT)
            self._lend_budget()
            self.block.operand = self.fixed(Slot.MISMATCH, "object")
            raise DeadEnd

        self.when(self._is_nested(), give)

    def recurse(
        self, function: Any, arguments: list[Value], keywords: tuple[str, ...]
    ) -> Value | None:
        top = self.calls[-1]
        is_own = top is self.calls[0] and getattr(function, "__wrapped__", None) is top.function
        if not is_own or top.tries or self.caller.world is not None:
            return None
        if self.facts.holds("not re-entrant"):
            return None
        self.facts.add("recursive")
        if (given := self._as_inputs(arguments, keywords)) is None:
            self.facts.add("not re-entrant")
            return None
        if not self._slot or (kind := self.facts.type_at("result")) is None:
            self.leave()  # A later run will know.
        self.refresh()
        self.when(self.compare("slt", self.charge(_CALL_TURNS), 0), self.poll, False)
        self.guard(self.compare("slt", depth := self.read(self._slot + _DEPTH), _DEEPEST))
        self.effect()
        for slot, value in given.items():
            self.store_value(value, FRAME, self.slot(slot), VALUE)
        self.write(self._slot + _DEPTH, self.add(depth, 1))
        self._lend_budget()
        found = self.call(_BODY, self.function.frame)
        self.write(self._slot + _DEPTH, depth)
        is_unusual = self.compare("ne", found, self.fixed(Slot.MISMATCH, "object"))
        self.when(is_unusual, lambda: self._follow_python(found, depth), False)
        self._take_budget()
        return self.load_value(kind, FRAME, self.slot(self._slot), _RESULT)

    def _as_inputs(
        self, arguments: list[Value], keywords: tuple[str, ...]
    ) -> dict[int, Value] | None:
        """What to put in each argument's slot."""
        top = self.calls[0]
        bound = self.bind(top.function, top.scope.flat.tree, arguments, keywords)
        names = [each.arg for each in top.scope.flat.tree.args.args]
        if bound is None or not len(bound) == len(names) == len(self._arguments):
            return None
        given = {}
        for index, name in enumerate(names):
            source, value = self.program.inputs[None, "argument", index], bound[name]
            if value == self._arguments[index] and isinstance(source.type, Object):
                continue
            kind = self.facts.join(source.type, types.variable_type(value.type))
            if any(isinstance(k, Object | types.Local | types.Closure) for k in types.within(kind)):
                return None
            if kind != source.type:
                if self.facts.type_at(key := ("assigned", source.key)) == kind:
                    return None
                self.facts.widen(key, kind)
                self.facts.has_grown = True
            given[source.slot] = self.convert(value, kind)
        return given

    def _follow_python(self, found: Any, depth: Operand) -> None:
        """The nested call has given way. Python may have changed anything, so this one does too."""
        is_error = self.compare("eq", found, NULL)

        def pass_on() -> None:
            self.block.operand = NULL
            raise DeadEnd

        self.when(self.all_of(is_error, self.compare("sgt", depth, _DEEPEST_TRACED)), pass_on)
        self.checkpoint = self.state(True, Value(OBJECT, (self.checked(found),)))
        self.references -= 1  # Nothing on this way sweeps.
        self.leave(self.key("nested"), found)
