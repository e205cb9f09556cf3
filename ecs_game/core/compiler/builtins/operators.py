"""Arithmetic that a class of the user's defines, as a vector's does."""

import inspect
import operator
from typing import Any

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builtins import objects, protocols, records
from ecs_game.core.compiler.builtins.table import IN_PLACE, either, form
from ecs_game.core.compiler.types import NOTHING, Const, Object, Type, Value, View, known

_SIGNS = {
    operator.add: "+",
    operator.sub: "-",
    operator.mul: "*",
    operator.truediv: "/",
    operator.floordiv: "//",
    operator.mod: "%",
}
_BINARY = [*_SIGNS, *(each for each, plain in IN_PLACE.items() if plain in _SIGNS)]


def _is_all_python(kind: Type) -> bool:
    """Whether it has no base in C, which might have arithmetic of its own."""
    if not (records.is_record(kind) or isinstance(kind, Object)) or kind.python_class is None:
        return False
    bases = kind.python_class.__mro__[:-1]
    return bool(bases) and not any(map(types.is_built_in, bases))


def _is_a_number(kind: Type) -> bool:
    return kind.python_class in (bool, int, float)


def _methods(b: Builder, owner: Value, *names: str) -> tuple[Any, ...] | None:
    """Those that it has. None if one of them is not for inlining."""
    if _is_a_number(owner.type):
        return ()
    found = [objects.inherited(b, owner.type.python_class, f"__{name}__").type for name in names]
    methods = [each.value if isinstance(each, Const) else None for each in found if each != NOTHING]
    return tuple(methods) if all(_is_inlined(b, each) for each in methods) else None


def _is_inlined(b: Builder, method: Any) -> bool:
    if not inspect.isfunction(method):
        return False
    return marks.is_compiled(method) or marks.is_worth_inlining(method, b.calls[0].function)


@form(operator.neg, operator.pos, abs, takes=(_is_all_python,))
def of_one(b: Builder, function: Any, owner: Value, /) -> Value | None:
    methods = _methods(b, owner, function.__name__)
    return b.apply(methods[0], owner) if methods else None


@form(*_BINARY, takes=(_is_all_python, either(_is_all_python, _is_a_number)))
@form(*_BINARY, takes=(_is_a_number, _is_all_python))
def of_two(b: Builder, function: Any, one: Value, other: Value, /) -> Value | None:
    left, right, plain = one.type, other.type, IN_PLACE.get(function, function)
    # In Python a live component is of a subclass of its own class.
    are_alike = left.python_class is right.python_class and (
        isinstance(left, View) == isinstance(right, View)
    )
    own = _methods(b, one, *dict.fromkeys([function.__name__, plain.__name__]))
    reflected = () if are_alike else _methods(b, other, f"r{plain.__name__}")
    if own is None or reflected is None or not own + reflected:
        return None
    if reflected and left.python_class in right.python_class.__mro__:
        return None  # A subclass may come first.
    sign = _SIGNS[plain] + "=" * (function is not plain)
    return b.inline(protocols.operate, [one, other, known(own), known(reflected), known(sign)])
