"""The end of a tick: the fallen leave the field, and the battle may be over."""

import numpy as np

from ecs_game import Bools, Floats, Ints, World, compiled
from ecs_game.alliances import allied
from ecs_game.components import (
    Activity,
    Dead,
    FactionMember,
    Fighter,
    Health,
    Outcome,
    Position,
    Velocity,
)
from ecs_game.systems.tactics.targets import living

_VICTORY, _DRAW = "victory", "draw"


def clear_dead(world: World) -> None:
    """Despawn the dead fighters."""
    if len(rows := world.rows(Fighter, Dead)):
        world.despawn(world.entities(rows))


def judge(world: World) -> None:
    """Set the `Outcome` while no two fighters are enemies. Another plugin's outcome is kept."""
    if Outcome in world and world[Outcome].reason not in (_VICTORY, _DRAW):
        return
    column = world.column(FactionMember.factions)
    fighting = world.mask(Fighter, Velocity, Activity, Health, Position, without=[Dead])
    # The oldest and the youngest are nearly always enough to show that it goes on.
    oldest, youngest = _ends(fighting, world.column(Health.current))
    if oldest < youngest and set(column[oldest] or ()).isdisjoint(column[youngest] or ()):
        return _reopen(world)
    fighters = living(world, Fighter, Velocity, Activity)
    sides = [set(column.values[code] or ()) for code in np.unique(column.codes[fighters]).tolist()]
    if sides and (shared := set.intersection(*sides)):
        world[Outcome] = Outcome(min(shared), _VICTORY)
    elif len(fighters) > 1 and _any_enemies(world, fighters):
        _reopen(world)
    else:
        world[Outcome] = Outcome(None, _DRAW)


@compiled
def _ends(fighting: Bools, health: Floats) -> tuple[int, int]:
    oldest, youngest = 0, len(fighting) - 1
    while oldest < youngest and not (fighting[oldest] and health[oldest] > 0):
        oldest += 1
    while oldest < youngest and not (fighting[youngest] and health[youngest] > 0):
        youngest -= 1
    return oldest, youngest


def _any_enemies(world: World, fighters: Ints) -> bool:
    sides = world.column(FactionMember.factions).codes[fighters]
    spokesmen = fighters[np.unique(sides, return_index=True)[1]]
    return any(
        not allied(world, np.full_like(spokesmen, row), spokesmen).all() for row in spokesmen
    )


def _reopen(world: World) -> None:
    if Outcome in world:
        del world[Outcome]
