"""Attacks, damage and death."""

import numpy as np

from ecs_game import NO_VALUE, Floats, Ints, Phase, World, batch
from ecs_game.alliances import allied
from ecs_game.components import (
    Action,
    Attack,
    Damage,
    Damaged,
    Dead,
    Died,
    Health,
    Level,
    Neutral,
    Position,
    Reason,
    Refused,
    Weapon,
)
from ecs_game.rules import Verdicts, are_dead, values_or

__all__ = ["plugin", "refusal"]

LEVEL_GAP = 5


def plugin(world: World) -> None:
    world.add_system(attacks, Phase.RESOLVE)
    world.add_system(damage, Phase.RESOLVE, after=attacks)
    world.add_system(deaths, Phase.RESOLVE, after=damage)


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this attack would be refused now, or None if it would land."""
    return _judge(world, world.rows_of([source]), world.rows_of([target])).reason()


def _judge(world: World, source: Ints, target: Ints) -> Verdicts:
    present = world.mask(Health, Position)
    verdicts, source, target = Verdicts.of_present(present, source, target)
    x, y = world.column(Position.x), world.column(Position.y)
    dx, dy = x[target] - x[source], y[target] - y[source]
    reach = values_or(world, Weapon.range, source)
    verdicts.refuse(Reason.NEUTRAL, world.mask(Neutral)[source])
    verdicts.refuse(Reason.SOURCE_DEAD, are_dead(world, source))
    verdicts.refuse(Reason.SELF_TARGET, source == target)
    verdicts.refuse(Reason.ALLY, allied(world, source, target))
    verdicts.refuse(Reason.OUT_OF_RANGE, ~(dx * dx + dy * dy <= reach * reach))
    return verdicts


def attacks(world: World) -> None:
    """Judge every attack against the state before any of them, so two can kill each other."""
    if not (asked := world.read_batch(Attack)):
        return
    source, target = world.rows_of(asked.source), world.rows_of(asked.target)
    lands = _judge(world, source, target).report(world, Action.ATTACK, asked.source, asked.target)
    source, target = source[lands], target[lands]
    lead = values_or(world, Level.value, source) - values_or(world, Level.value, target)
    factor = 1 + 0.5 * (lead >= LEVEL_GAP) - 0.5 * (lead <= -LEVEL_GAP)
    _hurt(world, asked.source[lands], target, values_or(world, Weapon.damage, source) * factor)


def damage(world: World) -> None:
    """Apply harm that has no attacker."""
    if not (asked := world.read_batch(Damage)):
        return
    lands = world.has(asked.target, Health)
    if len(missing := asked.target[~lands]):
        world.send(
            batch(Refused, kind=Action.DAMAGE, source=None, target=missing, reason=Reason.MISSING)
        )
    target = world.rows_of(asked.target[lands])
    _hurt(world, np.full(len(target), NO_VALUE), target, asked.amount[lands])


def _hurt(world: World, attackers: Ints, rows: Ints, amounts: Floats) -> None:
    # Hitting the dead is allowed and changes nothing.
    living = ~are_dead(world, rows)
    attackers, rows, amounts = attackers[living], rows[living], amounts[living]
    health = world.column(Health.current)
    np.subtract.at(health, rows, amounts)
    health[rows] = np.maximum(health[rows], 0.0)
    world.send(batch(Damaged, source=attackers, target=world.entities(rows), amount=amounts))


def deaths(world: World) -> None:
    """Keep health within its bounds, whoever wrote it, and mark those who have none left."""
    health, maximum = world.column(Health.current), world.column(Health.maximum)
    amiss = (health <= 0) | (health > maximum)
    amiss &= world.mask(Health)
    if not len(rows := amiss.nonzero()[0]):
        return
    health[rows] = left = np.maximum(np.minimum(health[rows], maximum[rows]), 0.0)
    if len(fallen := world.entities(rows[(left == 0) & ~world.mask(Dead)[rows]])):
        world.add(fallen, Dead())
        world.send(batch(Died, entity=fallen))
