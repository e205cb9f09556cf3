"""How a run stands."""

import dataclasses
from typing import Any

import numpy as np

from ecs_game import World
from ecs_game.components import Dead, FactionMember, Health, Outcome, TickLimit
from ecs_game.core import tooling
from ecs_game.drawing import Controls, GameWindow
from ecs_game.scenes import SceneInfo
from ecs_game.scenes.options import DEFAULT_SECONDS, DefaultLimit, default_limit
from ecs_game.turns import Game

TICK_LIMIT = "tick_limit"


def outcome_of(world: World) -> Outcome | None:
    """How the scene ended, or None while it goes on."""
    if Outcome in world:
        return world[Outcome]
    limit = world[TickLimit].ticks if TickLimit in world else None
    if limit is None or world.ticks < limit:
        return None
    is_lifted = world.declared(_Lifted) and world[TickLimit] == default_limit(world.hz)
    return None if is_lifted else Outcome(None, TICK_LIMIT)


class _Lifted:
    pass


def lift_default_limit(world: World) -> None:
    """Let a game go on past a limit that it did not ask for. Its digests stay as they were."""
    if all(map(world.declared, (GameWindow, DefaultLimit))) and not world.declared(_Lifted):
        world.declare(_Lifted())


def endless_ticks(world: World) -> int | None:
    """How long a scene with no tick limit is played unwatched. None if it has a limit."""
    endless = TickLimit not in world or world[TickLimit].ticks is None
    return round(DEFAULT_SECONDS * world.hz) if endless else None


def survivors(world: World) -> dict[str, int]:
    """The living members of each faction, by name. A faction that was wiped out has 0."""
    if FactionMember not in tooling.state(world).entities.table.pools:
        return {}
    column = world.column(FactionMember.factions)
    fallen = world.mask(Health) & (world.column(Health.current) <= 0)
    living = world.mask(FactionMember, without=[Dead]) & ~fallen
    counts = np.bincount(column.codes[living], minlength=len(column.values)).tolist()
    alive: dict[str, int] = {}
    for names, count in zip(column.values, counts, strict=True):
        for name in names or ():
            alive[name] = alive.get(name, 0) + count
    return dict(sorted(alive.items()))


def is_battle(world: World) -> bool:
    """Whether it is fought between factions, or has ended as a contest does."""
    if Outcome in world and (world[Outcome].winner is not None or world[Outcome].reason == "draw"):
        return True
    return not {"combat", "tactics"}.isdisjoint(world.plugins) and bool(survivors(world))


def is_model(world: World) -> bool:
    """Whether it is neither a battle nor a game. Its ticks are then steps, and not seconds."""
    return not (is_battle(world) or any(map(world.declared, (Controls, GameWindow))))


def scene_of(world: World) -> SceneInfo:
    scene = next(iter(world.declared(SceneInfo)), SceneInfo("world", "World"))
    titles = (game.title for game in world.declared(Game) if game.title)
    return dataclasses.replace(scene, title=next(titles, scene.title))


def summary(world: World) -> dict[str, Any]:
    """What `ecs-game run --json` prints. `ended` is None for a run that was cut short."""
    outcome = outcome_of(world)
    return {
        "scene": scene_of(world).name,
        "seed": world.seed,
        "ticks": world.ticks,
        "digest": world.digest(),
        "winner": outcome and outcome.winner,
        "ended": outcome and outcome.reason,
        "alive": survivors(world),
        "entities": len(world),
    }
