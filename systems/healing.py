"""Heals, after the tick's deaths."""

from ecs_game import Phase, World, compiled
from ecs_game.alliances import allies
from ecs_game.components import (
    Action,
    Heal,
    Healed,
    Healer,
    Health,
    Neutral,
    Reason,
    Recover,
    Refused,
    Remedy,
    Stunned,
)
from ecs_game.rules import alive

__all__ = ["amount", "plugin", "refusal"]


def plugin(world: World) -> None:
    world.add_system(heals, Phase.RESOLVE, after="combat.deaths")


@compiled(strict=True)
def heals(world: World) -> None:
    """Restore health for each `Heal`, and then for each `Recover`."""
    for heal in world.read(Heal):
        if reason := _broken_rule(world, heal.source, heal.target):
            world.send(Refused(Action.HEAL, heal.source, heal.target, reason))
        else:
            _apply(world, Action.HEAL, world.propose(_remedy(world, heal.source, heal.target)))
    for rest in world.read(Recover):
        if reason := _cannot_recover(world, rest.target):
            world.send(Refused(Action.RECOVER, None, rest.target, reason))
        else:
            _apply(world, Action.RECOVER, world.propose(Remedy(None, rest.target, rest.amount)))


@compiled
def _broken_rule(world: World, source: int, target: int) -> Reason | None:
    if not (world.has(source, Health) and world.has(target, Health)):
        return Reason.MISSING
    if world.has(source, Neutral):
        return Reason.NEUTRAL
    if not alive(world, source):
        return Reason.SOURCE_DEAD
    if world.has(source, Stunned):
        return Reason.STUNNED
    if not alive(world, target):
        return Reason.TARGET_DEAD
    if source != target and not allies(world, source, target):
        return Reason.NOT_ALLY
    return None


@compiled
def _cannot_recover(world: World, target: int) -> Reason | None:
    if not world.has(target, Health):
        return Reason.MISSING
    if world.has(target, Neutral):
        return Reason.NEUTRAL
    if not alive(world, target):
        return Reason.TARGET_DEAD
    return None


@compiled
def _remedy(world: World, source: int, target: int) -> Remedy:
    strength = world.get(source, Healer).amount if world.has(source, Healer) else 0.0
    return Remedy(source, target, strength)


@compiled
def _apply(world: World, action: Action, remedy: Remedy) -> None:
    """An interceptor may have refused the remedy, or turned it on somebody else."""
    source, target = remedy.source, remedy.target
    if remedy.refusal != "":
        world.send(Refused(action, source, target, Reason.PREVENTED, remedy.refusal))
    elif alive(world, target):
        health = world.get(target, Health)
        health.current = min(health.current + remedy.amount, health.maximum)
        world.send(Healed(source, target, remedy.amount))


def refusal(world: World, source: int, target: int) -> Reason | None:
    """Why this heal would be refused now, or None if it would land."""
    return _foresee(world, source, target)[0]


def amount(world: World, source: int, target: int) -> float:
    """The strength that this heal would have now, after its interceptors. 0 if it is refused."""
    return _foresee(world, source, target)[1]


def _foresee(world: World, source: int, target: int) -> tuple[Reason | None, float]:
    if reason := _broken_rule(world, source, target):
        return reason, 0.0
    remedy = world.preview(_remedy(world, source, target))
    if remedy.refusal:
        return Reason.PREVENTED, 0.0
    return None, remedy.amount if alive(world, remedy.target) else 0.0
