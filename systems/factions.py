"""Joining and leaving factions."""

import numpy as np

from ecs_game import Phase, World
from ecs_game.alliances import allied
from ecs_game.components import Action, FactionMember, Join, Leave, Neutral, Reason, Refused

__all__ = ["allies", "members", "plugin", "refusal"]


def plugin(world: World) -> None:
    world.add_system(membership, Phase.INPUT)


def allies(world: World, one: int, other: int) -> bool:
    """Whether two entities share a faction. A friend's friend is not an ally."""
    rows = world.rows_of([one, other])
    return bool(rows.min() >= 0 and allied(world, rows[:1], rows[1:])[0])


def members(world: World, faction: str) -> list[int]:
    """The entities in a faction, living or dead, oldest first."""
    column, rows = world.column(FactionMember.factions), world.rows(FactionMember)
    includes_it = np.array([faction in (names or ()) for names in column.values])
    found: list[int] = world.entities(rows[includes_it[column.codes[rows]]]).tolist()
    return found


def refusal(world: World, entity: int) -> Reason | None:
    """Why this entity could not join a faction now, or None if it could."""
    if entity not in world:
        return Reason.MISSING
    return Reason.NEUTRAL if world.has(entity, Neutral) else None


def membership(world: World) -> None:
    """Apply the tick's leaves, then its joins."""
    leaves, joins = world.read(Leave), world.read(Join)
    if not leaves and not joins:
        return
    column = world.column(FactionMember.factions)
    entities = sorted({leave.entity for leave in leaves} | {join.entity for join in joins})
    rows = zip(entities, world.rows_of(entities).tolist(), strict=True)
    before = {entity: set(column[row] or ()) for entity, row in rows if row >= 0}
    after = {entity: set(names) for entity, names in before.items()}
    for leave in leaves:
        if leave.entity in after:
            after[leave.entity].discard(leave.faction)
        else:
            world.send(Refused(Action.LEAVE, leave.entity, None, Reason.MISSING))
    for join in joins:
        if reason := refusal(world, join.entity):
            world.send(Refused(Action.JOIN, join.entity, None, reason))
        else:
            after[join.entity].add(join.faction)
    for entity, names in after.items():
        if names != before[entity]:
            world.add(entity, FactionMember(names))
