"""Scenes: TOML files, and Python modules with `scene(world, *, parameter=default)`."""

from ecs_game.scenes.catalogue import SceneSource as SceneSource, find_scene as find_scene
from ecs_game.scenes.listing import (
    Listing as Listing,
    list_plugins as list_plugins,
    list_scenes as list_scenes,
)
from ecs_game.scenes.loading import SceneInfo, check_scene, load_scene
from ecs_game.scenes.prefabs import prefab
from ecs_game.scenes.settings import (
    parse_setting as parse_setting,
    parse_settings as parse_settings,
    parse_value as parse_value,
    parse_values as parse_values,
)

# The other names here are for the engine's own use, and may change.
__all__ = ["SceneInfo", "check_scene", "load_scene", "prefab"]
