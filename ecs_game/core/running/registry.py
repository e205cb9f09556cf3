"""The classes that a scene or a save may name. A file never causes an import."""

import dataclasses
import functools
import importlib
import typing
from collections.abc import Iterable, Iterator
from enum import Enum
from types import ModuleType

from ecs_game.core.host import HOST
from ecs_game.core.schema.hints import field_hints
from ecs_game.core.storage.family import ChildOf


def known_types(modules: Iterable[ModuleType], registered: Iterable[type]) -> list[type]:
    """The built-in, registered and plugins' dataclasses and enums, and those in their fields."""
    found: dict[type, None] = dict.fromkeys([*registered, ChildOf])
    found |= _built_in()
    for module in modules:
        found.update(dict.fromkeys(_defined_in(module, set())))
    pending = list(found)
    for kind in pending:
        is_the_engines = kind.__module__.startswith("ecs_game.")
        for inner in _in_steady_fields(kind) if is_the_engines else _in_fields(kind):
            if inner not in found:
                found[inner] = None
                pending.append(inner)
    return pending


def is_data(value: object) -> typing.TypeGuard[type]:
    return isinstance(value, type) and (dataclasses.is_dataclass(value) or issubclass(value, Enum))


def is_newcomer(kind: type) -> bool:
    """Whether a class is built in, but gives up its name to a user's class."""
    module, name = kind.__module__, kind.__name__
    if module.startswith(f"{HOST.demos}."):
        name = f"{module.split('.')[2]}.{name}"
    return module.startswith("ecs_game.") and name not in HOST.released_classes


@functools.cache
def _built_in() -> dict[type, None]:
    modules = map(importlib.import_module, (HOST.components, *HOST.libraries))
    return {kind: None for module in modules for kind in _defined_in(module, set())}


def _defined_in(module: ModuleType, visited: set[ModuleType]) -> Iterator[type]:
    visited.add(module)
    for value in list(vars(module).values()):
        if is_data(value):
            yield value
        elif isinstance(value, ModuleType) and value not in visited:
            yield from _defined_in(value, visited) if _is_part_of(value, module) else ()


def _is_part_of(inner: ModuleType, module: ModuleType) -> bool:
    return (
        bool(module.__package__)
        and inner.__name__.startswith(f"{module.__package__}.")
        and (
            # The engine's own packages hold many plugins side by side.
            module.__package__ not in (HOST.systems, HOST.demos)
        )
    )


@functools.lru_cache(maxsize=1024)
def _in_steady_fields(kind: type) -> list[type]:
    """Reading annotations is slow. A user's are read each time, as a name may be defined later."""
    return list(_in_fields(kind))


def _in_fields(kind: type) -> Iterator[type]:
    if not dataclasses.is_dataclass(kind):
        return
    hints = list(field_hints(kind).values())
    for hint in hints:
        if is_data(hint):
            yield hint
        hints.extend(typing.get_args(hint))
