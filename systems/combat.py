"""Attacks, damage and death."""

import sys

from ecs_game import Phase, World, compiled, event
from ecs_game.alliances import allies
from ecs_game.components import (
    Action,
    Attack,
    Blow,
    Damage,
    Damaged,
    Dead,
    Died,
    Health,
    Killed,
    Level,
    Neutral,
    Position,
    Reason,
    Refused,
    Stunned,
    Weapon,
)
from ecs_game.rules import alive, obstructed, range_of, within

__all__ = ["amount", "plugin", "refusal"]

LEVEL_GAP = 5
_NO_LEVEL = Level().value


@event
class _LastBlow:
    """Tells `deaths` whose blow took the last health. A system in between may yet restore some."""

    source: int
    target: int
    action: Action


@event
class _Revived:
    """Its health was restored after an attack had taken the last, so that attack did not kill."""

    target: int


def plugin(world: World) -> None:
    world.add_system(attacks, Phase.RESOLVE)
    world.add_system(damage, Phase.RESOLVE, after=attacks)
    world.add_system(deaths, Phase.RESOLVE, after=damage)


@compiled(strict=True)
def attacks(world: World) -> None:
    """Judge every attack before any of them lands, so that two can kill each other."""
    blows = []
    for attack in world.read(Attack):
        if reason := _broken_rule(world, attack.source, attack.target):
            world.send(Refused(Action.ATTACK, attack.source, attack.target, reason))
        elif alive(world, attack.target):
            blow = world.propose(_blow(world, attack.source, attack.target))
            if _stands(world, Action.ATTACK, blow):
                blows.append(blow)
    for blow in blows:
        _land(world, Action.ATTACK, blow)


@compiled
def _broken_rule(world: World, source: int, target: int) -> Reason | None:
    if not (_on_the_field(world, source) and _on_the_field(world, target)):
        return Reason.MISSING
    if world.has(source, Neutral):
        return Reason.NEUTRAL
    if not alive(world, source):
        return Reason.SOURCE_DEAD
    if world.has(source, Stunned):
        return Reason.STUNNED
    if source == target:
        return Reason.SELF_TARGET
    if allies(world, source, target):
        return Reason.ALLY
    here, there = world.get(source, Position), world.get(target, Position)
    if not within(range_of(world, source), here, there):
        return Reason.OUT_OF_RANGE
    if obstructed(world, here, there):
        return Reason.BLOCKED
    return None


@compiled
def _blow(world: World, source: int, target: int) -> Blow:
    if not world.has(source, Weapon):
        return Blow(source, target, 0.0)
    weapon, lead = world.get(source, Weapon), _level(world, source) - _level(world, target)
    factor = 1.5 if lead >= LEVEL_GAP else 0.5 if lead <= -LEVEL_GAP else 1.0
    return Blow(source, target, min(weapon.damage * factor, sys.float_info.max), weapon.kind)


@compiled(strict=True)
def damage(world: World) -> None:
    """Apply the harm that needs no attack."""
    blows = []
    for harm in world.read(Damage):
        if not world.has(harm.target, Health):
            world.send(Refused(Action.DAMAGE, harm.source, harm.target, Reason.MISSING))
        elif alive(world, harm.target):
            blow = world.propose(Blow(harm.source, harm.target, harm.amount, harm.kind))
            if _stands(world, Action.DAMAGE, blow):
                blows.append(blow)
    if len(blows) > 0:
        for earlier in world.read(_LastBlow):
            if alive(world, earlier.target):
                world.send(_Revived(earlier.target))
    for blow in blows:
        _land(world, Action.DAMAGE, blow)


@compiled
def _stands(world: World, action: Action, blow: Blow) -> bool:
    """Report an interceptor's refusal. One may also have turned the blow on somebody else."""
    if blow.refusal != "":
        world.send(Refused(action, blow.source, blow.target, Reason.PREVENTED, blow.refusal))
        return False
    return alive(world, blow.target)


@compiled
def _land(world: World, action: Action, blow: Blow) -> None:
    health = world.get(blow.target, Health)
    if blow.source is not None and 0 < health.current <= blow.amount:
        world.send(_LastBlow(blow.source, blow.target, action))
    health.current = max(health.current - blow.amount, 0.0)
    world.send(Damaged(blow.source, blow.target, blow.amount, blow.kind))


@compiled(strict=True)
def deaths(world: World) -> None:
    """Keep health within its bounds, whoever wrote it, and mark those who have none left."""
    for entity, health in world.query(Health):
        if health.current <= 0 or health.current > health.maximum:
            health.current = max(min(health.current, health.maximum), 0.0)
            if health.current == 0 and not world.has(entity, Dead):
                world.add(entity, Dead())
                world.send(Died(entity))
    revived = [each.target for each in world.read(_Revived)]
    for blow in world.read(_LastBlow):
        undone = blow.action is Action.ATTACK and blow.target in revived
        if world.has(blow.target, Health) and not (undone or alive(world, blow.target)):
            world.send(Killed(blow.source, blow.target))


@compiled
def _on_the_field(world: World, entity: int) -> bool:
    return world.has(entity, Health) and world.has(entity, Position)


@compiled
def _level(world: World, entity: int) -> int:
    return world.get(entity, Level).value if world.has(entity, Level) else _NO_LEVEL


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this attack would be refused now, or None if it would land."""
    return _foresee(world, source, target)[0]


def amount(world: World, source: int, target: int) -> float:
    """The damage that this attack would do now, after its interceptors. 0 if it would do none."""
    return _foresee(world, source, target)[1]


def _foresee(world: World, source: int, target: int) -> tuple[Reason | None, float]:
    if (reason := _broken_rule(world, source, target)) or not alive(world, target):
        return reason, 0.0
    blow = world.preview(_blow(world, source, target))
    if blow.refusal:
        return Reason.PREVENTED, 0.0
    return None, blow.amount if alive(world, blow.target) else 0.0
