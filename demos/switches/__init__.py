"""Four switches steer a label through the movement state machine."""

from ecs_game import World
from ecs_game.components import Bounds, Edge, MovementState, Position, Switches, TickLimit
from ecs_game.demos.switches import chart, field, panel
from ecs_game.drawing import Backdrop, Look, Status

__all__ = ["plugin", "scene"]


def plugin(world: World) -> None:
    world.use("movement")
    panel.plugin(world)
    world.declare(Backdrop(grid=False, area=(-50, -150, 1450, 650)))
    world.declare(Look(field.draw, replaces=[MovementState]))
    world.declare(Look(chart.draw))
    world.declare(Status(field.status))


def scene(world: World) -> None:
    """Four switches steer a label through a state machine. Click them, or press A to D."""
    world[Bounds] = Bounds(800, 600, Edge.STOP)
    world[TickLimit] = TickLimit(None)
    world.spawn(Position(400, 300), Switches(), MovementState())
