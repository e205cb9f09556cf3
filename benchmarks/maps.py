"""A distance field against SciPy and python-tcod, and what walls add to the cost of a battle."""

import argparse
import importlib.util
import math
import statistics

import numpy as np

from benchmarks.scipy_paths import graph_of, scipy_distances
from benchmarks.timing import milliseconds
from ecs_game import World, batch
from ecs_game.components import Bounds, FactionMember, Fighter, Health, Position, Terrain, Weapon
from ecs_game.paths import distances

CELL = 2.0
ROOM = 32
"""Cells from one wall to the next. Each wall of each room has a gate four cells wide."""


def rooms(side: int) -> np.ndarray:
    line = np.arange(side) % ROOM
    wall, gate = line == ROOM // 2, line < 4
    return np.where(wall[:, None] & ~gate | wall & ~gate[:, None], math.inf, 1.0)


def fields(rounds: int) -> None:
    rng = np.random.default_rng(1)
    rough = np.where(rng.random((512, 512)) < 0.2, math.inf, rng.integers(1, 10, (512, 512)))
    print(f"{'ms a field, 512 x 512':24}   engine    SciPy  ratio     tcod  ratio")
    for name, cost in {"open": np.ones((512, 512)), "rooms": rooms(512), "rough": rough}.items():
        cost[254:259, 254:259] = 1
        times = np.median([one_field(cost, [(256, 256)]) for _ in range(rounds + 1)][1:], axis=0)
        others = "".join(f" {each:8.1f} {each / times[0]:6.1f}" for each in times[1:])
        print(f"{name:24} {times[0]:8.1f}{others}", flush=True)


def one_field(cost: np.ndarray, goals: list[tuple[int, int]]) -> list[float]:
    """The others' graph and arrays are made before their clocks start."""
    graph = graph_of(cost)
    np.testing.assert_allclose(distances(cost, goals), scipy_distances(cost, goals, graph))
    times = [
        milliseconds(lambda: distances(cost, goals)),
        milliseconds(lambda: scipy_distances(cost, goals, graph)),
    ]
    if importlib.util.find_spec("tcod"):
        from tcod.path import dijkstra2d, maxarray

        whole, field = np.where(cost < math.inf, cost, 0).astype(np.int32), maxarray(cost.shape)
        field[goals[0][::-1]] = 0
        times.append(milliseconds(lambda: dijkstra2d(field, whole, 100, 141, out=field)))
    return times


def battle(units: int, side: int, walls: bool) -> World:
    """Two armies, each over half of the field, so that most must march and some fight at once."""
    world, cost = World("tactics", "motion", "crowding", "combat", seed=1), rooms(side)
    world[Bounds] = Bounds(side * CELL, side * CELL)
    if walls:
        world[Terrain] = Terrain(cost, CELL)
        world.use("terrain")
    rows, columns = np.nonzero(cost < math.inf)
    for faction, half in (
        ("red", columns < side // 2 + ROOM // 2),
        ("blue", columns > side // 2 + ROOM // 2),
    ):
        for share, weapon in (0.35, Weapon(60, 2)), (0.15, Weapon(40, 20)):
            cells = world.rng.choice(np.flatnonzero(half), round(units * share))
            x, y = (
                np.array([columns[cells], rows[cells]]) + world.rng.random((2, len(cells)))
            ) * CELL
            parts = weapon, Health(200), Fighter(), FactionMember(faction)
            world.spawn_many(len(cells), batch(Position, x=x, y=y), *parts)
    return world


def battles(rounds: int, ticks: int) -> None:
    def tick(units: int, side: int, walls: bool) -> float:
        world = battle(units, side, walls)
        world.tick(2)
        return milliseconds(lambda: world.tick(ticks)) / ticks

    tick(10_000, 256, True), tick(10_000, 256, False)  # Loads the compiled loops.
    pairs = [(tick(10_000, 256, False), tick(10_000, 256, True)) for _ in range(rounds)]
    plain, walled = map(statistics.median, zip(*pairs, strict=True))
    print(f"\n{'ms a tick':32}  no map   walls  ratio  growth")
    report(10_000, 256, plain, walled, walled)
    for side in 810, 256:  # A map that is as crowded as the first, and then the first itself.
        report(100_000, side, tick(100_000, side, False), tick(100_000, side, True), walled)


def report(units: int, side: int, plain: float, walled: float, first: float) -> None:
    name, ratios = (
        f"{units:,} units, {side} x {side}",
        f"{walled / plain:6.2f} {walled / first:7.1f}",
    )
    print(f"{name:32} {plain:7.2f} {walled:7.2f} {ratios}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--ticks", type=int, default=120)
    arguments = parser.parse_args()
    fields(arguments.rounds)
    battles(arguments.rounds, arguments.ticks)


if __name__ == "__main__":
    main()
