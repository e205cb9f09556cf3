"""Playing each `Fighter`, and ending the battle."""

from ecs_game import Phase, World, compiled
from ecs_game.components import Neutral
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
    # Who steps after a fleeing enemy goes by the velocities of the last tick, so acts come first.
    pursuits = acting.act(world)
    walking.advance(world)
    for entity, target in pursuits:
        walking.close_in(world, entity, target)
