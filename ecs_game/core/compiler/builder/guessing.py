"""The type that a Python object is likely to have, from examples or from an annotation.

A guess is only ever guarded, so a wrong one costs time and nothing else.
"""

import contextlib
import dataclasses
import enum
import functools
import itertools
import operator
import types as python_types
import typing
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.compiler import types
from ecs_game.core.compiler.semantics import NUMPY_NUMBERS, UNBOUND
from ecs_game.core.compiler.types import (
    ADDRESS,
    OBJECT,
    Array,
    Const,
    Numpy,
    Object,
    Struct,
    Type,
)
from ecs_game.core.layers import Layer

_MOST_EXAMPLES = 24
_LONGEST_TUPLE = 8


class Guess(NamedTuple):
    examples: tuple[Any, ...] = ()
    hint: Any = None


class Blank(NamedTuple):
    """Stands for an argument of which only the class is known."""

    kind: type


class Guesses(list[Guess]):
    """Types refer to these by number, so that a program keeps no example alive."""

    def __init__(self) -> None:
        super().__init__([Guess()])

    def object(self, kind: type, guess: Guess) -> Object:
        self.append(guess)
        return Object(kind, None, len(self) - 1)

    def types_of(self, guess: Guess) -> list[Type]:
        """The examples decide, if there are any."""
        if not guess.examples:
            return self._annotated(guess.hint)
        alike: dict[Any, list[Any]] = {}
        for each in guess.examples:
            alike.setdefault(self.type_of(each), []).append(each)
        return [
            self.object(kind.python_class, Guess(tuple(group), guess.hint))
            if isinstance(kind, Object)
            else kind
            for kind, group in alike.items()
        ]

    def type_of(self, value: Any, depth: int = 0) -> Type:
        kind = type(value)
        if value is None or value is UNBOUND or types.is_named(value):
            return Const(value)
        if not isinstance(held := types.variable_type(Const(value)), Const):
            return held
        if is_numpy_number(kind):
            return Numpy(kind)
        if kind in (np.ndarray, Layer) and value.ndim and value.dtype.isnative:
            if is_numpy_number(value.dtype.type):
                return Array(
                    Numpy(value.dtype.type), value.ndim, value.strides[-1] == value.itemsize
                )
        elif types.is_tuple_class(kind) and len(value) <= _LONGEST_TUPLE and depth < 3:
            return Struct(kind, tuple(self.type_of(each, depth + 1) for each in value))
        elif isinstance(value, np.random.Generator):
            return Struct(types.Stream, (Object(kind), ADDRESS))
        return OBJECT if kind is int else self.object(kind, Guess((value,)))

    def _annotated(self, hint: Any) -> list[Type]:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hasattr(origin, "__value__"):
            return self._annotated(origin.__value__[arguments] if arguments else origin.__value__)
        if origin is typing.Annotated:
            return self._annotated(arguments[0])
        if origin in (typing.Union, python_types.UnionType):
            return [kind for each in arguments for kind in self._annotated(each)]
        if hint is type(None):
            return [types.NONE]
        if origin in (bool, int, float, str):
            return [self.type_of(origin())]
        if origin is np.ndarray:
            return [_array_for(arguments)]
        if origin is tuple and arguments and ... not in arguments:
            items = [self._annotated(each) for each in arguments]
            if all(len(each) == 1 for each in items):
                return [Struct(tuple, tuple(each[0] for each in items))]
        if (
            not isinstance(origin, type)
            or origin in (object, Any)
            or hasattr(origin, "__abstractmethods__")
        ):
            return [OBJECT]
        if issubclass(origin, enum.Enum):
            return [types.Symbol(origin)]
        return [self.object(origin, Guess((), hint))]


def _array_for(arguments: tuple[Any, ...]) -> Type:
    item = (
        typing.get_args(arguments[1])[0]
        if len(arguments) == 2 and typing.get_args(arguments[1])
        else None
    )
    if not isinstance(item, type) or not is_numpy_number(item):
        return OBJECT
    shape = typing.get_args(arguments[0])
    return Array(Numpy(item), 1 if not shape or ... in shape else len(shape), True)


def is_numpy_number(kind: type) -> bool:
    return issubclass(kind, NUMPY_NUMBERS) and kind.__module__ == "numpy" and kind not in _LEFT_OUT


_LEFT_OUT = (np.float16, np.timedelta64, np.integer, np.signedinteger, np.unsignedinteger)


def hint_for(kind: Type) -> Any:
    """An annotation that suggests the type."""
    if isinstance(kind, types.Union):
        return functools.reduce(operator.or_, map(hint_for, kind.members))
    if isinstance(kind, Struct) and kind.python_class is tuple:
        return python_types.GenericAlias(tuple, tuple(map(hint_for, kind.items)))
    return object if types.is_virtual(kind) else kind.python_class or object


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner)
    except Exception:  # An annotation can be any expression, or name what only mypy imports.
        fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
        return {each.name: each.type for each in fields}


def of_attribute(guess: Guess, kind: type, name: str) -> Guess:
    examples: tuple[Any, ...] = ()
    for each in guess.examples:
        with contextlib.suppress(AttributeError):  # Not `getattr`, which may run the user's code.
            examples += (object.__getattribute__(each, name),)
    return Guess(examples, hints_of(kind).get(name) if _wants_a_hint(examples) else None)


def of_items(guess: Guess, are_keys: bool = False, place: int | None = None) -> Guess:
    """What a list, tuple or set holds, or a dict's values. A tuple may differ at each `place`."""
    if place is not None and (
        found := [each[place] for each in guess.examples if len(each) > place]
    ):
        return Guess(tuple(found))

    def items(example: Any) -> Iterable[Any]:
        held = example.values() if isinstance(example, dict) and not are_keys else example
        return itertools.islice(held, _MOST_EXAMPLES)

    hints = [each for each in typing.get_args(guess.hint) if each is not ...] or [None]
    examples = itertools.islice(itertools.chain(*map(items, guess.examples)), _MOST_EXAMPLES)
    hint = hints[min(place, len(hints) - 1)] if place is not None else hints[0 if are_keys else -1]
    return Guess(tuple(examples), hint)


def _wants_a_hint(examples: tuple[Any, ...]) -> bool:
    return all(type(each) in (list, dict, set, frozenset, tuple) and not each for each in examples)
