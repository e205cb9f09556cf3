"""Sums and extremes of one row. Where the order of the work could show, NumPy does it."""

from typing import Any

import numpy as np

from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import operand
from ecs_game.core.compiler.builtins import numbers, scalars, sequences
from ecs_game.core.compiler.builtins.table import form
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import FLOAT, INT, Array, Numpy, Type, Value

_PAIRWISE = 8
"""From so many floats on, NumPy does not add them in order."""
_LONG = 2000
"""Its vector code gets through so many items sooner than a plain loop."""


def _is_a_row(kind: Type) -> bool:
    return isinstance(kind, Array) and kind.dimensions == 1 and kind.item.dtype not in ("u8", "f4")


def _item(b: Builder, row: Value, index: Operand) -> Value:
    return scalars.plain(b, sequences.item_at(b, row, index))


@form(np.ndarray.sum, np.sum, takes=(_is_a_row,))
def total(b: Builder, function: Any, row: Value, /) -> Value:
    kind, size = Numpy(np.zeros(0, row.type.item.dtype).sum().dtype.type), sequences.length(b, row)
    is_float = kind.scalar == FLOAT

    def turn(index: Operand, so_far: Operand) -> list[Operand]:
        item = _item(b, row, index)
        return [
            b.binary("fadd", so_far, item.only)
            if is_float
            else b.add(so_far, numbers.whole(b, item))
        ]

    is_short = b.compare("slt", size, _PAIRWISE if is_float else _LONG)
    b.charge(size)
    (found,) = b.count(b.select(is_short, size, 0), turn, 0.0 if is_float else 0)
    if is_float:
        b.guard(numbers.is_finite(b, found))
        # Whether a sum of -0.0 keeps its sign depends on NumPy's version.
        is_short = b.all_of(is_short, b.compare("une", found, 0.0)) if _KEEPS_SIGN else is_short
    made = b.usually(is_short, Value(kind.scalar, (found,)), _sum, row)
    return Value(kind, made.parts)


_KEEPS_SIGN = np.signbit(np.array([-0.0]).sum())


def _sum(row: Any) -> Any:
    found = row.sum()
    return found.view(np.int64) if found.dtype.kind == "u" else found


@form(np.ndarray.min, np.ndarray.max, np.min, np.max, takes=(_is_a_row,))
def extreme(b: Builder, function: Any, row: Value, /) -> Value | None:
    item, size, is_max = row.type.item, sequences.length(b, row), function.__name__ == "max"
    if item.scalar not in (INT, FLOAT):
        return None

    def turn(index: Operand, best: Operand, is_usual: Operand) -> list[Operand]:
        each = _item(b, row, index).only
        if item.scalar == INT:
            return [b.intrinsic("smax" if is_max else "smin", best, each), is_usual]
        # Which nan, or which zero, NumPy gives depends on the CPU.
        is_same = b.compare("eq", b.op("bitcast", "i64", each), b.op("bitcast", "i64", best))
        is_usual = b.all_of(is_usual, b.any_of(b.compare("one", each, best), is_same))
        return [b.select(b.compare("ogt" if is_max else "olt", each, best), each, best), is_usual]

    b.guard(b.compare("sgt", size, 0))
    b.charge(size)
    is_short, first = b.compare("slt", size, _LONG), _item(b, row, operand(0)).only
    found, is_usual = b.count(b.select(is_short, size, 0), turn, first, is_short, start=1)
    return Value(item, b.usually(is_usual, Value(item.scalar, (found,)), function, row).parts)
