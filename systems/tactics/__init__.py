"""Playing each `Fighter`, and ending the battle."""

from ecs_game import Phase, World, compiled
from ecs_game.components import Activity, Dead, Fighter, Health, Neutral, Position, Velocity
from ecs_game.systems.tactics import acting, few, orders, sighting, targets, walking
from ecs_game.systems.tactics.ending import clear_dead, judge

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(fight, Phase.UPDATE)
    world.add_system(clear_dead, Phase.CLEANUP, last=True)
    world.add_system(judge, Phase.CLEANUP, after=clear_dead)


def fight(world: World) -> None:
    """Set every fighter's velocity, and send the attacks and heals of those who are ready."""
    choose = few.choose if few.are_few(world) else targets.choose
    if choose(world):
        _play(world)
        if len(world.rows(Neutral)):
            acting.strike_props(world, *targets.props_of_the_idle(world))


@compiled
def _play(world: World) -> None:
    orders.obey(world)
    sighting.look_past_walls(world)
    walkers, pursuits = [], []
    for entity, activity, health, _, _, _ in world.query(
        Activity, Health, Fighter, Position, Velocity, without=[Dead]
    ):
        if not health.current > 0:
            continue
        target = activity.target
        if target is None or not acting.in_reach(world, entity, target):
            walkers.append((entity, target))
        elif activity.ready_at <= world.ticks and acting.act(world, entity, target):
            pursuits.append((entity, target))
    # Only now, since `act` goes by the velocities of the last tick.
    walking.halt(world)
    for entity, target in walkers:
        walking.advance(world, entity, target)
    for entity, target in pursuits:
        walking.close_in(world, entity, target)
