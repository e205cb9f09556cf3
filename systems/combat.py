"""Attacks, damage and death."""

import sys

import numpy as np

from ecs_game import NO_VALUE, Bools, Floats, Ints, Phase, World, batch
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
    Weapon,
)
from ecs_game.rules import Verdict, compiled_when_busy, report_refusals

__all__ = ["plugin", "refusal"]

LEVEL_GAP = 5
_NO_LEVEL, _BARE_DAMAGE, _BARE_RANGE = Level().value, Weapon().damage, Weapon().range
_LARGEST = sys.float_info.max
_DEAD = batch(Dead)


def plugin(world: World) -> None:
    world.add_system(attacks, Phase.RESOLVE)
    world.add_system(damage, Phase.RESOLVE, after=attacks)
    world.add_system(deaths, Phase.RESOLVE, after=damage)


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this attack would be refused now, or None if it would land."""
    verdicts, _ = _judge(world, world.rows_of([source]), world.rows_of([target]))
    return Verdict(verdicts[0]).reason


def attacks(world: World) -> None:
    """Judge every attack against the state before any of them, so two can kill each other."""
    if asked := world.read_batch(Attack):
        targets = world.rows_of(asked.target)
        verdicts, amounts = _judge(world, world.rows_of(asked.source), targets)
        land = report_refusals(world, Action.ATTACK, asked.source, asked.target, verdicts)
        _hurt(world, asked.source[land], asked.target[land], targets[land], amounts[land])


def _judge(world: World, sources: Ints, targets: Ints) -> tuple[Ints, Floats]:
    return _attack_rule(
        sources,
        targets,
        allied(world, sources, targets),
        world.mask(Health, Position),
        world.mask(Neutral),
        world.mask(Dead),
        world.column(Health.current),
        world.column(Position.x),
        world.column(Position.y),
        world.mask(Level),
        world.column(Level.value),
        world.mask(Weapon),
        world.column(Weapon.damage),
        world.column(Weapon.range),
    )


@compiled_when_busy
def _attack_rule(
    sources: Ints,
    targets: Ints,
    allies: Bools,
    present: Bools,
    neutral: Bools,
    dead: Bools,
    health: Floats,
    x: Floats,
    y: Floats,
    levelled: Bools,
    level: Ints,
    armed: Bools,
    damage: Floats,
    reach: Floats,
) -> tuple[Ints, Floats]:
    """Each attack's verdict, and the damage of those that stand."""
    verdicts, amounts = np.zeros(len(sources), np.int64), np.zeros(len(sources))
    for index in range(len(sources)):
        source, target = sources[index], targets[index]
        if source < 0 or target < 0 or not present[source] or not present[target]:
            verdicts[index] = Verdict.MISSING
            continue
        dx, dy = x[target] - x[source], y[target] - y[source]
        limit = reach[source] if armed[source] else _BARE_RANGE
        if neutral[source]:
            verdicts[index] = Verdict.NEUTRAL
        elif dead[source] or health[source] <= 0:
            verdicts[index] = Verdict.SOURCE_DEAD
        elif source == target:
            verdicts[index] = Verdict.SELF_TARGET
        elif allies[index]:
            verdicts[index] = Verdict.ALLY
        elif not dx * dx + dy * dy <= limit * limit:
            verdicts[index] = Verdict.OUT_OF_RANGE
        else:
            lead = level[source] if levelled[source] else _NO_LEVEL
            lead -= level[target] if levelled[target] else _NO_LEVEL
            factor = 1.5 if lead >= LEVEL_GAP else 0.5 if lead <= -LEVEL_GAP else 1.0
            amount = (damage[source] if armed[source] else _BARE_DAMAGE) * factor
            amounts[index] = min(amount, _LARGEST)
    return verdicts, amounts


def damage(world: World) -> None:
    """Apply harm that has no attacker."""
    if asked := world.read_batch(Damage):
        nobody = np.full(len(asked), NO_VALUE)
        verdicts = np.where(world.has(asked.target, Health), Verdict.STANDS, Verdict.MISSING)
        land = report_refusals(world, Action.DAMAGE, nobody, asked.target, verdicts)
        targets = asked.target[land]
        _hurt(world, nobody[land], targets, world.rows_of(targets), asked.amount[land])


def _hurt(world: World, sources: Ints, targets: Ints, rows: Ints, amounts: Floats) -> None:
    felt = _subtract(rows, amounts, world.column(Health.current), world.mask(Dead))
    blows = batch(Damaged, source=sources, target=targets, amount=amounts)
    world.send(blows if np.count_nonzero(felt) == len(felt) else blows[felt])


@compiled_when_busy
def _subtract(rows: Ints, amounts: Floats, health: Floats, dead: Bools) -> Bools:
    """Take each amount off. Hitting the dead changes nothing, so say which blows were felt."""
    felt = np.empty(len(rows), np.bool_)
    for index, row in enumerate(rows):
        felt[index] = health[row] > 0 and not dead[row]
    for index, row in enumerate(rows):
        if felt[index]:
            health[row] = max(health[row] - amounts[index], 0.0)
    return felt


def deaths(world: World) -> None:
    """Keep health within its bounds, whoever wrote it, and mark those who have none left."""
    columns = world.column(Health.current), world.column(Health.maximum), world.mask(Dead)
    if len(rows := _settle(world.mask(Health), *columns)):
        fallen = world.entities(rows)
        world.add(fallen, _DEAD)
        world.send(batch(Died, entity=fallen))


@compiled_when_busy
def _settle(mortal: Bools, health: Floats, maximum: Floats, dead: Bools) -> Ints:
    """Clamp health, and give the rows that have newly run out of it."""
    fallen, count = np.empty(len(mortal), np.int64), 0
    for row in range(len(mortal)):
        if mortal[row] & ((health[row] <= 0) | (health[row] > maximum[row])):
            health[row] = max(min(health[row], maximum[row]), 0.0)
            if health[row] == 0 and not dead[row]:
                fallen[count] = row
                count += 1
    return fallen[:count]
