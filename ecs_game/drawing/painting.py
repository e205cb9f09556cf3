"""Drawing a whole world: the standard look, and those that its plugins declare."""

from operator import attrgetter

from ecs_game import World
from ecs_game.core.host import HOST
from ecs_game.core.tooling import spare_randomness
from ecs_game.drawing.aiming import aim_of
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.declarations import GameWindow, Look
from ecs_game.drawing.fonts import Font
from ecs_game.drawing.library import Library
from ecs_game.drawing.networks import NETWORK_LOOK
from ecs_game.drawing.sprites import SPRITE_LOOK


def paint(world: World, canvas: Canvas | None = None) -> Canvas:
    """Run every look, lowest layer first, and return the canvas that they drew on."""
    return paint_at(world, canvas or _aimed_canvas(world), world.ticks)


def paint_at(world: World, canvas: Canvas, tick: float) -> Canvas:
    first, library = len(canvas.marks), Library(world)
    for each in (canvas, canvas.screen):
        each.tick, each.hz, each.library = tick, world.hz, library
        each.font = next(reversed(world.declared(Font)), None)
    declared = sorted(world.declared(Look), key=attrgetter("layer"))
    with spare_randomness(world):
        for look in (NETWORK_LOOK, SPRITE_LOOK, HOST.standard_look(), *declared):
            canvas.layer = look.layer
            try:
                if look.when is None or look.when(world):
                    look.draw(world, canvas)
            except Exception as error:
                name = getattr(look.draw, "__qualname__", look.draw)
                error.add_note(f"in the look {name} at tick {world.ticks}")
                raise
        canvas.sounds += library.cues_of_events()
    # The view's own panels are measured in its own font.
    canvas.font = canvas.screen.font = None
    canvas.marks[first:] = sorted(canvas.marks[first:], key=lambda m: canvas.layers.get(m, 0))
    return canvas


def _aimed_canvas(world: World) -> Canvas:
    """Of the size that the window would have, showing what the Camera does or else everything."""
    width, height = (world.declared(GameWindow) or [GameWindow()])[-1].size
    if not (aim := aim_of(world, width, height)):
        return Canvas(width, height)
    across, up = width / 2 / aim.scale, height / 2 / aim.scale
    return Canvas(
        width, height, aim.scale, (aim.x - across, aim.y - up, aim.x + across, aim.y + up)
    )
