"""Orders, which overrule a fighter's own choice of target."""

from ecs_game import World, compiled
from ecs_game.alliances import allies
from ecs_game.components import (
    Activity,
    Engage,
    Fighter,
    GoTo,
    Healer,
    Health,
    Hold,
    Position,
    Stunned,
)
from ecs_game.rules import alive


@compiled
def obey(world: World) -> None:
    for entity, order, activity, _ in world.query(Engage, Activity, Fighter):
        if _done(world, entity, order.target):
            world.remove(entity, Engage)
        else:
            activity.target = order.target
    for _, _, activity in world.query(GoTo, Activity):
        activity.target = None
    for _, _, activity in world.query(Stunned, Activity):
        activity.target = None


@compiled
def engages(world: World, entity: int, target: int) -> bool:
    return world.has(entity, Engage) and world.get(entity, Engage).target == target


@compiled
def holds(world: World, entity: int, target: int) -> bool:
    """Whether it must not walk towards this target."""
    return world.has(entity, Hold) and not engages(world, entity, target)


@compiled
def _done(world: World, entity: int, target: int) -> bool:
    """Whether nothing is left to do to the target. A healer tends an ally until it is whole."""
    if target == entity or not (alive(world, target) and world.has(target, Position)):
        return True
    if allies(world, entity, target):
        health = world.get(target, Health)
        heals = world.has(entity, Healer) and world.get(entity, Healer).amount > 0
        return not (heals and health.current < health.maximum)
    return False
