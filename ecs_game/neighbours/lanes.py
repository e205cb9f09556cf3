"""Eight candidates at a time, in vector instructions.

Numba turns the plain loop into a branch for each candidate, and a processor cannot predict which
is nearest: this is several times as fast. LLVM fits the vectors to whatever machine it is on.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ecs_game.neighbours.layout import LANES

NOBODY = 2**40
"""The row given when there is no candidate. It is after every real one."""

_DOUBLE, _INDEX = ir.DoubleType(), ir.IntType(32)
_VECTOR = ir.VectorType(_DOUBLE, LANES)


@intrinsic  # type: ignore[untyped-decorator]
def nearest_in_lanes(
    _: Any, xs: Any, ys: Any, rows: Any, starts: Any, x: Any, y: Any, me: Any
) -> Any:
    """The least (squared distance, row) among the eight points from each of a tuple of starts.

    The row `me` and points at nan are passed over. `rows` holds floats, since more processors can
    take their minimum in one step. The arrays must reach far enough: nothing is checked.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(argument: int, start: Any) -> Any:
            array = context.make_array(signature.args[argument])(
                context, builder, arguments[argument]
            )
            address = builder.bitcast(builder.gep(array.data, [start]), _VECTOR.as_pointer())
            return builder.load(address, align=8)

        own_x, own_y, own_row = (_spread(builder, value) for value in arguments[4:])
        squares, owners = [], []
        for index in range(len(signature.args[3])):
            start = builder.extract_value(arguments[3], index)
            dx, dy = builder.fsub(load(0, start), own_x), builder.fsub(load(1, start), own_y)
            squared = builder.fadd(builder.fmul(dx, dx), builder.fmul(dy, dy))
            owners.append(load(2, start))
            squares.append(_hide(builder, squared, builder.fcmp_ordered("==", owners[-1], own_row)))
        best = _least(builder, squares, float("inf"))
        tied = [
            _hide(builder, owner, builder.fcmp_unordered("!=", squared, _spread(builder, best)))
            for squared, owner in zip(squares, owners, strict=True)
        ]
        row = builder.fptosi(_least(builder, tied, float(NOBODY)), ir.IntType(64))
        return context.make_tuple(builder, signature.return_type, [best, row])

    real, whole = types.float64, types.UniTuple(types.int64, len(starts))
    return types.Tuple([real, types.int64])(xs, ys, rows, whole, real, real, real), generate


def _lanes(builder: Any, vector: Any, which: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, len(which))(which))


def _spread(builder: Any, value: Any) -> Any:
    return _lanes(builder, builder.insert_element(_VECTOR(None), value, _INDEX(0)), [0] * LANES)


def _hide(builder: Any, vector: Any, where: Any) -> Any:
    """Turn some lanes to nan, by setting all their bits."""
    bits = ir.VectorType(ir.IntType(64), LANES)
    hidden = builder.or_(builder.bitcast(vector, bits), builder.sext(where, bits))
    return builder.bitcast(hidden, _VECTOR)


def _least(builder: Any, vectors: list[Any], ceiling: float) -> Any:
    """The least of all the lanes that are not nan, and of `ceiling`."""

    def lower(new: Any, old: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", new, old), new, old)

    low, width = _VECTOR([ceiling] * LANES), LANES
    for vector in vectors:
        low = lower(vector, low)
    while width := width // 2:
        halves = [_lanes(builder, low, list(range(first, first + width))) for first in (0, width)]
        low = lower(*halves)
    return builder.extract_element(low, _INDEX(0))
