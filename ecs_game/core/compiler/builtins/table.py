"""The table: for each function, method and operator, the types that have a fast form.

    @form(math.sqrt, takes=(REAL,))
    def square_root(b, function, x):
        ...

A form gives its result, or None to let a later row try, and at last Python. It must give exactly
what the function would. For anything rare or wrong it has a guard, before it changes anything.
"""

import contextlib
import enum
import functools
import heapq
import inspect
import math
import operator
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.types import NONE, Const, Type, Value

F = TypeVar("F", bound=Callable[..., Value | None])
Pattern = Callable[[Any], bool]


class Row(NamedTuple):
    takes: tuple[Pattern, ...]
    """A test of the type of each of the first arguments."""
    lower: Callable[..., Value | None]


FORMS: dict[Any, list[Row]] = {}
"""A method of `World` is listed by its name, such as "World.get"."""


def form(*functions: Any, takes: tuple[Pattern, ...] = ()) -> Callable[[F], F]:
    def register(lower: F) -> F:
        for function in functions:
            FORMS.setdefault(function, []).append(Row(takes, lower))
        return lower

    return register


def anything(kind: Type) -> bool:
    return True


def one_type(kind: Type) -> bool:
    return not isinstance(kind, types.Union)


def of(sort: type, *classes: Any) -> Pattern:
    """Types of one sort, such as `Local`, and perhaps only for some Python classes."""
    return lambda kind: isinstance(kind, sort) and (not classes or kind.python_class in classes)  # type: ignore[attr-defined]


def either(*patterns: Pattern) -> Pattern:
    return lambda kind: any(pattern(kind) for pattern in patterns)


def rows_of(function: Any) -> list[Row]:
    if getattr(function, "__module__", None) == "ecs_game.core.world":
        function = function.__qualname__
    try:
        return FORMS.get(function, [])
    except TypeError:
        return []


def lower(
    b: Builder, rows: list[Row], function: Any, arguments: list[Value], keywords: tuple[str, ...]
) -> Value | None:
    count = len(arguments) - len(keywords)
    given, named = arguments[:count], dict(zip(keywords, arguments[count:], strict=True))
    for row in rows:
        if count < len(row.takes) or not all(
            test(each.type) for test, each in zip(row.takes, given, strict=False)
        ):
            continue
        if not _accepts(row.lower, count, keywords):
            continue
        if made := row.lower(b, function, *given, **named):
            return made
    return None


@functools.cache
def _accepts(lower: Callable[..., Any], count: int, keywords: tuple[str, ...]) -> bool:
    try:
        inspect.signature(lower).bind(*range(2 + count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def may_match(rows: list[Row], arguments: Sequence[Value]) -> bool:
    """Whether some row would take some member of each union."""
    return any(
        all(
            any(map(test, types.members_of(each.type)))
            for test, each in zip(row.takes, arguments, strict=False)
        )
        for row in rows
    )


_NAMES = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
]
IN_PLACE = {getattr(operator, f"__i{name}__"): getattr(operator, f"__{name}__") for name in _NAMES}
ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)
_NEED_A_VALUE = {*IN_PLACE, *IN_PLACE.values(), *ORDERINGS, operator.neg, abs, int, float, round}
_NEED_A_VALUE |= {semantics.real_power, semantics.ieee_divide, range, math.sqrt}
_NEED_AN_OWNER = {
    setattr,
    iter,
    len,
    operator.getitem,
    operator.setitem,
    operator.contains,
    semantics.unpack,
}
_NEED_AN_ENTITY = {
    f"World.{name}" for name in ("get", "has", "add", "remove", "despawn", "despawning")
}
_PURE = _NEED_A_VALUE - {range} | {
    *(operator.eq, operator.ne, operator.pos, operator.invert, operator.truth, operator.not_),
    *(operator.getitem, operator.contains, len, bool, str, min, max, divmod, pow, ord, chr),
    *(semantics.narrow, semantics.narrow_signed, semantics.narrow_unless_bool, semantics.fit),
    *(semantics.real_power_in_place, semantics.ieee_divide_in_place, format, semantics.join_text),
    *(
        each
        for each in vars(math).values()
        if callable(each) and each not in (math.factorial, math.comb, math.perm)
    ),
}
_IN_ANY_ORDER = {operator.getitem, operator.contains, operator.eq, operator.ne, operator.truth}
_IN_ANY_ORDER |= {len, bool, semantics.narrow, semantics.narrow_signed, semantics.fit}
_MAKE_COLLECTIONS = {semantics.make_tuple, semantics.make_argument_list, operator.is_}
_GIVE_BACK = {dict.get, dict.pop, dict.setdefault, slice}
_HOLD = {list.append, list.insert, heapq.heappush, operator.setitem}
_LARGE = 10_000


def keeps_constants(function: Any) -> bool:
    """Whether it takes its arguments as they are, without looking into them."""
    return function in _MAKE_COLLECTIONS


def keeps_arguments(function: Any, arguments: Sequence[Value]) -> bool:
    """Whether it may hold one, or give it back. A list display then needs an identity."""
    is_ours = bool(arguments) and isinstance(arguments[0].type, types.Local)
    return function in _GIVE_BACK or (is_ours and function in _HOLD)


def fails_on_none(function: Any, arguments: Sequence[Value]) -> bool:
    """Whether it is sure to raise. An early run may know of no other type than None."""
    kinds = [each.type for each in arguments]
    if function in _NEED_A_VALUE and function not in (operator.mod, operator.imod, round):
        return NONE in kinds and not any(isinstance(kind, types.Object) for kind in kinds)
    if getattr(function, "__qualname__", "") in _NEED_AN_ENTITY:
        return kinds[1:2] == [NONE]
    return function in _NEED_AN_OWNER and kinds[:1] == [NONE]


def fold(
    b: Builder, function: Any, arguments: Sequence[Value], keywords: tuple[str, ...]
) -> Value | None:
    """A pure function of constants, worked out now."""
    if keywords or not all(types.is_constant(each.type) for each in arguments):
        return None
    with contextlib.suppress(TypeError):
        if function not in _PURE and getattr(function, "__objclass__", None) is not str:
            return None
        values = [types.constant_of(each.type) for each in arguments]
        if not all(map(_is_plain, values)) or _may_be_huge(function, values):
            return None
        try:
            with warnings.catch_warnings(action="error"):
                result = function(*values)
        except Warning:
            return None
        except Exception:
            b.leave()
        b.program.is_storable &= function in _IN_ANY_ORDER or not types.has_a_set(tuple(values))
        return types.known(result) if _is_plain(result) else None
    return None


def _is_plain(value: Any) -> bool:
    if isinstance(value, enum.Enum):
        return has_usual_operators(type(value))
    if type(value) in (tuple, frozenset):
        return len(value) <= _LARGE and all(map(_is_plain, value))
    return types.is_immutable(value) and value == value


def _may_be_huge(function: Any, values: list[Any]) -> bool:
    growing = (
        operator.mul,
        operator.pow,
        operator.lshift,
        pow,
        semantics.real_power,
        semantics.real_power_in_place,
    )
    if IN_PLACE.get(function, function) not in growing:
        return False
    is_product = IN_PLACE.get(function, function) is operator.mul and all(
        isinstance(v, int | float) for v in values
    )
    return not is_product and any(type(each) is int and abs(each) > _LARGE for each in values)


def has_usual_operators(kind: type) -> bool:
    """Whether an enum leaves every operator to the standard library."""
    own = [base for base in kind.__mro__ if base.__module__ not in ("enum", "builtins")]
    return not any(
        name in vars(base) and getattr(vars(base)[name], "__module__", "enum") != "enum"
        for base in own
        for name in _OPERATORS
    )


_OPERATORS = [f"__{prefix}{name}__" for name in _NAMES for prefix in ("", "r", "i")] + [
    f"__{name}__"
    for name in [
        "eq",
        "ne",
        "lt",
        "le",
        "gt",
        "ge",
        "hash",
        "bool",
        "len",
        "contains",
        "getitem",
        "iter",
        "int",
        "float",
        "index",
        "neg",
        "abs",
        "invert",
        "str",
        "format",
    ]
]


def constant(value: Value | None, default: Any = None) -> Any:
    """What an optional argument is, if it is a constant, or else `NotImplemented`."""
    if value is None:
        return default
    return types.constant_of(value.type) if types.is_constant(value.type) else NotImplemented


TEXT_CONSTANT = of(Const, str)
