"""An entity-component-system engine: plain dataclasses, exact replays, large battles."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from ecs_game.core.arrays import Bools, Floats, Ints
    from ecs_game.core.batch import Batch, batch
    from ecs_game.core.compiled import compiled
    from ecs_game.core.component import component, event
    from ecs_game.core.errors import (
        InputError,
        MissingError,
        PluginError,
        ScheduleError,
        StaleViewError,
    )
    from ecs_game.core.fields import NO_VALUE, Convert, Limits, NonNegative, Positive
    from ecs_game.core.schedule import Phase
    from ecs_game.core.snapshot import Snapshot
    from ecs_game.core.symbols import SymbolColumn
    from ecs_game.core.world import World
    from ecs_game.scenes import load_scene

# Imported on first use: pytest loads this package in every project that has it installed.
_HOMES = {
    "core.arrays": ["Bools", "Floats", "Ints"],
    "core.batch": ["Batch", "batch"],
    "core.compiled": ["compiled"],
    "core.component": ["component", "event"],
    "core.errors": ["InputError", "MissingError", "PluginError", "ScheduleError", "StaleViewError"],
    "core.fields": ["NO_VALUE", "Convert", "Limits", "NonNegative", "Positive"],
    "core.schedule": ["Phase"],
    "core.snapshot": ["Snapshot"],
    "core.symbols": ["SymbolColumn"],
    "core.world": ["World"],
    "scenes": ["load_scene"],
}

__all__ = [
    "NO_VALUE",
    "Batch",
    "Bools",
    "Convert",
    "Floats",
    "InputError",
    "Ints",
    "Limits",
    "MissingError",
    "NonNegative",
    "Phase",
    "PluginError",
    "Positive",
    "ScheduleError",
    "Snapshot",
    "StaleViewError",
    "SymbolColumn",
    "World",
    "batch",
    "compiled",
    "component",
    "event",
    "load_scene",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                value = getattr(importlib.import_module(f"{__name__}.{home}"), name)
                globals()[name] = value
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
