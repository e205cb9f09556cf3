"""Eight candidates at a time, in vector instructions.

Numba turns the plain loop into a branch for each candidate, and a processor cannot predict which
is nearest: this is about four times as fast. LLVM fits the vectors to whatever machine it is on.
Numba's cache does not watch this file, so after changing it, touch grid.py.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

LANES = 8

_INT = ir.IntType(64)
_INTS, _FLOATS = ir.VectorType(_INT, LANES), ir.VectorType(ir.DoubleType(), LANES)


@intrinsic  # type: ignore[untyped-decorator]
def nearest_in_lanes(
    _: Any, xs: Any, ys: Any, rows: Any, starts: Any, x: Any, y: Any, me: Any
) -> Any:
    """The least (squared distance, row) among the eight points from each of a tuple of starts.

    The row `me` is passed over. The arrays must reach that far: nothing is checked.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any, vector: Any) -> Any:
            first = builder.insert_element(vector(None), value, _INT(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

        def load(argument: int, start: Any, vector: Any) -> Any:
            array = context.make_array(signature.args[argument])(
                context, builder, arguments[argument]
            )
            address = builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())
            return builder.load(address, align=8)

        def least(vectors: list[Any]) -> Any:
            low = vectors[0]
            for other in vectors[1:]:
                low = builder.select(builder.icmp_unsigned("<", other, low), other, low)
            name, kind = f"llvm.vector.reduce.umin.v{LANES}i64", ir.FunctionType(_INT, [_INTS])
            return builder.call(get_or_insert_function(builder.module, kind, name), [low])

        def only(test: str, left: Any, right: Any, values: Any) -> Any:
            largest = _INTS([-1] * LANES)
            return builder.select(builder.icmp_unsigned(test, left, right), values, largest)

        squares, owners = [], []
        for index in range(len(signature.args[3])):
            start = builder.extract_value(arguments[3], index)
            dx = builder.fsub(load(0, start, _FLOATS), spread(arguments[4], _FLOATS))
            dy = builder.fsub(load(1, start, _FLOATS), spread(arguments[5], _FLOATS))
            # As unsigned integers, the bits of squares sort as the squares do, and nan sorts last.
            bits = builder.bitcast(builder.fadd(builder.fmul(dx, dx), builder.fmul(dy, dy)), _INTS)
            owners.append(load(2, start, _INTS))
            squares.append(only("!=", owners[-1], spread(arguments[6], _INTS), bits))
        best = least(squares)
        pairs = zip(squares, owners, strict=True)
        row = least([only("==", bits, spread(best, _INTS), owner) for bits, owner in pairs])
        result = [builder.bitcast(best, ir.DoubleType()), row]
        return context.make_tuple(builder, signature.return_type, result)

    result = types.Tuple([types.float64, types.int64])
    whole = types.UniTuple(types.int64, len(starts))
    return result(xs, ys, rows, whole, types.float64, types.float64, types.int64), generate
