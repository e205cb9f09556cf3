"""What the steps of a compiled function mean, where Python has no function for them already.

Both phases call these: the function as Python, and the general path of its machine code.
"""

import enum
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

LEAST_INT, GREATEST_INT = -(2**63), 2**63 - 1


class CannotBindError(Exception):
    """The function takes `**`, or other arguments than those given."""


class NoSourceError(Exception):
    """The engine's source is missing, or has changed since it was loaded."""


class Marker(enum.Enum):
    UNBOUND = "unbound"
    """The value of a variable, an attribute or a key that has none."""
    MISMATCH = "mismatch"
    """What machine code returns if it was made for other inputs."""


UNBOUND, MISMATCH = Marker.UNBOUND, Marker.MISMATCH


class Dialect(enum.Enum):
    """Which numeric exceptions hold in a function's own lines."""

    PYTHON = "python"
    """None: it has no `@compiled`."""
    SYSTEM = "system"
    ARRAYS = "arrays"
    """A function of arrays. `/` and `np.uint64` are NumPy's, as such functions have relied on."""


# The numeric exceptions

NUMPY_NUMBERS = (np.bool_, np.integer, np.float16, np.float32, np.float64)
_PYTHON_TYPE: dict[type, Callable[[Any], Any]] = {
    np.dtype(code).type: python_type
    for codes, python_type in (("?", bool), ("bBhHiIlLqQ", int), ("efd", float))
    for code in codes
}


def narrow(value: Any) -> Any:
    """A NumPy number becomes Python's."""
    convert = _PYTHON_TYPE.get(type(value))
    return convert(value) if convert else value


def narrow_signed(value: Any) -> Any:
    return value if type(value) is np.uint64 else narrow(value)


def narrow_unless_bool(value: Any) -> Any:
    return value if type(value) is np.bool_ else narrow(value)


def fit(value: Any) -> Any:
    """The result of arithmetic."""
    if type(value) is int and not LEAST_INT <= value <= GREATEST_INT:
        raise OverflowError("a whole number in a compiled system must fit in 64 bits; use a float")
    return value


def real_power(base: Any, exponent: Any) -> Any:
    result = base**exponent
    if type(result) is complex and {type(base), type(exponent)} <= {int, float}:
        raise ValueError("a negative number has no fractional power in a compiled system")
    return result


def real_power_in_place(base: Any, exponent: Any) -> Any:
    if type(base) in (int, float):
        return real_power(base, exponent)
    base **= exponent
    return base


def ieee_divide(dividend: Any, divisor: Any) -> Any:
    if {type(dividend), type(divisor)} <= {int, float, bool} and not divisor:
        with np.errstate(all="ignore"):
            return float(np.float64(dividend) / divisor)
    return dividend / divisor


def ieee_divide_in_place(dividend: Any, divisor: Any) -> Any:
    if type(dividend) in (int, float, bool):
        return ieee_divide(dividend, divisor)
    dividend /= divisor
    return dividend


def narrow_sum(items: Iterable[Any], /, start: Any = 0) -> Any:
    return sum(_summands(items, start), start)


def _summands(items: Iterable[Any], total: Any) -> Iterator[Any]:
    for item in map(narrow, items):
        is_whole = isinstance(total, int) and isinstance(item, int)
        total = fit(int.__add__(total, item)) if is_whole else None
        yield item


def narrow_pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return real_power(base, exp) if mod is None else pow(base, exp, mod)


def narrow_builtin(function: Any) -> Any:
    """The built-in functions that do arithmetic on what they are given have the exceptions too."""
    return narrow_sum if function is sum else narrow_pow if function is pow else function


TURNS = [0]
"""Counts the work that compiled functions do as Python. Only differences mean anything."""


# Syntax, as functions


def make_tuple(*items: Any) -> tuple[Any, ...]:
    return items


def make_list(*items: Any) -> list[Any]:
    return [*items]


def make_argument_list(*items: Any) -> list[Any]:
    """A list display that goes straight to a call or a loop, so that nothing else can reach it."""
    return [*items]


def make_set(*items: Any) -> set[Any]:
    return {*items}


def make_dict(*keys_and_values: Any) -> dict[Any, Any]:
    return dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))


def join_text(*pieces: str) -> str:
    return "".join(pieces)


def unpack(value: Any, count: int, star: int | None = None) -> tuple[Any, ...]:
    """The values that `count` targets get, of which one may have a star."""
    if (count, star) not in _UNPACKERS:
        names = [f"item_{index}," for index in range(count)]
        targets = "".join("*" * (index == star) + name for index, name in enumerate(names))
        text = f"def unpack(value):\n    [{targets}] = value\n    return ({''.join(names)})"
        exec(compile(text, __file__, "exec"), made := dict[str, Any]())
        _UNPACKERS[count, star] = made["unpack"]
    return _UNPACKERS[count, star](value)


_UNPACKERS: dict[tuple[int, int | None], Callable[[Any], tuple[Any, ...]]] = {}


def ends_and_middle(every: list[Any], before: int, after: int, middle: Any) -> tuple[Any, ...]:
    """As `unpack` with a star. Machine code has the middle ready, and Python needs no such help."""
    return unpack(every, before + after + 1, before)


def is_expanded(function: Any, name: str, items: Any) -> bool:
    """Whether a call such as `sum(items)` may run as a loop. Python makes the call itself."""
    return False


def sort_by(items: list[Any], keys: list[Any], reverse: Any) -> None:
    order = sorted(range(len(items)), key=keys.__getitem__, reverse=reverse)
    items[:] = [items[index] for index in order]


def is_float(value: Any) -> bool:
    return type(value) is float


def spread(items: Any) -> tuple[Any, ...]:
    """What `*items` stands for."""
    return (*items,)


def no_item(function: Callable[[Any], Any]) -> Any:
    """Raise what `min`, `max` or `next` does when there is nothing to take."""
    return function(iter(()))
