"""Finding plugins: built in, installed, or in a file that the user names."""

import functools
import importlib
import importlib.util
import inspect
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from ecs_game.core.errors import PluginError, suggestion
from ecs_game.core.host import HOST
from ecs_game.core.running.importing import broken, home_of, import_file, note

ENTRY_POINTS = "ecs_game.plugins"

PluginLike: TypeAlias = Callable[[Any], object] | ModuleType | str | Path
"""A function of the world, a module with `plugin(world)`, a name, or the Path of a module."""
Origin: TypeAlias = tuple[str, ...]
"""A file's name, then its folder's, and so on upwards."""


@dataclass(frozen=True)
class Plugin:
    name: str
    function: Callable[[Any], object]
    module: ModuleType | None

    @functools.cached_property
    def origin(self) -> Origin:
        file = getattr(self.module, "__file__", None)
        return Path(file).resolve().parts[::-1] if file else ()

    def is_from(self, origin: Origin) -> bool:
        """Whether its own begins with this."""
        return self.origin[: len(origin)] == origin

    @property
    def is_built_in(self) -> bool:
        return getattr(self.module, "__name__", "").rpartition(".")[0] in (HOST.systems, HOST.demos)

    @property
    def is_newcomer(self) -> bool:
        """Whether it is built in, but gives up its name to a user's plugin."""
        name = getattr(self.module, "__name__", "").rpartition(".")[2]
        return self.is_built_in and name not in (*HOST.released_systems, *HOST.released_demos)


def resolve(plugin: PluginLike | Plugin, in_use: Collection[str] = ()) -> Plugin:
    """Find a plugin, importing it if need be. A str is only ever a name, so files can give one."""
    if isinstance(plugin, Plugin):
        return plugin
    name, found = None, plugin
    if isinstance(plugin, str):
        name, found = plugin, _load_named(plugin, in_use)
    elif isinstance(plugin, Path):
        found = import_file(plugin)
        name = home_of(plugin).stem
    if isinstance(found, ModuleType):
        function = getattr(found, "plugin", None)
        if not callable(function):
            raise PluginError(f"{name or found.__name__} has no function plugin(world)")
        note(found)
        return Plugin(name or _name_of(found), function, found)
    if not callable(found):
        raise TypeError(f"a plugin is a function, a module, a name or a Path, not {found!r}")
    module = sys.modules.get(getattr(found, "__module__", ""))
    own_name = getattr(found, "__name__", type(found).__name__)
    if module and getattr(module, "plugin", None) is found:
        own_name = _name_of(module)
        note(module)
    return Plugin(name or own_name, found, module)


def takes_the_world(function: Callable[..., object], others: int = 0) -> bool:
    """False for a plain function that cannot be called with a world and that many other values."""
    if not isinstance(function, FunctionType):
        return True
    code = function.__code__
    needed = code.co_argcount - len(function.__defaults__ or ())
    return needed <= 1 + others and (
        code.co_argcount > others or bool(code.co_flags & inspect.CO_VARARGS)
    )


@functools.cache
def modules_in(package: str) -> tuple[str, ...]:
    """The names of the plugins in one of the engine's own packages."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return tuple(sorted(each.name for each in found if not each.name.startswith("_")))


def built_in(name: str) -> ModuleType | None:
    homes = (package for package in (HOST.systems, HOST.demos) if name in modules_in(package))
    return next((importlib.import_module(f"{package}.{name}") for package in homes), None)


def installed() -> dict[str, Any]:
    """The entry point of each installed plugin. Nothing is imported."""
    from importlib.metadata import entry_points  # Slow to import, and built-ins never need it.

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def available() -> list[str]:
    """Every name that `world.use` accepts."""
    return sorted(set(each_name()))


def each_name() -> Iterator[str]:
    """As `available`, but a search that ends among the engine's own never scans the packages."""
    yield from modules_in(HOST.systems)
    yield from modules_in(HOST.demos)
    yield from installed()


def _load_named(name: str, in_use: Collection[str]) -> Any:
    if name not in HOST.released_systems and (point := installed().get(name)):
        try:
            found = point.load()
        except (Exception, SystemExit) as error:
            raise broken(name, error) from error
        if not (callable(found) or isinstance(found, ModuleType)):
            raise PluginError(f"plugin {name}: {point.value} is neither a module nor a function")
        return found
    if module := built_in(name):
        return module
    if name.endswith(".py"):
        raise PluginError(f"no plugin named {name}; a file is given by --plugin, or as a Path")
    raise PluginError(f"no plugin named {name}{suggestion(name, {*available(), *in_use})}")


def _name_of(module: ModuleType) -> str:
    if module.__name__.startswith(("_ecs_game_", "__main__")) and getattr(module, "__file__", None):
        return home_of(Path(str(module.__file__))).stem
    parts = module.__name__.split(".")
    return parts[-2] if parts[-1] == "plugin" and len(parts) > 1 else parts[-1]
