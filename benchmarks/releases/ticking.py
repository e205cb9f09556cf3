"""Prints the milliseconds of a tick. It is run as a script, on whichever engine is on the path."""

import statistics
import sys
import time

import numpy as np

from ecs_game import World, batch, load_scene
from ecs_game.components import Position, Velocity

COUNT = 100_000


def move() -> tuple[World, int]:
    world, (x, y, vx, vy) = World("motion"), np.random.default_rng(1).random((4, COUNT))
    world.spawn_many(COUNT, batch(Position, x=x, y=y), batch(Velocity, x=vx, y=vy))
    return world, 2000


def flocking() -> tuple[World, int]:
    return load_scene("flocking", seed=1, set={"count": COUNT}), 20


def main() -> None:
    world, ticks = {"move": move, "flocking": flocking}[sys.argv[1]]()
    times = []
    for _ in range(2 * ticks):
        start = time.perf_counter()
        world.tick()
        times.append(time.perf_counter() - start)
    # Every release has compiled all that it is going to within the first half.
    print(1000 * statistics.median(times[ticks:]))


if __name__ == "__main__":
    main()
