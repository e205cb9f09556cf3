"""NumPy's functions of one or two floats, by NumPy's own inner loops.

Those may differ from the C library's in the last bit, so nothing else would do.
"""

from typing import Any

import numpy as np

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import STACK
from ecs_game.core.compiler.builtins import numbers, scalars
from ecs_game.core.compiler.builtins.table import either, form
from ecs_game.core.compiler.ir import Callee, Literal
from ecs_game.core.compiler.types import INT, Numpy, Value

_NAMES = "exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh"
_NUMBER = either(scalars.DOUBLE, lambda kind: kind in (INT, Numpy(np.int64)))


@form(*[getattr(np, name) for name in _NAMES.split()], np.arctan2, takes=(_NUMBER,))
def by_inner_loop(b: Builder, function: Any, *given: Value) -> Value | None:
    if len(given) != function.nin or not all(_NUMBER(each.type) for each in given):
        return None
    if not support.inner_loop_of(function.__name__):
        return None
    room = b.stack(support.APART * (len(given) + 1))
    places = [b.offset(room, support.APART * index) for index in range(len(given) + 1)]
    for each, place in zip(given, places, strict=False):
        b.guard(numbers.is_finite(b, number := numbers.real(b, scalars.plain(b, each))))
        b.store(number, STACK, place)
    count, strides = b.in_a_row([Literal("i64", 1)]), b.in_a_row([Literal("i64", 8)] * len(places))
    loop = Callee(f"ufunc.{function.__name__}", "void")
    b.call(loop, b.in_a_row(places), count, strides, Literal("ptr", 0))
    b.guard(numbers.is_finite(b, result := b.load("double", STACK, places[-1])))  # NumPy warns.
    return Value(Numpy(np.float64), (result,))
