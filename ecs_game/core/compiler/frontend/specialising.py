"""Following a function's steps with the types of its values, and writing the IR as it goes.

A run may find out something that an earlier step needed to know, such as that a loop's variable
can also be a float. It is then thrown away, and the function is followed again.
"""

import ast
import contextlib
import dataclasses
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import library, support
from ecs_game.core.compiler.builder.builder import TURNS_BETWEEN_POLLS
from ecs_game.core.compiler.builder.emitter import BUDGET, NULL
from ecs_game.core.compiler.builder.general import NeedsPython
from ecs_game.core.compiler.builder.guards import CELL, Call
from ecs_game.core.compiler.builder.guessing import Blank, Guess, Guesses
from ecs_game.core.compiler.builder.support import api, harmless
from ecs_game.core.compiler.builder.values import DeadEnd, Inputs, Way
from ecs_game.core.compiler.builtins import applying, iterators
from ecs_game.core.compiler.facts import ESCAPED, REORDERED, Facts, Lessons
from ecs_game.core.compiler.frontend.recursion import Recursion
from ecs_game.core.compiler.frontend.variables import has_cursor
from ecs_game.core.compiler.ir import Block, InvalidError, Literal, Operand, Scan
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.semantics import CannotBindError, Dialect
from ecs_game.core.compiler.syntax import resuming, steps
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.syntax.scopes import mentioned_in
from ecs_game.core.compiler.syntax.steps import Flat, Step
from ecs_game.core.compiler.types import NONE, NOTHING, OBJECT, Closure, Struct, Value
from ecs_game.core.interrupts import pause

_MOST_RUNS = 300
_LONG_TURN = 200
"""A loop whose turn has more steps looks for Ctrl-C itself, even if it is sure to end."""


def specialise(
    function: FunctionType, flat: Flat, dialect: Dialect, lessons: Lessons, caller: Caller
) -> Program:
    facts, guesses = Facts(), Guesses()
    for _ in range(_MOST_RUNS):
        facts.begin_run()
        run = Specialiser(facts, lessons, guesses, caller)
        try:
            run.write_body(Scope(flat, function, dialect))
        except NeedsPython:
            continue
        if not facts.has_grown:
            return run.finish()
    raise InvalidError(f"the types of {function.__qualname__} do not settle")


@dataclasses.dataclass
class _Loop:
    breaks: list[Way] = dataclasses.field(default_factory=list)
    continues: list[Way] = dataclasses.field(default_factory=list)
    is_bounded: bool = False
    """Whether it goes over something in memory, and so ends soon if each turn does."""
    is_unrolled: bool = False
    scan: Any = None


class Specialiser(Recursion):
    loops_begun = 0

    def write_body(self, scope: Scope) -> None:
        caller, arguments = self.caller, []
        call = Call(self.lessons.number("top"), scope, {}, step=scope.flat.body[0])
        self.calls.append(call)
        self.program.argument_count = len(caller.arguments)
        for index, example in enumerate(caller.arguments):
            kind = types.World(type(example)) if example is caller.world is not None else None
            guess = Guess(hint=example.kind) if isinstance(example, Blank) else None
            arguments.append(self.input(None, "argument", index, example, guess=guess, kind=kind))
        if (variables := self.bind(scope.function, scope.flat.tree, arguments, ())) is None:
            raise CannotBindError
        call.variables = variables
        self.begin_depth(arguments)
        self.calls.pop()
        with contextlib.suppress(DeadEnd):
            result = self.enter(call)
            self.calls.append(call)
            call.step, call.variables = scope.flat.body[-1], {}
            call.shared = ()
            self.copied.clear()
            self.end_depth(result)
            boxed = self.box(result, is_last_use=True)
            applying.settle(self)
            self.call(support.HAND_BACK, self.function.frame, boxed)
            self.block.operand = boxed

    def finish(self) -> Program:
        self.write_exits()
        loader = self.write_loader()
        self.program.functions = [self.function, loader, *library.entries_of(self.program)]
        self.program.facts = self.facts.of_sites()
        return self.program

    def enter(self, call: Call) -> Value:
        copied = set(self.copied)
        self.calls.append(call)
        if not call.definition:
            self.program.inlined[call.function, call.scope.dialect] = call.scope.flat
        try:
            call.step = call.scope.flat.body[0]
            self.open_cells(call)
            with contextlib.suppress(DeadEnd):
                self._block(call.scope.flat.body)
        finally:
            self.calls.pop()
            self.copied = copied
        if self.calls:
            return self.meet(call.returns)[0]
        self.calls.append(call)
        try:
            return self.meet(call.returns)[0]
        finally:
            self.calls.pop()

    # Steps

    def _block(self, block: list[Step]) -> None:
        for step in block:
            self._begin(step)
            getattr(self, f"_do_{type(step).__name__}")(step)

    def _begin(self, step: Step) -> None:
        self.calls[-1].step = step
        self.steps_taken += 1
        self.copied.clear()
        if self.checkpoint is None:
            self.checkpoint = self.state()
        if self.inputs is Inputs.UNSURE:
            self.refresh()

    def _do_Move(self, step: steps.Move) -> None:
        self.set_variable(step.target, self._without_closures(self.value_of(step.source)))

    def _without_closures(self, value: Value) -> Value:
        """A nested function stays in its own variable, whose uses keep what it reads alive."""
        if any(isinstance(each, Closure) for each in types.within(value.type)):
            return Value(OBJECT, (self.box(value),))
        return value

    def _do_Load(self, step: steps.Load) -> None:
        self.set_variable(step.target, self.outer_variable(step.name))

    def _do_Apply(self, step: steps.Apply) -> None:
        function, keywords = self.value_of(step.function), step.keywords
        if step.function == steps.Constant(semantics.is_expanded):
            call = self.calls[-1]
            arguments = [
                self.read_variable(a, call) if isinstance(a, str) else self.value_of(a)
                for a in step.arguments
            ]
        else:
            arguments = list(map(self.value_of, step.arguments))
        if not all(isinstance(arguments[index].type, Struct) for index in step.starred):
            shape = types.known((step.starred, step.keywords))
            function, arguments, keywords = (
                types.known(_call_spread),
                [function, shape, *arguments],
                (),
            )
        else:
            for index in reversed(step.starred):
                arguments[index : index + 1] = types.items_of(arguments[index])
        self.set_variable(
            step.target, self._without_closures(self.call_value(function, arguments, keywords))
        )

    def _do_Define(self, step: steps.Define) -> None:
        self.define(step)

    def _do_Return(self, step: steps.Return) -> None:
        self._return(self._without_closures(self.value_of(step.value)))

    def _return(self, value: Value) -> None:
        self.calls[-1].returns.append(self.way([value]))
        raise DeadEnd

    def _show_to_python(self, *nodes: ast.AST) -> None:
        """Only Python runs these, on copies of what they name. A set's copy must have its order."""
        names, variables = set().union(*map(mentioned_in, nodes)), self.calls[-1].variables
        for site in self.facts.sites_in(*[v.type for k, v in variables.items() if k in names]):
            if self.facts.has_trait(site, REORDERED):
                self.facts.give_trait(site, ESCAPED)

    def _do_Raise(self, step: steps.Raise) -> None:
        self._show_to_python(step.node)
        self.leave()

    def _do_Try(self, step: steps.Try) -> None:
        call = self.calls[-1]
        if (
            self.facts.holds("island", call.number, step)
            or self.lessons.number((call.number, step)) in self.lessons.general
        ):
            return self._do_Island(step)
        self.checkpoint = None  # From an earlier one, an exception would pass the handlers by.
        call.tries.append(step)
        try:
            self._show_to_python(*step.node.handlers)
            self._block(step.body)
        finally:
            self._show_to_python(*step.node.handlers)
            call.tries.pop()
        self._block(step.otherwise)

    def _do_Island(self, step: steps.Island) -> None:
        how, returned = self.island(step)
        inside = [type(node) for node in ast.walk(step.node)]
        if ast.Return in inside and not isinstance(step.node, ast.FunctionDef):
            self.when(self.compare("eq", how, resuming.RETURNED), lambda: self._return(returned))
        if loop := step.loop:
            self.when(self.compare("eq", how, resuming.CONTINUED), lambda: self._jump(loop, False))
            self.when(
                self.compare("eq", how, resuming.BROKE),
                lambda: self._jump(loop, True, step.break_flag),
            )

    # Branches

    def _here(self) -> Way:
        return self.way(self.calls[-1].variables)

    def _join(self, ways: Sequence[Way], live: frozenset[str]) -> None:
        call = self.calls[-1]
        if len(ways) == 1:
            self.take(ways[0])
            call.variables = ways[0].values
            return
        names = sorted(name for name in live if any(name in way.values for way in ways))
        names += [CELL + each for each in call.shared]
        nothing = Value(NOTHING)
        found = self.meet(
            [way._replace(values=[way.values.get(n, nothing) for n in names]) for way in ways]
        )
        call.variables = dict(zip(names, found, strict=True))

    def _do_If(self, step: steps.If) -> None:
        call, test = self.calls[-1], self.held(self.value_of(step.test))
        if test.type != types.BOOL:
            test = self.apply(bool, test)
        if isinstance(test.only, Literal):
            return self._block(step.then if test.only.value else step.otherwise)
        before = call.live(False)
        optional, outcome = self.refinements.get(test.only, (None, None))
        refined: list[Value] = []

        def follow(block: list[Step], so: bool) -> dict[str, Value]:
            call.variables = dict(before)
            if optional and so == outcome:
                refined.append(self.without(optional, NONE))
                call.variables |= {k: refined[0] for k, v in before.items() if v == optional}
            self._block(block)
            return call.variables

        ways = self.either(
            test.only, lambda: follow(step.then, True), lambda: follow(step.otherwise, False)
        )
        for way in ways if refined and ways[1:] else ():
            way.values.update(
                {
                    k: v
                    for k, v in before.items()
                    if v == optional and way.values.get(k) is refined[0]
                }
            )
        call.step = step
        self._join(ways, step.live_after)

    # Loops

    def _do_Jump(self, step: steps.Jump) -> None:
        self._jump(step.loop, step.leaves)

    def _jump(self, loop: steps.Loop, leaves: bool, flag: str | None = None) -> None:
        call = self.calls[-1]
        way = self.way(call.variables | ({flag: types.known(True)} if flag else {}))
        (call.loops[loop].breaks if leaves else call.loops[loop].continues).append(way)
        raise DeadEnd

    def _do_Next(self, step: steps.Next) -> None:
        call = self.calls[-1]
        loop, iterator = call.loops[step.loop], self.read_variable(step.iterator, call)
        if (
            self.key() in self.lessons.general
            and has_cursor(iterator.type)
            and not loop.is_unrolled
        ):
            iterator = call.variables[step.iterator] = Value(OBJECT, (self.box(iterator),))

        def go_on(test: Operand) -> None:
            self.when(self.negate(test), lambda: self._jump(step.loop, True), False)

        self.scan = None
        item, following = iterators.advance(self, iterator, go_on)
        loop.is_bounded, loop.scan = iterators.is_bounded(iterator.type), self.scan
        call.variables[step.iterator] = following
        self.set_variable(step.target, item)

    def _turn(self, step: steps.Loop, loop: _Loop) -> bool:
        """Follow the body once, up to where the next turn would begin. False if none can."""
        call, loop.continues = self.calls[-1], []
        with contextlib.suppress(DeadEnd):
            self._block(step.body)
            loop.continues.append(self._here())
        call.step = step
        if loop.continues:
            self._join(loop.continues, step.live_before)
        return bool(loop.continues)

    def _do_Loop(self, step: steps.Loop) -> None:
        call, first = self.calls[-1], step.body[0]
        call.loops[step] = loop = _Loop()
        outer_turns = call.turns
        try:
            if isinstance(first, steps.Next) and iterators.is_unrolled(
                self, call.variables.get(first.iterator)
            ):
                call.turns, loop.is_unrolled = (*outer_turns, 0), True
                while self._turn(step, loop):
                    call.turns = (*outer_turns, call.turns[-1] + 1)
            else:
                self._repeat(step, loop)
        finally:
            call.step, call.turns = step, outer_turns
            del call.loops[step]
        self._join(loop.breaks, step.live_after)

    def _repeat(self, step: steps.Loop, loop: _Loop) -> None:
        call, key = self.calls[-1], self.key()
        is_stale = self.facts.holds("stale", key)
        self._settle(is_stale)
        assigned, used = steps.assigned_in(step), steps.read_in(step)
        names = [
            name
            for name in sorted(step.live_before)
            if name in assigned
            or (name in used and name in call.variables and has_cursor(call.variables[name].type))
        ]

        def carried() -> list[Value]:
            values = [call.variables.get(name, Value(NOTHING)) for name in names]
            kinds = [
                each.type if has_cursor(each.type) else types.variable_type(each.type)
                for each in values
            ]
            widest = [
                self.facts.widen((key, name), kind) for name, kind in zip(names, kinds, strict=True)
            ]
            return list(map(self.convert, values, widest))

        values, head = carried(), Block()
        self.jump(head, *[part for value in values for part in value.parts])
        self.block, self.checkpoint = head, None
        for name, value in zip(names, values, strict=True):
            call.variables[name] = Value(value.type, tuple(map(head.param, value.type.parts)))
        self.loops_begun += 1
        before = self.references, self.loops_begun, self.steps_taken
        if not self._turn(step, loop):
            return
        self._begin(step)
        if self.inputs is Inputs.STALE:
            self.facts.add("stale", key)
        self._settle(is_stale)
        is_simple = (
            before[:2] == (self.references, self.loops_begun)
            and self.steps_taken < before[2] + _LONG_TURN
        )
        left = self.charge(1)
        is_trusted = call.is_the_engines and call.scope.dialect is Dialect.PYTHON
        if not (is_trusted or (is_simple and loop.is_bounded)):
            self.when(self.compare("slt", left, 0), self.poll, False)
        values = carried()
        if self.references != before[0]:
            call.variables |= dict(zip(names, values, strict=True))
            self.sweep()
        self.jump(head, *[part for value in values for part in value.parts])
        if loop.scan:
            self.function.scans.append(Scan(head, *loop.scan))

    def _settle(self, is_stale: bool) -> None:
        """A loop that calls Python in each turn looks inputs up as it goes."""
        if not is_stale:
            self.refresh()
        elif self.inputs is not Inputs.STALE:
            self.publish()
            self.go_stale()

    def poll(self) -> None:
        """Let Python handle signals, and run its other threads."""
        references, inputs, checkpoint = self.references, self.inputs, self.checkpoint
        self.store(TURNS_BETWEEN_POLLS, BUDGET, self.budget)
        nothing = self.run_python(
            api("PyObject_Vectorcall"), self.constant(pause), Literal("ptr", 0), 0, NULL
        )
        self.succeeded(self.compare("ne", nothing, NULL))
        self.call(harmless("Py_DecRef", "void"), nothing)
        self.checkpoint = self.state()
        if inputs is Inputs.FRESH:
            self.refresh()
        self.references, self.checkpoint = references, checkpoint


def _call_spread(function: Any, shape: Any, *arguments: Any) -> Any:
    starred, keywords = shape
    count = len(arguments) - len(keywords)
    given = [
        item
        for n, each in enumerate(arguments[:count])
        for item in (each if n in starred else [each])
    ]
    return function(*given, **dict(zip(keywords, arguments[count:], strict=True)))
