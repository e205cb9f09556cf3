"""The walker: a label that shows its own state."""

from ecs_game import World
from ecs_game.components import MovementState, Position
from ecs_game.demos.switches.palette import DARK, LIT
from ecs_game.drawing import Canvas


def draw(world: World, canvas: Canvas) -> None:
    rows = world.rows(MovementState)
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    canvas.rectangles(x - 36, y - 25, 72, 50, LIT, rounding=12)
    canvas.text(world.column(MovementState.state)[rows], x, y, 30, DARK, bold=True)


def status(world: World) -> str:
    for _, walker, place in world.query(MovementState, Position):
        return f"state {walker.state} at {place.x:.0f}, {place.y:.0f}"
    return "no walker"
