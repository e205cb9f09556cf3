"""Statements, and whole functions. Each kind of syntax has a method of that name."""

import ast
import inspect
import operator
from types import FunctionType
from typing import Any

from ecs_game.core.compiler import interpreting, marks
from ecs_game.core.compiler.checking import check
from ecs_game.core.compiler.kinds import FLOAT, INT, NONE, Known, List, Value, items_of, known
from ecs_game.core.compiler.lowering import instances, members, operators, sequences
from ecs_game.core.compiler.lowering.assembly import Block
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, UnsupportedError
from ecs_game.core.compiler.lowering.calls import Calls
from ecs_game.core.compiler.lowering.variables import Edge, Loop, assigned_in
from ecs_game.core.compiler.reading import Source, read


def inline(b: Builder, function: Any, given: list[Value], named: dict[str, Value]) -> Value:
    """Lower a call of a Python function into its caller."""
    if function in marks.IN_PYTHON:
        return instances.call_in_python(b, function, given, named)
    if marks.is_compiled(function):
        b.decorated.add(function.__compiled__)
        function = function.__wrapped__
    if not isinstance(function, FunctionType) or hasattr(function, "__wrapped__"):
        raise UnsupportedError(
            f"{function.__name__} has another decorator; @compiled must be alone"
        )
    check(source := read(function))
    if source in b.inlining:
        raise UnsupportedError(
            f"{function.__name__} calls itself; use a loop, and a list as a stack"
        )
    interpreting.take_note(function.__code__)
    try:
        arguments = inspect.signature(function).bind(*given, **named)
    except TypeError as error:
        raise UnsupportedError(f"{function.__name__}() {error}") from None
    body = Statements(b, function, source)
    for name, parameter in arguments.signature.parameters.items():
        passed = arguments.arguments.get(name)
        body.variables[name] = passed or instances.constant(b, parameter.default)
    b.trail.append(source.place(source.tree))
    b.inlining.append(source)
    outer, b.is_self_contained = b.is_self_contained, function in marks.SELF_CONTAINED
    try:
        return body.result()
    finally:
        b.is_self_contained = outer
        b.trail.pop()
        b.inlining.pop()


class Statements(Calls):
    def __init__(self, b: Builder, function: FunctionType, source: Source) -> None:
        super().__init__(b, function, source)
        self.inline = lambda *call: inline(b, *call)
        self._returns: list[tuple[Block, Value]] = []

    def result(self) -> Value:
        tree = self.source.tree
        for block, _ in self._follow([self.variables.here()], tree.body):
            self._returns.append((block, Value(NONE)))
        with self.at(tree):
            return self.b.meet(self._returns)

    def _run(self, body: list[ast.stmt]) -> None:
        for node in body:
            with self.at(node):
                lower = getattr(self, type(node).__name__, None)
                if lower is None:
                    raise UnsupportedError("this statement is not supported")
                lower(node)

    def _follow(self, edges: list[Edge], body: list[ast.stmt]) -> list[Edge]:
        return self.variables.follow(edges, lambda: self._run(body))

    def Pass(self, node: ast.Pass) -> None:
        pass

    def Expr(self, node: ast.Expr) -> None:
        self.value(node.value)

    def Assign(self, node: ast.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.bind(target, value)

    def AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.bind(node.target, self.value(node.value))

    def AugAssign(self, node: ast.AugAssign) -> None:
        b, target = self.b, node.target
        if isinstance(target, ast.Name):
            old, other = self.variables[target.id], self.value(node.value)
            if isinstance(old.kind, List) and isinstance(node.op, ast.Add):
                self._extend(old, other)
            else:
                self.variables[target.id] = self.operate(node, old, other)
        elif isinstance(target, ast.Attribute):
            old = members.attribute(b, owner := self.value(target.value), target.attr, self.inline)
            new = self.operate(node, old, self.value(node.value))
            members.assign_attribute(b, owner, target.attr, new, self.inline)
        else:
            owner, key = self.value(target.value), self.value(target.slice)
            old = self.narrow(node, members.item(b, owner, key, self.inline))
            members.assign_item(
                b, owner, key, self.operate(node, old, self.value(node.value)), self.inline
            )

    def Return(self, node: ast.Return) -> None:
        value = self.value(node.value) if node.value else Value(NONE)
        self._returns.append((self.b.block, value))
        raise DeadEndError

    def Raise(self, node: ast.Raise) -> None:
        function, values = self.in_python(node, "exec")
        self.b.fail(function, *values)

    def Assert(self, node: ast.Assert) -> None:
        if __debug__:
            yes, no = self.branch(node.test)
            failure = ast.copy_location(ast.Assert(ast.Constant(False), node.msg), node)
            self.variables.follow(no, lambda: self.Raise(ast.fix_missing_locations(failure)))  # type: ignore[arg-type]
            self.variables.join(yes)

    def If(self, node: ast.If) -> None:
        if lone := self._lone_append(node):
            # A filter's choices are hard for the CPU to guess, so this one has no branch.
            test = operators.truth(self.b, self.value(node.test))
            sequences.append(self.b, *lone, test=test)
            return
        yes, no = self.branch(node.test)
        self.variables.join(self._follow(yes, node.body) + self._follow(no, node.orelse))

    def _lone_append(self, node: ast.If) -> tuple[Value, Value] | None:
        """The list and the number of `if a < b: found.append(number)`."""
        match node:
            case ast.If(
                ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]),
                [
                    ast.Expr(
                        ast.Call(ast.Attribute(ast.Name(owner), "append"), [ast.Name(item)], [])
                    )
                ],
                [],
            ) if not list(assigned_in([node.test])):
                target, value = (self.variables.values.get(n, Value(NONE)) for n in (owner, item))
                if isinstance(target.kind, List) and target.kind.item in (None, value.kind):
                    return (target, value) if value.kind in (INT, FLOAT) else None
        return None

    def Match(self, node: ast.Match) -> None:
        variables, subject, done = self.variables, self.value(node.subject), []
        for case in node.cases:
            yes, no = variables.fork(self._matches(case.pattern, subject))
            if case.guard and yes:
                variables.join(yes)
                yes, refused = self.branch(case.guard)
                no += refused
            done += self._follow(yes, case.body)
            if not no:
                return variables.join(done)
            variables.join(no)
        variables.join([*done, variables.here()])

    def _matches(self, pattern: ast.pattern, subject: Value) -> str:
        b = self.b
        if isinstance(pattern, ast.MatchValue):
            return operators.equal(b, operator.eq, subject, self.value(pattern.value))
        if isinstance(pattern, ast.MatchSingleton):
            return operators.equal(b, operator.is_, subject, known(pattern.value))
        if isinstance(pattern, ast.MatchOr):
            misses = [b.negate(self._matches(each, subject)) for each in pattern.patterns]
            return b.negate(b.all_of(*misses))
        assert isinstance(pattern, ast.MatchAs)
        if pattern.name:
            self.variables[pattern.name] = subject
        return self._matches(pattern.pattern, subject) if pattern.pattern else "true"

    # Loops

    def For(self, node: ast.For) -> None:
        def turn(item: Value) -> None:
            self.bind(node.target, item)
            self._run(node.body)

        iterable = self.value(node.iter)
        if sequences.is_tuple(iterable) and any(map(_is_a_class, items_of(iterable))):
            ended, broken = self._unrolled(items_of(iterable), turn)
        else:
            walk = self.walk_for(node, iterable)
            changed = list(assigned_in([node.target, *node.body]))
            polls = _may_be_long(node, walk.skips or isinstance(iterable.kind, List))
            ended, broken = self.variables.each(walk, changed, turn, polls)
        self.variables.join(self._follow(ended, node.orelse) + broken)

    def _unrolled(self, items: list[Value], turn: Any) -> tuple[list[Edge], list[Edge]]:
        """A loop over classes, whose body is lowered once for each."""
        variables, ways, broken = self.variables, [self.variables.here()], []
        outer = self._caller
        for index, item in enumerate(items):
            variables.loops.append(loop := Loop())
            self._caller = (*outer, index)
            ways = variables.follow(ways, lambda: turn(item)) + loop.continues  # noqa: B023
            broken += variables.loops.pop().breaks
        self._caller = outer
        return ways, broken

    def While(self, node: ast.While) -> None:
        ended: list[Edge] = []
        broken: list[Edge] = []

        def turn(position: str, turns: str, loop: Loop) -> str:
            def test_and_run() -> None:
                yes, no = self.branch(node.test)
                ended.extend(no)
                self.variables.join(yes)
                self._run(node.body)

            rounds = self.variables.follow([self.variables.here()], test_and_run)
            loop.continues += rounds
            broken.extend(loop.breaks)
            return position

        self.variables.loop(list(assigned_in([node.test, *node.body])), turn)
        self.variables.join(self._follow(ended, node.orelse) + broken)

    def Break(self, node: ast.Break) -> None:
        self.variables.loops[-1].breaks.append(self.variables.here())
        raise DeadEndError

    def Continue(self, node: ast.Continue) -> None:
        self.variables.loops[-1].continues.append(self.variables.here())
        raise DeadEndError


def _is_a_class(item: Value) -> bool:
    return isinstance(item.kind, Known) and callable(item.kind.value)


def _may_be_long(node: ast.For, is_one_pass: bool) -> bool:
    """A single pass over the entities or a list is over sooner than anyone can press Ctrl-C."""
    inner = (each for statement in node.body for each in ast.walk(statement))
    return not is_one_pass or any(
        isinstance(each, ast.For | ast.While | ast.comprehension) for each in inner
    )
