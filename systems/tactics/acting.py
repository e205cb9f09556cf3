"""A fighter's attacks and heals, and its cooldown."""

import math

from ecs_game import World, compiled
from ecs_game.alliances import allies
from ecs_game.components import (
    Activity,
    Attack,
    Fighter,
    Heal,
    Healer,
    Position,
    Terrain,
    Velocity,
    Weapon,
)
from ecs_game.rules import obstructed, range_of, within
from ecs_game.systems.tactics.orders import engages, holds

_BARE_COOLDOWN = Weapon().cooldown
# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to take 55. Timers forgive a hundred
# times as much, and one rule for both would move a time such as 0.16666666667 s by a tick.
_ROUNDING = 1 - 1e-12
_FOR_EVER = 2.0**62


@compiled
def act(world: World, entity: int, target: int) -> bool:
    """Heal or strike a target that is in reach. True if the fighter must then step after it."""
    if tends(world, entity, target):
        world.send(Heal(entity, target))
        _rest(world, entity, target, world.get(entity, Healer).cooldown, True)
        return False
    _strike(world, entity, target)
    # Blows land after everyone has moved.
    return _moving_away(world, entity, target) and not holds(world, entity, target)


@compiled
def strike_if_idle(world: World, entity: int, prop: int) -> None:
    if world.get(entity, Activity).acted_at != world.ticks and not obstructed(
        world, world.get(entity, Position), world.get(prop, Position)
    ):
        _strike(world, entity, prop)


@compiled
def in_reach(world: World, entity: int, target: int) -> bool:
    return tends(world, entity, target) or can_strike(world, entity, target)


@compiled
def tends(world: World, entity: int, target: int) -> bool:
    return world.has(entity, Healer) and allies(world, entity, target)


@compiled
def can_strike(world: World, entity: int, target: int) -> bool:
    """Whether the target is in range, and either in sight or named in an order."""
    here, there = world.get(entity, Position), world.get(target, Position)
    is_near = within(range_of(world, entity), here, there)
    if not engages(world, entity, target):
        is_near &= within(world.get(entity, Fighter).sight, here, there)
    if Terrain in world:
        return is_near and not obstructed(world, here, there)
    return is_near


@compiled
def _strike(world: World, entity: int, target: int) -> None:
    world.send(Attack(entity, target))
    cooldown = world.get(entity, Weapon).cooldown if world.has(entity, Weapon) else _BARE_COOLDOWN
    _rest(world, entity, target, cooldown, False)


@compiled
def _rest(world: World, entity: int, target: int, seconds: float, healing: bool) -> None:
    """Start the cooldown, and note the act for the view."""
    activity, aim = world.get(entity, Activity), world.get(target, Position)
    activity.ready_at = world.ticks + math.ceil(min(seconds * world.hz * _ROUNDING, _FOR_EVER))
    activity.acted_at, activity.healing = world.ticks, healing
    activity.aim_x, activity.aim_y = aim.x, aim.y


@compiled
def _moving_away(world: World, entity: int, target: int) -> bool:
    if not world.has(target, Velocity) or _about_to_tend(world, target):
        return False
    here, there = world.get(entity, Position), world.get(target, Position)
    velocity = world.get(target, Velocity)
    return (there.x - here.x) * velocity.x + (there.y - here.y) * velocity.y > 0


@compiled
def _about_to_tend(world: World, entity: int) -> bool:
    patient = world.get(entity, Activity).target if world.has(entity, Activity) else None
    return patient is not None and tends(world, entity, patient)
