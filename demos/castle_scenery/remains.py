"""What the fallen and the broken gates leave on the ground."""

import numpy as np

from ecs_game import World, compiled, component
from ecs_game.components import Barrier, Died, Position
from ecs_game.drawing import Canvas


@component
class Remains:
    """Where one fell. With no `Position`, nothing else takes notice of it."""

    x: float
    y: float
    angle: float
    is_timber: bool


@compiled
def leave_the_fallen(world: World) -> None:
    for died in world.read(Died):
        if world.has(died.entity, Position):
            place, is_timber = world.get(died.entity, Position), world.has(died.entity, Barrier)
            for _ in range(5 if is_timber else 1):
                dx, dy = world.rng.uniform(-1, 1) * is_timber, world.rng.uniform(-1, 1) * is_timber
                world.spawn(Remains(place.x + dx, place.y + dy, world.rng.uniform(0, 7), is_timber))


def draw_remains(world: World, canvas: Canvas) -> None:
    rows = world.rows(Remains)
    x, y, angle = (world.column(each)[rows] for each in (Remains.x, Remains.y, Remains.angle))
    timber = world.column(Remains.is_timber)[rows]
    canvas.shapes(x[~timber], y[~timber], 0.75, "#3a1612", opacity=0.22)
    dx, dy = (np.where(timber, 0.6, 0.25) * each for each in (np.cos(angle), np.sin(angle)))
    colour = np.where(timber[:, None], (112, 82, 44, 255), (58, 44, 42, 170)).astype(np.uint8)
    canvas.lines(x - dx, y - dy, x + dx, y + dy, colour, width=np.where(timber, 0.25, 0.42))
