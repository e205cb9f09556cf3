"""Python's time to prepare a frame of 100,000 animated sprites, against a pyglet Sprite for each.

Every sprite moves in every tick, and plays one of two animations from a start of its own. The
view's time is all that it does for a frame, uploads included. pyglet's is that of setting each
position, and the frame of just those whose frame has changed, with the numbers handed to it ready.
Neither includes the draw calls. Then the same for a grid and for tiles, by the number of cells.
"""

import argparse
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from PIL import Image

from benchmarks.frames import milliseconds
from ecs_game import World, batch
from ecs_game.components import Bounds, Edge, Position, Sprite, Velocity
from ecs_game.drawing import Assets, Canvas, Images, Look, Sheet, paint
from ecs_game.runs import Run
from ecs_game.view.playback.history import History
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.surface import SIZE, Surface
from ecs_game.view.window.viewer import Viewer

FRAMES, COMPARED = 30, 3
SHEETS = [f"{number}.png" for number in range(4)]
ANIMATIONS = {"walk": range(4), "run": range(4, 8)}
# How many sheets, and whether they are drawn in order of y.
CASES = {"one sheet": (1, False), "four sheets": (4, False), "four sheets, by y": (4, True)}


def crowd(count: int, folder: Path, sheets: int, by_y: bool) -> World:
    world = World("motion")
    world[Bounds], random = Bounds(400, 250, Edge.WRAP), np.random.default_rng(0)
    world.declare(Assets(folder))
    for name in SHEETS:
        world.declare(Sheet(name, cell=(16, 16), animations=ANIMATIONS, crisp=True))
    images, animations = SHEETS[:sheets], list(ANIMATIONS)
    world.spawn_many(
        count,
        batch(Position, x=random.uniform(0, 400, count), y=random.uniform(0, 250, count)),
        batch(Velocity, x=random.normal(size=count), y=random.normal(size=count)),
        batch(
            Sprite,
            image=[images[index] for index in random.integers(sheets, size=count)],
            animation=[animations[index] for index in random.integers(2, size=count)],
            started=random.integers(-24, 0, count),
            by_y=by_y,
        ),
    )
    return world


def pyglets_frame(world: World, folder: Path) -> float:
    """One sheet in one batch, in no order: its cheapest case, which stands for all three."""
    import pyglet

    cells = pyglet.image.ImageGrid(pyglet.image.load(str(folder / SHEETS[0])), 1, 8)
    animation = pyglet.image.Animation.from_image_sequence(cells.get_texture_sequence(), None)
    together = pyglet.graphics.Batch()
    sprites = [pyglet.sprite.Sprite(animation, batch=together) for _ in range(len(world))]

    def update(x: list[float], y: list[float], changes: list[tuple[int, int]]) -> None:
        for sprite, across, up in zip(sprites, x, y, strict=True):
            sprite.position = across, up, 0
        for index, frame in changes:
            sprites[index].frame_index = frame

    times, before = [], paint(world).drawn(Images).frame
    for _ in range(COMPARED):
        world.tick()
        now = paint(world).drawn(Images)
        changed = np.flatnonzero(now.frame != before)
        changes = list(zip(changed.tolist(), now.frame[changed].astype(int).tolist(), strict=True))
        times.append(milliseconds(partial(update, now.x.tolist(), now.y.tolist(), changes)))
        before = now.frame
    return statistics.median(times)


def views_frame(surface: Surface, world: World) -> float:
    viewer, times = Viewer(Playback(Run(world), history=History(budget=0)), *SIZE), []
    for _ in range(FRAMES):
        viewer.update(world.dt)
        times.append(milliseconds(lambda: surface.draw(viewer.frame())))
    return statistics.median(times)


def grid_frames(surface: Surface, folder: Path, side: int) -> list[float]:
    cells = np.random.default_rng(0).integers(8, size=(side, side), dtype=np.uint8)
    fixed, sheet = np.broadcast_to(cells, cells.shape), Sheet(folder / SHEETS[0], cell=(16, 16))

    def frame(draw: Any, **options: Any) -> float:
        (world := World()).declare(Look(lambda _, canvas: draw(canvas, **options)))
        return views_frame(surface, world)

    return [
        frame(Canvas.grid, cells=fixed, palette=["red"] * 8),
        frame(Canvas.tiles, frames=fixed, sheet=sheet),
        frame(Canvas.grid, cells=cells, palette=["red"] * 8),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sprites", type=int, nargs="?", default=100_000)
    count = parser.parse_args().sprites
    filling = ["glDrawArraysInstanced", "glClear", "glBlitFramebuffer"]
    skipped: dict[str, Any] = dict.fromkeys(filling, lambda *_: None)
    with (
        tempfile.TemporaryDirectory() as name,
        Surface() as surface,
        mock.patch.multiple("pyglet.gl", **skipped),
    ):
        folder = Path(name)
        for sheet in SHEETS:
            Image.new("RGBA", (128, 16), "gold").save(folder / sheet)
        theirs = pyglets_frame(crowd(count, folder, 1, False), folder)
        print(f"{f'{count:,} sprites':20} {'pyglet ms':>10} {'view ms':>8} {'ratio':>6}")
        for case, options in CASES.items():
            ours = views_frame(surface, crowd(count, folder, *options))
            print(f"{case:20} {theirs:10.1f} {ours:8.2f} {theirs / ours:6.0f}", flush=True)
        print(f"\n{'cells, ms a frame':20} {'grid':>8} {'tiles':>8} {'writable grid':>14}")
        for side in (64, 512, 2048):
            grid, tiles, writable = grid_frames(surface, folder, side)
            print(f"{f'{side} x {side}':20} {grid:8.2f} {tiles:8.2f} {writable:14.2f}", flush=True)


if __name__ == "__main__":
    main()
