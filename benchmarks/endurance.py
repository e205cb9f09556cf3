"""A battle that never ends, to show flat memory and tick time: `python -m benchmarks.endurance`."""

import argparse
import gc
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.timing import clock
from ecs_game import World, batch
from ecs_game.components import Died, FactionMember, Fighter, Health, Neutral, Position, Weapon

ARMY = 100
FIELD = 60.0
REPORTS = 10


@dataclass
class Veteran:
    """A plain component, so that objects and views come and go as well as rows."""

    ticks: int = 0
    lowest_health: float = 100.0


@dataclass
class Toll:
    deaths: int = 0


def reinforce(world: World) -> None:
    """Bring each army back to strength."""
    world[Toll].deaths += len(world.read_batch(Died))
    sides = world.column(FactionMember.factions)[world.rows(Fighter)]
    for side in ("red", "blue"):
        if lacking := ARMY - int((sides == side).sum()):
            x, y = world.rng.random((2, lacking)) * FIELD
            kit = Fighter(), Health(100, 100), Weapon(50, 10, 0.5), FactionMember(side)
            recruits = world.spawn_many(lacking, batch(Position, x=x, y=y), *kit)
            world.add(recruits[recruits % 4 == 0], Veteran())


def age(world: World) -> None:
    for _, veteran, health in world.query(Veteran, Health):
        veteran.ticks += 1
        veteran.lowest_health = min(veteran.lowest_health, health.current)


def endless_battle() -> World:
    world = World("tactics", "motion", "combat", "explosions", seed=1)
    # Out of reach, so that the oldest id lives on while the newest runs ever further ahead.
    world.spawn(Position(-1000, -1000), Health(2000), Neutral())
    world[Toll] = Toll()
    world.add_system(reinforce)
    world.add_system(age)
    return world


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return float("nan")
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def seconds_a_tick(world: World, ticks: int) -> float:
    start = clock()
    world.tick(ticks)
    return (clock() - start) / ticks


def slowdown(old: World) -> float:
    """Its tick over a young world's. They take turns, so the machine's own drift cancels out."""
    young = endless_battle()
    young.tick(2000)
    ratios = [seconds_a_tick(old, 100) / seconds_a_tick(young, 100) for _ in range(50)]
    return statistics.median(ratios)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.endurance", description=__doc__)
    parser.add_argument("--ticks", type=int, default=100_000)
    period = max(1, parser.parse_args(arguments).ticks // REPORTS)
    world, peaks, blocks = endless_battle(), [], []
    print(f"{'ticks':>8}{'deaths':>9}{'entities':>10}{'ms a tick':>11}{'peak MB':>9}{'blocks':>9}")
    for _ in range(REPORTS):
        seconds = seconds_a_tick(world, period)
        gc.collect()
        peaks.append(peak_megabytes())
        blocks.append(sys.getallocatedblocks())
        print(
            f"{world.ticks:>8,}{world[Toll].deaths:>9,}{len(world):>10,}"
            f"{seconds * 1e3:>11.3f}{peaks[-1]:>9.1f}{blocks[-1]:>9,}"
        )
    print(f"Peak memory, last line over first: {peaks[-1] / peaks[0]:.3f}")
    print(f"Python's memory blocks, last line over first: {blocks[-1] / blocks[0]:.3f}")
    print(f"Tick time, this world over one 2,000 ticks old: {slowdown(world):.2f}")


if __name__ == "__main__":
    main()
