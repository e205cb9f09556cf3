"""Drawing a whole world: the standard look, and those that its plugins declare."""

from collections.abc import Callable

from ecs_game import World
from ecs_game.core.tooling import spare_randomness
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.declarations import Layer, Look
from ecs_game.drawing.units import StandardLook


def paint(world: World, canvas: Canvas | None = None) -> Canvas:
    """Run every look, lowest layer first, and return the canvas that they drew on."""
    canvas = canvas or Canvas()
    declared = world.declared(Look)
    replaced = [kind for look in declared for kind in look.replaces]
    standard = StandardLook(world, canvas, replaced)
    looks: list[tuple[int, Callable[[World, Canvas], object]]] = [
        (Layer.UNITS, lambda *_: standard.draw_bodies()),
        (Layer.EFFECTS, lambda *_: standard.draw_actions()),
        (Layer.EFFECTS, lambda *_: standard.draw_splats()),
        (Layer.LABELS, lambda *_: standard.draw_health_bars()),
        *((look.layer, look.draw) for look in declared),
    ]
    with spare_randomness(world):
        for _, draw in sorted(looks, key=lambda look: look[0]):
            try:
                draw(world, canvas)
            except Exception as error:
                name = getattr(draw, "__qualname__", draw)
                error.add_note(f"in the look {name} at tick {world.ticks}")
                raise
    return canvas
