"""What a worker is told once, before its first run."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from ecs_game import InputError
from ecs_game.sweep.planning.references import Reference
from ecs_game.sweep.planning.sources import Sources, code_digest
from ecs_game.sweep.workers.playing import Player


@dataclass(frozen=True)
class Job:
    scene: Reference
    plugins: tuple[Reference, ...]
    sources: Sources
    installed: dict[str, str]
    """The `code_digest` of each built-in or installed module that the scene uses."""
    settings: dict[str, Any]
    ticks: int | None
    measures: tuple[str, ...]
    shipped: bool
    """Whether the worker may be on another machine, where the user's folders are not."""

    def set_up(self, scratch: Path) -> Player:
        """Make the user's files importable in this process, which serves no other job."""
        self.sources.unpack(scratch)
        folders = [str(self.sources.copy_of(n, scratch)) for n in range(len(self.sources.folders))]
        if not self.shipped:
            # The originals, so that a plugin finds its data files and its compiled loops.
            self.sources.require_unchanged()
            folders = self.sources.folders
        homes = {name: folders[number] for name, number in self.sources.modules.items()}
        sys.meta_path.insert(0, _OwnModules(homes))
        for name, digest in self.installed.items():
            if code_digest(importlib.import_module(name)) != digest:
                raise InputError(f"its copy of {name} is not the one that the sweep began with")

        def locate(file: tuple[int, str]) -> Path:
            # A TOML scene is read for every run, so an edit must not reach it half-way.
            if self.shipped or not file[1].endswith(".py"):
                return self.sources.copy_of(file[0], scratch) / file[1]
            return Path(self.sources.origins[file])

        plugins = tuple(reference.follow(locate) for reference in self.plugins)
        return Player(self.scene.follow(locate), plugins, self.settings, self.ticks, self.measures)


@dataclass(frozen=True)
class _OwnModules:
    """Finds the sweep's modules ahead of any of the same name that the worker has about."""

    homes: dict[str, str]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.homes[name]]) if name in self.homes else None
