"""Sweeps: the speed of two workers against one, and memory at ten times the runs.

Each sweep is a new process, timed from start to exit, so starting the workers is counted.
Exits 1 if a target is missed. Needs two idle cores, and Linux or macOS.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

LEAST_SPEED_UP = 1.7
MOST_GROWTH = 1.05


class Cost(NamedTuple):
    seconds: float
    command_megabytes: float
    worker_megabytes: float


def measure(runs: int, processes: int, ticks: int | None = None) -> Cost:
    call = f"from benchmarks.sweeps import sweep; sweep({runs}, {processes}, {ticks})"
    start = time.perf_counter()
    peaks = subprocess.check_output([sys.executable, "-c", call], cwd=Path(__file__).parents[1])
    return Cost(time.perf_counter() - start, *map(float, peaks.split()))


def sweep(runs: int, processes: int, ticks: int | None) -> None:
    """Print the peak memory of this process and of its largest worker."""
    from ecs_game.sweep import Sweep

    vary = {"prefabs.archer.Weapon.damage": [22, 26]}
    planned = Sweep("skirmish", seeds=runs // 2, vary=vary, ticks=ticks)
    with tempfile.TemporaryDirectory() as folder:
        results = planned.run(Path(folder, "rows.csv"), processes=processes)
    if results.first_error:
        sys.exit(results.traceback or results.first_error.error)
    unit = 1 if sys.platform == "darwin" else 1024
    for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN):
        print(resource.getrusage(who).ru_maxrss * unit / 1e6)


def compare_speed(runs: int, repeats: int) -> bool:
    print(f"{runs:,} whole skirmishes, best of {repeats}")
    # Alternating, so that a slow spell of the machine falls on both.
    pairs = [(measure(runs, 1).seconds, measure(runs, 2).seconds) for _ in range(repeats)]
    one, two = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
    print(f"  one worker   {one:6.1f} s  {runs / one:6.1f} runs/s")
    print(f"  two workers  {two:6.1f} s  {runs / two:6.1f} runs/s")
    print(f"  {one / two:.2f} times as fast (target: at least {LEAST_SPEED_UP})")
    return one / two >= LEAST_SPEED_UP


def compare_memory(runs: int) -> bool:
    print("Peak memory, with skirmishes cut short at 10 ticks")
    # Or only the longer sweep would come to load the compilers, which is no leak.
    os.environ["ECS_GAME_COMPILE"] = "always"
    few, many = measure(runs, 2, ticks=10), measure(10 * runs, 2, ticks=10)
    for count, (_, command, worker) in ((runs, few), (10 * runs, many)):
        print(f"  {count:7,} runs  command {command:6.1f} MB  worker {worker:6.1f} MB")
    growth = max(after / before for before, after in zip(few[1:], many[1:], strict=True))
    print(f"  {growth:.3f} times as much (target: at most {MOST_GROWTH})")
    return growth <= MOST_GROWTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="in each timed sweep")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--memory-runs", type=int, default=500, help="in the smaller sweep")
    arguments = parser.parse_args()
    # Fills the compiler's cache, so that no timed sweep compiles.
    measure(2, 1)
    fast = compare_speed(arguments.runs, arguments.repeats)
    flat = compare_memory(arguments.memory_runs)
    sys.exit(0 if fast and flat else 1)


if __name__ == "__main__":
    main()
