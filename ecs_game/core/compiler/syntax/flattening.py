"""From a syntax tree to steps, in Python's order of evaluation."""

import ast
import contextlib
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from ecs_game.core.compiler import semantics
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.compiler.syntax import expansions, narrowing, scopes
from ecs_game.core.compiler.syntax.scopes import copied
from ecs_game.core.compiler.syntax.source import as_def, read
from ecs_game.core.compiler.syntax.steps import (
    Apply,
    Atom,
    Constant,
    Define,
    Flat,
    If,
    Island,
    Jump,
    Liveness,
    Load,
    Loop,
    Move,
    Next,
    Raise,
    Return,
    Step,
    Try,
    link,
)

_BINARY = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Mod: "mod",
    ast.FloorDiv: "floordiv",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.MatMult: "matmul",
}
_OPERATORS: dict[type, Any] = {
    **{node: getattr(operator, f"__{name}__") for node, name in _BINARY.items()},
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
}
_CONVERSIONS = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_NEED_A_FRAME = {"breakpoint", "eval", "exec", "globals", "locals", "super"}
_STATEMENTS = {
    **dict.fromkeys([ast.Try, ast.TryStar], "try with finally or except*"),
    **dict.fromkeys([ast.Import, ast.ImportFrom], "an import; import at the top of the file"),
    ast.With: "a with statement",
    ast.ClassDef: "a class definition; define it outside",
    ast.Delete: "del of a variable",
    ast.Match: "a pattern that takes a value apart; match values, or use if",
}


def flat_of(function: FunctionType, dialect: Dialect) -> Flat | str:
    """Its steps, or why it can only run as Python."""
    derived = read(function).derived
    if (dialect, "flat") not in derived:
        tree = narrowing.narrowed_tree(function, dialect)
        made = _obstacle(tree) if tree else "its source cannot be read"
        derived[dialect, "flat"] = made or _Flattener(copied(tree), dialect).flat
    found: Flat | str = derived[dialect, "flat"]
    return found


def outer_assignment(tree: ast.FunctionDef) -> ast.stmt | None:
    """A `global` or `nonlocal` by which it assigns to a variable from outside."""
    definitions = [each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef)]
    own: set[str] = set()
    for definition in definitions:
        bound = scopes.bound_by(*definition.body)
        for node in scopes.own_nodes(definition):
            if isinstance(node, ast.Global | ast.Nonlocal):
                if bound.intersection(node.names) - (
                    own if isinstance(node, ast.Nonlocal) else set()
                ):
                    return node
                bound -= set(node.names)
        own |= bound | set(scopes.parameters(definition))
    return None


def _obstacle(tree: ast.FunctionDef) -> str | None:
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in scopes.own_nodes(tree)):
        return "it is a generator"
    for node in ast.walk(tree):
        if isinstance(node, ast.Nonlocal | ast.Global):
            return f"it uses {type(node).__name__.lower()}; pass the value in and out"
        name = getattr(getattr(node, "func", None), "id", "")
        if name in _NEED_A_FRAME or (name in ("vars", "dir") and not node.args):  # type: ignore[attr-defined]
            return f"{name}() needs a frame of Python's"
    return None


def _name(name: str, context: type = ast.Load) -> ast.Name:
    return ast.Name(name, context())


def _rename(node: ast.AST, names: dict[str, str]) -> None:
    for each in ast.walk(node):
        for field in (
            ("id",) if isinstance(each, ast.Name) else ("arg",) * isinstance(each, ast.arg)
        ):
            setattr(each, field, names.get(getattr(each, field), getattr(each, field)))


def _unwrapped(node: Any) -> Any:
    """What a helper of the numeric exceptions was put around."""
    while isinstance(node, ast.Call) and len(node.args) == 1:
        if getattr(node.func, "id", "") not in narrowing.HELPERS:
            break
        node = node.args[0]
    return node


def _is_print(node: ast.expr) -> bool:
    return getattr(getattr(_unwrapped(node), "func", None), "id", "") == "print"


def _is_fixed_set(node: ast.expr) -> bool:
    return isinstance(node, ast.Set) and all(isinstance(each, ast.Constant) for each in node.elts)


class _Flattener:
    def __init__(self, tree: Any, dialect: Dialect) -> None:
        self._dialect, self._count = dialect, 0
        self._variables = {*scopes.parameters(tree), *scopes.bound_by(*tree.body)}
        self._steps: list[Step] = []
        self._loops: list[tuple[Loop, Loop, str | None]] = []
        """For each loop of the source: what `continue` and `break` mean, and its `else`'s flag."""
        self._closures: dict[str, frozenset[str]] = {}
        self._generators: dict[str, ast.GeneratorExp] = {}
        """Generator expressions that wait for their only use. The variable has their iterator."""
        self._uses = Counter(n.id for n in ast.walk(tree) if isinstance(n, ast.Name))
        self._has_walrus = any(isinstance(each, ast.NamedExpr) for each in ast.walk(tree))
        self._block(tree.body)
        self._steps.append(Return(tree.body[-1], Constant(None)))
        prints = [
            each for each in ast.walk(tree) if isinstance(each, ast.Expr) and _is_print(each.value)
        ]
        printing = frozenset(
            n for each in prints for n in range(each.lineno, (each.end_lineno or 0) + 1)
        )
        self.flat = Flat(tree, self._steps, frozenset(self._variables), self._closures, printing)
        link(self._steps)
        Liveness(self.flat)

    # Making steps

    def _fresh(self, name: str = "") -> str:
        self._count += 1
        self._variables.add(made := f".{name}{self._count}")
        return made

    def _apply(self, node: ast.AST, function: Any, *arguments: Atom) -> str:
        self._steps.append(Apply(node, target := self._fresh(), Constant(function), [*arguments]))
        return target

    def _move(self, node: ast.AST, target: str, source: Atom) -> str:
        self._steps.append(Move(node, target, source))
        return target

    @contextlib.contextmanager
    def _into(self, steps: list[Step]) -> Iterator[None]:
        outer, self._steps = self._steps, steps
        yield
        self._steps = outer

    def _if(self, node: ast.AST, test: Atom) -> If:
        self._steps.append(step := If(node, test, [], []))
        return step

    def _island(self, node: Any, reason: str, kind: type[Island] = Island) -> Any:
        ast.fix_missing_locations(node)
        binds = frozenset(scopes.bound_by(node))
        names = binds | scopes.mentioned_in(node) & self._variables
        step = kind(node, reason, names, binds, frozenset(scopes.captured_by(node) & names))
        if self._loops and any(isinstance(n, ast.Break | ast.Continue) for n in ast.walk(node)):
            step.loop, _, step.break_flag = self._loops[-1]
            step.names |= {step.break_flag} if step.break_flag else set()
        self._steps.append(step)
        return step

    def _in_python(self, node: ast.expr, reason: str, kind: type[Island] = Island) -> str:
        target = self._fresh()
        self._island(
            ast.copy_location(ast.Assign([_name(target, ast.Store)], node), node), reason, kind
        )
        return target

    # Statements

    def _block(self, statements: list[ast.stmt]) -> None:
        for index, node in enumerate(statements):
            if not self._postpone(node, statements[index + 1 :]):
                getattr(self, f"_do_{type(node).__name__}", self._do_other)(node)

    def _postpone(self, node: ast.stmt, later: list[ast.stmt]) -> bool:
        """For `items = (x for ...)`, when a later statement at this level is its only use."""
        if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.GeneratorExp)):
            return False
        name = getattr(node.targets[0], "id", "")
        if len(node.targets) > 1 or self._uses[name] != 2 or not self._can_inline(node.value):
            return False
        pending: list[ast.AST] = [each for each in later if not isinstance(each, ast.While)]
        for each in pending:
            is_call = isinstance(each, ast.Call) and self._expandable(each) is not None
            if is_call and getattr(each.args[0], "id", None) == name:  # type: ignore[attr-defined]
                self._move(node, name, self._iterator(node.value.generators[0].iter))
                self._generators[name] = node.value
                return True
            if isinstance(each, ast.If | ast.Assign | ast.Return | ast.Expr | ast.AugAssign):
                pending += filter(None, [getattr(each, "test", None), getattr(each, "value", None)])
            elif isinstance(each, ast.Compare | ast.NamedExpr | ast.BinOp | ast.UnaryOp) or (
                isinstance(each, ast.Call) and _unwrapped(each) is not each
            ):
                pending += ast.iter_child_nodes(each)
        return False

    def _do_other(self, node: ast.stmt) -> None:
        self._island(node, _STATEMENTS.get(type(node), "this statement"))

    def _do_Pass(self, node: ast.Pass) -> None:
        pass

    def _do_Expr(self, node: ast.Expr) -> None:
        self._move(node, self._fresh(), self._value(node.value))

    def _do_Return(self, node: ast.Return) -> None:
        value = self._value(node.value) if node.value else Constant(None)
        self._steps.append(Return(node, value))

    def _do_Raise(self, node: ast.Raise) -> None:
        self._island(node, "raise", Raise)

    def _do_Assert(self, node: ast.Assert) -> None:
        if __debug__:
            with self._into(self._if(node, self._test(node.test)).otherwise):
                failed = ast.Assert(ast.copy_location(ast.Constant(False), node.test), node.msg)
                self._island(ast.copy_location(failed, node), "assert", Raise)

    def _do_Assign(self, node: ast.Assign) -> None:
        if isinstance(node.value, ast.Lambda) and [type(t) for t in node.targets] == [ast.Name]:
            return self._define(node, node.targets[0].id, node.value)  # type: ignore[attr-defined]
        value = self._value(node.value)
        if len(node.targets) > 1:
            value = self._move(node, self._fresh(), value)
        for target in node.targets:
            self._assign(target, value)

    def _do_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._assign(node.target, self._value(node.value))

    def _do_AugAssign(self, node: ast.AugAssign) -> None:
        target, function = node.target, getattr(operator, f"__i{_BINARY[type(node.op)]}__")
        if isinstance(target, ast.Name):
            new = self._apply(node, function, self._value(target), self._value(node.value))
            self._move(node, target.id, new)
            return
        get, put, owner, key = self._place(target)
        old = self._apply(target, get, owner, key)
        self._apply(
            target, put, owner, key, self._apply(node, function, old, self._value(node.value))
        )

    def _do_Delete(self, node: ast.Delete) -> None:
        if not all(isinstance(each, ast.Subscript) for each in node.targets):
            return self._do_other(node)
        for target in node.targets:
            self._apply(target, operator.delitem, *self._place(target)[2:])

    def _do_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._define(node, node.name, node)

    def _define(self, statement: ast.stmt, target: str, definition: Any) -> None:
        given, tree = definition.args, as_def(copied(definition))
        is_plain = not (getattr(definition, "decorator_list", ()) or _obstacle(tree) or given.kwarg)
        defaults = filter(None, [*given.defaults, *given.kw_defaults])
        if not (is_plain and all(isinstance(each, ast.Constant) for each in defaults)):
            self._island(statement, "this nested function; define it outside")
            return
        step = self._island(statement, "a nested function that Python gets hold of", Define)
        step.target, step.definition = target, definition
        step.flat = _Flattener(tree, self._dialect).flat
        self._closures[target] = self._closures.get(target, frozenset()) | step.captures

    def _do_If(self, node: ast.If) -> None:
        step = self._if(node, self._test(node.test))
        for steps, statements in (step.then, node.body), (step.otherwise, node.orelse):
            with self._into(steps):
                self._block(statements)

    def _do_While(self, node: ast.While) -> None:
        def repeat(body: Callable[[Loop, Loop], None]) -> None:
            self._steps.append(loop := Loop(node, []))
            with self._into(loop.body):
                self._if(node, self._test(node.test)).otherwise.append(Jump(node, loop, True))
                body(loop, loop)

        self._loop(node, repeat)

    def _do_For(self, node: Any) -> None:
        def repeat(body: Callable[[Loop, Loop], None]) -> None:
            def turn(item: Atom, inner: Loop, outer: Loop) -> None:
                self._assign(node.target, item)
                body(inner, outer)

            if fused := getattr(node, "fused", None):
                self._nest(
                    fused[0], fused[1], lambda made, *loops: turn(self._value(made.elt), *loops)
                )
            else:
                with self._each(node, self._iterator(node.iter)) as (item, loop):
                    turn(item, loop, loop)

        self._loop(node, repeat)

    def _loop(self, node: Any, repeat: Callable[[Callable[[Loop, Loop], None]], None]) -> None:
        flag = self._move(node, self._fresh("broke"), Constant(False)) if node.orelse else None

        def body(inner: Loop, outer: Loop) -> None:
            self._loops.append((inner, outer, flag))
            self._block(node.body)
            self._loops.pop()

        repeat(body)
        if flag:
            with self._into(self._if(node, flag).otherwise):
                self._block(node.orelse)

    @contextlib.contextmanager
    def _each(self, node: ast.AST, iterator: str) -> Iterator[tuple[str, Loop]]:
        self._steps.append(loop := Loop(node, []))
        with self._into(loop.body):
            self._steps.append(Next(node, item := self._fresh(), iterator, loop))
            yield item, loop

    def _iterator(self, node: ast.expr) -> str:
        return self._apply(node, iter, self._argument(node))

    def _do_Break(self, node: ast.Break) -> None:
        _, loop, flag = self._loops[-1]
        if flag:
            self._move(node, flag, Constant(True))
        self._steps.append(Jump(node, loop, True))

    def _do_Continue(self, node: ast.Continue) -> None:
        self._steps.append(Jump(node, self._loops[-1][0], False))

    def _do_Try(self, node: ast.Try) -> None:
        if node.finalbody:
            return self._do_other(node)
        step = self._island(node, "a try whose handler is in use; test first", Try)
        for steps, statements in (step.body, node.body), (step.otherwise, node.orelse):
            with self._into(steps):
                self._block(statements)

    def _do_Match(self, node: ast.Match) -> None:
        plain = (ast.MatchValue, ast.MatchSingleton, ast.MatchOr, ast.MatchAs)
        patterns = [each for case in node.cases for each in ast.walk(case.pattern)]
        if any(isinstance(each, ast.pattern) and not isinstance(each, plain) for each in patterns):
            return self._do_other(node)
        subject, outer = self._move(node, self._fresh(), self._value(node.subject)), self._steps
        for case in node.cases:
            matched = self._move(case.pattern, self._fresh(), self._matches(case.pattern, subject))
            with self._into(self._if(case.pattern, matched).then):
                for name in sorted(scopes.bound_by(case.pattern)):
                    self._move(case.pattern, name, subject)
                if case.guard:
                    self._move(case.guard, matched, self._test(case.guard))
            step = self._if(case.pattern, matched)
            with self._into(step.then):
                self._block(case.body)
            self._steps = step.otherwise
        self._steps = outer

    def _matches(self, node: Any, subject: str) -> Atom:
        if isinstance(node, ast.MatchAs):
            return self._matches(node.pattern, subject) if node.pattern else Constant(True)
        if isinstance(node, ast.MatchSingleton):
            return self._apply(node, operator.is_, subject, Constant(node.value))
        if isinstance(node, ast.MatchOr):
            return self._first(node, node.patterns, True, lambda each: self._matches(each, subject))
        return self._truth(node, self._apply(node, operator.eq, subject, self._value(node.value)))

    def _assign(self, node: Any, value: Atom) -> None:
        if isinstance(node, ast.Name):
            self._move(node, node.id, value)
        elif isinstance(node, ast.Starred):
            self._assign(node.value, value)
        elif isinstance(node, ast.Tuple | ast.List):
            star = next((n for n, e in enumerate(node.elts) if isinstance(e, ast.Starred)), None)
            counts = Constant(len(node.elts)), Constant(star)
            items = self._apply(node, semantics.unpack, value, *counts)
            for index, target in enumerate(node.elts):
                self._assign(target, self._apply(node, operator.getitem, items, Constant(index)))
        else:
            _, put, owner, key = self._place(node)
            self._apply(node, put, owner, key, value)

    def _place(self, node: Any) -> tuple[Any, Any, Atom, Atom]:
        owner = self._value(node.value)
        if isinstance(node, ast.Attribute):
            return getattr, setattr, owner, Constant(node.attr)
        return operator.getitem, operator.setitem, owner, self._value(node.slice)

    # Tests

    def _truth(self, node: ast.AST, value: Atom) -> str:
        return self._apply(node, operator.truth, value)

    def _test(self, node: ast.expr) -> Atom:
        """A bool, with each operand's truth asked for once."""
        if isinstance(node, ast.BoolOp):
            return self._first(node, node.values, isinstance(node.op, ast.Or), self._test)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self._apply(node, operator.not_, self._test(node.operand))
        return self._truth(node, self._value(node))

    def _first(
        self, node: ast.AST, parts: list[Any], wanted: bool, work_out: Callable[[Any], Atom]
    ) -> str:
        """The first result whose truth is the one wanted, or else the last."""
        result, outer = self._fresh(), self._steps
        for part in parts:
            self._move(node, result, work_out(part))
            if part is not parts[-1]:
                step = self._if(node, self._truth(node, result))
                self._steps = step.otherwise if wanted else step.then
        self._steps = outer
        return result

    # Expressions

    def _value(self, node: ast.expr) -> Atom:
        if work_out := getattr(self, f"_of_{type(node).__name__}", None):
            atom: Atom = work_out(node)
            return atom
        return self._in_python(node, "this expression")

    def _argument(self, node: ast.expr) -> Atom:
        if isinstance(node, ast.List):
            return self._display(node, semantics.make_argument_list, node.elts)
        return self._value(node)

    def _of_Constant(self, node: ast.Constant) -> Atom:
        return Constant(node.value)

    def _of_Name(self, node: ast.Name) -> Atom:
        if node.id in self._variables:
            # `x + (x := 1)` reads the old one.
            return self._move(node, self._fresh(), node.id) if self._has_walrus else node.id
        if node.id in narrowing.HELPERS:
            return Constant(narrowing.HELPERS[node.id])
        self._steps.append(Load(node, target := self._fresh(), node.id))
        return target

    def _of_NamedExpr(self, node: ast.NamedExpr) -> Atom:
        self._assign(node.target, value := self._value(node.value))
        return value

    def _of_Attribute(self, node: ast.Attribute | ast.Subscript) -> Atom:
        get, _, owner, key = self._place(node)
        return self._apply(node, get, owner, key)

    _of_Subscript = _of_Attribute

    def _of_Slice(self, node: ast.Slice) -> Atom:
        ends = node.lower, node.upper, node.step
        return self._apply(node, slice, *[self._value(e) if e else Constant(None) for e in ends])

    def _of_BinOp(self, node: ast.BinOp) -> Atom:
        left, right = self._value(node.left), self._value(node.right)
        return self._apply(node, _OPERATORS[type(node.op)], left, right)

    def _of_UnaryOp(self, node: ast.UnaryOp) -> Atom:
        if isinstance(node.op, ast.Not):
            return self._test(node)
        return self._apply(node, _OPERATORS[type(node.op)], self._value(node.operand))

    def _of_BoolOp(self, node: ast.BoolOp) -> Atom:
        return self._first(node, node.values, isinstance(node.op, ast.Or), self._value)

    def _of_Compare(self, node: ast.Compare) -> Atom:
        left = self._value(node.left)

        def compare(pair: tuple[ast.cmpop, ast.expr]) -> Atom:
            nonlocal left
            sign, earlier = pair[0], left
            if isinstance(sign, ast.In | ast.NotIn):
                if len(node.ops) > 1:
                    left = self._value(pair[1])
                elif _is_fixed_set(pair[1]):
                    left = Constant(frozenset(ast.literal_eval(pair[1])))
                else:
                    left = self._argument(pair[1])
                result = self._truth(node, self._apply(node, operator.contains, left, earlier))
            else:
                left = self._value(pair[1])
                result = self._apply(node, _OPERATORS.get(type(sign), operator.is_), earlier, left)
            is_negated = isinstance(sign, ast.NotIn | ast.IsNot)
            return self._apply(node, operator.not_, result) if is_negated else result

        return self._first(node, list(zip(node.ops, node.comparators, strict=True)), False, compare)

    def _of_IfExp(self, node: ast.IfExp) -> Atom:
        result, step = self._fresh(), self._if(node, self._test(node.test))
        for steps, way in (step.then, node.body), (step.otherwise, node.orelse):
            with self._into(steps):
                self._move(node, result, self._value(way))
        return result

    def _display(self, node: ast.expr, make: Any, items: list[Any]) -> Atom:
        return self._call(node, Constant(make), items, [], self._value)

    def _of_Tuple(self, node: ast.Tuple) -> Atom:
        return self._display(node, semantics.make_tuple, node.elts)

    def _of_List(self, node: ast.List) -> Atom:
        return self._display(node, semantics.make_list, node.elts)

    def _of_Set(self, node: ast.Set) -> Atom:
        if len(node.elts) > 2 and _is_fixed_set(node):
            # CPython copies such a set from a frozen one, which can change the order of its items.
            return self._apply(node, set, Constant(frozenset(ast.literal_eval(node))))
        return self._display(node, semantics.make_set, node.elts)

    def _of_Dict(self, node: ast.Dict) -> Atom:
        if None in node.keys:
            return self._in_python(node, "** in a dict")
        items = [each for pair in zip(node.keys, node.values, strict=True) for each in pair]
        return self._display(node, semantics.make_dict, items)

    def _of_JoinedStr(self, node: ast.JoinedStr) -> Atom:
        pieces = list(map(self._value, node.values))
        return pieces[0] if len(pieces) == 1 else self._apply(node, semantics.join_text, *pieces)

    def _of_FormattedValue(self, node: ast.FormattedValue) -> Atom:
        value = self._value(node.value)
        form = self._value(node.format_spec) if node.format_spec else Constant("")
        if node.conversion in _CONVERSIONS:
            value = self._apply(node, _CONVERSIONS[node.conversion], value)
        return self._apply(node, format, value, form)

    def _of_Lambda(self, node: ast.Lambda) -> Atom:
        target = self._fresh()
        self._define(
            ast.copy_location(ast.Assign([_name(target, ast.Store)], node), node), target, node
        )
        return target

    def _of_GeneratorExp(self, node: ast.GeneratorExp) -> Atom:
        return self._in_python(node, "a generator that is kept or passed on; make a list")

    # Calls

    def _of_Call(self, node: ast.Call) -> Atom:
        if any(each.arg is None for each in node.keywords):
            return self._in_python(node, "** in a call; name each argument")
        function = self._value(node.func)
        if (given := self._expandable(node)) is not None:
            return self._expand(node, function, given)
        return self._call(node, function, node.args, node.keywords, self._argument)

    def _call(
        self,
        node: ast.AST,
        function: Atom,
        given: list[Any],
        named: list[Any],
        work_out: Callable[[Any], Atom],
    ) -> str:
        arguments, starred = list[Atom](), list[int]()
        for index, each in enumerate(given):
            if isinstance(each, ast.Starred):
                starred.append(index)
                arguments.append(self._apply(each, semantics.spread, self._argument(each.value)))
            else:
                arguments.append(work_out(each))
        arguments += [work_out(each.value) for each in named]
        keywords, target = tuple(each.arg for each in named), self._fresh()
        self._steps.append(Apply(node, target, function, arguments, keywords, tuple(starred)))
        return target

    def _expandable(self, node: ast.Call) -> list[str] | None:
        name = getattr(_unwrapped(node.func), "id", "")
        given = None if name in self._variables else expansions.parameters_of(name, node)
        return None if any(each.arg is None for each in node.keywords) else given

    def _expand(self, node: ast.Call, function: Atom, given: list[str]) -> Atom:
        """Both ways: the loop that a built-in function comes to, and the call itself."""
        name, first = _unwrapped(node.func).id, node.args[0]
        generator = self._generators.pop(getattr(first, "id", ""), None)
        if generator:
            items = self._value(first)
        elif isinstance(first, ast.GeneratorExp) and self._can_inline(first):
            generator, items = first, self._iterator(first.generators[0].iter)
        else:
            items = self._argument(first)
        others = [self._value(each) for each in (*node.args[1:], *(k.value for k in node.keywords))]
        asked = Constant(" ".join([name, *given])), Constant(None) if generator else items
        step = self._if(node, self._apply(node, semantics.is_expanded, function, *asked))
        result = self._fresh()
        with self._into(step.then):
            atoms = {"function": function, "ITEMS": items} | dict(zip(given, others, strict=True))
            self._move(node, result, self._run_expansion(node, name, given, atoms, generator))
        with self._into(step.otherwise):
            if generator:
                lazy = copied(generator)
                lazy.generators[0].iter = _name(str(items))
                items = self._of_GeneratorExp(lazy)
            keywords = tuple(each.arg or "" for each in node.keywords)
            self._steps.append(Apply(node, result, function, [items, *others], keywords))
        return result

    def _run_expansion(
        self, node: ast.Call, name: str, given: list[str], atoms: dict[str, Atom], generator: Any
    ) -> str:
        statements = expansions.expansion(name, given, self._dialect is not Dialect.PYTHON)
        names = {each: self._fresh(each) for each in sorted(scopes.bound_by(*statements))}
        used = set().union(*map(scopes.mentioned_in, statements))
        for each, atom in (atoms | {k: Constant(v) for k, v in expansions.HELPERS.items()}).items():
            if each in used:
                is_named = isinstance(atom, str)
                names[each] = str(atom) if is_named else self._move(node, self._fresh(), atom)
        for statement in statements:
            if generator and getattr(getattr(statement, "iter", None), "id", "") == "ITEMS":
                statement.fused = generator, atoms["ITEMS"]  # type: ignore[attr-defined]
            _rename(statement, names)
            for inner in ast.walk(statement):
                ast.copy_location(inner, node)
        has_walrus, self._has_walrus = self._has_walrus, self._has_walrus and bool(generator)
        self._block(statements)
        self._has_walrus = has_walrus
        return names["result"]

    # Comprehensions

    def _can_inline(self, node: Any) -> bool:
        """Not if a closure could outlive a turn: each run must then have variables of its own."""
        fleeting = {
            id(each.value)
            for each in ast.walk(node)
            if getattr(each, "arg", "") == "key" and isinstance(each, ast.keyword)
        }
        fleeting |= {
            id(each.args[0]) for each in ast.walk(node) if isinstance(each, ast.Call) and each.args
        }
        made = [e for e in ast.walk(node) if isinstance(e, ast.Lambda | ast.GeneratorExp)]
        is_async = any(each.is_async for each in node.generators)
        return not is_async and all(each is node or id(each) in fleeting for each in made)

    def _nest(self, node: Any, iterator: str, body: Callable[[Any, Loop, Loop], None]) -> None:
        """The loops of a comprehension. `body` gets a copy whose variables have been renamed."""
        node = copied(node)
        own = scopes.bound_by(*(each.target for each in node.generators))
        _rename(node, {name: self._fresh(name) for name in sorted(own)})
        with contextlib.ExitStack() as nested:
            loops = []
            for index, clause in enumerate(node.generators):
                source = self._iterator(clause.iter) if index else iterator
                item, loop = nested.enter_context(self._each(node, source))
                loops.append(loop)
                self._assign(clause.target, item)
                for test in clause.ifs:
                    nested.enter_context(self._into(self._if(test, self._test(test)).then))
            body(node, loops[-1], loops[0])

    def _collect(self, node: Any, make: Any, add: Any, *parts: str) -> Atom:
        if not self._can_inline(node):
            return self._in_python(node, "a comprehension that makes closures")
        iterator, result = self._iterator(node.generators[0].iter), self._apply(node, make)

        def body(made: Any, *_: Loop) -> None:
            self._apply(node, add, result, *[self._value(getattr(made, each)) for each in parts])

        self._nest(node, iterator, body)
        return result

    def _of_ListComp(self, node: ast.ListComp) -> Atom:
        return self._collect(node, semantics.make_list, list.append, "elt")

    def _of_SetComp(self, node: ast.SetComp) -> Atom:
        return self._collect(node, semantics.make_set, set.add, "elt")

    def _of_DictComp(self, node: ast.DictComp) -> Atom:
        return self._collect(node, semantics.make_dict, operator.setitem, "key", "value")
