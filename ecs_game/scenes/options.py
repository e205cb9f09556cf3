"""What every scene has, of either kind: a seed, a tick rate and a tick limit."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ecs_game import World
from ecs_game.components import TickLimit
from ecs_game.core import tooling
from ecs_game.core.running.plugins import PluginLike
from ecs_game.core.schema.fields import Limits
from ecs_game.scenes.places import Place
from ecs_game.scenes.values import convert

Whole = Annotated[int, Limits(at_least=0)]

OPTIONS: dict[str, Any] = {
    "seed": Whole,
    "hz": Annotated[float, Limits(at_least=0.001, at_most=100_000)],
    "tick_limit": Annotated[int, Limits(at_least=1)] | None,
}
DEFAULT_SECONDS = 600


@dataclass(frozen=True)
class DefaultLimit:
    """Declared for a scene that did not ask for its tick limit."""


@functools.lru_cache(maxsize=64)
def default_limit(hz: float) -> TickLimit:
    """Always the same object, which tells it from an equal limit that a scene has set."""
    return TickLimit(round(DEFAULT_SECONDS * hz))


def new_world(options: Mapping[str, Any], seed: int | None, place: Place) -> World:
    seed = options.get("seed", 0) if seed is None else convert(seed, Whole, place.setting("seed"))
    return World(seed=seed, hz=options.get("hz", 60))


def use_callers_plugins(world: World, plugins: Sequence[PluginLike]) -> None:
    """Any of them may replace the default tick limit."""
    world[TickLimit] = default_limit(world.hz)
    tooling.setup(world).expect(plugins)
    for plugin in plugins:
        world.use(plugin)


def apply_tick_limit(world: World, options: Mapping[str, Any]) -> None:
    if "tick_limit" in options:
        world[TickLimit] = TickLimit(options["tick_limit"])
