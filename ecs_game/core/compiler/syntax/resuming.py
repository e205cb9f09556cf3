"""From steps back to Python: the rest of a function from any step, or one statement by itself.

Both have the function's own file, name and lines, so a traceback through them is the usual one.
"""

import ast
import copy
import dataclasses
import sys
from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any

from ecs_game.core.compiler.semantics import UNBOUND, Dialect
from ecs_game.core.compiler.syntax.narrowing import code_of, function_of
from ecs_game.core.compiler.syntax.scopes import copied
from ecs_game.core.compiler.syntax.steps import (
    Apply,
    Atom,
    Flat,
    If,
    Island,
    Jump,
    Load,
    Loop,
    Move,
    Next,
    Return,
    Step,
    Try,
)

FELL_THROUGH, BROKE, CONTINUED, RETURNED = range(4)
"""How an island has ended."""


@dataclasses.dataclass(frozen=True, eq=False)
class Scope:
    """The function in whose file and globals some steps run."""

    flat: Flat
    function: FunctionType
    dialect: Dialect
    nested_name: str = ""
    """The name of the lambda or nested function that the steps are of, if they are."""


def rest_of(
    scope: Scope,
    step: Step,
    variables: dict[str, Any],
    cells: dict[str, CellType],
    outcome: Callable[[], Any] | None = None,
) -> Any:
    """Run from a step to the end. With `outcome`, the step is under way, and that ends it."""
    key = step, bool(outcome), tuple(variables), tuple(cells)
    if key not in scope.flat.resumers:
        writer = _Writer()
        body = writer.onward(step, writer.ending(step) if outcome else writer.step(step))
        scope.flat.resumers[key] = writer.compiled(scope, body, [*variables, ".outcome"], cells)
    code, constants = scope.flat.resumers[key]
    function = function_of(code, scope.function, cells)
    return function(constants, *variables.values(), outcome)


def island(
    scope: Scope, step: Island, given: list[str], shared: list[str], wanted: list[str]
) -> Callable[..., tuple[Any, ...]]:
    """A statement as a function of the cells that it shares, and then of the variables given.

    That gives how the statement has ended, what it has returned, and the variables wanted.
    """
    key = step, tuple(given), tuple(shared)
    if key not in scope.flat.resumers:
        writer = _Writer()
        statement = _Endings(writer.leave_island).visit(copied(step.node))
        body = [statement, *writer.leave_island(FELL_THROUGH, step.node)]
        scope.flat.resumers[key] = writer.compiled(scope, body, given, shared)
    code, constants = scope.flat.resumers[key]
    alone = None if shared else function_of(code, scope.function, {})

    def run(*arguments: Any) -> tuple[Any, ...]:
        cells = dict(zip(shared, arguments, strict=False))
        function = alone or function_of(code, scope.function, cells)
        how, returned, frame = function(constants, *arguments[len(shared) :])
        variables = frame.f_locals
        return how, returned, *[variables.get(name, UNBOUND) for name in wanted]

    return run


def _name(name: str, context: type = ast.Load) -> ast.Name:
    return ast.Name(name, context())


def _at(node: Any, *statements: ast.stmt) -> list[ast.stmt]:
    return [ast.copy_location(each, node) for each in statements]


def _set(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([_name(name, ast.Store)], value)


class _Endings(ast.NodeTransformer):
    """Replaces each way out of a statement."""

    def __init__(self, replace: Callable[..., list[ast.stmt]]) -> None:
        self._replace = replace
        self._depth = 0

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            return node
        if isinstance(node, ast.Return):
            return self._replace(RETURNED, node, node.value)
        if isinstance(node, ast.Break | ast.Continue) and not self._depth:
            return self._replace(BROKE if isinstance(node, ast.Break) else CONTINUED, node)
        if not isinstance(node, ast.For | ast.While):
            return self.generic_visit(node)
        after, node.orelse = ast.Module(node.orelse, []), []
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        node.orelse = self.generic_visit(after).body  # type: ignore[attr-defined]
        return node


class _Writer:
    def __init__(self) -> None:
        self._constants: list[Any] = []
        self._loops: dict[Loop, int] = {}

    def compiled(
        self, scope: Scope, body: list[ast.stmt], given: list[str], shared: Any
    ) -> tuple[CodeType, list[Any]]:
        start: list[ast.stmt] = [ast.Nonlocal(list(shared))] if shared else []
        start.append(_set(".jump", ast.Constant(None)))
        for name in given:
            is_unbound = ast.Compare(_name(name), [ast.Is()], [self._constant(UNBOUND)])
            start.append(ast.If(is_unbound, [ast.Delete([_name(name, ast.Del)])], []))
        # Never run. It keeps the others local, so that reading one raises as it should.
        for name in sorted(scope.flat.variables.difference(given, shared)):
            if not name.startswith("."):
                start.append(ast.If(ast.Constant(False), [_set(name, ast.Constant(None))], []))
        tree: Any = copy.copy(scope.flat.tree)
        tree.args = ast.arguments(
            [], list(map(ast.arg, [".constants", *given])), None, [], [], None, []
        )
        tree.body = [*_at(body[0], *start), *body]
        like = scope.function.__code__
        free = [*like.co_freevars, *shared]
        return code_of(tree, like, free, scope.dialect, scope.nested_name), self._constants

    def leave_island(self, how: int, node: Any, value: Any = None) -> list[ast.stmt]:
        # The frame and not its variables, which a `finally` may yet change.
        frame = ast.Call(self._constant(sys._getframe), [], [])
        ending = ast.Tuple([ast.Constant(how), value or ast.Constant(None), frame], ast.Load())
        return _at(node, ast.Return(ending))

    def _constant(self, value: Any) -> ast.expr:
        if value is None or type(value) in (bool, int, float, str):
            return ast.Constant(value)
        self._constants.append(value)
        return ast.Subscript(
            _name(".constants"), ast.Constant(len(self._constants) - 1), ast.Load()
        )

    def _atom(self, atom: Atom) -> ast.expr:
        return _name(atom) if isinstance(atom, str) else self._constant(atom.value)

    def ending(self, step: Step) -> list[ast.stmt]:
        call = ast.Call(_name(".outcome"), [], [])
        return _at(step.node, _set(getattr(step, "target", "") or ".ignored", call))

    def onward(self, step: Step, done: list[ast.stmt]) -> list[ast.stmt]:
        """What has been written for a step, and then all that follows it."""
        done += self._block(step.siblings[step.siblings.index(step) + 1 :])
        match parent := step.parent:
            case None:
                return done
            case Loop():
                first = f".first{self._number(parent)}"
                rest = ast.If(
                    _name(first),
                    [_set(first, ast.Constant(False)), *done],
                    self._block(parent.body),
                )
                done = _at(parent.node, _set(first, ast.Constant(True))) + self._loop(
                    parent, [rest]
                )
            case Try() if step.siblings is parent.body:
                done = self._try(parent, done)
        return self.onward(parent, done)

    def _block(self, steps: list[Step]) -> list[ast.stmt]:
        return [statement for step in steps for statement in self.step(step)]

    def step(self, step: Step) -> list[ast.stmt]:
        made: ast.stmt
        match step:
            case Move():
                made = _set(step.target, self._atom(step.source))
            case Load():
                made = _set(step.target, _name(step.name))
            case Apply():
                given = list(map(self._atom, step.arguments))
                for index in step.starred:
                    given[index] = ast.Starred(given[index], ast.Load())
                count = len(given) - len(step.keywords)
                named = list(map(ast.keyword, step.keywords, given[count:]))
                made = _set(step.target, ast.Call(self._atom(step.function), given[:count], named))
            case If():
                then = self._block(step.then) or [ast.Pass()]
                made = ast.If(self._atom(step.test), then, self._block(step.otherwise))
            case Loop():
                return self._loop(step, self._block(step.body))
            case Next():
                target, ended = _name(step.target, ast.Store), self._jump(step, step.loop, True)
                made = ast.For(target, _name(step.iterator), [ast.Break()], ended)
                # `for` would ask the iterator for an iterator, which not every one gives.
                made.iter = ast.Call(self._constant(_one_of), [_name(step.iterator)], [])
            case Jump():
                return self._jump(step, step.loop, step.leaves)
            case Return():
                made = ast.Return(self._atom(step.value))
            case Try():
                return self._try(step, self._block(step.body))
            case _:
                return self._verbatim(step, step.node)
        return _at(step.node, made)

    def _verbatim(self, step: Any, node: Any) -> list[Any]:
        def ending(how: int, node: Any, value: Any = None) -> list[ast.stmt]:
            if how == BROKE and step.break_flag:
                return [*_at(node, _set(step.break_flag, ast.Constant(True))), node]
            return [node]

        return [_Endings(ending).visit(copied(node))]

    def _try(self, step: Try, body: list[ast.stmt]) -> list[ast.stmt]:
        handlers = [made for each in step.node.handlers for made in self._verbatim(step, each)]
        otherwise = self._block(step.otherwise)
        return _at(step.node, ast.Try(body or [ast.Pass()], handlers, otherwise, []))

    def _number(self, loop: Loop) -> int:
        return self._loops.setdefault(loop, len(self._loops))

    def _jump(self, step: Step, loop: Loop, leaves: bool) -> list[ast.stmt]:
        if _loop_around(step) is loop:
            return _at(step.node, ast.Break() if leaves else ast.Continue())
        assert leaves
        return _at(step.node, _set(".jump", ast.Constant(self._number(loop))), ast.Break())

    def _loop(self, loop: Loop, body: list[ast.stmt]) -> list[ast.stmt]:
        made: list[ast.stmt] = [ast.While(ast.Constant(True), body, [])]
        if outer := _loop_around(loop):
            # A jump may leave several loops: `.jump` has the number of the last.
            is_last = ast.Compare(_name(".jump"), [ast.Eq()], [ast.Constant(self._number(outer))])
            arrive = ast.If(is_last, [_set(".jump", ast.Constant(None))], [])
            is_jumping = ast.Compare(_name(".jump"), [ast.IsNot()], [ast.Constant(None)])
            made.append(ast.If(is_jumping, [arrive, ast.Break()], []))
        return _at(loop.node, *made)


def _loop_around(step: Step) -> Loop | None:
    parent = step.parent
    return parent if parent is None or isinstance(parent, Loop) else _loop_around(parent)


def _one_of(iterator: Any) -> tuple[Any, ...]:
    item = next(iterator, UNBOUND)
    return () if item is UNBOUND else (item,)
