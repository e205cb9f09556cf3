"""Playing each `Fighter`, and ending the battle."""

from ecs_game import Phase, World, compiled
from ecs_game.components import Activity, Dead, Fighter, Health, Position, Velocity
from ecs_game.systems.tactics import acting, orders, sighting, targets, walking
from ecs_game.systems.tactics.ending import clear_dead, judge

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(fight, Phase.UPDATE)
    world.add_system(clear_dead, Phase.CLEANUP, last=True)
    world.add_system(judge, Phase.CLEANUP, after=clear_dead)


@compiled(strict=True)
def fight(world: World) -> None:
    """Set every fighter's velocity, and send the attacks and heals of those who are ready."""
    fighters = targets.living_fighters(world)
    if not fighters:
        return
    props = targets.choose(world, fighters)
    orders.obey(world)
    sighting.look_past_walls(world)
    walkers, count, pursuers = [0] * len(fighters), 0, []
    for entity, activity, health, _, _, _ in world.query(
        Activity, Health, Fighter, Position, Velocity, without=[Dead]
    ):
        if not health.current > 0:
            continue
        target = activity.target
        is_near = target is not None and acting.in_reach(world, entity, target)
        # With no branch on it, the CPU need not wait for one target's position to fetch the next.
        walkers[count], count = entity, count + (not is_near)
        is_due = is_near & (activity.ready_at <= world.ticks)
        if is_due and target is not None and acting.act(world, entity, target):
            pursuers.append(entity)
    del walkers[count:]
    walkers.extend(pursuers)
    # Only now, since `act` goes by the velocities of the last tick.
    walking.halt(world)
    for entity in walkers:
        walking.advance(world, entity, world.get(entity, Activity).target)
    for entity, prop in props:
        acting.strike_if_idle(world, entity, prop)
