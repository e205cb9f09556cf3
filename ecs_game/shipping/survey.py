"""The contents of a game that has been loaded."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.core.running.importing import files_of, home_of
from ecs_game.drawing.assets import files_read, folders_of
from ecs_game.scenes import SceneInfo
from ecs_game.scenes.catalogue import SceneSource
from ecs_game.shipping.contents import Contents


def contents_of(world: World, source: SceneSource, given: Sequence[str | Path]) -> Contents:
    """`given` are the plugins that were asked for beside the scene. Its art has been read."""
    contents, used = Contents(), tooling.setup(world).plugins
    for name in {source.plugin, *used} & {*plugins.installed()} - {*HOST.released_systems}:
        point = plugins.installed()[name].value
        module = used[name].module if name in used else None
        if not module or module.__name__.partition(".")[0] == point.replace(":", ".").split(".")[0]:
            contents.add_plugin(name)
    files = [source.path, *(each for each in given if isinstance(each, Path))]
    for home in (home_of(file.absolute()) for file in files):
        if not contents.package_of(home):
            contents.look_in(home.parent)
    for folder in folders_of(world):
        if folder.name not in ("site-packages", "dist-packages"):
            contents.look_in(folder)
    contents.add_all(file / "__init__.py" if file.is_dir() else file for file in files)
    for module in filter(None, [source.module, *(plugin.module for plugin in used.values())]):
        if Path(getattr(module, "__file__", None) or "") in contents.files:
            contents.add_all(files_of(module))
    contents.add_all([*world.declared(SceneInfo)[0].files, *files_read()])
    loaded = (name.split(".") for name in sys.modules if name.startswith(f"{HOST.demos}."))
    contents.demos |= {parts[2] for parts in loaded} | ({source.name} if source.is_demo else set())
    return contents
