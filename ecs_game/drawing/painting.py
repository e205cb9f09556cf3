"""Drawing a whole world: the standard look, and those that its plugins declare."""

from operator import attrgetter

from ecs_game import World
from ecs_game.core.host import HOST
from ecs_game.core.tooling import spare_randomness
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.declarations import Look
from ecs_game.drawing.library import Library
from ecs_game.drawing.sprites import SPRITE_LOOK


def paint(world: World, canvas: Canvas | None = None) -> Canvas:
    """Run every look, lowest layer first, and return the canvas that they drew on."""
    canvas = canvas or Canvas()
    first, library = len(canvas.marks), Library(world)
    for each in (canvas, canvas.screen):
        each.tick, each.hz, each.library = world.ticks, world.hz, library
    declared = sorted(world.declared(Look), key=attrgetter("layer"))
    with spare_randomness(world):
        for look in (SPRITE_LOOK, HOST.standard_look(), *declared):
            canvas.layer = look.layer
            try:
                look.draw(world, canvas)
            except Exception as error:
                name = getattr(look.draw, "__qualname__", look.draw)
                error.add_note(f"in the look {name} at tick {world.ticks}")
                raise
    canvas.marks[first:] = sorted(canvas.marks[first:], key=lambda m: canvas.layers.get(m, 0))
    return canvas
