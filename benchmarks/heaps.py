"""How the cost of crowding and of choosing targets grows when two armies stand in two heaps.

A fifth are healers and everyone is hurt. Only the first ticks count, since the heaps then spread.
"""

import argparse

import numpy as np

from benchmarks.timing import milliseconds
from ecs_game import World, batch
from ecs_game.components import FactionMember, Fighter, Healer, Health, Position, Weapon

TICKS, ROUNDS = 4, 5
LAYOUTS = {
    "two points, 1.5 m apart": (1.5, 0.0),
    "two points, 5 m apart": (5.0, 0.0),
    "two heaps 1 m wide, 5 m apart": (5.0, 0.25),
}


def two_heaps(units: int, gap: float, spread: float) -> World:
    world, rng = (
        World("tactics", "motion", "crowding", "combat", "healing"),
        np.random.default_rng(0),
    )
    side = rng.integers(2, size=units)
    x, y = rng.normal(10.2, spread, (2, units))
    ids = world.spawn_many(
        units,
        Fighter(),
        Weapon(),
        batch(Health, maximum=np.full(units, 1e6), current=rng.uniform(5e5, 1e6, units)),
        batch(Position, x=x + side * gap, y=y),
        batch(FactionMember, factions=np.array(["red", "blue"])[side].tolist()),
    )
    world.add(ids[rng.random(units) < 0.2], Healer())
    return world


def milliseconds_a_tick(world: World) -> float:
    return milliseconds(lambda: world.tick(TICKS)) / TICKS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="?", default=2_000)
    units = parser.parse_args().units
    print(f"{'ms a tick':32} {units:8,} {10 * units:8,} {'growth':>7}")
    for name, layout in LAYOUTS.items():
        rounds = [
            [milliseconds_a_tick(two_heaps(count, *layout)) for count in (units, 10 * units)]
            for _ in range(ROUNDS)
        ]
        small, large = np.median(rounds[1:], axis=0)  # The first loads the compiled loops.
        print(f"{name:32} {small:8.1f} {large:8.1f} {large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
