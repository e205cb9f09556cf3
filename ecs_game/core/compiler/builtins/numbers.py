"""Operators on ints, floats and bools, with Python's results to the bit."""

import enum
import math
import operator
import sys
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import TRUE, operand
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins.table import IN_PLACE, constant, form, has_usual_operators
from ecs_game.core.compiler.ir import Callee, Literal, Operand
from ecs_game.core.compiler.types import BOOL, FLOAT, INT, Const, Symbol, Type, Value

EXACT = 2**53
"""Whole numbers up to this are floats too."""
_PLAIN = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_PREDICATES = {
    operator.eq: ("eq", "oeq"),
    operator.ne: ("ne", "une"),
    operator.lt: ("slt", "olt"),
    operator.le: ("sle", "ole"),
    operator.gt: ("sgt", "ogt"),
    operator.ge: ("sge", "oge"),
}
_POWERS = (
    operator.pow,
    operator.ipow,
    pow,
    semantics.real_power,
    semantics.real_power_in_place,
    semantics.narrow_pow,
)
_IEEE = (semantics.ieee_divide, semantics.ieee_divide_in_place)


def with_in_place(*functions: Any) -> list[Any]:
    return [*functions, *(each for each, plain in IN_PLACE.items() if plain in functions)]


def is_int_enum(kind: Type) -> bool:
    held = types.variable_type(kind)
    if not (isinstance(held, Symbol) and issubclass(held.python_class, int)):
        return False
    members: Any = held.python_class
    return has_usual_operators(members) and all(abs(each) <= EXACT for each in members)


def WHOLE(kind: Type) -> bool:
    return all(
        types.variable_type(each) in (INT, BOOL) or is_int_enum(each)
        for each in types.members_of(kind)
    )


def FRACTIONAL(kind: Type) -> bool:
    return types.variable_type(kind) == FLOAT


def REAL(kind: Type) -> bool:
    return all(WHOLE(each) or FRACTIONAL(each) for each in types.members_of(kind))


def whole(b: Builder, value: Value) -> Operand:
    kind = value.type
    if isinstance(kind, Const):
        return operand(int(kind.value))
    if isinstance(kind, types.Union):
        return _of_any_member(b, value, whole, INT)
    if isinstance(kind, Symbol):
        return b.table(int, value, INT).parts[0]
    return b.op("zext", "i64", value.only) if value.only.type == "i1" else value.parts[0]


def real(b: Builder, value: Value) -> Operand:
    kind = value.type
    if isinstance(kind, Const):
        return operand(float(kind.value))
    if isinstance(kind, types.Union):
        return _of_any_member(b, value, real, FLOAT)
    return (
        value.parts[0] if kind.parts == FLOAT.parts else b.op("sitofp", "double", whole(b, value))
    )


def _of_any_member(b: Builder, union: Value, convert: Any, result: Type) -> Operand:
    """With no branch, unless a member has to be looked up."""
    if any(isinstance(each, Symbol) for each in union.type.members):
        return b.cases(union, lambda each: Value(result, (convert(b, each),))).parts[0]
    return b.flatten(union, lambda each: convert(b, each))


def is_finite(b: Builder, number: Operand) -> Operand:
    """Not `< inf`, which LLVM would turn into slower tests of the bits."""
    return b.compare("ole", b.intrinsic("fabs", number), sys.float_info.max)


def is_exact(b: Builder, value: Value) -> Operand:
    """Whether it is a float, or an int that is one too."""
    if isinstance(value.type, Const):
        return Literal("i1", type(value.type.value) is float or abs(value.type.value) <= EXACT)
    ints = [each.only for each in b.members(value) if each.type == INT]
    return b.all_of(TRUE, *[b.compare("ule", b.add(each, EXACT), 2 * EXACT) for each in ints])


def in_c(b: Builder, name: str, *arguments: Any) -> Operand:
    """The C library's own, as CPython calls. LLVM does not know it, so cannot rewrite it."""
    return b.call(Callee(f"c.{name}", "double", None, None), *arguments)


def checked(b: Builder, opcode: str, x: Any, y: Any) -> Operand:
    b.guard(b.negate(b.op(f"{opcode}_overflows", "i1", x, y)))
    return b.binary(opcode, operand(x), y)


@form(*with_in_place(*_BITWISE), takes=(lambda kind: types.variable_type(kind) == BOOL,) * 2)
def of_bools(b: Builder, function: Any, x: Value, y: Value) -> Value:
    return Value(
        BOOL,
        (b.binary(_BITWISE[IN_PLACE.get(function, function)], b.held(x).only, b.held(y).only),),
    )


@form(*with_in_place(*_BITWISE), takes=(WHOLE, WHOLE))
def bitwise(b: Builder, function: Any, x: Value, y: Value) -> Value | None:
    classes = [kind.python_class for each in (x, y) for kind in types.members_of(each.type)]
    may_be_bools = all(
        any(k.python_class is bool for k in types.members_of(each.type)) for each in (x, y)
    )
    if may_be_bools or any(issubclass(each, enum.Flag) for each in classes):
        return None
    return Value(
        INT, (b.binary(_BITWISE[IN_PLACE.get(function, function)], whole(b, x), whole(b, y)),)
    )


@form(*with_in_place(*_PLAIN), takes=(WHOLE, WHOLE))
def of_ints(b: Builder, function: Any, x: Value, y: Value) -> Value:
    return Value(
        INT, (checked(b, _PLAIN[IN_PLACE.get(function, function)], whole(b, x), whole(b, y)),)
    )


@form(*with_in_place(*_PLAIN), takes=(REAL, FRACTIONAL))
@form(*with_in_place(*_PLAIN), takes=(FRACTIONAL, REAL))
def of_floats(b: Builder, function: Any, x: Value, y: Value) -> Value:
    return Value(
        FLOAT, (b.binary("f" + _PLAIN[IN_PLACE.get(function, function)], real(b, x), real(b, y)),)
    )


@form(*with_in_place(operator.truediv), *_IEEE, takes=(REAL, REAL))
def divide(b: Builder, function: Any, x: Value, y: Value) -> Value:
    dividend, divisor = real(b, x), real(b, y)
    if not (FRACTIONAL(x.type) or FRACTIONAL(y.type)):
        b.guard(b.all_of(is_exact(b, x), is_exact(b, y)))
    if function not in _IEEE and not (isinstance(divisor, Literal) and divisor.value):
        b.guard(b.compare("une", divisor, 0.0))
    return Value(FLOAT, (b.binary("fdiv", dividend, divisor),))


@form(*with_in_place(operator.lshift, operator.rshift), takes=(WHOLE, WHOLE))
def shift(b: Builder, function: Any, x: Value, y: Value) -> Value:
    number, places = whole(b, x), whole(b, y)
    b.guard(b.compare("ult", places, 64))
    if IN_PLACE.get(function, function) is operator.rshift:
        return Value(INT, (b.binary("ashr", number, places),))
    shifted = b.binary("shl", number, places)
    b.guard(b.compare("eq", b.binary("ashr", shifted, places), number))
    return Value(INT, (shifted,))


def _picked(function: Any, kind: Type, quotient: Operand, rest: Operand) -> Value:
    both = Value(kind, (quotient,)), Value(kind, (rest,))
    return (
        types.struct(tuple, *both)
        if function is divmod
        else both[IN_PLACE.get(function, function) is operator.mod]
    )


@form(*with_in_place(operator.floordiv, operator.mod), divmod, takes=(WHOLE, WHOLE))
def divide_ints(b: Builder, function: Any, x: Value, y: Value) -> Value:
    number, divisor = whole(b, x), whole(b, y)
    if isinstance(divisor, Literal) and divisor.value > 0:
        if int(divisor.value).bit_count() == 1:
            places = int(divisor.value).bit_length() - 1
            return _picked(
                function,
                INT,
                b.binary("ashr", number, places),
                b.binary("and", number, int(divisor.value) - 1),
            )
    else:
        b.guard(b.all_of(b.compare("ne", divisor, 0), b.compare("ne", number, semantics.LEAST_INT)))
    # The CPU rounds towards 0, and Python down.
    quotient, rest = b.binary("sdiv", number, divisor), b.binary("srem", number, divisor)
    is_high = b.all_of(
        b.compare("ne", rest, 0), b.compare("slt", b.binary("xor", rest, divisor), 0)
    )
    return _picked(
        function,
        INT,
        b.sub(quotient, b.op("zext", "i64", is_high)),
        b.add(rest, b.select(is_high, divisor, 0)),
    )


@form(*with_in_place(operator.floordiv, operator.mod), divmod, takes=(REAL, FRACTIONAL))
@form(*with_in_place(operator.floordiv, operator.mod), divmod, takes=(FRACTIONAL, REAL))
def divide_floats(b: Builder, function: Any, x: Value, y: Value) -> Value:
    """The remainder takes the divisor's sign, even when it is 0."""
    number, divisor = real(b, x), real(b, y)
    b.guard(b.compare("une", divisor, 0.0))
    is_small = b.compare("olt", b.intrinsic("fabs", number), b.intrinsic("fabs", divisor))
    rest = b.choose(
        is_small,
        lambda: Value(FLOAT, (number,)),
        lambda: Value(FLOAT, (in_c(b, "fmod", number, divisor),)),
    ).only
    has_rest = b.compare("une", rest, 0.0)
    is_high = b.all_of(
        has_rest, b.binary("xor", b.compare("olt", rest, 0.0), b.compare("olt", divisor, 0.0))
    )
    remainder = b.select(is_high, b.binary("fadd", rest, divisor), rest)
    times: Operand = b.binary("fdiv", b.binary("fsub", number, rest), divisor)
    times = b.select(is_high, b.binary("fsub", times, 1.0), times)
    # That is a whole number, but for the division's rounding.
    floor: Operand = b.intrinsic("floor", times)
    floor = b.select(
        b.compare("ogt", b.binary("fsub", times, floor), 0.5), b.binary("fadd", floor, 1.0), floor
    )
    quotient = b.select(
        b.compare("une", times, 0.0),
        floor,
        b.intrinsic("copysign", 0.0, b.binary("fdiv", number, divisor)),
    )
    return _picked(
        function,
        FLOAT,
        quotient,
        b.select(has_rest, remainder, b.intrinsic("copysign", 0.0, divisor)),
    )


@form(*_POWERS, takes=(WHOLE, WHOLE))
def power_of_ints(b: Builder, function: Any, x: Value, y: Value) -> Value:
    base, exponent = whole(b, x), whole(b, y)
    if isinstance(exponent, Literal) and 0 <= exponent.value <= 4:
        result: Operand = operand(1)
        for _ in range(int(exponent.value)):
            result = checked(b, "mul", result, base)
        return Value(INT, (result,))

    def turn(result: Operand, factor: Operand, left: Operand) -> list[Operand]:
        result = checked(b, "mul", result, b.select(b.op("trunc", "i1", left), factor, 1))
        left = b.binary("lshr", left, 1)
        return [
            result,
            checked(b, "mul", factor, b.select(b.compare("ne", left, 0), factor, 1)),
            left,
        ]

    def by_squaring() -> Value:
        return Value(
            INT,
            (b.repeat([1, base, exponent], lambda *each: b.compare("ne", each[2], 0), turn)[0],),
        )

    is_natural = (
        Literal("i1", exponent.value >= 0)
        if isinstance(exponent, Literal)
        else b.compare("sge", exponent, 0)
    )
    return b.choose(is_natural, by_squaring, lambda: power_of_floats(b, function, x, y))


@form(*_POWERS, takes=(REAL, FRACTIONAL))
@form(*_POWERS, takes=(FRACTIONAL, REAL))
def power_of_floats(b: Builder, function: Any, x: Value, y: Value) -> Value:
    base, exponent = real(b, x), real(b, y)
    result = _square(b, base) if exponent == operand(2.0) else in_c(b, "pow", base, exponent)
    b.guard(is_finite(b, result))
    return Value(FLOAT, (result,))


def product_error(b: Builder, x: Operand, square: Operand) -> Operand:
    """Exactly what rounding took from `x * x`."""
    return b.intrinsic("fma", x, x, b.op("fneg", "double", square))


def _square(b: Builder, x: Operand) -> Operand:
    """`pow(x, 2)`, which is `x * x` except near a tie: Linux's pow is within 0.52 of a last bit."""
    if sys.platform != "linux":
        return in_c(b, "pow", x, 2.0)
    square = b.binary("fmul", x, x)
    stretched = b.binary("fmul", product_error(b, x, square), 1.0625)
    is_clear = b.all_of(
        b.compare("oeq", b.binary("fadd", square, stretched), square),
        b.compare("ogt", square, 1e-280),
    )
    return b.choose(
        is_clear, lambda: Value(FLOAT, (square,)), lambda: Value(FLOAT, (in_c(b, "pow", x, 2.0),))
    ).parts[0]


@form(*_PREDICATES, takes=(REAL, REAL))
def compare(b: Builder, function: Any, x: Value, y: Value) -> Value:
    of_ints, of_floats = _PREDICATES[function]
    if WHOLE(x.type) and WHOLE(y.type):
        return boolean(b.compare(of_ints, whole(b, x), whole(b, y)))
    b.guard(b.all_of(is_exact(b, x), is_exact(b, y)))
    return boolean(b.compare(of_floats, real(b, x), real(b, y)))


@form(operator.neg, operator.pos, abs, takes=(FRACTIONAL,))
def sign_of_float(b: Builder, function: Any, x: Value) -> Value:
    number = real(b, x)
    if function is not operator.pos:
        number = b.intrinsic("fabs", number) if function is abs else b.op("fneg", "double", number)
    return Value(FLOAT, (number,))


@form(operator.neg, operator.pos, abs, takes=(WHOLE,))
def sign_of_int(b: Builder, function: Any, x: Value) -> Value:
    number = whole(b, x)
    if function is operator.pos:
        return Value(INT, (number,))
    negated = checked(b, "sub", 0, number)
    return Value(INT, (b.intrinsic("smax", number, negated) if function is abs else negated,))


@form(operator.invert, takes=(lambda kind: kind == INT,))
def invert(b: Builder, function: Any, x: Value) -> Value | None:
    return Value(INT, (b.binary("xor", x.only, -1),))


@form(operator.truth, bool, takes=(REAL,))
def truth(b: Builder, function: Any, x: Value) -> Value:
    if x.type == BOOL:
        return x
    return boolean(
        b.compare("ne", whole(b, x), 0) if WHOLE(x.type) else b.compare("une", real(b, x), 0.0)
    )


@form(operator.not_, takes=(lambda kind: kind == BOOL,))
def negate(b: Builder, function: Any, x: Value) -> Value:
    result = b.negate(x.only)
    if found := b.refinements.get(x.only):
        b.refinements[result] = found[0], not found[1]
    return boolean(result)


@form(float, takes=(REAL,))
def to_float(b: Builder, function: Any, x: Value) -> Value:
    return Value(FLOAT, (real(b, x),))


_ROUNDINGS = {
    int: "trunc",
    math.trunc: "trunc",
    math.floor: "floor",
    math.ceil: "ceil",
    round: "rint",  # Not roundeven, which the C libraries of Windows and macOS lack.
}


@form(*_ROUNDINGS, operator.index, takes=(WHOLE,))
def to_int(b: Builder, function: Any, x: Value) -> Value:
    return Value(INT, (whole(b, x),))


@form(*_ROUNDINGS, takes=(FRACTIONAL,))
def rounded(b: Builder, function: Any, x: Value) -> Value:
    number = real(b, x)
    near = number if _ROUNDINGS[function] == "trunc" else b.intrinsic(_ROUNDINGS[function], number)
    b.guard(b.compare("olt", b.intrinsic("fabs", near), 2.0**63))
    return Value(INT, (b.op("fptosi", "i64", near),))


@form(round, takes=(FRACTIONAL, WHOLE))
def to_places(b: Builder, function: Any, x: Value, places: Value) -> Value:
    count = constant(places)
    if type(count) is not int or not 0 <= count <= 15:
        return b.ask(round, x, places, result=FLOAT)
    # Away from a tie the scaled number rounds as the exact one, and one division is exact enough.
    scaled = b.binary("fmul", real(b, x), 10.0**count)
    nearest = b.intrinsic("rint", scaled)
    is_clear = b.all_of(
        b.compare("olt", b.intrinsic("fabs", scaled), 2.0**40),
        b.compare("olt", b.intrinsic("fabs", b.binary("fsub", scaled, nearest)), 0.4998),
    )
    usual = Value(FLOAT, (b.binary("fdiv", nearest, 10.0**count),))
    return b.usually(is_clear, usual, round, x, places)


@form(int.bit_length, int.bit_count, takes=(WHOLE,))
def bits(b: Builder, function: Any, x: Value) -> Value:
    size = b.intrinsic("abs", whole(b, x), Literal("i1", 0))
    if function is int.bit_count:
        return Value(INT, (b.intrinsic("ctpop", size),))
    return Value(INT, (b.sub(64, b.intrinsic("ctlz", size, Literal("i1", 0))),))


@form(float.is_integer, takes=(FRACTIONAL,))
def is_integer(b: Builder, function: Any, x: Value) -> Value:
    number = real(b, x)
    return boolean(
        b.all_of(is_finite(b, number), b.compare("oeq", b.intrinsic("floor", number), number))
    )


@form(sum, semantics.narrow_sum, takes=(lambda kind: kind == types.known(()).type, REAL))
def empty_sum(b: Builder, function: Any, items: Value, start: Value) -> Value:
    return start
