"""A field of view against python-tcod's symmetric shadowcasting, each called from plain Python."""

import math
import statistics

import numpy as np
import tcod.constants
import tcod.map

from benchmarks.timing import milliseconds
from ecs_game.paths import field_of_view

CASES = [(80, 45, 8, 0.3), (80, 45, 20, 0.1), (256, 256, 40, 0.03), (256, 256, 400, 0.0)]
"""Width, height, radius and the share of walls."""
ORIGINS, ROUNDS = 200, 9


def compare(width: int, height: int, radius: int, walls: float) -> list[float]:
    """Microseconds a call. tcod's array of clear cells is made before its clock starts."""
    rng = np.random.default_rng(1)
    cost = np.where(rng.random((height, width)) < walls, math.inf, 1.0)
    clear, kind = cost < math.inf, tcod.constants.FOV_SYMMETRIC_SHADOWCAST
    origins = rng.choice(np.argwhere(clear), ORIGINS).tolist()

    def ours() -> None:
        for y, x in origins:
            field_of_view(cost, (x, y), radius)

    def theirs() -> None:
        for y, x in origins:
            tcod.map.compute_fov(clear, (y, x), radius, algorithm=kind)

    rounds = [(milliseconds(ours), milliseconds(theirs)) for _ in range(ROUNDS)]
    return [statistics.median(each) * 1000 / ORIGINS for each in zip(*rounds, strict=True)]


def main() -> None:
    compare(*CASES[2])  # Enough work for it to be compiled.
    print(f"{'µs a field':36}   engine     tcod  ratio")
    for width, height, radius, walls in CASES:
        ours, theirs = compare(width, height, radius, walls)
        name = f"{width} x {height}, radius {radius}, {walls:.0%} walls"
        print(f"{name:36} {ours:8.1f} {theirs:8.1f} {theirs / ours:6.1f}", flush=True)


if __name__ == "__main__":
    main()
