"""How a tick's cost grows from 10,000 units to 100,000, and the memory that 1,000,000 take."""

import multiprocessing
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from benchmarks.melee import milliseconds_a_tick
from benchmarks.scenes import AWKWARD, melee
from ecs_game import World

ROUNDS = 3


def ticks_at_two_sizes(make: Callable[[int], World]) -> tuple[float, float]:
    milliseconds_a_tick(make(10_000).tick)  # Loads the compiled loops.
    rounds = [[milliseconds_a_tick(make(n).tick) for n in (10_000, 100_000)] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    return small, large


def a_million() -> tuple[float, float]:
    """Milliseconds a tick, and the whole process's peak memory in megabytes."""
    import resource  # Not on Windows.

    tick = milliseconds_a_tick(melee(1_000_000).tick)
    unit = 1 if sys.platform == "darwin" else 1024
    return tick, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    # First, since a child's peak starts from its parent's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        tick, megabytes = fresh.submit(a_million).result()
    print(f"melee of 1,000,000: {tick:.0f} ms a tick, {megabytes:.0f} MB at the peak")
    print(f"{'ms a tick':32} {'10,000':>8} {'100,000':>8} {'growth':>7}")
    for name, make in {"melee": melee, **AWKWARD}.items():
        small, large = ticks_at_two_sizes(make)
        print(f"{name:32} {small:8.2f} {large:8.2f} {large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
