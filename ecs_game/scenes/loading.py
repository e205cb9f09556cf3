"""From a scene's name or path to a world that is ready to tick."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ecs_game import World
from ecs_game.components import TickLimit
from ecs_game.core.running.importing import pinned
from ecs_game.core.running.plugins import PluginLike, resolve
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
    _populate(scene)
    scene.world.declare(_origin(scene, name_or_path, plugins, set or {}))
    return scene.world


class Blueprint:
    """A scene that has been read once, to build any number of worlds from."""

    def __init__(
        self,
        name_or_path: SceneLike,
        plugins: tuple[PluginLike, ...],
        seed: int,
        settings: Mapping[str, Any],
    ) -> None:
        found: Any = [each if isinstance(each, str) else resolve(each) for each in plugins]
        self._scene = scene = _checked(name_or_path, tuple(found), seed, settings)
        self._origin = _origin(scene, name_or_path, plugins, settings)
        self._labels = scene.world.declared(SceneInfo)[-1], scene.world.declared(SceneFolder)[-1]
        self.hz = scene.world.hz

    def set_up(self, world: World) -> Callable[[], None]:
        """Give an empty world its plugins. What is returned does the rest of `load_scene`."""
        with pinned():
            scene = self._scene.again(world)
        for label in self._labels:
            world.declare(label)

        def populate() -> None:
            with pinned():
                _populate(scene)
            world.declare(self._origin)

        return populate


def _populate(scene: TomlScene | PythonScene) -> None:
    scene.populate()
    world = scene.world
    if TickLimit in world and world[TickLimit] is default_limit(world.hz):
        world.declare(DefaultLimit())


def _origin(
    scene: TomlScene | PythonScene,
    name_or_path: SceneLike,
    plugins: tuple[PluginLike, ...],
    settings: Mapping[str, Any],
) -> Origin:
    return Origin(name_or_path, plugins, settings, scene.parameters(), isinstance(scene, TomlScene))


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
