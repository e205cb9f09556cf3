"""Memory and time over 200 edits under --watch: `python -m benchmarks.reloads`.

It is the window's own code, with its history and chart. Frames are prepared, and not drawn.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from ecs_game import Measure, load_scene
from ecs_game.reloading.watching import Watch
from ecs_game.runs import Run
from ecs_game.scenes import find_scene
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.live_editing import Editor
from ecs_game.view.window.viewer import Viewer

REPORTS = 10
TICKS_AN_EDIT = 3
PLUGIN = """
from dataclasses import dataclass
from ecs_game import Measure, compiled, component, event
from ecs_game.components import Position
from ecs_game.drawing import Look

@component
class Boat:
    miles: int = 0

@dataclass
class Harbour:
    calls: int = 0

@event
class Hailed:
    boat: int

@compiled
def sail(world):
    for entity, boat, at in world.query(Boat, Position):
        boat.miles += EDITION
        at.x += world.rng.uniform(-1, 1)
        if entity == 1:
            world.send(Hailed(entity))

def listen(world):
    world[Harbour].calls += len(world.read(Hailed))

def draw(world, canvas):
    canvas.screen.text(str(world[Harbour].calls), 50, 50, 12)

def plugin(world):
    if Harbour not in world:
        world[Harbour] = Harbour()
    world.add_system(sail)
    world.add_system(listen)
    world.declare(Look(draw))
    world.declare(Measure("miles", lambda world: world.get(1, Boat).miles))

def scene(world):
    world.spawn_many(100, Boat(), Position())
"""


class Window:
    def __init__(self, run: Run) -> None:
        self.start(run)

    def start(self, run: Run) -> None:
        self.viewer = Viewer(Playback(run), 1280, 800)

    def turn(self) -> bool:
        self.viewer.playback.step()
        self.draw()
        return True

    def draw(self, frame: object = None) -> None:
        self.viewer.frame()


def write(path: Path, edition: int) -> None:
    """Each edition has machine code of its own."""
    path.write_text(PLUGIN.replace("EDITION", str(edition)))
    os.utime(path, (1e9 + edition, 1e9 + edition))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.reloads", description=__doc__)
    parser.add_argument("--reloads", type=int, default=200)
    reloads = parser.parse_args(arguments).reloads
    # Or so small a world would be left to run as Python.
    os.environ["ECS_GAME_COMPILE"] = "always"
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "boats.py"), 0)
        watch = Watch(lambda: Run(load_scene(path), logged=True), find_scene(path), str)
        window = Window(watch.run)
        editor, world = Editor(watch, window), watch.run.world
        seconds, sizes, blocks = [], [], []
        print(f"{'reloads':>8}{'MB':>8}{'blocks':>9}")
        for edition in range(1, reloads + 1):
            write(path, edition)
            editor.look()
            start = time.process_time()
            editor.look()
            editor.turn()
            seconds.append(time.process_time() - start)
            for _ in range(TICKS_AN_EDIT - 1):
                editor.turn()
            if edition % max(1, reloads // REPORTS) == 0:
                sizes.append(psutil.Process().memory_info().rss / 2**20)
                blocks.append(sys.getallocatedblocks())
                print(f"{edition:>8}{sizes[-1]:>8.1f}{blocks[-1]:>9,}", flush=True)
    (miles,) = world.declared(Measure)
    assert miles.read(world) == TICKS_AN_EDIT * sum(range(reloads + 1)), "an edit did not go in"
    print(f"From an edit to its first frame: {statistics.median(seconds) * 1e3:.0f} ms")
    print(f"Memory, last line over first: {sizes[-1] / sizes[0]:.3f}")
    print(f"Python's memory blocks, last line over first: {blocks[-1] / blocks[0]:.3f}")


if __name__ == "__main__":
    main()
