"""An entity-component-system engine: plain dataclasses, exact replays, large battles."""

import functools
import importlib
import sys
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from ecs_game.core.arrays import Bools as Bools, Floats as Floats, Ints as Ints
    from ecs_game.core.compiler.checking import explain as explain
    from ecs_game.core.compiler.decorator import compiled as compiled
    from ecs_game.core.compiler.marks import in_python as in_python
    from ecs_game.core.errors import (
        CompileError as CompileError,
        InputError as InputError,
        MissingError as MissingError,
        PluginError as PluginError,
        ScheduleError as ScheduleError,
        StaleViewError as StaleViewError,
    )
    from ecs_game.core.running.measures import Measure as Measure
    from ecs_game.core.running.schedule import Phase as Phase
    from ecs_game.core.schema.batch import Batch as Batch, batch as batch
    from ecs_game.core.schema.component import component as component, event as event
    from ecs_game.core.schema.fields import (
        NO_VALUE as NO_VALUE,
        Convert as Convert,
        Limits as Limits,
        NonNegative as NonNegative,
        Positive as Positive,
    )
    from ecs_game.core.schema.symbol_column import SymbolColumn as SymbolColumn
    from ecs_game.core.storage.family import ChildOf as ChildOf
    from ecs_game.core.values.snapshot import Snapshot as Snapshot
    from ecs_game.core.world import World as World
    from ecs_game.scenes import load_scene as load_scene
    from ecs_game.worlds import Worlds as Worlds

# Imported on first use: pytest loads this package in every project that has it installed.
_HOMES = {
    "core.arrays": ["Bools", "Floats", "Ints"],
    "core.schema.batch": ["Batch", "batch"],
    "core.compiler.checking": ["explain"],
    "core.compiler.decorator": ["compiled"],
    "core.compiler.marks": ["in_python"],
    "core.schema.component": ["component", "event"],
    "core.errors": [
        "CompileError",
        "InputError",
        "MissingError",
        "PluginError",
        "ScheduleError",
        "StaleViewError",
    ],
    "core.schema.fields": ["NO_VALUE", "Convert", "Limits", "NonNegative", "Positive"],
    "core.running.measures": ["Measure"],
    "core.running.schedule": ["Phase"],
    "core.values.snapshot": ["Snapshot"],
    "core.schema.symbol_column": ["SymbolColumn"],
    "core.storage.family": ["ChildOf"],
    "core.world": ["World"],
    "scenes": ["load_scene"],
    "worlds": ["Worlds"],
}


@functools.cache
def _furnish_core() -> None:
    """Hand the core what it needs from the layers above it, which it cannot import."""
    from ecs_game import released
    from ecs_game.core.host import HOST

    def when_called(home: str, name: str) -> Any:
        return lambda *given: getattr(importlib.import_module(f"ecs_game.{home}"), name)(*given)

    HOST.save, HOST.load = when_called("saves", "save_world"), when_called("saves", "load_world")
    HOST.fork = when_called("reloading.forking", "fork")
    HOST.reload = when_called("reloading.reloading", "reload")
    HOST.takes_an_earlier_place = when_called("reloading.redefining", "takes_an_earlier_place")
    HOST.renew_functions = when_called("reloading.notebooks", "renew_functions")
    HOST.follower = when_called("reloading.notebooks", "Follower")
    HOST.shown = when_called("view.recording.notebooks", "shown")
    HOST.collect = when_called("series.measuring", "collect")
    HOST.components, HOST.systems = "ecs_game.components", "ecs_game.systems"
    HOST.demos = "ecs_game.demos"
    HOST.libraries = ["ecs_game.agents", "ecs_game.grids", "ecs_game.networks", "ecs_game.paths"]
    HOST.standard_look = lambda: importlib.import_module("ecs_game.battle.look").STANDARD_LOOK
    HOST.released_systems, HOST.released_demos = released.SYSTEMS.split(), released.DEMOS.split()
    HOST.released_classes = released.CLASSES.split()
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        follow_cells = when_called("reloading.ipython", "follow_cells")
        shell.events.register("post_run_cell", lambda result: follow_cells(shell.user_ns))


if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                _furnish_core()
                value = getattr(importlib.import_module(f"{__name__}.{home}"), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
