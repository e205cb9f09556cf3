"""The objects that the user's code can get at by name: through globals, closures and `self`."""

import collections
import functools
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ecs_game.core.modules import is_standard
from ecs_game.core.values.forms import ATOMS, attributes_of

_COLLECTIONS = (list, tuple, set, frozenset, collections.deque)
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")


def reachable(roots: Iterable[object]) -> list[object]:
    """It goes into no object of the engine's or of a library's, and so into no other world."""
    found = list({id(each): each for each in roots}.values())
    seen = set(map(id, found))
    # An installed plugin is the user's too.
    packages = {str(getattr(each, "__module__", "")).partition(".")[0] for each in found}
    for value in found:
        for inner in _within(value, packages):
            if type(inner) not in ATOMS and id(inner) not in seen:
                seen.add(id(inner))
                found.append(inner)
    return found


def _within(value: Any, packages: set[str]) -> Iterator[object]:
    kind = type(value)
    if issubclass(kind, dict):
        yield from list(dict.values(value))
    elif kind in _COLLECTIONS or issubclass(kind, list | tuple):
        yield from list(value)
    elif kind is MethodType:
        yield from (value.__func__, value.__self__)
    elif kind is functools.partial:
        yield from (value.func, value.args, value.keywords)
    elif kind in (staticmethod, classmethod, property):
        yield value.fget if kind is property else value.__func__
    elif kind is FunctionType:
        yield from _named_by(value, packages)
    elif issubclass(kind, type) and _is_the_users(value.__module__, packages):
        yield from (*vars(value).values(), *value.__bases__)
    if kind is SimpleNamespace or _is_the_users(kind.__module__, packages):
        yield from (kind, *attributes_of(value).values())


def _named_by(function: FunctionType, packages: set[str]) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # Not assigned yet.
            continue
    yield from (function.__defaults__, function.__kwdefaults__)
    if not _is_the_users(function.__globals__.get("__name__", ""), packages):
        return
    names, spaces = _names_in(function.__code__), [function.__globals__]
    for space in spaces:
        for value in [space[name] for name in names if name in space]:
            if type(value) is not ModuleType:
                yield value
            elif _is_the_users(value.__name__, packages) and all(
                vars(value) is not each for each in spaces
            ):
                spaces.append(vars(value))


def _names_in(code: CodeType) -> list[str]:
    nested = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in nested for name in _names_in(each))]


def _is_the_users(module: object, packages: set[str]) -> bool:
    package = str(module).partition(".")[0]
    if package == "ecs_game" or is_standard(package):
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package in packages or not any(folder in file for folder in _LIBRARY_FOLDERS)
