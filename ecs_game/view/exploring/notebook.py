"""`explore`: the sliders in a notebook."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ecs_game import World, load_scene
from ecs_game.core.running.plugins import PluginLike
from ecs_game.extras import require
from ecs_game.scenes.catalogue import SceneLike
from ecs_game.view.asset_check import check_files
from ecs_game.view.recording.screenshots import check_size

if TYPE_CHECKING:
    from ecs_game.view.exploring.widgets import Explorer


def explore(
    scene: SceneLike | World,
    *plugins: PluginLike,
    seed: int | None = None,
    set: Mapping[str, Any] | None = None,
    size: tuple[int, int] = (480, 480),
) -> "Explorer":
    """A notebook's widget with a model's sliders, play and step, its picture and its chart.

    It takes what `load_scene` does, or a world, which it forks. The widget's `world` is the one
    that it shows, and its `command` starts a run with the present values.
    """
    require("ipywidgets", "notebook")
    from ecs_game.view.exploring.widgets import Explorer

    check_size(size)
    if not isinstance(scene, World):
        world = load_scene(scene, *plugins, seed=seed, set=set)
    elif plugins or seed is not None or set:
        raise TypeError("plugins, seed and set are for a scene; a world has its own already")
    else:
        world = scene.fork()
    check_files(world)
    return Explorer(world, size)
