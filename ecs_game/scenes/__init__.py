"""Scenes: TOML files, and Python modules with `scene(world, *, parameter=default)`."""

from ecs_game.scenes.catalogue import SceneSource, find_scene
from ecs_game.scenes.listing import Listing, list_plugins, list_scenes
from ecs_game.scenes.loading import SceneInfo, check_scene, load_scene
from ecs_game.scenes.settings import parse_setting, parse_settings, parse_value, parse_values

__all__ = [
    "Listing",
    "SceneInfo",
    "SceneSource",
    "check_scene",
    "find_scene",
    "list_plugins",
    "list_scenes",
    "load_scene",
    "parse_setting",
    "parse_settings",
    "parse_value",
    "parse_values",
]
