"""Finding a scene: built in, installed with a plugin, or in a file."""

import dataclasses
import importlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from ecs_game.core.errors import InputError, PluginError, plain, suggestion
from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.core.running.importing import home_of, import_file
from ecs_game.drawing.assets import bundled
from ecs_game.scenes.names import folded
from ecs_game.scenes.places import shortened

SceneLike: TypeAlias = str | os.PathLike[str] | ModuleType | Callable[..., object]
"""A name, a path, a module with `scene(world)`, or such a function."""

ENGINE = "ecs_game"
"""What stands before the name of a demo that has given way to an installed scene."""


@dataclass(frozen=True)
class SceneSource:
    """Where a scene is written."""

    name: str
    path: Path
    """Its .toml or .py file."""
    label: str
    """What errors call the file."""
    module: ModuleType | None = None
    """None for a TOML scene."""
    plugin: str = ""
    """The installed plugin that it comes with, if any."""
    function: Callable[..., object] | None = None
    """The scene itself, if it was given as a function."""
    is_demo: bool = False


def find_scene(name_or_path: SceneLike) -> SceneSource:
    """The scene with this name or path. Only the module that holds it is imported."""
    if isinstance(name_or_path, ModuleType):
        return _of_module(name_or_path.__name__.rpartition(".")[2], name_or_path)
    if callable(name_or_path):
        return _of_function(name_or_path)
    given = os.fspath(name_or_path)
    path = Path(os.path.expanduser(given))
    is_name = isinstance(name_or_path, str) and path.name == given
    if is_name and path.suffix.lower() not in (".toml", ".py") and (found := _named(given)):
        return found
    path = next(filter(os.path.isfile, (folder / path for folder in bundled())), path)
    if os.path.isdir(path) and given:
        raise InputError(plain(f"{given}: is a folder, not a scene{_hint(given, path, is_name)}"))
    if not given or not os.path.exists(path):
        cause = f"no such {'scene' if is_name and not path.suffix else 'file'}"
        raise InputError(plain(f"{shortened(given)}: {cause}{_hint(given, path, is_name)}"))
    module = import_file(path) if path.suffix == ".py" else None
    return SceneSource(path.stem, path.absolute(), given, module)


def scene_key(name: str) -> str:
    """What the spellings of a scene's name share. `my-game` can only be the module `my_game`."""
    return folded(name).replace("-", "_")


def built_in(wanted: str | None = None) -> Iterator[SceneSource]:
    """The demos, or only those whose `scene_key` is the wanted one."""
    package = importlib.import_module(HOST.demos)
    for path in _toml_files([Path(folder) for folder in package.__path__]):
        if wanted in (None, scene_key(path.stem)):
            yield SceneSource(path.stem, path, path.name, is_demo=True)
    for name in plugins.modules_in(HOST.demos):
        if wanted in (None, scene_key(name)):
            module = importlib.import_module(f"{HOST.demos}.{name}")
            if callable(getattr(module, "scene", None)):
                yield _of_module(name, module)


def installed_files(plugin: str, module_name: str) -> list[SceneSource]:
    """The .toml files in a plugin's package and in its `scenes` folder. Nothing is imported."""
    top, *inner = module_name.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return []
    folders = [Path(folder) for folder in (spec and spec.submodule_search_locations) or ()]
    for part in inner:
        folders = [folder / part for folder in folders if (folder / part).is_dir()] or folders
    paths = _toml_files([*folders, *(folder / "scenes" for folder in folders)])
    return [SceneSource(path.stem, path, path.name, plugin=plugin) for path in paths]


def installed_function(plugin: str, module_name: str) -> SceneSource | None:
    """The `scene` in a plugin's module, which goes by the plugin's name."""
    plugins.resolve(plugin)
    module = sys.modules.get(module_name)
    if module and callable(getattr(module, "scene", None)):
        return _of_module(plugin, module, plugin)
    return None


def installed_modules() -> dict[str, str]:
    """The module that each installed plugin is in."""
    points = sorted(plugins.installed().items())
    return {name: point.value.partition(":")[0].strip() for name, point in points}


def _named(typed: str) -> SceneSource | None:
    owner, _, name = scene_key(typed).rpartition(":")
    demo = next(built_in(name), None) if owner in ("", ENGINE) else None
    if demo and (owner or name in HOST.released_demos):
        return demo
    found, broken = [], None
    for plugin, module_name in installed_modules().items():
        if owner and owner != scene_key(plugin):
            continue
        files = [s for s in installed_files(plugin, module_name) if scene_key(s.name) == name]
        found += files[:1]
        if not files and scene_key(plugin) == name:
            try:
                found += filter(None, [installed_function(plugin, module_name)])
            except PluginError as error:
                broken = error
    if len(found) > 1:
        choices = " or ".join(f"{each.plugin}:{each.name}" for each in found)
        raise InputError(plain(f"{typed}: several plugins have this scene; write {choices}"))
    if broken and not found:
        raise broken
    return found[0] if found else None if os.path.isfile(typed) else demo


def _of_module(name: str, module: ModuleType, plugin: str = "") -> SceneSource:
    path = Path(getattr(module, "__file__", None) or f"{name}.py")
    return SceneSource(name, path, name if path.stem == "__init__" else path.name, module, plugin)


def _of_function(function: Callable[..., object]) -> SceneSource:
    """A module's `scene` is that module's scene, and so brings the `plugin` beside it."""
    name = getattr(function, "__name__", "scene").strip("<>")
    module = sys.modules.get(getattr(function, "__module__", ""))
    if not module or getattr(module, "scene", None) is not function:
        return SceneSource(name, Path(name), name, function=function)
    file = getattr(module, "__file__", None)
    name = home_of(Path(file)).stem if file else name
    return dataclasses.replace(_of_module(name, module), function=function)


def _toml_files(folders: list[Path]) -> list[Path]:
    paths = (path for folder in folders for path in sorted(folder.glob("*.toml")))
    return [path for path in paths if path.name != "pyproject.toml"]


def _hint(given: str, path: Path, is_name: bool) -> str:
    names = [each.name for each in _toml_files([path.parent])] if os.path.isdir(path.parent) else []
    for suffix in (".toml", ".py"):
        if os.path.isfile(f"{path}{suffix}"):
            return f"; did you mean {given}{suffix}?"
    if not is_name:
        near = suggestion(path.name, names)
        return near if near.endswith("?") else ""
    if given in plugins.available():
        return f"; it is a plugin, so add it to a scene: ecs-game run SCENE --plugin {given}"
    names += [source.name for source in built_in()]
    for plugin, module_name in installed_modules().items():
        names += [source.name for source in installed_files(plugin, module_name)]
    return suggestion(given, names)
