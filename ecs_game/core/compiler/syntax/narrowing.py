"""Writing the numeric exceptions into a `@compiled` function's syntax tree. Its lines stay.

The result is run as Python, and is also what is compiled, so the two cannot differ.
"""

import ast
import copy
import weakref
from types import CellType, CodeType, FunctionType
from typing import Any

from ecs_game.core.compiler import semantics
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.compiler.syntax import scopes
from ecs_game.core.compiler.syntax.scopes import copied
from ecs_game.core.compiler.syntax.source import compile_like, nested_code, read

HELPERS: dict[str, Any] = {
    f"_{each.__name__}_": each
    for each in (
        semantics.narrow,
        semantics.narrow_signed,
        semantics.narrow_unless_bool,
        semantics.narrow_builtin,
        semantics.fit,
        semantics.real_power,
        semantics.real_power_in_place,
        semantics.ieee_divide,
        semantics.ieee_divide_in_place,
    )
} | {"_turns_": semantics.TURNS}
"""The names that the rewritten function uses."""
DIALECTS: dict[int, Dialect] = {}
"""By the address of each code object that is a part of a compiled function. Helpers inherit it."""

_GROWING = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.LShift, ast.Pow)
_BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor)
_MAKE_INTS = {"abs", "ceil", "comb", "factorial", "floor", "int", "isqrt", "lcm", "perm", "pow"}
_MAKE_INTS |= {"prod", "round", "trunc"}
_CALL_WEIGHT = 10
"""A call is taken for as much work as so many other nodes of syntax."""


def narrowed_tree(function: FunctionType, dialect: Dialect) -> ast.FunctionDef | None:
    source = read(function)
    if source.tree is None or dialect is Dialect.PYTHON:
        return source.tree
    if (dialect, "tree") not in source.derived:
        tree = copied(source.tree)
        _Narrowing(tree, dialect).generic_visit(tree)
        source.derived[dialect, "tree"] = ast.fix_missing_locations(tree)
    found: ast.FunctionDef = source.derived[dialect, "tree"]
    return found


def narrowed_function(function: FunctionType, dialect: Dialect) -> FunctionType:
    """The function as it runs in the Python phase. It counts its loops' work in `TURNS`."""
    source, code = read(function), function.__code__
    if (dialect, "code") not in source.derived:
        tree: Any = copied(narrowed_tree(function, dialect))
        _count_turns(tree)
        source.derived[dialect, "code"] = code_of(tree, code, code.co_freevars, dialect)
    return function_of(source.derived[dialect, "code"], function, {}, with_defaults=True)


def code_of(
    tree: ast.FunctionDef, like: CodeType, free: Any, dialect: Dialect, name: str = ""
) -> CodeType:
    """Compile a definition that has these free variables, under the name of another code."""
    # Inside another function, so that what it has from a closure stays so.
    outer: Any = ast.parse("def outer(): pass").body[0]
    outer.args.args = [ast.arg(each) for each in dict.fromkeys([*HELPERS, *free])]
    inner = copy.copy(tree)
    inner.name, outer.body = "<compiled>", [inner]
    made = next(c for c in nested_code(compile_like(like, [outer])) if c.co_name == inner.name)
    qualified = f"{like.co_qualname}.<locals>.{name}" if name else like.co_qualname
    made = _renamed(made, made.co_qualname, qualified).replace(co_name=name or like.co_name)
    return in_dialect(made, dialect)


def in_dialect(code: CodeType, dialect: Dialect) -> CodeType:
    for each in (code, *nested_code(code)) if dialect is not Dialect.PYTHON else ():
        DIALECTS[id(each)] = dialect
        weakref.finalize(each, DIALECTS.pop, id(each), None).atexit = False
    return code


def function_of(
    code: CodeType, like: FunctionType, cells: dict[str, CellType], with_defaults: bool = False
) -> FunctionType:
    own = dict(zip(like.__code__.co_freevars, like.__closure__ or (), strict=True)) | cells
    closure = [own[name] if name in own else CellType(HELPERS[name]) for name in code.co_freevars]
    made = FunctionType(code, like.__globals__, None, None, tuple(closure))
    if with_defaults:
        made.__defaults__, made.__kwdefaults__ = like.__defaults__, like.__kwdefaults__
    return made


def weight_of(*nodes: ast.AST) -> int:
    every = (each for node in nodes for each in ast.walk(node))
    return sum(_CALL_WEIGHT if _is_users_call(each) else 1 for each in every)


def _is_users_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") not in HELPERS


def _renamed(code: CodeType, old: str, new: str) -> CodeType:
    constants = [_renamed(c, old, new) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.replace(co_qualname=code.co_qualname.replace(old, new), co_consts=tuple(constants))


def _count_turns(tree: ast.FunctionDef) -> None:
    for loop in [each for each in ast.walk(tree) if isinstance(each, ast.For | ast.While)]:
        count = ast.parse(f"_turns_[0] += {weight_of(*loop.body)}").body[0]
        for node in ast.walk(count):
            ast.copy_location(node, loop.body[0])
        loop.body.insert(0, count)


def _call(helper: Any, *arguments: ast.expr) -> ast.expr:
    call = ast.Call(ast.Name(f"_{helper.__name__}_", ast.Load()), list(arguments), [])
    return ast.copy_location(call, arguments[0])


def _is_literal(node: ast.AST) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


class _Narrowing(ast.NodeTransformer):
    def __init__(self, tree: ast.FunctionDef, dialect: Dialect) -> None:
        self._of_arrays = dialect is Dialect.ARRAYS
        self._narrow = semantics.narrow_signed if self._of_arrays else semantics.narrow
        self._flags = {
            name
            for node in ast.walk(tree)
            if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert)
            for name in _flags_in(node.operand)
        }
        """The variables that `~` is applied to. They keep a NumPy bool, so that it means `not`."""
        assigned = {
            id(target)
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.NamedExpr)
            for target in getattr(node, "targets", None) or [node.target]  # type: ignore[union-attr]
        }
        assigned |= {id(node) for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        otherwise = {
            getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None)
            for node in ast.walk(tree)
            if id(node) not in assigned and not isinstance(getattr(node, "ctx", None), ast.Load)
        }
        self._narrow_already = scopes.bound_by(*tree.body) - otherwise - self._flags

    def _owner(self, node: ast.expr) -> ast.expr:
        """What is only looked into, or called, need not be a number of Python's."""
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            self._inside(node)
            return node
        visited: ast.expr = self.visit(node)
        return visited

    def _inside(self, node: ast.Name | ast.Attribute | ast.Subscript) -> None:
        if not isinstance(node, ast.Name):
            node.value = self._owner(node.value)
        if isinstance(node, ast.Subscript):
            node.slice = self.visit(node.slice)

    def _read(self, node: ast.Name | ast.Attribute | ast.Subscript) -> ast.expr:
        self._inside(node)
        if not isinstance(node.ctx, ast.Load) or getattr(node, "id", 0) in self._narrow_already:
            return node
        return _call(self._narrow, node)

    visit_Name = visit_Attribute = visit_Subscript = _read

    def _flag(self, node: ast.expr) -> ast.expr:
        """An operand of `~`, in which NumPy's bools stay."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, _BITWISE):
            node.left, node.right = self._flag(node.left), self._flag(node.right)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            node.operand = self._flag(node.operand)
        elif isinstance(node, ast.Compare):
            node.left, *node.comparators = map(self._owner, [node.left, *node.comparators])
        elif isinstance(node, ast.Call):
            self._arguments(node)
            if getattr(node.func, "id", getattr(node.func, "attr", "")) in _MAKE_INTS:
                return _call(semantics.fit, _call(self._narrow, node))
        elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
            self._inside(node)
        else:
            visited: ast.expr = self.visit(node)
            return visited
        return node if self._of_arrays else _call(semantics.narrow_unless_bool, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Invert):
            return _call(self._narrow, self._flag(node))
        self.generic_visit(node)
        is_exempt = isinstance(node.op, ast.Not) or _is_literal(node)
        return node if is_exempt else _call(semantics.fit, node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if _is_literal(node):
            return node
        self.generic_visit(node)
        made: ast.expr = node
        if isinstance(node.op, ast.Pow):
            made = ast.copy_location(_call(semantics.real_power, node.left, node.right), node)
        elif isinstance(node.op, ast.Div) and self._of_arrays:
            made = ast.copy_location(_call(semantics.ieee_divide, node.left, node.right), node)
        return _call(semantics.fit, made) if isinstance(node.op, _GROWING) else made

    def _arguments(self, node: ast.Call) -> None:
        node.func = self._owner(node.func)
        if getattr(node.func, "id", "") in ("sum", "pow"):
            node.func = _call(semantics.narrow_builtin, node.func)
        node.args = list(map(self.visit, node.args))
        node.keywords = list(map(self.visit, node.keywords))

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = getattr(node.func, "id", getattr(node.func, "attr", ""))
        self._arguments(node)
        made = _call(self._narrow, node)
        return _call(semantics.fit, made) if name in _MAKE_INTS else made

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        if isinstance(node.value, ast.Call):
            self._arguments(node.value)  # Nobody sees what it gives.
        else:
            self.generic_visit(node)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        if all(getattr(target, "id", None) in self._flags for target in node.targets):
            node.value = self._flag(node.value)
        else:
            self.generic_visit(node)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        node.target, node.value = self.visit(node.target), node.value and self.visit(node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        """`a[i] += x` as plain assignments, which still work out `a` and `i` once."""
        target, steps = node.target, list[ast.stmt]()

        def hold(name: str, value: ast.expr) -> ast.expr:
            steps.append(ast.Assign([ast.Name(name, ast.Store())], value))
            return ast.copy_location(ast.Name(name, ast.Load()), value)

        self._inside(target)
        if not isinstance(target, ast.Name):
            target.value = hold("_owner_", target.value)
        if isinstance(target, ast.Subscript):
            target.slice = hold("_key_", target.slice)
        old = copy.copy(target)
        old.ctx = ast.Load()
        new, operand = hold("_value_", _call(self._narrow, old)), self.visit(node.value)
        if isinstance(node.op, ast.Pow):
            new = _call(semantics.real_power_in_place, new, operand)
        elif isinstance(node.op, ast.Div) and self._of_arrays:
            new = _call(semantics.ieee_divide_in_place, new, operand)
        else:
            steps.append(ast.AugAssign(ast.Name("_value_", ast.Store()), node.op, operand))
        new = _call(semantics.fit, new) if isinstance(node.op, _GROWING) else new
        return [ast.copy_location(each, node) for each in (*steps, ast.Assign([target], new))]

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def _unchanged(self, node: ast.AST) -> ast.AST:
        return node

    visit_arg = visit_ClassDef = visit_TypeAlias = _unchanged


def _flags_in(node: ast.expr) -> list[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, _BITWISE):
        return _flags_in(node.left) + _flags_in(node.right)
    return [node.id] if isinstance(node, ast.Name) else []
