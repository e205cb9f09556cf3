"""Python's time to prepare a frame of 100,000 units: the view against a pyglet Sprite for each.

The view's time is all that it does for a frame after a tick, uploads and the status line included;
the sprites' is only that of moving them. Neither includes the draw calls, which without a graphics
card would time a software renderer. Zoomed in, the view also draws what the sprites do not.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

from benchmarks import timing
from benchmarks.scenes import melee
from ecs_game import World
from ecs_game.components import Position
from ecs_game.runs import Run
from ecs_game.view.playback.history import History
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.surface import SIZE, Surface
from ecs_game.view.window.viewer import Viewer

FRAMES = 45
# The tick to start from, and how many times closer than the whole field.
CASES = {
    "whole field, first blows": (1, 1),
    "whole field, thick with splats": (120, 1),
    "zoomed in 5 times, with shots": (120, 5),
    "zoomed in 15 times, with health bars": (120, 15),
}


class Sprites:
    """The cheapest use of sprites: all in one batch, and only their positions ever set."""

    def __init__(self, count: int) -> None:
        import pyglet

        image = pyglet.image.SolidColorImagePattern((255, 255, 255, 255)).create_image(4, 4)
        self._batch = pyglet.graphics.Batch()
        self._sprites = [pyglet.sprite.Sprite(image, batch=self._batch) for _ in range(count)]

    def move(self, world: World) -> None:
        rows = world.rows(Position)
        xs, ys = world.column(Position.x)[rows].tolist(), world.column(Position.y)[rows].tolist()
        assert len(self._sprites) >= len(rows)
        for sprite, x, y in zip(self._sprites, xs, ys, strict=False):
            sprite.position = x, y, 0


def milliseconds(work: Callable[[], object]) -> float:
    """This thread's alone, which leaves out a software renderer's."""
    return timing.milliseconds(work, time.thread_time)


def compare(surface: Surface, sprites: Sprites, world: World, zoom: float) -> tuple[float, float]:
    """The median frame of the sprites, and the mean of the view's, whose frames differ."""
    viewer = Viewer(Playback(Run(world), history=History(budget=0)), *SIZE)
    viewer.camera = viewer.camera.zoomed(zoom, SIZE[0] / 2, SIZE[1] / 2)
    surface.draw(viewer.frame())
    ours, theirs = [], []
    for frame in range(FRAMES):
        viewer.update(world.dt)
        ours.append(milliseconds(lambda: surface.draw(viewer.frame())))
        if frame % 9 == 0:
            theirs.append(milliseconds(lambda: sprites.move(world)))
    return statistics.median(theirs), statistics.mean(ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="?", default=100_000)
    units = parser.parse_args().units

    def nothing(*_: Any) -> None:
        pass

    # The calls that fill pixels.
    skipped: dict[str, Any] = dict.fromkeys(
        ["glDrawArraysInstanced", "glClear", "glBlitFramebuffer"], nothing
    )
    with Surface() as surface, mock.patch.multiple("pyglet.gl", **skipped):
        sprites = Sprites(units)
        print(f"{units:,} units {'sprites ms':>35} {'view ms':>8} {'ratio':>6}")
        for name, (ticks, zoom) in CASES.items():
            world = melee(units)
            world.tick(ticks)
            theirs, ours = compare(surface, sprites, world, zoom)
            print(f"{name:38} {theirs:10.1f} {ours:8.2f} {theirs / ours:6.0f}", flush=True)


if __name__ == "__main__":
    main()
