"""From old classes and functions to those that have taken their names."""

import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterable
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ecs_game import PluginError
from ecs_game.core.running import importing
from ecs_game.core.running.plugins import Plugin
from ecs_game.core.running.recipe import is_from_a_cell, namespace_of
from ecs_game.core.schema.fields import Field
from ecs_game.core.values.building import set_attributes
from ecs_game.core.values.forms import attributes_of, field_names
from ecs_game.reloading.substitution import Substitution
from ecs_game.saves.decoding import default_of, refuse_vanished
from ecs_game.saves.errors import Refusal

Namespace = dict[str, Any]
Lookup = Callable[[Any], Any]
"""From a class or function to its successor."""


class Newest:
    """Looks a definition up by its name, in a notebook or in a module that was imported afresh."""

    def __init__(self, code: Iterable[Any] = ()) -> None:
        """The namespaces of these functions are looked in as well."""
        self._namespaces = {each.get("__name__"): each for each in map(namespace_of, code)}
        self.local: dict[tuple[str, str], type] = {}
        """The classes that plugins define as they are set up, by module and qualified name."""

    def __call__(self, old: Any) -> Any:
        """None for a class whose module no longer has it."""
        home, name = getattr(old, "__module__", ""), getattr(old, "__qualname__", "<")
        if "<" in name:
            return self.local.get((home, name), old) if isinstance(old, type) else old
        if (namespace := self.namespace(home)) is None:
            if not is_from_a_cell(old):
                return old
            namespace = namespace_of(old)
        new = _look_up(namespace, name)
        if isinstance(old, type) and home in importing.REPLACED and not isinstance(new, type):
            # It may have moved to another of the user's files.
            others = (_look_up(self.namespace(each) or {}, name) for each in importing.REPLACED)
            return next((each for each in others if isinstance(each, type)), None)
        if getattr(new, "__qualname__", None) != name or not callable(new):
            return old
        same = inspect.unwrap(new) is inspect.unwrap(old)
        return old if same or isinstance(new, type) != isinstance(old, type) else new

    def namespace(self, module: str) -> Namespace | None:
        return (
            _replacement_of(module)
            if module in importing.REPLACED
            else self._namespaces.get(module)
        )


def _replacement_of(module: str) -> Namespace:
    return getattr(sys.modules.get(module), "__dict__", {}) if module in importing.REPLACED else {}


def _look_up(namespace: Namespace, name: str) -> Any:
    outer, *inner = name.split(".")
    found = namespace.get(outer)
    for each in inner:
        found = getattr(found, each, None)
    return found


class Renewal(Substitution):
    def __init__(self, newest: Lookup) -> None:
        super().__init__()
        self._newest = newest

    def replacement(self, value: Any) -> Any:
        if isinstance(value, Plugin):
            return self._plugin(value)
        if isinstance(value, ModuleType):
            is_replaced = value.__name__ in importing.REPLACED
            return sys.modules.get(value.__name__, value) if is_replaced else value
        if isinstance(value, Field):
            return getattr(self(value.owner), value.name, value)
        if isinstance(value, Enum):
            return self(type(value)).__members__.get(value.name, value)
        if isinstance(value, type):
            return self._newest(value) or value
        if callable(value) and not inspect.ismethod(value):
            if (new := self._newest(value)) is not value:
                return new
            if isinstance(value, FunctionType):
                return self._inner_function(value)
        if (kind := self(value.__class__)) is not value.__class__:
            return self._as_instance_of(kind, value)
        return super().replacement(value)

    def _plugin(self, old: Plugin) -> Plugin:
        module = self(old.module)
        if module is old.module or getattr(old.module, "plugin", None) is not old.function:
            return Plugin(old.name, self(old.function), module)
        if not callable(function := getattr(module, "plugin", None)):
            raise PluginError(f"{old.name} has no function plugin(world)")
        return Plugin(old.name, function, module)

    def _inner_function(self, old: FunctionType) -> FunctionType:
        """A lambda or closure has no name to be found by, but must see its module's new names."""
        code = old.__code__
        namespace = _replacement_of(old.__globals__.get("__name__", "")) or old.__globals__
        outer = inspect.unwrap(_look_up(namespace, code.co_qualname.partition(".<locals>")[0]))
        if namespace is not old.__globals__ and isinstance(outer, FunctionType):
            inner = importing.nested_codes(outer.__code__)
            match [each for each in inner if _shape(each) == _shape(code)]:
                case [only]:
                    code = only
        return self.function(old, code, namespace)

    def _as_instance_of(self, kind: type, old: Any) -> Any:
        """As a save would have it: no constructor runs, and new fields take their defaults."""
        try:
            new: Any = object.__new__(kind)
        except TypeError:
            raise Refusal(f"a {kind.__name__} cannot be moved to its new class") from None
        self.put(old, new)
        held = dict(attributes_of(old))
        if dataclasses.is_dataclass(kind):
            refuse_vanished(kind, field_names(old.__class__))
            held |= {n: default_of(kind, n) for n in field_names(kind) if n not in held}
        set_attributes(new, [(name, self(value)) for name, value in held.items()])
        return new


def _shape(code: CodeType) -> tuple[str, tuple[str, ...], int]:
    return code.co_qualname, code.co_freevars, code.co_argcount
