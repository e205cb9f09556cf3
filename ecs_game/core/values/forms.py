"""The forms that a plain object can have, and which one each class gives its instances."""

import collections
import copyreg
import dataclasses
import functools
import types
import weakref
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, TypeVar, cast

import numpy as np

from ecs_game.core.layers import Layer
from ecs_game.core.schema.views import is_view_class

F = TypeVar("F", bound=Callable[..., Any])


class Form(Enum):
    CONSTANT = auto()
    """It cannot change, or is known by name: an enum member, bytes, a class, a function."""
    ARRAY = auto()
    BYTEARRAY = auto()
    TUPLE = auto()
    FROZENSET = auto()
    LIST = auto()
    DEQUE = auto()
    SET = auto()
    DICT = auto()
    OBJECT_ARRAY = auto()
    RECORD = auto()
    """Its attributes are all there is to it."""
    REDUCED = auto()
    """It is what its `__reduce_ex__` says."""
    SELF_COPYING = auto()
    OPAQUE = auto()
    """There is no telling what it holds: a lock, a file, a stale view."""

    __hash__ = object.__hash__  # Enum's own is a Python call.


ATOMS = frozenset({type(None), bool, int, float, str})
UNORDERED = frozenset({Form.SET, Form.FROZENSET})
GENERIC_ALIAS = "__orig_class__"
"""The attribute that `Box[int](...)` leaves."""
ROSTER = "_world_roster"
"""The attribute by which a grid or a network knows its world."""

_BUILT_IN = {
    tuple: Form.TUPLE,
    frozenset: Form.FROZENSET,
    list: Form.LIST,
    set: Form.SET,
    dict: Form.DICT,
    bytearray: Form.BYTEARRAY,
    np.ndarray: Form.ARRAY,
    Layer: Form.ARRAY,
    collections.deque: Form.DEQUE,
    collections.OrderedDict: Form.DICT,
    collections.Counter: Form.DICT,
    collections.defaultdict: Form.DICT,
    **dict.fromkeys([*ATOMS, bytes, complex, range], Form.CONSTANT),
}
NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)
_NEVER_COPIED = (weakref.ref, property, types.CodeType)
_COPYING = {"__deepcopy__", "__reduce_ex__", "__reduce__", "__getstate__", "__setstate__"}
_HEAP_TYPE, _MADE_IN_C = 1 << 9, 1 << 8 | 1 << 7


def remembered(function: F) -> F:
    # With its signature, since mypy does not take a class for hashable.
    return cast(F, functools.lru_cache(maxsize=4096)(function))


@remembered
def form_of(kind: type, copying: bool) -> Form:
    """A copy follows a class's own rules for copying. All else reads a dataclass as it stands."""
    if kind in _BUILT_IN:
        return _BUILT_IN[kind]
    if issubclass(kind, (Enum, np.generic, *NAMED)) and not issubclass(kind, np.void):
        return Form.CONSTANT
    if issubclass(kind, _NEVER_COPIED if copying else (types.MethodType, np.void)):
        return Form.CONSTANT
    if copying and hasattr(kind, "__deepcopy__"):
        return Form.SELF_COPYING
    if is_named_tuple(kind):
        return Form.TUPLE
    if is_view_class(kind) or _is_plain(kind) or (not copying and is_record(kind)):
        return Form.RECORD
    return Form.REDUCED


def _is_plain(kind: type) -> bool:
    """Whether it is written in Python, and says nothing of how to make or copy it."""
    for base in kind.__mro__[:-1]:
        if base.__flags__ & (_HEAP_TYPE | _MADE_IN_C) != _HEAP_TYPE or "__new__" in vars(base):
            return False
    return not _own_rules(kind) and kind not in copyreg.dispatch_table


@remembered
def _own_rules(kind: type) -> frozenset[str]:
    # A frozen, slotted dataclass is given some, which only carry its fields over.
    return frozenset(
        name
        for base in kind.__mro__[:-1]
        for name in _COPYING & vars(base).keys()
        if getattr(vars(base)[name], "__module__", "") != "dataclasses"
    )


def is_named_tuple(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")


@remembered
def is_record(kind: type) -> bool:
    """Whether a class is a dataclass whose attributes are all its state, unlike a kind of list."""
    native = any(base.__module__ in ("builtins", "collections") for base in kind.__mro__[:-1])
    return dataclasses.is_dataclass(kind) and not native


@remembered
def field_names(kind: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    return tuple(kind._fields) if is_named_tuple(kind) else ()


@remembered
def slot_names(kind: type) -> tuple[str, ...]:
    members = (item for base in kind.__mro__[:-1] for item in vars(base).items())
    slots = (name for name, member in members if isinstance(member, types.MemberDescriptorType))
    return tuple(dict.fromkeys(slots))


def attributes_of(record: object) -> dict[str, Any]:
    """Do not change the result, which may be the object's own `__dict__`."""
    held: dict[str, Any] = getattr(record, "__dict__", {})
    if slots := slot_names(type(record)):
        return {name: getattr(record, name) for name in slots if hasattr(record, name)} | held
    return held


def telling_names(record: object, names: tuple[str, ...]) -> tuple[str, ...]:
    """The attributes that a comparison goes by: the fields in order, then the others by name.

    Left out are those that come and go while the state stays the same: a cached property, and
    what the class leaves out of a copy.
    """
    fields, others = _sorted_names(record.__class__, names)
    if others and (rules := _own_rules(type(record))):
        kept = record.__getstate__() if "__getstate__" in rules else ()
        others = tuple(name for name in others if isinstance(kept, dict) and name in kept)
    return fields + others


def without_caches(kind: type, state: Any) -> Any:
    """The state that `__reduce_ex__` gave, less the values of the class's cached properties."""
    if not (cached := _cached_names(kind)):
        return state
    if type(state) is tuple and len(state) == 2 and type(state[1]) is dict:
        return without_caches(kind, state[0]) or None, state[1]  # Its dict, and its slots.
    return {k: v for k, v in state.items() if k not in cached} if type(state) is dict else state


@remembered
def _cached_names(kind: type) -> frozenset[str]:
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    return frozenset(
        n for n, each in members.items() if isinstance(each, functools.cached_property)
    )


@remembered
def _sorted_names(kind: type, names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    fields = field_names(kind)
    others = sorted({*names} - {*fields, GENERIC_ALIAS} - _cached_names(kind))
    return tuple(name for name in fields if name in names), tuple(others)
