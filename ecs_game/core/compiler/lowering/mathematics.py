"""`math`, the built-in functions of numbers, and a stream's draws."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.compiler.kinds import BOOL, FLOAT, INT, NONE, NUMBER, Kind, Tuple, Value, known
from ecs_game.core.compiler.lowering.arithmetic import (
    as_float,
    binary,
    c_function,
    each_form,
    is_finite,
    narrowed,
    numbers,
    product_error,
    size,
    unary,
    whole,
)
from ecs_game.core.compiler.lowering.assembly import BUFFERS, real
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError

# How many arguments each takes. A result that is not finite is left to Python, which may raise.
_IN_C = {
    **dict.fromkeys(["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"], 1),
    **dict.fromkeys(["exp", "log", "log2", "log10"], 1),
    **dict.fromkeys(["atan2", "pow", "fmod"], 2),
}
_IN_LLVM = {"sqrt": 1, "fabs": 1, "copysign": 2}
_ROUNDINGS: dict[object, str] = {
    math.floor: "floor",
    math.ceil: "ceil",
    math.trunc: "trunc",
    int: "trunc",
    round: "rint",  # Not roundeven, which the C libraries of Windows and macOS lack.
}
_RESULTS: dict[str, Kind] = {
    "isclose": BOOL,
    **dict.fromkeys(["gcd", "lcm", "isqrt", "comb", "perm", "factorial"], INT),
    "frexp": Tuple((FLOAT, INT)),
    "modf": Tuple((FLOAT, FLOAT)),
    "prod": NUMBER,
    "sumprod": NUMBER,
}
"""Of the functions that are left to Python. The others give a float."""


def is_mathematical(function: Any) -> bool:
    return getattr(function, "__module__", "") == "math" or function in (abs, round, int, float)


def call(b: Builder, function: Any, given: list[Value], named: dict[str, Value]) -> Value:
    name, python = function.__name__, narrowed(function)
    if function is abs and len(given) == 1:
        return unary(b, abs, *given)
    if len(given) == 1 and not named and (value := _of_one(b, function, given[0])):
        return value
    if not named and len(given) == {**_IN_C, **_IN_LLVM, "hypot": 2}.get(name):
        floats = [as_float(b, number) for number in numbers(b, function, *given)]
        if name == "hypot":
            result, is_right = _hypot(b, *floats)
        else:
            if name in _IN_C:
                result = c_function(b, name, *floats)
            else:
                result = b.call("double", f"llvm.{name}.f64", *[f"double {x}" for x in floats])
            is_right = is_finite(b, result)
        return b.usually(is_right, Value(FLOAT, (result,)), python, *given)
    if function in (int, float, abs):
        raise UnsupportedError(f"{name}() takes one number here")
    return b.ask(
        lambda *each: python_call(python, each, named),
        *given,
        *named.values(),
        result=NUMBER if function is round else _RESULTS.get(name, FLOAT),
    )


def python_call(function: Callable[..., Any], values: tuple[Any, ...], named: Any) -> Any:
    """Call it with the last of the values as these named arguments."""
    count = len(values) - len(named)
    return function(*values[:count], **dict(zip(named, values[count:], strict=True)))


def _of_one(b: Builder, function: Any, value: Value) -> Value | None:
    def rounded(value: Value) -> Value:
        if value.kind == INT:
            return value
        near = b.call("double", f"llvm.{_ROUNDINGS[function]}.f64", f"double {value.only}")
        fits = b.op(f"fcmp olt double {size(b, near)}, {real(2.0**63)}")
        result = Value(INT, (b.op(f"fptosi double {near} to i64"),))
        return b.usually(fits, result, narrowed(function), value)

    if function in _ROUNDINGS:
        return each_form(b, rounded, *numbers(b, function, value))
    if function not in (float, math.isfinite, math.isnan, math.isinf, math.radians, math.degrees):
        return None
    x = as_float(b, *numbers(b, function, value))
    if function in (math.radians, math.degrees):
        return Value(FLOAT, (b.op(f"fmul double {x}, {real(function(1.0))}"),))
    if function is math.isnan:
        return Value(BOOL, (b.op(f"fcmp uno double {x}, {x}"),))
    if function is math.isinf:
        return Value(BOOL, (b.op(f"fcmp oeq double {size(b, x)}, {real(math.inf)}"),))
    return Value(FLOAT, (x,)) if function is float else Value(BOOL, (is_finite(b, x),))


def _hypot(b: Builder, x: str, y: str) -> tuple[str, str]:
    """The nearest float, and whether it is clearly so. Only then must CPython's own way agree."""

    def op(name: str, one: str, other: str) -> str:
        return b.op(f"f{name} double {one}, {other}")

    xx, yy = op("mul", x, x), op("mul", y, y)
    x_leads = b.op(f"fcmp ogt double {xx}, {yy}")
    larger, smaller = b.select(x_leads, "double", xx, yy), b.select(x_leads, "double", yy, xx)
    total = op("add", xx, yy)
    root = b.call("double", "llvm.sqrt.f64", f"double {total}")
    square = op("mul", root, root)
    lost = op("add", product_error(b, x, xx), product_error(b, y, yy))
    lost = op("sub", lost, product_error(b, root, square))
    shortfall = op("add", op("add", op("sub", larger, square), smaller), lost)
    step = op("div", shortfall, op("add", root, root))
    low, high = (op("add", root, op("mul", step, real(share))) for share in (0.999999, 1.000001))
    is_clear = b.all_of(
        b.op(f"fcmp oeq double {low}, {high}"), b.op(f"fcmp ogt double {total}, {real(1e-250)}")
    )
    is_zero = b.all_of(b.op(f"fcmp oeq double {x}, 0.0"), b.op(f"fcmp oeq double {y}, 0.0"))
    return b.select(is_zero, "double", "0.0", low), b.op(f"or i1 {is_clear}, {is_zero}")


# Each draw is NumPy's own C function, so the stream moves on exactly as it does in Python.


def draw(b: Builder, result: str, name: str, stream: Value, *arguments: str) -> str:
    traits = "memory(inaccessiblemem: readwrite) willreturn"
    return b.call(result, f"numpy.{name}", f"ptr {stream.only}", *arguments, traits=traits)


def random(b: Builder, stream: Value) -> Value:
    return Value(FLOAT, (draw(b, "double", "random_standard_uniform", stream),))


def uniform(b: Builder, stream: Value, low: Value = known(0.0), high: Value = known(1.0)) -> Value:
    def python(*arguments: Any) -> Any:
        return np.random.Generator.uniform(*arguments)

    least, most = (as_float(b, x) for x in numbers(b, operator.sub, low, high))
    span = b.op(f"fsub double {most}, {least}")
    is_usual = b.all_of(is_finite(b, span), b.op(f"fcmp oge double {span}, 0.0"))
    return b.choose(
        is_usual,
        lambda: Value(
            FLOAT,
            (draw(b, "double", "random_uniform", stream, f"double {least}", f"double {span}"),),
        ),
        lambda: b.ask(python, stream, low, high, result=FLOAT),
        usually=True,
    )


def normal(b: Builder, stream: Value, loc: Value = known(0.0), scale: Value = known(1.0)) -> Value:
    mean, spread = (as_float(b, x) for x in numbers(b, operator.sub, loc, scale))
    return b.choose(
        b.op(f"icmp sge i64 {b.op(f'bitcast double {spread} to i64')}, 0"),
        lambda: Value(
            FLOAT,
            (draw(b, "double", "random_normal", stream, f"double {mean}", f"double {spread}"),),
        ),
        lambda: b.ask(np.random.Generator.normal, stream, loc, scale, result=FLOAT),
        usually=True,
    )


def integers(
    b: Builder,
    stream: Value,
    low: Value,
    high: Value = Value(NONE),
    *,
    endpoint: Value = known(False),
) -> Value:
    if endpoint not in (known(False), known(True)):
        raise UnsupportedError("endpoint must be True or False")
    closed = endpoint.kind.value

    def python(stream: np.random.Generator, low: int, high: int) -> Any:
        return stream.integers(low, high, endpoint=closed)

    ends = (known(0), low) if high.kind == NONE else (low, high)
    least, end = (Value(INT, (whole(b, x, operator.index, x),)) for x in ends)
    test = b.op(f"icmp {'sle' if closed else 'slt'} i64 {least.only}, {end.only}")
    b.require(test, python, stream, low, high)
    most = end if closed else binary(b, operator.sub, end, known(1))
    span, drawn = b.op(f"sub i64 {most.only}, {least.only}"), b.local(1)
    given = (
        f"ptr {stream.only}",
        f"i64 {least.only}",
        f"i64 {span}",
        "i64 1",
        "i8 0",
        f"ptr {drawn}",
    )
    traits = "memory(argmem: readwrite, inaccessiblemem: readwrite) willreturn"
    b.call("void", "numpy.random_bounded_uint64_fill", *given, traits=traits)
    return Value(INT, (b.load("i64", drawn, BUFFERS),))


DRAWS: dict[str, Callable[..., Value]] = {
    "random": random,
    "uniform": uniform,
    "normal": normal,
    "integers": integers,
}
