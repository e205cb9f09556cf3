"""Drawing a whole world: the standard look, and those that its plugins declare."""

from collections.abc import Iterator
from contextlib import contextmanager

from ecs_game import World
from ecs_game.core.randomness import Streams
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.declarations import Layer, Look
from ecs_game.drawing.splats import draw_splats
from ecs_game.drawing.units import StandardLook


def paint(world: World, canvas: Canvas | None = None) -> Canvas:
    """Run every look, lowest layer first, and return the canvas that they drew on."""
    canvas = canvas or Canvas()
    declared = world.declared(Look)
    replaced = [kind for look in declared for kind in look.replaces]
    standard = StandardLook(world, canvas, replaced)
    looks = [
        Look(lambda *_: standard.draw_bodies(), layer=Layer.UNITS),
        Look(lambda *_: standard.draw_actions(), layer=Layer.EFFECTS),
        Look(lambda *_: draw_splats(world, canvas, replaced), layer=Layer.EFFECTS),
        Look(lambda *_: standard.draw_health_bars(), layer=Layer.LABELS),
        *declared,
    ]
    with spare_randomness(world):
        for look in sorted(looks, key=lambda look: look.layer):
            try:
                look.draw(world, canvas)
            except Exception as error:
                name = getattr(look.draw, "__qualname__", look.draw)
                error.add_note(f"in the look {name} at tick {world.ticks}")
                raise
    return canvas


@contextmanager
def spare_randomness(world: World) -> Iterator[None]:
    """Keep draws from `world.rng` out of the state, or the frame rate would change the digest."""
    streams, world._streams = world._streams, Streams(world.seed)
    try:
        yield
    finally:
        world._streams = streams
