"""Every scene and plugin that can be asked for by name, with a line about each."""

import contextlib
import importlib
from collections import Counter
from dataclasses import dataclass

from ecs_game import World
from ecs_game.core.errors import InputError, PluginError
from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.scenes import catalogue
from ecs_game.scenes.catalogue import SceneSource, scene_key
from ecs_game.scenes.python_scene import use_own_plugin
from ecs_game.scenes.toml_scene import TomlScene


@dataclass(frozen=True)
class Listing:
    """A name to ask for. If it is `broken`, the description says how."""

    name: str
    description: str
    installed: bool = False
    broken: bool = False
    game: bool = False
    """A scene that is played in turns."""


def list_scenes() -> list[Listing]:
    """The built-in scenes, then the installed ones. This imports every installed plugin."""
    sources = sorted(catalogue.built_in(), key=lambda source: source.name)
    for plugin, module_name in catalogue.installed_modules().items():
        own = {source.name: source for source in catalogue.installed_files(plugin, module_name)}
        # list_plugins reports a broken one.
        with contextlib.suppress(PluginError):
            if source := catalogue.installed_function(plugin, module_name):
                own.setdefault(source.name, source)
        sources += own.values()
    uses = Counter(scene_key(source.name) for source in sources)
    theirs = Counter(scene_key(source.name) for source in sources if source.plugin)
    listed = []
    for source in sources:
        key = scene_key(source.name)
        if key in HOST.released_demos:
            is_shared = bool(source.plugin) and uses[key] > 1
        else:
            is_shared = (theirs if source.plugin else uses)[key] > 1
        listed.append(_scene(source, is_shared))
    return listed


def list_plugins() -> list[Listing]:
    """The built-in plugins, the demos' and then the installed ones. This imports them all."""
    installed = [name for name in sorted(plugins.installed()) if name not in HOST.released_systems]
    rules = [name for name in plugins.modules_in(HOST.systems) if name not in installed]
    demos = [
        name
        for name in plugins.modules_in(HOST.demos)
        if name not in installed
        and hasattr(importlib.import_module(f"{HOST.demos}.{name}"), "plugin")
    ]
    return [_plugin(name, name in installed) for name in (*rules, *demos, *installed)]


def _scene(source: SceneSource, is_shared: bool) -> Listing:
    name = f"{source.plugin or catalogue.ENGINE}:{source.name}" if is_shared else source.name
    try:
        if source.module:
            text = _summary(source.module.scene, source.module)
            world = World()
            use_own_plugin(world, source)
        else:
            scene = TomlScene(source, (), None, {})
            text, world = scene.description, scene.world
    except Exception as error:
        # Setting up a plugin runs its code, and one that raises must not hide the others.
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Listing(name, cause, bool(source.plugin), broken=True)

    from ecs_game.turns import Game  # Here, since games are made from scenes.

    return Listing(name, _first_line(text), bool(source.plugin), game=bool(world.declared(Game)))


def _plugin(name: str, installed: bool) -> Listing:
    try:
        found = plugins.resolve(name)
    except (PluginError, TypeError) as error:
        return Listing(name, str(error), installed, broken=True)
    return Listing(name, _first_line(_summary(found.module, found.function)), installed)


def _summary(*documented: object) -> str:
    return next((each.__doc__ for each in documented if each and each.__doc__), "")


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].removesuffix(".")
