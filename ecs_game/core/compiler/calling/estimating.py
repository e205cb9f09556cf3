"""How much work a call may be, and how much its compiling."""

import ast
import inspect
import math
import weakref
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.syntax.source import nested_code


class _Shape(NamedTuple):
    depth: float
    """Of loops within loops. It is infinite where nothing tells how long one goes on."""
    size: int
    """The largest count or array that the code itself names."""


_SHAPES: weakref.WeakKeyDictionary[Variant, _Shape] = weakref.WeakKeyDictionary()
_LENGTHS: weakref.WeakKeyDictionary[Variant, int] = weakref.WeakKeyDictionary()


def length_of(variant: Variant) -> int:
    """The bytes of bytecode in it and its helpers, which compiling takes its time over."""
    if variant not in _LENGTHS:
        named: list[Any] = [variant.function, *named_by(variant.function, through_compiled=True)]
        plain = [each.__wrapped__ if marks.is_compiled(each) else each for each in named]
        codes = [each.__code__ for each in plain if isinstance(each, FunctionType)]
        _LENGTHS[variant] = sum(len(each.co_code) for c in codes for each in (c, *nested_code(c)))
    return _LENGTHS[variant]


def named_by(function: Any, through_compiled: bool) -> list[Any]:
    """The functions and classes that a function names, or that its helpers do."""
    found: dict[int, Any] = {}
    pending: list[Any] = [function] if isinstance(function, FunctionType) else []
    for each in pending:
        plain = each.__wrapped__ if marks.is_compiled(each) else each
        codes = plain.__code__, *nested_code(plain.__code__)
        names = [name for code in codes for name in code.co_names]
        values: list[Any] = [plain.__globals__.get(name) for name in names]
        values += [
            vars(each).get(name) for each in values if inspect.ismodule(each) for name in names
        ]
        for value in values:
            if id(value) in found or not isinstance(value, FunctionType | type):
                continue
            found[id(value)] = value
            if marks.is_compiled(value):
                pending += [value] * through_compiled
            elif isinstance(value, FunctionType) and marks.is_worth_inlining(value, plain):
                pending.append(value)
    return list(found.values())


def likely_work(variant: Variant, arguments: tuple[Any, ...]) -> float:
    """Of a call without a world, which could be the only one. In nodes of syntax, and high."""
    sizes = list(map(_size_of, arguments))
    if marks.is_the_engines(variant.function):  # These go through their arrays about once.
        return sum(sizes) * variant.weight
    depth, size = _shape_of(variant)
    return math.pow(min(max(size, *sizes, 2), 2**32), min(depth, 30)) * variant.weight


def _size_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, int | np.integer):
        return abs(int(value))
    return max(len(value), *map(_size_of, value[:8]), 0) if type(value) in (list, tuple) else 0


def _shape_of(variant: Variant) -> _Shape:
    if variant not in _SHAPES:
        _SHAPES[variant] = _Shape(math.inf, 0)  # If it is met again on the way, it recurses.
        _SHAPES[variant] = _measure(variant.tree or ast.Pass(), variant.function.__globals__)
    return _SHAPES[variant]


def _measure(node: ast.AST, names: dict[str, Any]) -> _Shape:
    value: Any = None
    if isinstance(node, ast.Name | ast.Constant):
        value = names.get(node.id) if isinstance(node, ast.Name) else node.value
    if marks.is_compiled(value):
        return _shape_of(value.__compiled__.system)
    inner = [_measure(each, names) for each in ast.iter_child_nodes(node)]
    loops = isinstance(node, ast.For) + len(getattr(node, "generators", ()))
    depth = max((each.depth for each in inner), default=0) + loops
    size = max((each.size for each in inner), default=_size_of(value))
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        size = max(size, min(inner[0].size, 2**32) ** min(inner[2].size, 32))  # Such as `10**8`.
    return _Shape(math.inf if isinstance(node, ast.While) else depth, max(size, _size_of(value)))
