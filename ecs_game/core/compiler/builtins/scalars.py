"""NumPy's numbers, and the numeric exceptions that turn them into Python's."""

import math
import operator
from typing import Any

import numpy as np

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import TRUE
from ecs_game.core.compiler.builder.guessing import is_numpy_number
from ecs_game.core.compiler.builder.support import reading
from ecs_game.core.compiler.builder.unboxing import memory_type
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import numbers
from ecs_game.core.compiler.builtins.numbers import REAL, WHOLE
from ecs_game.core.compiler.builtins.table import IN_PLACE, ORDERINGS, anything, either, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import BOOL, FLOAT, INT, OBJECT, Const, Numpy, Type, Value, known

NUMPY = of(Numpy)
_KEPT = {
    semantics.narrow: None,
    semantics.narrow_signed: np.uint64,
    semantics.narrow_unless_bool: np.bool_,
}
_UINT64 = Numpy(np.uint64)


def plain(b: Builder, value: Value) -> Value:
    """A NumPy number as Python's. Anything else stays as it is."""
    if not isinstance(value.type, Numpy):
        return value
    if value.type.dtype == np.uint64:
        b.guard(b.compare("sge", value.only, 0))
    return Value(value.type.scalar, value.parts)


def is_number(kind: Type) -> bool:
    return NUMPY(kind) or REAL(kind)


def is_index(kind: Type) -> bool:
    return WHOLE(kind) or (isinstance(kind, Numpy) and kind.scalar == INT)


def index_of(b: Builder, value: Value) -> Operand:
    return numbers.whole(b, plain(b, value))


@form(*_KEPT, takes=(anything,))
def narrow(b: Builder, function: Any, value: Value) -> Value:
    def one(value: Value) -> Value:
        if value.type != OBJECT:
            return value if value.type.python_class is _KEPT[function] else plain(b, value)
        kind = b.field(value.only, -1, "object")
        is_numpy = b.compare(
            "ne", b.call(reading("PyType_IsSubtype", "i32"), kind, b.constant(np.generic)), 0
        )
        return b.choose(
            is_numpy, lambda: b.ask(function, value, result=OBJECT), lambda: value, False
        )

    may_change = any(NUMPY(each) or each == OBJECT for each in types.members_of(value.type))
    return b.cases(value, one) if may_change else value


@form(semantics.fit, takes=(anything,))
def fit(b: Builder, function: Any, value: Value) -> Value:
    def one(value: Value) -> Value:
        if value.type == OBJECT:
            b.when(b.is_a(value.only, int), lambda: b.guard(b.whole_number(value.only)[1]))
        return value

    return b.cases(value, one) if OBJECT in types.members_of(value.type) else value


@form(semantics.narrow_builtin, takes=(of(Const),))
def narrow_builtin(b: Builder, function: Any, builtin: Value) -> Value:
    return known(function(builtin.type.value))


@form(semantics.is_float, takes=(anything,))
def is_float(b: Builder, function: Any, value: Value) -> Value:
    if OBJECT in types.members_of(value.type):
        return b.cases(
            value,
            lambda each: (
                boolean(b.is_a(each.only, float))
                if each.type == OBJECT
                else is_float(b, function, each)
            ),
        )
    return boolean(b.is_member(value, lambda kind: kind.python_class is float))


_TAKE_A_NUMBER = [
    int,
    float,
    bool,
    operator.truth,
    *(each for each in vars(math).values() if callable(each)),
]


@form(*_TAKE_A_NUMBER)
def as_python_numbers(b: Builder, function: Any, *given: Value) -> Value | None:
    """These convert a number before they do anything else."""
    is_exempt = function in (math.floor, math.ceil, math.trunc, math.prod, math.fsum)
    if (
        is_exempt
        or not any(NUMPY(each.type) for each in given)
        or not all(is_number(each.type) for each in given)
    ):
        return None
    if any(each.type == Numpy(np.bool_) for each in given) and function.__module__ == "math":
        return None
    return b.apply(function, *[plain(b, each) for each in given])


@form(np.generic.item, takes=(NUMPY,))
def item(b: Builder, function: Any, value: Value) -> Value:
    return plain(b, value)


def fits(b: Builder, number: Operand, item: Numpy) -> Operand:
    limits = np.iinfo(item.dtype)
    if item.dtype == np.int64:
        return TRUE
    return b.compare(
        "ule",
        b.sub(number, int(limits.min)),
        min(int(limits.max), semantics.GREATEST_INT) - int(limits.min),
    )


def cast(b: Builder, value: Value, item: Numpy) -> Value:
    """As NumPy converts a number, where that is with no error, warning or wrapping round."""
    if value.type == item:
        return value
    value = plain(b, value)
    if item.scalar == BOOL:
        return Value(item, b.held(numbers.truth(b, bool, value)).parts)
    if item.scalar == INT:
        number = b.cases(
            value,
            lambda each: (
                numbers.to_int(b, int, each) if WHOLE(each.type) else numbers.rounded(b, int, each)
            ),
        ).only
        b.guard(fits(b, number, item))
        return Value(item, (number,))
    number = numbers.real(b, value)
    if item.dtype == np.float32:
        b.guard(numbers.is_exact(b, value))
        rounded = b.op("fpext", "double", b.op("fptrunc", "float", number))
        b.guard(b.any_of(numbers.is_finite(b, rounded), b.negate(numbers.is_finite(b, number))))
        number = rounded
    return Value(item, (number,))


def stored(b: Builder, value: Value) -> Operand:
    """What memory holds for a NumPy number."""
    wanted = memory_type(value.type)
    if wanted == value.only.type:
        return value.parts[0]
    return b.op(
        {"i1": "zext", "double": "fptrunc"}.get(value.only.type, "trunc"), wanted, value.only
    )


_CLASSES = [each for each in set(np.sctypeDict.values()) if is_numpy_number(each)]


@form(*_CLASSES, takes=(is_number,))
def construct(b: Builder, function: Any, value: Value, /) -> Value:
    item = Numpy(function)
    if isinstance(value.type, Numpy) and {value.type.dtype, item.dtype} <= {
        np.dtype(np.int64),
        _UINT64.dtype,
    }:
        return Value(item, value.parts)
    return cast(b, value, item)


@form(np.uint64, takes=(of(Const, int),))
def large_constant(b: Builder, function: Any, value: Value, /) -> Value | None:
    number = value.type.value
    return Value(_UINT64, b.held(known(number - 2**64)).parts) if 2**63 <= number < 2**64 else None


def _example(kind: Type) -> Any:
    return (
        kind.python_class(1)
        if isinstance(kind, Numpy) or kind.python_class in (bool, int, float)
        else None
    )


_ARITHMETIC = [*IN_PLACE, *IN_PLACE.values(), semantics.ieee_divide, semantics.ieee_divide_in_place]
_OPERAND = either(NUMPY, lambda kind: types.variable_type(kind) in (BOOL, INT, FLOAT))
_WRAPPING = {
    operator.and_: "and",
    operator.or_: "or",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}
_WRAPPING |= {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.mod: "urem",
    operator.floordiv: "udiv",
}


@form(*_ARITHMETIC, *ORDERINGS, operator.eq, operator.ne, takes=(NUMPY, _OPERAND))
@form(*_ARITHMETIC, *ORDERINGS, operator.eq, operator.ne, takes=(_OPERAND, NUMPY))
def arithmetic(b: Builder, function: Any, x: Value, y: Value) -> Value | None:
    """Python's own result, wherever that is NumPy's too."""
    plainly = IN_PLACE.get(function, function)
    examples = _example(x.type), _example(y.type)
    try:
        kind, common = type(plainly(*examples)), Numpy(np.result_type(*examples).type)
    except TypeError:
        return None
    if (
        not is_numpy_number(kind)
        or plainly is operator.pow
        or not is_numpy_number(common.python_class)
    ):
        return None
    result = Numpy(kind)
    if common.scalar == BOOL and plainly not in (
        operator.and_,
        operator.or_,
        operator.xor,
        operator.eq,
        operator.ne,
    ):
        return None
    if common.dtype == np.float32 and plainly in (operator.floordiv, operator.mod):
        return None
    if common.scalar == INT and result.scalar == BOOL:
        return Value(result, b.held(numbers.compare(b, plainly, plain(b, x), plain(b, y))).parts)
    x, y = cast(b, x, common), cast(b, y, common)
    if result.dtype == np.uint64 and plainly in _WRAPPING:
        if plainly in (operator.lshift, operator.rshift):
            b.guard(b.compare("ult", y.only, 64))
        elif plainly in (operator.mod, operator.floordiv):
            b.guard(b.compare("ne", y.only, 0))
        wrapped = b.binary(_WRAPPING[plainly], x.only, y.only)
        if all(call.scope.dialect is not semantics.Dialect.ARRAYS for call in b.calls):
            _guard_against_wrapping(b, plainly, x.only, y.only, wrapped)
        return Value(result, (wrapped,))
    if common.scalar == INT and result.scalar == FLOAT:
        x, y = cast(b, x, result), cast(b, y, result)
    made = b.held(b.apply(plainly, plain(b, x), plain(b, y)))
    if result.scalar == FLOAT:
        # NumPy warns where finite numbers give one that is not.
        is_usual = [numbers.is_finite(b, each.only) for each in (made, x, y)]
        has_infinity = b.all_of(
            b.negate(b.all_of(*is_usual[1:])), b.compare("ord", made.only, made.only)
        )
        b.guard(b.any_of(is_usual[0], has_infinity))
    return cast(b, made, result)


def _guard_against_wrapping(b: Builder, function: Any, x: Any, y: Any, result: Operand) -> None:
    """NumPy warns of it."""
    if function is operator.add:
        b.guard(b.compare("uge", result, x))
    elif function is operator.sub:
        b.guard(b.compare("uge", x, y))
    elif function is operator.mul:
        b.guard(b.compare("ule", x, b.binary("udiv", -1, b.intrinsic("umax", y, 1))))


@form(operator.invert, takes=(of(Numpy, np.bool_),))
def invert(b: Builder, function: Any, x: Value) -> Value:
    return Value(x.type, (b.negate(x.only),))


@form(operator.neg, abs, takes=(NUMPY,))
def sign(b: Builder, function: Any, x: Value) -> Value | None:
    return None if x.type.scalar == BOOL else cast(b, b.apply(function, plain(b, x)), x.type)


_EXACT_UFUNCS = {
    np.sqrt: math.sqrt,
    np.fabs: math.fabs,
    np.isnan: math.isnan,
    np.isfinite: math.isfinite,
    np.isinf: math.isinf,
}
DOUBLE = either(numbers.FRACTIONAL, of(Numpy, np.float64))


@form(*_EXACT_UFUNCS, takes=(either(DOUBLE, lambda kind: kind == INT),))
def exact_ufunc(b: Builder, function: Any, x: Value, /) -> Value:
    """NumPy's other functions of one number may differ from the C library's in the last bit."""
    made = b.held(b.apply(_EXACT_UFUNCS[function], plain(b, x)))
    return Value(Numpy(np.bool_ if made.type == BOOL else np.float64), made.parts)


@form(np.floor, np.ceil, np.trunc, np.rint, np.abs, takes=(DOUBLE,))
def rounding_ufunc(b: Builder, function: Any, x: Value, /) -> Value:
    name = "fabs" if function is np.abs else function.__name__
    return Value(Numpy(np.float64), (b.intrinsic(name, numbers.real(b, plain(b, x))),))


_INTEGER = either(lambda kind: types.variable_type(kind) == INT, of(Numpy, np.int64))
_WIDE = either(DOUBLE, _INTEGER)


@form(np.abs, takes=(_INTEGER,))
def size_ufunc(b: Builder, function: Any, x: Value, /) -> Value:
    return Value(Numpy(np.int64), numbers.sign_of_int(b, abs, plain(b, x)).parts)


@form(np.sign, takes=(_WIDE,))
def sign_ufunc(b: Builder, function: Any, x: Value, /) -> Value:
    b.guard(b.compare("ord", number := numbers.real(b, plain(b, x)), 0.0))
    signs = [b.op("zext", "i64", b.compare(each, number, 0.0)) for each in ("ogt", "olt")]
    return cast(b, Value(INT, (b.sub(*signs),)), Numpy(np.float64 if DOUBLE(x.type) else np.int64))


@form(np.clip, takes=(_WIDE, _WIDE, _WIDE))
def clip(b: Builder, function: Any, x: Value, low: Value, high: Value, /) -> Value:
    return extreme_ufunc(b, np.minimum, extreme_ufunc(b, np.maximum, x, low), high)


@form(np.minimum, np.maximum, takes=(_WIDE, _WIDE))
def extreme_ufunc(b: Builder, function: Any, x: Value, y: Value, /) -> Value:
    if _INTEGER(x.type) and _INTEGER(y.type):
        name = "smin" if function is np.minimum else "smax"
        return Value(Numpy(np.int64), (b.intrinsic(name, index_of(b, x), index_of(b, y)),))
    one, other = (numbers.real(b, plain(b, each)) for each in (x, y))
    # Which of two zeros, or of two nans, it gives depends on the CPU.
    is_same = b.compare("eq", b.op("bitcast", "i64", one), b.op("bitcast", "i64", other))
    b.guard(b.any_of(b.compare("one", one, other), is_same))
    return Value(
        Numpy(np.float64),
        (b.select(b.compare("olt" if function is np.minimum else "ogt", one, other), one, other),),
    )
