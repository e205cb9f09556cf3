"""The look of the `castle` scene. The siege itself needs only the built-in plugins."""

from ecs_game import Phase, World
from ecs_game.components import Barrier, Fighter
from ecs_game.demos.castle_scenery import remains
from ecs_game.demos.castle_scenery.buildings import draw_gates
from ecs_game.demos.castle_scenery.landscape import draw_landscape
from ecs_game.demos.castle_scenery.soldiers import draw_soldiers
from ecs_game.drawing import Backdrop, Layer, Look

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world.add_system(remains.leave_the_fallen, Phase.CLEANUP)
    world.declare(Backdrop(grid=False, clip=True))
    world.declare(Look(draw_landscape, layer=Layer.GROUND))
    world.declare(Look(remains.draw_remains, layer=Layer.GROUND + 1))
    world.declare(Look(draw_soldiers, layer=Layer.UNITS, replaces=[Fighter]))
    world.declare(Look(draw_gates, layer=Layer.UNITS, replaces=[Barrier]))
