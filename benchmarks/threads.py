"""A large melee on two threads against one. Each is a new process, and all must end alike."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.scenes import melee
from benchmarks.timing import milliseconds


def play(units: int, ticks: int) -> None:
    world = melee(units)
    world.warm_up()
    world.tick(2)
    print(milliseconds(lambda: world.tick(ticks), time.perf_counter) / ticks, world.digest())


def measure(threads: int, units: int, ticks: int) -> tuple[float, str]:
    call = f"from benchmarks.threads import play; play({units}, {ticks})"
    taken, digest = subprocess.check_output(
        [sys.executable, "-c", call],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "ECS_GAME_THREADS": str(threads)},
        text=True,
    ).split()
    return float(taken), digest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=100_000)
    parser.add_argument("--ticks", type=int, default=240)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    # By turns, so that a slow spell of the machine falls on both.
    runs = [measure(threads, given.units, given.ticks) for threads in (1, 2) * given.rounds]
    if len({digest for _, digest in runs}) > 1:
        sys.exit("the number of threads has changed the result")
    one, two = (statistics.median(taken for taken, _ in runs[start::2]) for start in (0, 1))
    print(
        f"melee of {given.units:,}: one thread {one:.2f} ms a tick, two threads {two:.2f}, "
        f"{one / two:.2f} times as fast"
    )


if __name__ == "__main__":
    main()
