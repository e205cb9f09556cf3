"""Walls, costly ground, and fighters finding their way round them."""

from ecs_game import Phase, World
from ecs_game.drawing import Layer, Look
from ecs_game.systems.terrain import walls
from ecs_game.systems.terrain.look import MapLook
from ecs_game.systems.terrain.planning import Fronts, plan

__all__ = ["Fronts", "plugin"]


def plugin(world: World) -> None:
    world.use("motion")
    world.add_system(walls.raise_barriers, Phase.UPDATE, before="tactics.fight")
    world.add_system(plan, Phase.UPDATE, after=walls.raise_barriers, before="tactics.fight")
    world.add_system(walls.enlist, Phase.MOVE, before=walls.note_footing)
    world.add_system(walls.note_footing, Phase.MOVE, before="motion.move")
    world.add_system(
        walls.travel, Phase.MOVE, after="motion.move", before=["crowding", "motion.edges"]
    )
    world.add_system(walls.hold_back, Phase.MOVE, after=["motion", "crowding"], last=True)
    world.add_system(walls.unearth, Phase.CLEANUP, last=True)
    world.declare(Look(MapLook().draw, layer=Layer.GROUND - 5))
