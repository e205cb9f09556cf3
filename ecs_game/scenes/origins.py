"""What a world was loaded from, so that it can be loaded again, here or from a shell."""

import json
import os
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.running.plugins import PluginLike
from ecs_game.extras import quoted
from ecs_game.scenes.catalogue import SceneLike
from ecs_game.scenes.fields import SECTION, without_section
from ecs_game.scenes.names import folded
from ecs_game.scenes.settings import parse_value


class Parameter(NamedTuple):
    value: Any
    hint: Any


class Origin:
    """A declaration of `load_scene`'s, with its arguments. A save does not keep it."""

    def __init__(
        self,
        scene: SceneLike,
        plugins: tuple[PluginLike, ...],
        settings: Mapping[str, Any],
        parameters: dict[str, Parameter],
        is_toml: bool,
    ) -> None:
        self.scene, self.plugins, self.parameters = scene, plugins, parameters
        self._settings = {key: value for key, value in settings.items() if folded(key) != "seed"}
        self._section = SECTION if is_toml else ""

    def settings_with(
        self, parameters: Mapping[str, Any], fields: Mapping[str, Any]
    ) -> dict[str, Any]:
        new = {**parameters, **{self._section + key: value for key, value in fields.items()}}
        replaced = set(map(_same_key, new))
        return {k: v for k, v in self._settings.items() if _same_key(k) not in replaced} | new

    def sets(self, key: str) -> bool:
        return _same_key(key) in map(_same_key, self._settings)

    def command(self, seed: int, settings: Mapping[str, Any]) -> str:
        """For a shell; or for Python, where the scene or a plugin is in no file."""
        scene, *plugins = map(_argument, (self.scene, *self.plugins))
        texts = {key: _typed(value) for key, value in settings.items()}
        if not (scene and all(plugins)) or None in texts.values():
            names = [
                getattr(each, "__name__", None) or repr(str(each))
                for each in (self.scene, *self.plugins)
            ]
            return f"load_scene({', '.join(names)}, seed={seed}, set={dict(settings)!r})"
        words = [scene, *(word for each in plugins for word in ("--plugin", each))]
        words += ["--seed", str(seed)]
        words += [word for key, text in texts.items() for word in ("--set", f"{key}={text}")]
        return " ".join(["ecs-game run", *map(quoted, words)])


def as_setting(value: Any) -> Any:
    """As a scene file would have it: an enum by its name, and a NumPy number as Python's."""
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    return value.item() if isinstance(value, np.generic) else value


def _same_key(key: str) -> str:
    return folded(without_section(key))


def _argument(given: object) -> str:
    if isinstance(given, str | os.PathLike):
        return str(os.fspath(given))
    file = getattr(given, "__file__", None) if isinstance(given, ModuleType) else None
    return str(Path(file)) if file and Path(file).stem != "__init__" else ""


def _typed(value: Any, inner: bool = False) -> str | None:
    """What `--set` reads as this value, if anything."""
    value = as_setting(value)
    if value is None:
        return None if inner else "none"
    if isinstance(value, str):
        is_bare = not inner and value and parse_value(value) == value
        return value if is_bare else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bool | int | float):
        return repr(value).lower()
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        texts = [_typed(item, inner=True) for item in items]
        if None in texts:
            return None
        if not isinstance(value, dict):
            return f"[{', '.join(map(str, texts))}]"
        keys = (json.dumps(str(key), ensure_ascii=False) for key in value)
        return "{" + ", ".join(f"{k} = {text}" for k, text in zip(keys, texts, strict=True)) + "}"
    return None
