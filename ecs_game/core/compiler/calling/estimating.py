"""How much work a call without a world may be. It could be the only call that there is."""

import ast
import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.variants import Variant


class _Shape(NamedTuple):
    depth: float
    """Of loops within loops. It is infinite where nothing tells how long one goes on."""
    size: int
    """The largest count or array that the code itself names."""


_SHAPES: weakref.WeakKeyDictionary[Variant, _Shape] = weakref.WeakKeyDictionary()


def likely_work(variant: Variant, arguments: tuple[Any, ...]) -> float:
    """In nodes of syntax. It errs on the high side: a needless compilation costs little."""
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
