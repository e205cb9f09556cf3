"""How another process finds a scene or a plugin. Code travels as source files, never as pickles."""

import importlib
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from ecs_game.core.host import HOST
from ecs_game.core.running.importing import import_file
from ecs_game.core.running.plugins import PluginLike
from ecs_game.scenes.catalogue import SceneLike, SceneSource
from ecs_game.sweep.planning.sources import Sources, is_installed


@dataclass(frozen=True)
class Reference:
    """A name for the engine to look up, or a module or source file and perhaps its function."""

    name: str = ""
    module: str = ""
    file: tuple[int, str] | None = None
    function: str = ""

    def follow(self, locate: Callable[[tuple[int, str]], Path]) -> Any:
        if self.name:
            return self.name
        if self.file and not self.function:
            return locate(self.file)
        found = (
            import_file(locate(self.file)) if self.file else importlib.import_module(self.module)
        )
        return getattr(found, self.function) if self.function else found


def to_scene(
    given: SceneLike, source: SceneSource, sources: Sources, maps: Collection[Path]
) -> Reference | None:
    """None if no other process could find it."""
    if callable(given):
        return to_plugin(given, sources)
    if maps:
        return Reference(file=sources.add_together(source.path, *maps))
    if source.plugin and source.module:
        return Reference(name=f"{source.plugin}:{source.name}")
    if source.module and (isinstance(given, ModuleType) or _is_demo(source.module)):
        return _to_module(source.module, sources)
    return Reference(file=sources.add_file(source.path))


def to_plugin(plugin: PluginLike, sources: Sources) -> Reference | None:
    """None if no other process could find it."""
    if isinstance(plugin, str):
        return Reference(name=plugin)
    if isinstance(plugin, Path):
        return Reference(file=sources.add_file(plugin))
    if isinstance(plugin, ModuleType):
        return _to_module(plugin, sources)
    module, name = sys.modules.get(plugin.__module__), getattr(plugin, "__name__", "")
    is_top_level = module and getattr(module, name, None) is plugin
    return _to_module(module, sources, name) if module and is_top_level else None


def is_library(module: ModuleType, sources: Sources) -> bool:
    """Whether a worker imports this module from its own installation."""
    path = Path(getattr(module, "__file__", None) or "")
    sent = {Path(origin).resolve() for origin in sources.origins.values()}
    return path.is_file() and path.resolve() not in sent and _root_of(module) is not None


def _to_module(module: ModuleType, sources: Sources, function: str = "") -> Reference | None:
    path, top_level = Path(getattr(module, "__file__", None) or ""), module.__name__.split(".")[0]
    if not path.is_file():
        return None
    if not (root := _root_of(module)):
        return Reference(file=sources.add_file(path), function=function)
    if not is_installed(top_level):
        sources.add_module(root, top_level)
    return Reference(module=module.__name__, function=function)


def _is_demo(module: ModuleType) -> bool:
    return module.__name__.startswith(f"{HOST.demos}.")


def _root_of(module: ModuleType) -> Path | None:
    """The folder it is imported from. None for a script, or a file imported by its path."""
    path, parts = Path(str(module.__file__)).absolute(), module.__name__.split(".")
    located = path.parent if path.stem == "__init__" else path.with_suffix("")
    if parts[0] == "ecs_game":
        # In a checkout, its systems and demos lie outside its folder.
        return Path(__file__).parents[3]
    is_named = list(located.parts[-len(parts) :]) == parts and parts != ["__main__"]
    return located.parents[len(parts) - 1] if is_named else None
