"""All that the compiler may read of a constant with no guard, spelt alike in every process.

That is what cannot change while a process runs: numbers, tuples, code, and how a class is built.
"""

import dataclasses
import enum
import hashlib
import marshal
import sys
import types as python_types
import typing
from typing import Any

import numpy as np

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.semantics import GREATEST_INT, LEAST_INT, UNBOUND
from ecs_game.core.modules import is_standard
from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import Convert, Field, Limits

LITERALS = frozenset([type(None), type(...), bool, int, float, complex, str, bytes])
_MOST_OBJECTS = 100_000
_PLAIN = 2
"""The last version of `marshal` whose bytes do not depend on counts of references."""
_UNREAD = frozenset(
    ["__doc__", "__slotnames__", "__annotations__", "__annotations_cache__", "_value2member_map_"]
)
"""Python fills some of these in as they are used. Annotations give only guesses."""
_FIXED_TABLES = "__dataclass_fields__", "_member_map_"


class NotStorable(Exception):
    """A program depends on something that another process could not check, or find."""


def is_versioned(module: Any) -> bool:
    """Whether the key of every stored program already tells what is in this module."""
    package = str(module).partition(".")[0]
    is_core = str(module).startswith("ecs_game.core.")
    return is_core or package == "numpy" or is_standard(package)


def under_its_name(module: Any, name: str) -> Any:
    """What a module that is loaded has under a dotted name."""
    found: Any = sys.modules.get(module, UNBOUND)
    for part in filter(None, name.split(".")):
        found = getattr(found, "__dict__", {}).get(part, UNBOUND)
    return found


class Description:
    """It numbers each object that it meets. If two descriptions agree, so do their numbers."""

    def __init__(self) -> None:
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}
        """By address."""
        self._words: list[Any] = []

    def digest(self) -> bytes:
        """Of all that has been said since the last one."""
        words, self._words = self._words, []
        return hashlib.sha256(marshal.dumps(words, _PLAIN)).digest()[:16]

    def say(self, *words: Any) -> None:
        self._words += words

    def add(self, value: Any) -> bool:
        """Number an object without looking into it. False if it has been met before."""
        if (number := self.numbers.get(id(value))) is not None:
            self._words.append([number])
            return False
        if len(self.objects) > _MOST_OBJECTS:
            raise NotStorable("its constants are too large")
        self.numbers[id(value)] = len(self.objects)
        self.objects.append(value)
        return True

    def variable(self, value: Any, depth: int = 0) -> None:
        """What decides the type of an input."""
        if value is UNBOUND or types.is_named(value):
            return self.constant(value)
        self.constant(kind := type(value))
        if kind is int:
            self.say(LEAST_INT <= value <= GREATEST_INT)
        elif isinstance(value, np.ndarray):
            self.say(value.dtype.str, value.ndim, value.strides[-1:] == (value.itemsize,))
        elif depth < 3 and types.is_short_tuple(value):
            self.say(len(value))
            for each in value:
                self.variable(each, depth + 1)

    def constant(self, value: Any) -> None:
        if (kind := type(value)) in LITERALS:
            # Whether two equal ones are one object varies, and means nothing.
            self._words.append(value)
            self.numbers.setdefault(id(value), len(self.objects))
            self.objects.append(value)
        elif self.add(value):
            if isinstance(value, type):
                self._class(value)
            elif kind is python_types.FunctionType:
                self._function(value)
            else:
                self.constant(kind)
                self._all(_parts_of(value))

    def _all(self, values: Any) -> None:
        self.say("(")
        for each in values:
            self.constant(each)
        self.say(")")

    def _class(self, kind: type) -> None:
        module, name, own = kind.__module__, kind.__qualname__, vars(kind)
        self.say("class", str(module), name, kind.__name__)
        is_known = is_versioned(module) and under_its_name(module, name) is kind
        if types.is_built_in(kind) or (is_known and "__schema__" not in own):
            return
        self._all([type(kind), *kind.__mro__[1:]])
        if dataclasses.is_dataclass(kind):  # Some in its table may be `ClassVar` or `InitVar`.
            self.say([each.name for each in dataclasses.fields(kind)])
        for label, value in list(own.items()):
            if label not in _UNREAD:
                self._all([label, value, *_flat(value if label in _FIXED_TABLES else None)])

    def _function(self, function: Any) -> None:
        self.say("function", marks.module_of(function), function in marks.IN_PYTHON)
        names = function.__module__, function.__qualname__, function.__name__
        inner = function.__wrapped__ if marks.is_compiled(function) else None
        self._all([*names, function.__code__, inner, marks.MAKERS.get(function)])
        self._all([function.__defaults__, function.__kwdefaults__, *_flat(function.__kwdefaults__)])
        self._all([function.__globals__, *(function.__closure__ or ())])


def _flat(table: dict[Any, Any] | None) -> list[Any]:
    return [each for pair in (table or {}).items() for each in pair]


def _digest_of(code: python_types.CodeType) -> bytes:
    def spelt(constant: Any) -> Any:
        if isinstance(constant, python_types.CodeType):
            return _digest_of(constant)
        # That version has no slices, which are constants from Python 3.14 on.
        return (repr(constant),) if isinstance(constant, slice | tuple) else constant

    plain = code.replace(co_consts=tuple(map(spelt, code.co_consts)))
    return hashlib.sha256(marshal.dumps(plain, _PLAIN)).digest()


def _parts_of(value: Any) -> Any:
    """Of anything that can change, none: machine code looks into that as it runs."""
    match value:
        case enum.Enum():
            return value._name_, value._value_
        case tuple():
            return tuple.__iter__(value)
        case frozenset():
            return sorted(frozenset.__iter__(value), key=repr)  # Its own order varies.
        case np.generic():
            return [value.tobytes()]
        case str() | int() | float():
            return [next(k for k in (str, int, float) if isinstance(value, k)).__repr__(value)]
        case slice() | range():
            return value.start, value.stop, value.step
        case python_types.CodeType():
            return [_digest_of(value)]
        case python_types.ModuleType():
            return vars(value).get("__name__"), vars(value)
        case property():
            return value.fget, value.fset
        case staticmethod() | classmethod():
            return [value.__func__]
        case Field():
            return _flat(vars(value))
        case Schema() | Limits() | Convert():
            return [getattr(value, each.name) for each in dataclasses.fields(value)]
        case dataclasses.Field():
            return value.default, value.default_factory, value.init
    if not is_versioned(module := type(value).__module__):
        return ()
    if module == "dataclasses":
        return [getattr(value, "frozen", None)]
    if module in ("typing", "types") and (origin := typing.get_origin(value)):
        return origin, *typing.get_args(value)
    if callable(value) or hasattr(type(value), "__get__"):  # A function or a method in C.
        names = "__module__", "__qualname__", "__name__"
        return [getattr(value, each, None) for each in (*names, "__self__")]
    return ()
