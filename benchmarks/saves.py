"""The melee: a snapshot and a restore against a tick, and how saving and loading grow."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks import timing
from benchmarks.scenes import melee
from ecs_game import World

_TICKS = 240
"""As in benchmarks.melee, so that there are deaths, splats and unread events."""
_TICKS_BEFORE_SAVING = 120


class Costs(NamedTuple):
    save_ms: float
    load_ms: float
    megabytes: float


def milliseconds(action: Callable[[], object]) -> float:
    """By the wall clock, so that waiting for the disk counts."""
    return timing.milliseconds(action, time.perf_counter)


def rewinding(units: int) -> tuple[float, float, float]:
    """The median tick; snapshot plus restore; and tick after a restore, which finds no caches."""
    melee(units).tick(_TICKS)  # Loads the compiled loops.
    straight, rewound = melee(units), melee(units)
    times = [
        (
            milliseconds(straight.tick),
            milliseconds(lambda: rewound.restore(rewound.snapshot())),
            milliseconds(rewound.tick),
        )
        for _ in range(_TICKS)
    ]
    if straight.digest() != rewound.digest():
        raise AssertionError("the restores changed the battle")
    tick, rewind, tick_after = map(statistics.median, zip(*times, strict=True))
    return tick, rewind, tick_after


def saving(units: int, rounds: int, path: Path) -> Costs:
    world = melee(units)
    world.tick(_TICKS_BEFORE_SAVING)
    saves = [milliseconds(lambda: world.save(path)) for _ in range(rounds)]
    loads = [milliseconds(lambda: World.load(path)) for _ in range(rounds)]
    if World.load(path).digest() != world.digest():
        raise AssertionError("the loaded world is not the saved one")
    return Costs(statistics.median(saves), statistics.median(loads), path.stat().st_size / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="*", default=[10_000, 30_000, 100_000])
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    fewest = arguments.units[0]

    tick, rewind, tick_after = rewinding(fewest)
    print(f"{fewest:,} units: a tick takes {tick:.2f} ms")
    print(f"  snapshot plus restore  {rewind:.2f} ms = {rewind / tick:.2f} ticks")
    print(f"  the tick after one     {tick_after:.2f} ms = {tick_after / tick:.2f} ticks\n")

    print("Growth is the cost a unit, against the first row's; 1 is linear.")
    print(f"{'units':>8} {'save ms':>9} {'growth':>7} {'load ms':>9} {'growth':>7} {'MB':>7}")
    first = None
    with tempfile.TemporaryDirectory() as folder:
        for units in arguments.units:
            costs = saving(units, arguments.rounds, Path(folder, "melee.save"))
            first, scale = first or costs, units / fewest
            print(
                f"{units:8,} {costs.save_ms:9.1f} {costs.save_ms / first.save_ms / scale:7.2f} "
                f"{costs.load_ms:9.1f} {costs.load_ms / first.load_ms / scale:7.2f} "
                f"{costs.megabytes:7.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
