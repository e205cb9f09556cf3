"""The end of a tick: the fallen leave the field, and the battle may be over."""

from dataclasses import dataclass

import numpy as np

from ecs_game import Ints, World, compiled, in_python
from ecs_game.alliances import allied, allies
from ecs_game.components import (
    Activity,
    Dead,
    FactionMember,
    Fighter,
    OpenEnded,
    Outcome,
    Position,
    Velocity,
)
from ecs_game.rules import alive, living


@dataclass(frozen=True)
class _Ruling:
    """The `Outcome` that `judge` has set, which is the only one that it may take back."""

    outcome: Outcome


@compiled(strict=True)
def clear_dead(world: World) -> None:
    """Despawn the dead fighters."""
    for entity, _, _ in world.query(Dead, Fighter):
        world.despawn(entity)


@compiled(strict=True)
def judge(world: World) -> None:
    """Set the `Outcome` while no two fighters are enemies. Another plugin's outcome is kept."""
    if Outcome in world and _Ruling not in world:
        return
    is_open = OpenEnded in world or _somebody_has_a_foe(world)
    if Outcome in world or not is_open:
        _rule(world, is_open)


@in_python
def _rule(world: World, is_open: bool) -> None:
    if Outcome in world:
        if world[_Ruling].outcome != world[Outcome]:
            return
        del world[Outcome], world[_Ruling]
    if not is_open and (outcome := _outcome(world)):
        world[Outcome], world[_Ruling] = outcome, _Ruling(outcome)


@compiled
def _somebody_has_a_foe(world: World) -> bool:
    """The oldest fighter's target is nearly always enough to show that the battle goes on."""
    for entity, activity in world.query(Activity):
        foe = activity.target
        if foe is None or foe == entity or allies(world, entity, foe):
            continue
        if _fights(world, entity) and _fights(world, foe):
            return True
    return False


@compiled
def _fights(world: World, entity: int) -> bool:
    return (
        alive(world, entity)
        and world.has(entity, Fighter)
        and world.has(entity, Activity)
        and world.has(entity, Position)
        and world.has(entity, Velocity)
    )


def _outcome(world: World) -> Outcome | None:
    fighters = living(world, Fighter, Velocity, Activity)
    column = world.column(FactionMember.factions)
    codes, firsts = np.unique(column.codes[fighters], return_index=True)
    sides = [set(column.values[code] or ()) for code in codes.tolist()]
    if sides and (shared := set.intersection(*sides)):
        return Outcome(min(shared), "victory")
    if len(fighters) > 1 and _any_enemies(world, fighters[firsts]):
        return None
    return Outcome(None, "draw")


def _any_enemies(world: World, spokesmen: Ints) -> bool:
    return any(
        not allied(world, np.full_like(spokesmen, row), spokesmen).all() for row in spokesmen
    )
