"""Rewriting a history, against its ticks and measures headless: `python -m benchmarks.rewriting`.

The rewrite is the window's own, from the key to the new run: it loads the scene, keeps a history
to scrub through, reads the measures at every tick, and draws frames of its progress, here unseen.
"""

import argparse
import statistics
import time
from collections.abc import Sequence

from benchmarks.timing import milliseconds
from ecs_game import load_scene
from ecs_game.runs import Run
from ecs_game.series.recorder import Series
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.surface import SIZE, Surface
from ecs_game.view.window.viewer import Viewer

# The scene, its ticks, and a slider with its new value and the setting that is the same.
CASES = [
    ("wolves", 2000, "Rates.regrowth", 12, "regrowth"),
    ("schelling", 1000, "Wishes.alike", 9, "alike"),
    ("flocking", 600, "Urges.apart", 20.0, "Urges.apart"),
]


def compare(surface: Surface, case: tuple[str, int, str, float, str], share: float) -> list[float]:
    """The milliseconds headless, and those of the rewrite."""
    scene, ticks, key, value, setting = case
    ticks, digests = max(round(ticks * share), 1), []
    viewer = Viewer(Playback(Run(load_scene(scene, set={"tick_limit": None}))), *SIZE)
    for _ in range(ticks):
        viewer.playback.step()
    exploration = viewer.exploration
    exploration.set(next(dial for dial in exploration.dials if dial.key == key), value)

    def draw() -> None:
        start = time.perf_counter()
        surface.picture(viewer.frame())
        viewer.drawing_seconds = time.perf_counter() - start

    def headless() -> None:
        run = Run(load_scene(scene, set={"tick_limit": None, setting: value}), ticks)
        (series := Series(None)).note(run.world)
        while not run.over:
            run.step()
            series.note(run.world)
        digests.append(run.world.digest)

    def rewrite() -> None:
        viewer.press_key("r")
        viewer.update(0)
        while exploration.rewriting:
            draw()
            viewer.update(0)
        digests.append(viewer.world.digest)

    draw()
    draw()
    times = [milliseconds(work, time.perf_counter) for work in (headless, rewrite)]
    assert digests[0]() == digests[1](), exploration.problem
    return times


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.rewriting", description=__doc__)
    parser.add_argument("--share", type=float, default=1.0, help="of the usual ticks")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args(arguments)
    print(f"{'scene':10}{'ticks':>7}{'headless ms':>13}{'rewrite ms':>12}{'ratio':>7}")
    with Surface() as surface:
        for case in CASES:
            runs = [compare(surface, case, options.share) for _ in range(options.repeats)]
            alone, again = map(statistics.median, zip(*runs, strict=True))
            ticks = max(round(case[1] * options.share), 1)
            print(f"{case[0]:10}{ticks:>7,}{alone:>13,.0f}{again:>12,.0f}{again / alone:>7.2f}")


if __name__ == "__main__":
    main()
