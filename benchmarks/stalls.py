"""The slowest frame of a first minute, with nothing compiled yet, against the 95th percentile.

A frame is all that the window does in a sixtieth of a second: ticks, history, looks and uploads.
The calls that fill pixels are left out, since a software renderer's time would hide a stall.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.first_run import forget_machine_code
from benchmarks.timing import milliseconds
from ecs_game import load_scene
from ecs_game.runs import Run
from ecs_game.view.asset_check import check_files
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.surface import SIZE, Surface
from ecs_game.view.window.heap import settled_heap
from ecs_game.view.window.viewer import Viewer

SCENES = ["defence", "castle"]
FRAMES_A_SECOND = 60


def play(scene: str, seconds: float) -> None:
    world = load_scene(scene)
    check_files(world)
    skipped = dict.fromkeys(["glDrawArraysInstanced", "glClear", "glBlitFramebuffer"], lambda *_: 0)
    with Surface() as surface, mock.patch.multiple("pyglet.gl", **skipped):
        viewer, start = Viewer(Playback(Run(world)), *SIZE), time.perf_counter()
        surface.draw(viewer.frame())
        world.warm_up()

        def frame() -> None:
            viewer.update(1 / FRAMES_A_SECOND)
            surface.draw(viewer.frame())

        with settled_heap():
            waited, times = time.perf_counter() - start, list[float]()
            while len(times) < seconds * FRAMES_A_SECOND and not viewer.playback.stopped:
                times.append(milliseconds(frame))
    usual, worst, when = np.percentile(times, 95), max(times), np.argmax(times) / FRAMES_A_SECOND
    print(f"{scene:8} {waited:13.2f} {usual:8.1f} {worst:10.1f} {when:6.1f} {worst / usual:6.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--only", choices=SCENES, help="in this process, with the usual cache")
    given = parser.parse_args()
    if given.only:
        play(given.only, given.seconds)
        return
    print("         first frame s  95th ms slowest ms   at s  ratio", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        caches = {"PYTHONPYCACHEPREFIX": f"{folder}/code"}
        environment = os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}
        for scene in SCENES:
            command = [sys.executable, "-m", "benchmarks.stalls", "--only", scene, "--seconds"]
            # This makes Python's bytecode, as pip would have.
            subprocess.run([*command, "1"], env=environment, check=True, capture_output=True)
            forget_machine_code(Path(folder))
            subprocess.run([*command, str(given.seconds)], env=environment, check=True)


if __name__ == "__main__":
    main()
