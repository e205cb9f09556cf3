"""Objects that stay in Python: resources, constants, arguments, and what Python makes on request.

The program is made for the kinds that their attributes have now. A call that finds others gets a
program of its own.
"""

import contextlib
import dataclasses
import inspect
import operator
import typing
from collections.abc import Callable
from enum import Enum
from types import ModuleType
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    NONE,
    UNSET,
    Array,
    Conflict,
    Instance,
    Kind,
    Known,
    List,
    Path,
    Value,
    common,
    is_made,
    known,
    of_constant,
    of_hint,
    widened,
    within,
)
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, UnsupportedError
from ecs_game.core.compiler.lowering.mathematics import python_call
from ecs_game.core.compiler.program import BINDING, Input, fetcher
from ecs_game.core.errors import suggestion

_FIXED = (int, float, str, tuple, frozenset, range, Enum, type, ModuleType, type(None))


def constant(b: Builder, value: Any) -> Value:
    """What a global name, or an attribute of a class or a module, stands for."""
    if isinstance(value, _FIXED) or inspect.isroutine(value) or typing.get_origin(value):
        return known(value)
    if type(value) in (list, set, dict):
        b.constants.append(("{owner} == {value}", value, "", value.copy()))
        return known(tuple(value) if type(value) is list else value.copy())
    if isinstance((scalar := known(value)).kind.value, int | float):
        return scalar
    return at(b, (("constant", Known(value)),))


def at(b: Builder, path: Path, hint: Any = None) -> Value:
    """The value at the end of a path. Its kind is UNSET if there is none."""
    if path not in b.program.inputs:
        fetch = fetcher(path)
        kind = b.lessons.kinds.get(path) or _kind_at(b, path, fetch, hint)
        slot = b.program.reserve(len(kind.parts) + 1)
        b.program.inputs[path] = Input(path, kind, slot, fetch)
    found = b.program.inputs[path]
    return b.read(found.kind, found.slot)


def steady(b: Builder, path: Path, hint: Any = None) -> Value:
    """As `at`, for what cannot change during a call."""
    kind, first = at(b, path, hint).kind, b.program.inputs[path].slot
    return Value(kind, tuple(b.fixed(first + n, part) for n, part in enumerate(kind.parts)))


def _kind_at(b: Builder, path: Path, fetch: Callable[..., Any], hint: Any) -> Kind:
    declared = None if hint is None else of_hint(hint)
    if is_made(path):
        if hint is None or not (declared or isinstance(hint, type)):
            raise UnsupportedError(f"the annotation of {path[-1][1]} does not say what it holds")
        kind = declared or Instance(hint, path)
    else:
        try:
            value = fetch(b.caller)
        except (LookupError, AttributeError):
            return UNSET
        kind = of_constant(value) or Instance(type(value), path)
        if any(isinstance(each, Known) and each != NONE for each in within(kind)):
            kind = Instance(type(value), path)
        if declared and not isinstance(wider := common(kind, declared), Conflict):
            kind = wider
    if any(isinstance(each, List) for each in within(kind)):
        return Instance(list, path)
    return kind


def _hints(owner: Any) -> dict[str, Any]:
    with contextlib.suppress(NameError, TypeError):
        return typing.get_type_hints(owner)
    return {}


def attribute(b: Builder, owner: Instance, name: str) -> Value:
    value = at(b, (*owner.path, ("attribute", name)), _hints(owner.of).get(name))
    if value.kind == UNSET:
        raise UnsupportedError(f"{owner} has no {name}{suggestion(name, _hints(owner.of))}")
    return value


def _key(owner: Instance, key: Value) -> Any:
    if not issubclass(owner.of, dict | list | tuple):
        raise UnsupportedError(f"{owner} has no items")
    if not isinstance(key.kind, Known):
        raise UnsupportedError(f"{owner} takes only a fixed key or index here; {USE_AN_ARRAY}")
    return key.kind.value


USE_AN_ARRAY = "keep the values in a NumPy array, or in components"


def item(b: Builder, owner: Instance, key: Value) -> Value:
    value = at(b, (*owner.path, ("item", _key(owner, key))))
    if value.kind == UNSET:
        b.fail(operator.getitem, Value(owner), key)
    return value


def contains(b: Builder, owner: Instance, key: Value) -> Value:
    """Fixed for the program, so that the branch which would use a missing item is left out."""
    if not issubclass(owner.of, dict):
        raise UnsupportedError(f"{owner} cannot be searched; {USE_AN_ARRAY}")
    return known(at(b, (*owner.path, ("item", _key(owner, key)))).kind != UNSET)


def assign_attribute(b: Builder, owner: Instance, name: str, value: Value) -> None:
    if dataclasses.is_dataclass(owner.of) and owner.of.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        raise UnsupportedError(f"{owner.of.__name__} is frozen, so {name} cannot be assigned")
    attribute(b, owner, name)
    _assign(b, (*owner.path, ("attribute", name)), value)


def assign_item(b: Builder, owner: Instance, key: Value, value: Value) -> None:
    if item(b, owner, key) and issubclass(owner.of, tuple):
        raise UnsupportedError("a tuple cannot be changed")
    _assign(b, (*owner.path, ("item", key.kind.value)), value)


def _assign(b: Builder, path: Path, value: Value) -> None:
    target = b.program.inputs[path]
    kind = common(target.kind, widened(value.kind))
    if not b.keep(kind) or any(isinstance(k, Conflict | Array | Instance) for k in within(kind)):
        raise UnsupportedError(
            f"{path[-1][1]} holds {target.kind}, and cannot be given {value.kind}; "
            "only numbers and names can be assigned, and an array's items"
        )
    if kind != target.kind:
        b.lessons.learn(path, kind)
        raise DeadEndError
    target.assigned = True
    b.write(b.convert(value, kind), target.slot)
    b.write(Value(BOOL, ("true",)), target.last_slot)


def call_in_python(b: Builder, function: Any, given: list[Value], named: dict[str, Value]) -> Value:
    """Call a function, or a class, that is marked `@in_python`."""
    hint = function if isinstance(function, type) else typing.get_type_hints(function)["return"]
    names, values = tuple(named), [*given, *named.values()]
    if result := of_hint(hint):
        return b.ask(
            lambda *each: python_call(function, each, names), *values, result=result, worldly=True
        )
    key = len(b.program.callbacks)

    def make(binding: Any, *each: object) -> None:
        binding.caller.results[key] = python_call(function, each, names)

    b.ask(make, Value(BINDING), *values, worldly=True)
    return Value(Instance(hint, (("result", key),)))


def fix(b: Builder, path: Path, value: object) -> Value:
    """Make the program one for calls that find this very value at the end of a path."""
    b.program.inputs[path] = Input(path, Known(value), b.program.reserve(1), fetcher(path))
    return known(value)
