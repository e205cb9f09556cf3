"""From a scene's name or path to a world that is ready to tick."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ecs_game import World
from ecs_game.components import TickLimit
from ecs_game.core.running.plugins import PluginLike
from ecs_game.scenes.catalogue import SceneLike, find_scene
from ecs_game.scenes.folders import SceneFolder
from ecs_game.scenes.options import DefaultLimit, default_limit
from ecs_game.scenes.origins import Origin
from ecs_game.scenes.python_scene import PythonScene
from ecs_game.scenes.toml_scene import TomlScene


@dataclass(frozen=True)
class SceneInfo:
    """Which scene a world came from: `world.declared(SceneInfo)`. It is not part of the state."""

    name: str
    title: str
    files: tuple[Path, ...] = ()
    """Those of its map, with their tilesets and images."""


def load_scene(
    name_or_path: SceneLike,
    *plugins: PluginLike,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> World:
    """A new world from a scene, with more plugins, another seed, or dotted keys set."""
    scene = _checked(name_or_path, plugins, seed, set or {})
    scene.populate()
    world = scene.world
    if TickLimit in world and world[TickLimit] is default_limit(world.hz):
        world.declare(DefaultLimit())
    is_toml = isinstance(scene, TomlScene)
    world.declare(Origin(name_or_path, plugins, set or {}, scene.parameters(), is_toml))
    return world


def check_scene(
    name_or_path: SceneLike,
    *plugins: PluginLike,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> None:
    """Raise the InputError that `load_scene` would, but spawn nothing and call no `scene`."""
    _checked(name_or_path, plugins, seed, set or {})


def _checked(
    name_or_path: SceneLike,
    plugins: tuple[PluginLike, ...],
    seed: int | None,
    settings: Mapping[str, Any],
) -> TomlScene | PythonScene:
    if not isinstance(settings, Mapping):
        raise TypeError(f'set is a dict, such as {{"spawn.red.count": 9}}, not {settings!r}')
    source = find_scene(name_or_path)
    scene = (PythonScene if source.module or source.function else TomlScene)(
        source, plugins, seed, settings
    )
    files = tuple(scene.files) if isinstance(scene, TomlScene) else ()
    scene.world.declare(SceneInfo(source.name, scene.title, files))
    scene.world.declare(SceneFolder(source.path.parent))
    return scene
