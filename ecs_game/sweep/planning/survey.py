"""Checking every setting before the first run, and learning what the runs will report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecs_game import InputError, Measure, World
from ecs_game.core import tooling
from ecs_game.core.running.plugins import PluginLike
from ecs_game.runs import survivors
from ecs_game.runs.summary import endless_ticks, is_battle
from ecs_game.scenes import SceneInfo, SceneSource, check_scene, load_scene
from ecs_game.scenes.catalogue import SceneLike
from ecs_game.series.csv_cells import one_line
from ecs_game.series.measuring import MOST_FACTIONS, TICK, measure_names
from ecs_game.sweep.planning.grid import Grid

OWN_COLUMNS = ("seed", "winner", "ended", "ticks", "digest", "error", "sweep")
"""Those of every sweep's file. No measure may have one of their names."""


@dataclass
class Survey:
    title: str = ""
    endless: int | None = None
    """The ticks at which a run with no limit stops, if there are such runs."""
    is_battle: bool = False
    factions: set[str] = field(default_factory=set)
    """Those at the start, so that the table also shows a side that never wins."""
    measures: dict[str, None] = field(default_factory=dict)
    modules: dict[str, Any] = field(default_factory=dict)
    """Those of the plugins in use, by name."""
    files: dict[Path, None] = field(default_factory=dict)
    """Those of the scene's maps."""

    def series_columns(self) -> list[str]:
        if TICK in self.measures:
            raise InputError("a measure cannot be called 'tick', since another column is")
        taken = {TICK, *self.measures}
        alive = [f"{name} alive" if name in taken else name for name in sorted(self.factions)]
        return [*alive[:MOST_FACTIONS], *self.measures] or ["entities"]


def survey(
    scene: SceneLike,
    source: SceneSource,
    plugins: tuple[PluginLike, ...],
    seed: int,
    fixed: Mapping[str, Any],
    grid: Grid,
) -> Survey:
    found, taken = Survey(), {*OWN_COLUMNS, *(axis.key for axis in grid.axes)}
    for number in range(len(grid)):
        # A TOML scene is known without spawning it. A function has to be called.
        populate = number == 0 or bool(source.module or source.function)
        world = _world(scene, plugins, seed, {**fixed, **grid.settings(number)}, populate)
        found.title = found.title or world.declared(SceneInfo)[0].title
        found.endless = found.endless or endless_ticks(world)
        found.files.update(dict.fromkeys(world.declared(SceneInfo)[0].files))
        found.is_battle |= is_battle(world)
        found.factions.update(map(one_line, survivors(world)))
        found.measures.update(dict.fromkeys(measure_names(world.declared(Measure), taken)))
        used = (plugin.module for plugin in tooling.setup(world).plugins.values())
        found.modules.update({each.__name__: each for each in used if each})
    found.modules.pop(__name__, None)
    return found


def _world(
    scene: SceneLike,
    plugins: tuple[PluginLike, ...],
    seed: int,
    settings: Mapping[str, Any],
    populate: bool,
) -> World:
    if populate:
        try:
            return load_scene(scene, *plugins, seed=seed, set=settings)
        except InputError:
            raise
        except (Exception, SystemExit):
            # The scene's own fault, perhaps with this seed only: its run will be an error row.
            pass
    worlds: list[World] = []

    def keep_world(world: World) -> None:
        worlds.append(world)

    check_scene(scene, *plugins, keep_world, seed=seed, set=settings)
    return worlds[0]
