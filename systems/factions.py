"""Joining and leaving factions."""

import numpy as np

from ecs_game import Phase, World, compiled, in_python
from ecs_game.alliances import allies
from ecs_game.components import Action, FactionMember, Join, Leave, Neutral, Reason, Refused

__all__ = ["allies", "members", "plugin", "refusal"]


def plugin(world: World) -> None:
    world.add_system(membership, Phase.INPUT)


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


@compiled(strict=True)
def membership(world: World) -> None:
    """Apply the tick's leaves, then its joins."""
    leaves, joins = world.read(Leave), world.read(Join)
    if leaves or joins:
        _regroup(world, leaves, joins)


@in_python
def _regroup(world: World, leaves: list[Leave], joins: list[Join]) -> None:
    """In Python, as it makes new tuples of names."""
    changed: dict[int, set[str]] = {}
    for leave in leaves:
        if leave.entity in world:
            changed.setdefault(leave.entity, _factions(world, leave.entity)).discard(leave.faction)
        else:
            world.send(Refused(Action.LEAVE, leave.entity, None, Reason.MISSING))
    for join in joins:
        if reason := refusal(world, join.entity):
            world.send(Refused(Action.JOIN, join.entity, None, reason))
        else:
            changed.setdefault(join.entity, _factions(world, join.entity)).add(join.faction)
    for entity in sorted(changed):
        if changed[entity] != _factions(world, entity):
            world.add(entity, FactionMember(changed[entity]))


def _factions(world: World, entity: int) -> set[str]:
    member = world.has(entity, FactionMember)
    return set(world.get(entity, FactionMember).factions if member else ())
