"""Expressions. Each kind of syntax has a method of that name."""

import ast
import builtins
import contextlib
import functools
import operator
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

from ecs_game.core.compiler.checking import NO_NEW_TEXT
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    WORLD,
    Array,
    Instance,
    Known,
    List,
    Method,
    Symbol,
    Value,
    Walk,
    items_of,
    known,
    tuple_of,
    widened,
)
from ecs_game.core.compiler.lowering import (
    arithmetic,
    entities,
    foresight,
    instances,
    iterating,
    members,
    operators,
    sequences,
    symbols,
)
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, UnsupportedError
from ecs_game.core.compiler.lowering.variables import Edge, Variables, Ways, assigned_in
from ecs_game.core.compiler.reading import Source

OPERATORS: dict[type[ast.AST], Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.MatMult: operator.matmul,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.eq,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_,
}
_GROWING = (operator.add, operator.sub, operator.mul, operator.pow, operator.lshift)
_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp)


class Expressions:
    """One inlined call of a function. Calls and statements are added by the classes below it."""

    inline: members.Inline

    def __init__(self, b: Builder, function: FunctionType, source: Source) -> None:
        self.b, self.function, self.source = b, function, source
        self.variables = Variables(b)
        self._caller = b.site

    @contextlib.contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """Say where errors are, and under which key lessons are kept."""
        b = self.b
        outer = b.site, b.trail[-1]
        b.site, b.trail[-1] = (*self._caller, node), self.source.place(node)
        try:
            yield
        except UnsupportedError as error:
            refusal = self.source.refusal(node, str(error))
            callers = [f"called from {file}, line {line}" for file, line, _ in b.trail[-2::-1]]
            raise type(refusal)("\n".join([str(refusal), *callers])) from None
        finally:
            b.site, b.trail[-1] = outer

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            lower = getattr(self, type(node).__name__, None)
            if lower is None:
                raise UnsupportedError("this is not supported here; write it as a loop")
            found: Value = lower(node)
            return found

    def temporary(self, purpose: str) -> str:
        """The name of a variable that no code can mean."""
        return f"{purpose} {id(self.b.site[-1])}"

    def narrow(self, node: ast.AST, value: Value) -> Value:
        if value.kind in (BOOL, INT, FLOAT, NUMBER):
            self.source.narrowed.add(node)
        return value

    # Names and literals

    def Constant(self, node: ast.Constant) -> Value:
        if isinstance(node.value, complex | bytes):
            raise UnsupportedError(f"{type(node.value).__name__} values are not supported")
        return known(node.value)

    def Name(self, node: ast.Name) -> Value:
        name, function, b = node.id, self.function, self.b
        if name in self.variables.values or name in self.source.local_names:
            return self.variables[name]
        if name in function.__code__.co_freevars:
            cell = (function.__closure__ or ())[function.__code__.co_freevars.index(name)]
            with contextlib.suppress(ValueError):
                value = cell.cell_contents
                if value is b.caller.world:
                    raise UnsupportedError(f"{name} is an outer variable; pass the world in")
                b.constants.append(("{owner}.cell_contents is {value}", cell, name, value))
                return instances.constant(b, value)
        elif name in (scope := function.__globals__):
            b.constants.append(("{owner}[{name!r}] is {value}", scope, name, scope[name]))
            return instances.constant(b, scope[name])
        elif hasattr(builtins, name):
            return known(getattr(builtins, name))
        raise UnsupportedError(f"{name} is not defined; define it before the system is added")

    def NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.variables[node.target.id] = value = self.value(node.value)
        return value

    def Tuple(self, node: ast.Tuple) -> Value:
        return tuple_of([self.value(each) for each in node.elts])

    def List(self, node: ast.List) -> Value:
        items = [self.value(each) for each in node.elts]
        classes = [
            isinstance(each.kind, Known) and isinstance(each.kind.value, type) for each in items
        ]
        if items and all(classes):
            return tuple_of(items)
        made = sequences.new_list(self.b)
        for item in items:
            sequences.append(self.b, made, item)
        return made

    def ListComp(self, node: ast.ListComp) -> Value:
        return self.listed(node)

    def Attribute(self, node: ast.Attribute) -> Value:
        owner = self.value(node.value)
        found = members.attribute(self.b, owner, node.attr, self.inline)
        return self.narrow(node, found) if isinstance(owner.kind, Instance) else found

    def Subscript(self, node: ast.Subscript) -> Value:
        owner = self.value(node.value)
        if isinstance(part := node.slice, ast.Slice):
            if part.step:
                raise UnsupportedError("a slice cannot have a step; loop over a range")
            ends = [self.value(end) if end else Value(NONE) for end in (part.lower, part.upper)]
            found = iterating.sliced(self.b, owner, *ends)
            return self.listed(found) if isinstance(found.kind, Walk) else found
        found = members.item(self.b, owner, self.value(part), self.inline)
        return self.narrow(node, found)

    # Operators

    def UnaryOp(self, node: ast.UnaryOp) -> Value:
        b, value = self.b, self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return operators.boolean(b.negate(operators.truth(b, value)))
        if isinstance(value.kind, Known):
            return arithmetic.folded(b, OPERATORS[type(node.op)], value)
        return arithmetic.unary(b, OPERATORS[type(node.op)], value)

    def BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node, self.value(node.left), self.value(node.right))

    def operate(self, node: ast.BinOp | ast.AugAssign, left: Value, right: Value) -> Value:
        function = OPERATORS[type(node.op)]
        if isinstance(left.kind, Known) and isinstance(right.kind, Known):
            return arithmetic.folded(self.b, function, left, right)
        if any(isinstance(side.kind, Array) for side in (left, right)):
            raise UnsupportedError("arithmetic takes numbers, not arrays; write a loop")
        if any(isinstance(side.kind, List) or sequences.is_tuple(side) for side in (left, right)):
            raise UnsupportedError(
                "lists and tuples cannot be joined or repeated; use append, or a comprehension"
            )
        if any(widened(side.kind) == symbols.TEXT for side in (left, right)):
            raise UnsupportedError(NO_NEW_TEXT)
        if isinstance(node, ast.AugAssign):
            # Only for the wording of the error.
            in_place = getattr(operator, f"i{function.__name__.rstrip('_')}")
            left, right = [self.b.present(side, in_place, left, right) for side in (left, right)]
        result = arithmetic.binary(self.b, function, left, right)
        if function is operator.pow or (function in _GROWING and result.kind != FLOAT):
            self.narrow(node, result)
        return result

    def Compare(self, node: ast.Compare) -> Value:
        if len(node.ops) == 1:
            left, right = self.value(node.left), self._compared(node.ops[0], node.comparators[0])
            return operators.boolean(self.compare(node.ops[0], left, right))
        yes, no = self.branch(node)
        return self.either([(yes, lambda: known(True)), (no, lambda: known(False))])

    def _compared(self, op: ast.cmpop, node: ast.expr) -> Value:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(node, ast.List):
            return tuple_of([self.value(each) for each in node.elts])
        return self.value(node)

    def compare(self, op: ast.cmpop, left: Value, right: Value) -> str:
        b = self.b
        if isinstance(op, ast.In | ast.NotIn):
            test = operators.truth(b, self._contains(right, left))
        elif isinstance(op, ast.Eq | ast.NotEq | ast.Is | ast.IsNot):
            test = operators.equal(b, OPERATORS[type(op)], left, right)
        else:
            test = operators.ordered(b, OPERATORS[type(op)], left, right)
        return b.negate(test) if isinstance(op, ast.NotIn | ast.NotEq | ast.IsNot) else test

    def _contains(self, owner: Value, wanted: Value) -> Value:
        b = self.b
        owner = b.present(owner, operator.contains, owner, wanted)
        if found := members.contains(b, owner, wanted, self.inline):
            return found
        if sequences.is_tuple(owner):
            misses = [
                b.negate(operators.equal(b, operator.eq, wanted, each)) for each in items_of(owner)
            ]
            return operators.boolean(b.negate(b.all_of("true", *misses)))
        return self.found(owner, lambda item: operators.equal(b, operator.eq, wanted, item))

    # Choices

    def branch(self, node: ast.expr) -> Ways:
        """The ways on if a condition holds, and if it does not."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.branch(node.operand)[::-1]
        if isinstance(node, ast.BoolOp):
            order = 1 if isinstance(node.op, ast.And) else -1
            steps = [functools.partial(self.branch, part) for part in node.values]
            return self._while_all_hold(steps, order)
        with self.at(node):
            if not isinstance(node, ast.Compare) or len(node.ops) == 1:
                return self.variables.fork(operators.truth(self.b, self.value(node)))
            values = [self.value(node.left)]

            def compare(op: ast.cmpop, following: ast.expr) -> Ways:
                values.append(self._compared(op, following))
                return self.variables.fork(self.compare(op, *values[-2:]))

            pairs = zip(node.ops, node.comparators, strict=True)
            return self._while_all_hold([functools.partial(compare, *pair) for pair in pairs], 1)

    def _while_all_hold(self, steps: Sequence[Callable[[], Ways]], order: int) -> Ways:
        """Take each step while the last held, as `and` does. Order -1 makes it `or`."""
        going, stopped = [self.variables.here()], list[Edge]()
        for step in steps:
            try:
                self.variables.join(going)
                going, failed = step()[::order]
            except DeadEndError:
                going, failed = [], []
            stopped += failed
        return (going, stopped) if order == 1 else (stopped, going)

    def either(self, ways: list[tuple[list[Edge], Callable[[], Value]]]) -> Value:
        """Go on from whichever way is taken, with the value that it makes."""
        variables, name, edges = self.variables, self.temporary("the result"), []
        for start, make in ways:
            edges += variables.follow(start, lambda: variables.__setitem__(name, make()))  # noqa: B023
        variables.join(edges)
        return self.take(name)

    def take(self, name: str) -> Value:
        """A temporary variable's value, after which it is gone."""
        try:
            return self.variables[name]
        except UnsupportedError as error:
            cause = str(error).replace(name, name.rpartition(" ")[0]).partition(";")[0]
            raise UnsupportedError(cause) from None
        finally:
            self.variables.values.pop(name, None)

    def IfExp(self, node: ast.IfExp) -> Value:
        yes, no = self.branch(node.test)
        return self.either(
            [(yes, lambda: self.value(node.body)), (no, lambda: self.value(node.orelse))]
        )

    def BoolOp(self, node: ast.BoolOp, start: int = 0) -> Value:
        first = self.value(node.values[start])
        if start == len(node.values) - 1:
            return first
        yes, no = self.variables.fork(operators.truth(self.b, first))
        if isinstance(node.op, ast.And):
            return self.either([(no, lambda: first), (yes, lambda: self.BoolOp(node, start + 1))])
        present = lambda: self.b.present(first, bool)  # noqa: E731
        return self.either([(yes, present), (no, lambda: self.BoolOp(node, start + 1))])

    # Loops inside expressions

    def walk(self, value: Value) -> Walk:
        if value.kind == WORLD:
            value = entities.everyone(self.b)
        elif isinstance(value.kind, Instance):
            raise UnsupportedError(f"a loop cannot go over {value.kind}; {instances.USE_AN_ARRAY}")
        return iterating.walk(self.b, value)

    def walk_for(self, loop: ast.For | ast.comprehension, value: Value) -> Walk:
        if (walk := self.walk(value)).of_array:
            self.source.narrowed.add(loop)
        return foresight.reading_ahead(self.b, walk, self.inline) if walk.shuffled else walk

    def bind(self, target: ast.expr, value: Value) -> None:
        """Assign to a name, an attribute, an item, or several of them."""
        b = self.b
        with self.at(target):
            if isinstance(target, ast.Name):
                self.variables[target.id] = value
            elif isinstance(target, ast.Attribute):
                members.assign_attribute(
                    b, self.value(target.value), target.attr, value, self.inline
                )
            elif isinstance(target, ast.Subscript):
                if isinstance(target.slice, ast.Slice):
                    raise UnsupportedError("a slice cannot be assigned; write a loop")
                owner, key = self.value(target.value), self.value(target.slice)
                members.assign_item(b, owner, key, value, self.inline)
            else:
                assert isinstance(target, ast.Tuple | ast.List)
                for each, item in zip(
                    target.elts, self._unpacked(value, len(target.elts)), strict=True
                ):
                    self.bind(each, item)

    def _unpacked(self, value: Value, count: int) -> list[Value]:
        if isinstance(value.kind, Symbol):
            value = symbols.spelt_out(self.b, value)
        value = self.b.present(value, _unpack, value)
        if not sequences.is_tuple(value):
            raise UnsupportedError(f"only a tuple can be unpacked, not {value.kind}")
        if len(items := items_of(value)) != count:
            raise UnsupportedError(
                f"there are {len(items)} values here, and {count} names for them"
            )
        return items

    def each(
        self, source: ast.expr | Value, body: Callable[[Value], object], *changed: str
    ) -> None:
        """Do something with each item of an iterable or a comprehension."""
        variables = self.variables
        if not isinstance(source, _COMPREHENSIONS):
            value = source if isinstance(source, Value) else self.value(source)
            variables.join(variables.each(self.walk(value), changed, body)[0])
            return
        own = set(assigned_in(clause.target for clause in source.generators))
        outer = {name: variables.values[name] for name in own & variables.values.keys()}
        names = [*changed, *assigned_in([source])]

        def nest(clauses: list[ast.comprehension]) -> None:
            if not clauses:
                body(self.value(source.elt))
                return

            def turn(item: Value) -> None:
                self.bind(clauses[0].target, item)
                for test in clauses[0].ifs:
                    yes, no = self.branch(test)
                    variables.loops[-1].continues += no
                    variables.join(yes)
                nest(clauses[1:])

            with self.at(clauses[0].iter):
                walk = self.walk_for(clauses[0], self.value(clauses[0].iter))
            with self.at(clauses[0].target):
                variables.join(variables.each(walk, names, turn)[0])

        nest(source.generators)
        variables.values = {n: v for n, v in variables.values.items() if n not in own} | outer

    def listed(self, source: ast.expr | Value) -> Value:
        made = sequences.new_list(self.b)
        self.each(source, lambda item: sequences.append(self.b, made, item))
        return made

    def found(self, source: ast.expr | Value, test: Callable[[Value], str]) -> Value:
        """Whether some item passes the test. The first that does ends the search."""
        variables, hits = self.variables, list[Edge]()
        before = dict(variables.values)
        set_inside = (
            set()
            if isinstance(source, Value)
            else {each.target.id for each in ast.walk(source) if isinstance(each, ast.NamedExpr)}
        )

        def look(item: Value) -> None:
            yes, no = variables.fork(test(item))
            for block, values in yes:
                hits.append(
                    Edge(block, before | {n: values[n] for n in set_inside & values.keys()})
                )
            variables.join(no)

        ended = variables.follow([variables.here()], lambda: self.each(source, look))
        return self.either([(hits, lambda: known(True)), (ended, lambda: known(False))])

    def in_python(self, node: ast.AST, mode: str) -> tuple[Callable[..., Any], list[Value]]:
        """Some syntax as a Python function, and the variables that it must be given."""
        function = self.function
        names = sorted(
            {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            & (self.variables.values.keys() - set(assigned_in([node])))
        )
        values = [self.variables[name] for name in names]
        for name, value in zip(names, values, strict=True):
            if isinstance(value.kind, Walk | Method):
                raise UnsupportedError(f"{name} is {value.kind}, which cannot be shown")
        tree = ast.Expression(node) if mode == "eval" else ast.Module([node], [])  # type: ignore[arg-type, list-item]
        code = compile(tree, self.source.file, mode).replace(co_name=function.__name__)
        scope, cells = function.__globals__, function.__closure__ or ()
        free = dict(zip(function.__code__.co_freevars, cells, strict=True))

        def run(*given: object) -> None:
            outer = {name: cell.cell_contents for name, cell in free.items()}
            eval(code, {**scope, **outer, **dict(zip(names, given, strict=True))})

        return run, values


def _unpack(value: Any) -> None:
    _, _ = value
