"""The melee's first 240 ticks, deaths and splats included: the engine against plain esper."""

import argparse
import statistics
import time
from collections.abc import Callable

from benchmarks.plain_esper import Battle
from benchmarks.scenes import melee

TICKS = 240


def milliseconds_a_tick(tick: Callable[[int], None], ticks: int = TICKS) -> float:
    start = time.perf_counter()
    tick(ticks)
    return (time.perf_counter() - start) / ticks * 1000


def compare(units: int, rounds: int) -> tuple[float, float]:
    """The median tick of plain esper and of the engine, which must end in the same state."""
    melee(units).tick(TICKS)  # Loads the compiled loops.
    plain, engine = [], []
    for _ in range(rounds):
        with Battle(melee(units)) as battle:
            plain.append(milliseconds_a_tick(battle.tick))
            world = melee(units)
            engine.append(milliseconds_a_tick(world.tick))
            battle.require_same_as(world)
    return statistics.median(plain), statistics.median(engine)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="*", default=[40, 1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{'units':>8} {'esper ms':>10} {'engine ms':>10} {'ratio':>7}")
    for units in arguments.units:
        plain, engine = compare(units, arguments.rounds)
        print(f"{units:8,} {plain:10.3f} {engine:10.3f} {plain / engine:7.1f}", flush=True)


if __name__ == "__main__":
    main()
