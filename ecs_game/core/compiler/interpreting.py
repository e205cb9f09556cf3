"""A `@compiled` function as Python, with the numbers that machine code would have.

Those are plain floats, and ints of 64 bits. So where Python could have a NumPy scalar, a complex
number or a larger int, the function is rewritten to pass it through `narrow`. Its lines stay.
"""

import ast
import copy
import weakref
from collections.abc import Callable, Iterable
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from ecs_game.core.compiler.reading import read

INLINED: set[int] = set()
"""The ids of the code that machine code may inline. Whatever that calls must run as Python too."""

_NARROW, _OWNER, _KEY = "_narrow_", "_owner_", "_key_"


def narrow(value: Any) -> Any:
    kind = type(value)
    if kind is int:
        if -0x8000000000000000 <= value <= 0x7FFFFFFFFFFFFFFF:
            return value
        raise OverflowError("a whole number in a compiled system must fit in 64 bits; use a float")
    if kind is float:
        return value
    if kind is tuple:
        return tuple(map(narrow, value))
    if kind is complex:
        raise ValueError("a negative number has no fractional power in a compiled system")
    return value.item() if isinstance(value, np.generic) else value


def take_note(code: CodeType) -> None:
    if id(code) not in INLINED:
        INLINED.add(id(code))
        weakref.finalize(code, INLINED.discard, id(code))
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                take_note(inner)


class Compiled:
    """What `@compiled` keeps about a function."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.python: Callable[..., Any] = function
        self.programs: list[Any] = []
        """One for each mix of kinds and constants that it has met, the latest first."""
        self.spent = 0.0
        """Seconds for which it has run as Python, in any world."""
        self.is_lowered = False
        """Whether it is known to be a system, or a part of one."""
        self._narrowed = 0

    def follow_lowering(self) -> None:
        """Have `python` narrow wherever lowering has found the need, from its next call on."""
        self.is_lowered = True
        if self._narrowed != (count := len(read(self.function).narrowed)):
            self._narrowed, self.python = count, self._rewrite_and_call

    def _rewrite_and_call(self, *arguments: Any, **named: Any) -> Any:
        self.python = _rewritten(self.function)
        return self.python(*arguments, **named)


def _rewritten(function: FunctionType) -> FunctionType:
    source, code = read(function), function.__code__
    copies: dict[int, Any] = {}
    tree = copy.deepcopy(source.tree, copies)
    tree = _Narrowing(copies[id(node)] for node in source.narrowed).visit(tree)
    tree.decorator_list = []
    # Inside another function, so that what it has from a closure stays so.
    outer: Any = ast.parse(f"def outer({', '.join([_NARROW, *code.co_freevars])}): pass")
    outer.body[0].body = [tree]
    made = compile(ast.fix_missing_locations(outer), source.file, "exec", dont_inherit=True)
    for name in ("outer", code.co_name):
        made = next(c for c in made.co_consts if getattr(c, "co_name", "") == name)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    cells[_NARROW] = CellType(narrow)
    for name in made.co_freevars:
        if name not in cells:
            cells[name] = CellType(function.__globals__.get(name))
    closure = tuple(cells[name] for name in made.co_freevars)
    take_note(made := made.replace(co_qualname=code.co_qualname))
    result = FunctionType(made, function.__globals__, None, function.__defaults__, closure)
    result.__kwdefaults__ = function.__kwdefaults__
    return result


class _Narrowing(ast.NodeTransformer):
    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self._nodes = set(nodes)

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        if node not in self._nodes:
            return node
        if isinstance(node, ast.AugAssign):
            return [ast.copy_location(each, node) for each in _spelt_out(node)]
        if isinstance(node, ast.For | ast.comprehension):
            each = ast.Call(ast.Constant(None), [_name(_NARROW), node.iter], [])
            each.func = ast.Attribute(_name(_NARROW), "each", ast.Load())
            node.iter = ast.copy_location(each, node.iter)
            return node
        return _narrowed(node)


narrow.each = map  # type: ignore[attr-defined]  # The function may have a `map` of its own.


def _spelt_out(node: ast.AugAssign) -> list[ast.stmt]:
    """`a[i] += x` as plain assignments, which still work out `a` and `i` once."""
    target, steps = node.target, list[ast.stmt]()
    if isinstance(target, ast.Name):
        return [node, ast.Assign([target], _narrowed(_name(target.id)))]
    steps.append(ast.Assign([ast.Name(_OWNER, ast.Store())], target.value))
    target.value = _name(_OWNER)
    if isinstance(target, ast.Subscript):
        steps.append(ast.Assign([ast.Name(_KEY, ast.Store())], target.slice))
        target.slice = _name(_KEY)
    old = copy.copy(target)
    old.ctx = ast.Load()
    return [*steps, ast.Assign([target], _narrowed(ast.BinOp(_narrowed(old), node.op, node.value)))]


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _narrowed(node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(_name(_NARROW), [node], []), node)
