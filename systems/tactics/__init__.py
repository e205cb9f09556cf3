"""Playing each `Fighter`, and ending the battle."""

from ecs_game import Phase, World
from ecs_game.systems.tactics.ending import clear_dead, judge
from ecs_game.systems.tactics.orders import fight

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(fight, Phase.UPDATE)
    world.add_system(clear_dead, Phase.CLEANUP)
    world.add_system(judge, Phase.CLEANUP, after=clear_dead)
