"""What the adapters share: spaces, pictures and pickling."""

import importlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from gymnasium import spaces

from ecs_game import InputError, World
from ecs_game.agents import Agents
from ecs_game.core.arrays import Array
from ecs_game.core.running.importing import import_file
from ecs_game.core.running.plugins import PluginLike
from ecs_game.scenes.catalogue import SceneLike

RENDER_MODES = ["rgb_array"]
_PICTURE = 640, 400


def observation_space(agents: Agents) -> spaces.Box:
    most = np.finfo(np.float32).max
    return spaces.Box(-most, most, agents.observation_shape, np.float32)


def action_space(agents: Agents) -> spaces.Space[Any]:
    if agents.choices:
        return spaces.Discrete(agents.choices)
    return spaces.Box(-1, 1, agents.action_shape, np.float32)


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(
            f'render_mode is "rgb_array" or None, not {render_mode!r}; to watch an episode in the '
            "window, save it with env.save_episode(path), and run: ecs-game replay PATH"
        )
    return render_mode


def picture(world: World, render_mode: str | None) -> Array | None:
    from ecs_game.view.recording.screenshots import picture_of  # Slow to import.
    from ecs_game.view.rendering.display import prepare_pyglet

    if not render_mode:
        return None
    prepare_pyglet(window=False)
    return np.array(picture_of(world, _PICTURE).convert("RGB"))


class Picklable:
    """As Gymnasium's `EzPickle`: the copy is made from the same arguments, and needs a reset."""

    def remember(self, scene: SceneLike, plugins: tuple[PluginLike, ...], *others: object) -> None:
        # Another process may have another folder.
        is_file = isinstance(scene, str) and scene.lower().endswith((".py", ".toml"))
        scene = Path(scene).expanduser() if isinstance(scene, str) and is_file else scene
        copies = (dict(each) if isinstance(each, Mapping) else each for each in others)
        self._arguments = _portable(scene), tuple(map(_portable, plugins)), *copies

    def __reduce__(self) -> tuple[Any, ...]:
        return _made_again, (type(self), *self._arguments)


class _Module:
    """A module cannot be pickled, but the way to import it can."""

    def __init__(self, module: ModuleType) -> None:
        self.name, self.file = module.__name__, getattr(module, "__file__", None)

    def imported(self) -> ModuleType:
        if self.name not in sys.modules and self.file and "." not in self.name:
            return import_file(Path(self.file))
        return importlib.import_module(self.name)


def _portable(given: object) -> object:
    if isinstance(given, os.PathLike):
        return Path(given).absolute()
    return _Module(given) if isinstance(given, ModuleType) else given


def _made_again(kind: type, scene: object, plugins: tuple[object, ...], *others: object) -> Any:
    scene, *found = (
        each.imported() if isinstance(each, _Module) else each for each in (scene, *plugins)
    )
    return kind(scene, tuple(found), *others)
