"""A series of a million ticks, written in flat memory: `python -m benchmarks.series`.

This file is also the scene. One of its measures is the peak memory of the command that runs it.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.endurance import peak_megabytes
from ecs_game import Measure, World, compiled, component
from ecs_game.components import TickLimit

REPORTS = 10


@component
class Walker:
    place: float = 0.0


@compiled
def wander(world: World) -> None:
    for _, walker in world.query(Walker):
        walker.place += world.rng.uniform(-1, 1)


def plugin(world: World) -> None:
    world.add_system(wander)
    world.declare(Measure("first", lambda world: world.get(1, Walker).place))
    world.declare(Measure("walkers", len))
    world.declare(Measure("MB", lambda world: peak_megabytes()))


def scene(world: World) -> None:
    world[TickLimit] = TickLimit(None)
    world.spawn_many(100, Walker())


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.series", description=__doc__)
    parser.add_argument("--ticks", type=int, default=1_000_000)
    ticks = parser.parse_args(arguments).ticks
    period = max(1, ticks // REPORTS)
    with tempfile.TemporaryDirectory() as folder:
        series, start = Path(folder, "series.csv"), time.perf_counter()
        options = ["--headless", f"--ticks={ticks}", f"--series={series}", f"--plot={folder}/a.png"]
        command = [sys.executable, "-m", "ecs_game", "run", __file__, *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, peaks = time.perf_counter() - start, {}
        with series.open(newline="") as file:
            for tick, row in enumerate(csv.DictReader(file)):
                assert int(row["tick"]) == tick
                if tick and tick % period == 0:
                    peaks[tick] = float(row["MB"])
        assert tick == ticks
        size = series.stat().st_size
    print(f"{'tick':>10}{'peak MB':>9}")
    for tick, peak in peaks.items():
        print(f"{tick:>10,}{peak:>9.1f}")
    print(f"{size / 1e6:.0f} MB of CSV in {seconds:.0f} s")
    print(f"Peak memory, last line over first: {peaks[max(peaks)] / peaks[period]:.3f}")


if __name__ == "__main__":
    main()
