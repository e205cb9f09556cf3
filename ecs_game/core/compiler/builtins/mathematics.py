"""The module `math`. A result that is not finite is left to Python, which may raise."""

import math
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins.numbers import (
    REAL,
    WHOLE,
    checked,
    in_c,
    is_finite,
    product_error,
    real,
    whole,
)
from ecs_game.core.compiler.builtins.table import form, of
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.types import FLOAT, INT, Struct, Value, known


def _named(names: str) -> list[Any]:
    return [getattr(math, name) for name in names.split() if hasattr(math, name)]


def _finite(b: Builder, result: Operand) -> Value:
    b.guard(is_finite(b, result))
    return Value(FLOAT, (result,))


@form(*_named("sin cos tan asin acos atan sinh cosh tanh exp log log2 log10"), takes=(REAL,))
def of_one(b: Builder, function: Any, x: Value, /) -> Value:
    return _finite(b, in_c(b, function.__name__, real(b, x)))


@form(math.atan2, math.pow, math.fmod, takes=(REAL, REAL))
def of_two(b: Builder, function: Any, x: Value, y: Value, /) -> Value:
    return _finite(b, in_c(b, function.__name__, real(b, x), real(b, y)))


@form(math.log, takes=(REAL, REAL))
def logarithm(b: Builder, function: Any, x: Value, base: Value, /) -> Value:
    logs = [_finite(b, in_c(b, "log", real(b, each))).only for each in (x, base)]
    return _finite(b, b.binary("fdiv", *logs))


@form(math.sqrt, takes=(REAL,))
def square_root(b: Builder, function: Any, x: Value, /) -> Value:
    b.guard(b.compare("uge", number := real(b, x), 0.0))
    return Value(FLOAT, (b.intrinsic("sqrt", number),))


@form(math.fabs, takes=(REAL,))
@form(math.copysign, takes=(REAL, REAL))
def of_sign(b: Builder, function: Any, *given: Value) -> Value | None:
    if len(given) != 1 + (function is math.copysign):
        return None
    return Value(FLOAT, (b.intrinsic(function.__name__, *[real(b, each) for each in given]),))


@form(math.radians, math.degrees, takes=(REAL,))
def scale(b: Builder, function: Any, x: Value, /) -> Value:
    return Value(FLOAT, (b.binary("fmul", real(b, x), function(1.0)),))


@form(math.isfinite, math.isnan, math.isinf, takes=(REAL,))
def classify(b: Builder, function: Any, x: Value, /) -> Value:
    if function is math.isfinite:
        return boolean(is_finite(b, real(b, x)))
    predicate = "uno" if function is math.isnan else "oeq"
    return boolean(b.compare(predicate, b.intrinsic("fabs", real(b, x)), math.inf))


@form(math.isclose, takes=(REAL, REAL))
def is_close(
    b: Builder,
    function: Any,
    x: Value,
    y: Value,
    /,
    *,
    rel_tol: Value = known(1e-9),
    abs_tol: Value = known(0.0),
) -> Value | None:
    if not (REAL(rel_tol.type) and REAL(abs_tol.type)):
        return None
    one, other, share, most = (real(b, each) for each in (x, y, rel_tol, abs_tol))
    b.guard(b.all_of(b.compare("uge", share, 0.0), b.compare("uge", most, 0.0)))
    gap = b.intrinsic("fabs", b.binary("fsub", other, one))
    limits = [b.intrinsic("fabs", b.binary("fmul", share, each)) for each in (one, other)] + [most]
    is_near = b.any_of(*[b.compare("ole", gap, limit) for limit in limits])
    are_numbers = b.all_of(is_finite(b, one), is_finite(b, other))
    return boolean(b.any_of(b.compare("oeq", one, other), b.all_of(are_numbers, is_near)))


@form(math.hypot, takes=(REAL, REAL))
def hypotenuse(b: Builder, function: Any, x: Value, y: Value, /) -> Value:
    return _hypot(b, real(b, x), real(b, y))


@form(math.dist, takes=(of(Struct, tuple, list),) * 2)
def distance(b: Builder, function: Any, one: Value, other: Value, /) -> Value | None:
    here, there = types.items_of(one), types.items_of(other)
    if not all(REAL(each.type) for each in here + there):
        return None
    if not len(here) == len(there) == 2:
        return b.ask(function, one, other, result=FLOAT)
    return _hypot(
        b, *[b.binary("fsub", real(b, p), real(b, q)) for p, q in zip(here, there, strict=True)]
    )


def _hypot(b: Builder, x: Operand, y: Operand) -> Value:
    """The nearest float, where it is clearly so. Only then must CPython's own way agree."""

    def op(name: str, one: Any, other: Any) -> Operand:
        return b.binary(f"f{name}", one, other)

    xx, yy = op("mul", x, x), op("mul", y, y)
    x_leads = b.compare("ogt", xx, yy)
    larger, smaller = b.select(x_leads, xx, yy), b.select(x_leads, yy, xx)
    total = op("add", xx, yy)
    root = b.intrinsic("sqrt", total)
    square = op("mul", root, root)
    lost = op("add", product_error(b, x, xx), product_error(b, y, yy))
    lost = op("sub", lost, product_error(b, root, square))
    shortfall = op("add", op("add", op("sub", larger, square), smaller), lost)
    step = op("div", shortfall, op("add", root, root))
    low, high = (op("add", root, op("mul", step, share)) for share in (0.999999, 1.000001))
    is_clear = b.all_of(b.compare("oeq", low, high), b.compare("ogt", total, 1e-250))
    is_zero = b.all_of(b.compare("oeq", x, 0.0), b.compare("oeq", y, 0.0))
    result = Value(FLOAT, (b.select(is_zero, 0.0, low),))
    return b.usually(
        b.any_of(is_clear, is_zero), result, math.hypot, Value(FLOAT, (x,)), Value(FLOAT, (y,))
    )


@form(math.gcd, math.lcm, takes=(WHOLE, WHOLE))
def common(b: Builder, function: Any, x: Value, y: Value, /) -> Value:
    sizes = [b.intrinsic("smax", n, checked(b, "sub", 0, n)) for n in (whole(b, x), whole(b, y))]
    divisor = b.repeat(
        sizes, lambda _, rest: b.compare("ne", rest, 0), lambda p, q: (q, b.binary("urem", p, q))
    )[0]
    if function is math.gcd:
        return Value(INT, (divisor,))
    return Value(
        INT,
        (checked(b, "mul", b.binary("udiv", sizes[0], b.intrinsic("umax", divisor, 1)), sizes[1]),),
    )


@form(math.isqrt, takes=(WHOLE,))
def whole_root(b: Builder, function: Any, x: Value, /) -> Value:
    b.guard(b.compare("ult", number := whole(b, x), 2**52))
    return Value(
        INT, (b.op("fptosi", "i64", b.intrinsic("sqrt", b.op("sitofp", "double", number))),)
    )


@form(math.frexp, takes=(REAL,))
def fraction_and_exponent(b: Builder, function: Any, x: Value, /) -> Value:
    bits = b.op("bitcast", "i64", real(b, x))
    biased = b.binary("and", b.binary("lshr", bits, 52), 0x7FF)
    fraction = b.op(
        "bitcast", "double", b.binary("or", b.binary("and", bits, ~(0x7FF << 52)), 1022 << 52)
    )
    usual = types.struct(tuple, Value(FLOAT, (fraction,)), Value(INT, (b.sub(biased, 1022),)))
    return b.usually(b.compare("ult", b.sub(biased, 1), 0x7FE), usual, function, x)


_RARE = """hypot asinh acosh atanh cbrt erf erfc exp2 expm1 gamma lgamma log1p
    remainder ldexp nextafter ulp fma"""


@form(*_named(_RARE), math.modf, takes=(REAL,))
def rare(b: Builder, function: Any, *given: Value) -> Value | None:
    """CPython has ways of its own for these. Asking it costs about a microsecond."""
    result = Struct(tuple, (FLOAT, FLOAT)) if function is math.modf else FLOAT
    return (
        b.ask(function, *given, result=result) if all(REAL(each.type) for each in given) else None
    )


@form(math.factorial, math.comb, math.perm, takes=(WHOLE,))
def counting(b: Builder, function: Any, *given: Value) -> Value | None:
    if not all(WHOLE(each.type) for each in given):
        return None
    result = b.ask(_if_it_fits, known(function), *given, result=INT)
    b.guard(b.compare("ne", result.only, Literal("i64", -1)))
    return result


def _if_it_fits(function: Any, *given: int) -> int:
    result: int = function(*given)
    return result if result <= semantics.GREATEST_INT else -1
