"""Operators on numbers, with Python's results to the bit, and Python's errors."""

import operator
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from ecs_game.core.compiler.interpreting import narrow
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NUMBER,
    NUMERIC,
    Known,
    Symbol,
    Value,
    known,
)
from ecs_game.core.compiler.lowering import symbols
from ecs_game.core.compiler.lowering.assembly import real
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError

Operator: TypeAlias = Callable[..., Any]

_EXACT = 2**53
"""Whole numbers up to this are floats too."""
_PLAIN = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_SHIFTS = (operator.lshift, operator.rshift)
_ORDER = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "une"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}


def numbers(b: Builder, function: Operator, *values: Value) -> list[Value]:
    """The values as numbers. For None, `function` of them all raises."""
    found = []
    for value in values:
        if isinstance(value.kind, Symbol):
            value = symbols.spelt_out(b, value)
        value = b.held(b.present(value, function, *values))
        if value.kind not in NUMERIC:
            raise UnsupportedError(f"a number is needed here, not {value.kind}")
        found.append(value)
    return found


def whole(b: Builder, value: Value, function: Operator, *arguments: Value) -> str:
    """The value as an int. For None or a float, `function` raises."""
    (value,) = numbers(b, function, b.present(value, function, *arguments))
    if value.kind == FLOAT:
        raise UnsupportedError("a whole number is needed here, not a float; use int() or //")
    if value.kind == NUMBER:
        b.require(value.only, function, *arguments)
        return value.parts[1]
    return b.convert(value, INT).only


def as_float(b: Builder, value: Value) -> str:
    return b.convert(value, NUMBER).parts[2]


def each_form(b: Builder, operation: Callable[..., Value], *values: Value) -> Value:
    """Lower an operation on ints and floats, once for each that a value may be."""
    for index, value in enumerate(values):
        if value.kind == NUMBER:

            def way(form: Value, index: int = index) -> Callable[[], Value]:
                return lambda: each_form(b, operation, *values[:index], form, *values[index + 1 :])

            is_whole, as_int, as_real = value.parts
            return b.choose(is_whole, way(Value(INT, (as_int,))), way(Value(FLOAT, (as_real,))))
    return operation(*[b.convert(value, INT) if value.kind == BOOL else value for value in values])


def size(b: Builder, number: str) -> str:
    return b.call("double", "llvm.fabs.f64", f"double {number}")


def is_finite(b: Builder, number: str) -> str:
    return b.op(f"fcmp olt double {size(b, number)}, {real(float('inf'))}")


def is_exact(b: Builder, *values: Value) -> str:
    """Whether each int among them is also a float."""
    shifted = [b.op(f"add i64 {value.only}, {_EXACT}") for value in values if value.kind == INT]
    return b.all_of("true", *[b.op(f"icmp ule i64 {each}, {2 * _EXACT}") for each in shifted])


def c_function(b: Builder, name: str, *arguments: str) -> str:
    """The C library's own, as CPython calls. Under another name, or LLVM would rewrite the call."""
    given = [f"double {argument}" for argument in arguments]
    return b.call("double", f"c.{name}", *given, traits="memory(none) willreturn")


def narrowed(function: Operator) -> Operator:
    return lambda *arguments: narrow(function(*arguments))


def folded(b: Builder, function: Operator, *constants: Value) -> Value:
    """A function of constants, worked out now."""
    try:
        return known(function(*[each.kind.value for each in constants]))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        b.fail(function, *constants)


def unary(b: Builder, function: Operator, value: Value) -> Value:
    def operate(value: Value) -> Value:
        if function is operator.pos:
            return value
        if function is operator.invert:
            return Value(INT, (b.op(f"xor i64 {whole(b, value, function, value)}, -1"),))
        if value.kind == FLOAT:
            result = size(b, value.only) if function is abs else b.op(f"fneg double {value.only}")
            return Value(FLOAT, (result,))
        b.require(b.op(f"icmp ne i64 {value.only}, {-(2**63)}"), narrowed(function), value)
        negated = Value(INT, (b.op(f"sub i64 0, {value.only}"),))
        if function is abs:
            return b.pick(b.op(f"icmp slt i64 {value.only}, 0"), negated, value)
        return negated

    return each_form(b, operate, *numbers(b, function, value))


def bit_length(b: Builder, value: Value) -> Value:
    magnitude = b.call("i64", "llvm.abs.i64", f"i64 {value.only}", "i1 false")
    zeros = b.call("i64", "llvm.ctlz.i64", f"i64 {magnitude}", "i1 false")
    return Value(INT, (b.op(f"sub i64 64, {zeros}"),))


def binary(b: Builder, function: Operator, left: Value, right: Value) -> Value:
    exponent = right.kind.value if isinstance(right.kind, Known) else None
    left, right = numbers(b, function, left, right)
    if function in _BITWISE and left.kind == right.kind == BOOL:
        return Value(BOOL, (b.op(f"{_BITWISE[function]} i1 {left.only}, {right.only}"),))
    if function in _BITWISE or function in _SHIFTS:
        x, y = (whole(b, side, function, left, right) for side in (left, right))
        return _of_ints(b, function, Value(INT, (x,)), Value(INT, (y,)), None)
    if FLOAT in (left.kind, right.kind):
        return _of_floats(b, function, left, right, exponent)

    def operate(left: Value, right: Value) -> Value:
        return (_of_ints if left.kind == right.kind == INT else _of_floats)(
            b, function, left, right, exponent
        )

    return each_form(b, operate, left, right)


def compare(b: Builder, function: Operator, left: Value, right: Value) -> Value:
    def operate(left: Value, right: Value) -> Value:
        of_ints, of_floats = _ORDER[function]
        if left.kind == right.kind == INT:
            return Value(BOOL, (b.op(f"icmp {of_ints} i64 {left.only}, {right.only}"),))
        test = b.op(f"fcmp {of_floats} double {as_float(b, left)}, {as_float(b, right)}")
        if all(side.kind == FLOAT or _is_small(side) for side in (left, right)):
            return Value(BOOL, (test,))
        return b.usually(is_exact(b, left, right), Value(BOOL, (test,)), function, left, right)

    return each_form(b, operate, *numbers(b, function, left, right))


def _is_small(value: Value) -> bool:
    return not value.only.startswith("%") and abs(int(value.only)) <= _EXACT


def _of_ints(b: Builder, function: Operator, left: Value, right: Value, exponent: Any) -> Value:
    x, y, python = left.only, right.only, narrowed(function)
    if function in _BITWISE:
        return Value(INT, (b.op(f"{_BITWISE[function]} i64 {x}, {y}"),))
    if function in _PLAIN:
        name = f"llvm.s{_PLAIN[function]}.with.overflow.i64"
        pair = b.call("{i64, i1}", name, f"i64 {x}", f"i64 {y}")
        fits = b.negate(b.op(f"extractvalue {{i64, i1}} {pair}, 1"))
        b.insist(fits) if b.is_self_contained else b.require(fits, python, left, right)
        return Value(INT, (b.op(f"extractvalue {{i64, i1}} {pair}, 0"),))
    if function is operator.pow:
        if exponent in (2, 3):
            square = _of_ints(b, operator.mul, left, left, None)
            return square if exponent == 2 else _of_ints(b, operator.mul, square, left, None)
        return b.ask(python, left, right, result=NUMBER)
    if function is operator.truediv:
        share = Value(FLOAT, (b.op(f"fdiv double {as_float(b, left)}, {as_float(b, right)}"),))
        is_usual = b.all_of(is_exact(b, left, right), b.op(f"icmp ne i64 {y}, 0"))
        return b.usually(is_usual, share, python, left, right)
    if function in _SHIFTS:
        is_usual, places = b.op(f"icmp ult i64 {y}, 64"), b.op(f"and i64 {y}, 63")
        if function is operator.rshift:
            shifted = b.op(f"ashr i64 {x}, {places}")
        else:
            shifted = b.op(f"shl i64 {x}, {places}")
            back = b.op(f"ashr i64 {shifted}, {places}")
            is_usual = b.all_of(is_usual, b.op(f"icmp eq i64 {back}, {x}"))
        return b.usually(is_usual, Value(INT, (shifted,)), python, left, right)
    if function not in (operator.floordiv, operator.mod):
        raise UnsupportedError("this operator does not take numbers")
    b.require(b.op(f"icmp ne i64 {y}, 0"), python, left, right)

    def divide() -> Value:
        # The CPU rounds towards 0, and Python down.
        rest = b.op(f"srem i64 {x}, {y}")
        differ = b.op(f"icmp slt i64 {b.op(f'xor i64 {rest}, {y}')}, 0")
        too_high = b.all_of(b.op(f"icmp ne i64 {rest}, 0"), differ)
        if function is operator.mod:
            return Value(INT, (b.op(f"add i64 {rest}, {b.select(too_high, 'i64', y, '0')}"),))
        quotient = b.op(f"sdiv i64 {x}, {y}")
        return Value(INT, (b.op(f"sub i64 {quotient}, {b.select(too_high, 'i64', '1', '0')}"),))

    is_safe = b.op(f"icmp ne i64 {x}, {-(2**63)}")
    return b.choose(is_safe, divide, lambda: b.ask(python, left, right, result=INT), usually=True)


def _of_floats(b: Builder, function: Operator, left: Value, right: Value, exponent: Any) -> Value:
    x, y, python = as_float(b, left), as_float(b, right), narrowed(function)
    if function in _PLAIN:
        return Value(FLOAT, (b.op(f"f{_PLAIN[function]} double {x}, {y}"),))
    if function is operator.pow:
        power = _square(b, x) if exponent == 2 else c_function(b, "pow", x, y)
        return b.usually(is_finite(b, power), Value(FLOAT, (power,)), python, left, right)
    if function not in (operator.truediv, operator.floordiv, operator.mod):
        raise UnsupportedError("this operator does not take numbers")
    b.require(b.op(f"fcmp une double {y}, 0.0"), python, left, right)
    if function is operator.truediv:
        return Value(FLOAT, (b.op(f"fdiv double {x}, {y}"),))
    return Value(FLOAT, (_divided(b, x, y)[function is operator.mod],))


def _divided(b: Builder, x: str, y: str) -> tuple[str, str]:
    """`divmod` of two floats. The remainder takes the divisor's sign, even when it is 0."""

    def signed_zero(sign: str) -> str:
        return b.call("double", "llvm.copysign.f64", "double 0.0", f"double {sign}")

    rest = b.choose(
        b.op(f"fcmp olt double {size(b, x)}, {size(b, y)}"),
        lambda: Value(FLOAT, (x,)),
        lambda: Value(FLOAT, (c_function(b, "fmod", x, y),)),
    ).only
    has_rest = b.op(f"fcmp une double {rest}, 0.0")
    signs = [b.op(f"fcmp olt double {number}, 0.0") for number in (rest, y)]
    too_high = b.all_of(has_rest, b.op(f"xor i1 {signs[0]}, {signs[1]}"))
    remainder = b.select(too_high, "double", b.op(f"fadd double {rest}, {y}"), rest)
    times = b.op(f"fdiv double {b.op(f'fsub double {x}, {rest}')}, {y}")
    times = b.select(too_high, "double", b.op(f"fsub double {times}, 1.0"), times)
    # That is a whole number, but for the division's rounding.
    floor = b.call("double", "llvm.floor.f64", f"double {times}")
    is_short = b.op(f"fcmp ogt double {b.op(f'fsub double {times}, {floor}')}, 0.5")
    floor = b.select(is_short, "double", b.op(f"fadd double {floor}, 1.0"), floor)
    zero = signed_zero(b.op(f"fdiv double {x}, {y}"))
    return (
        b.select(b.op(f"fcmp une double {times}, 0.0"), "double", floor, zero),
        b.select(has_rest, "double", remainder, signed_zero(y)),
    )


def product_error(b: Builder, x: str, square: str) -> str:
    """Exactly what rounding took from `x * x`."""
    negated = b.op(f"fneg double {square}")
    return b.call("double", "llvm.fma.f64", f"double {x}", f"double {x}", f"double {negated}")


def _square(b: Builder, x: str) -> str:
    """`pow(x, 2)`, which is `x * x` except near a tie: Linux's pow is within 0.52 of a last bit."""
    if sys.platform != "linux":
        return c_function(b, "pow", x, "2.0")
    square = b.op(f"fmul double {x}, {x}")
    stretched = b.op(f"fmul double {product_error(b, x, square)}, 1.0625")
    is_clear = b.op(f"fcmp oeq double {b.op(f'fadd double {square}, {stretched}')}, {square}")
    is_clear = b.all_of(is_clear, b.op(f"fcmp ogt double {square}, {real(1e-280)}"))
    return b.choose(
        is_clear,
        lambda: Value(FLOAT, (square,)),
        lambda: Value(FLOAT, (c_function(b, "pow", x, "2.0"),)),
    ).only
