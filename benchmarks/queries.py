"""A loop over `world.query` beside the same loop in plain esper: `python -m benchmarks.queries`."""

import argparse
import gc
import itertools
import random
import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, Protocol

import esper

from benchmarks.peers.libraries.esper import Health, Level, Position, Velocity
from benchmarks.peers.simulation import DT
from benchmarks.timing import clock
from ecs_game import World, components

TICKS = 36
"""Under 1% churn the engine closes its holes once in about 34 ticks."""


Kinds = tuple[type[Any], ...]
PLAIN: Kinds = Position, Velocity, Health, Level
COLUMNS: Kinds = components.Position, components.Velocity, components.Health, components.Level


def parts(kinds: Kinds, draw: Callable[[], float]) -> tuple[object, ...]:
    position, velocity, health, level = kinds
    return position(draw(), draw()), velocity(draw(), draw()), health(draw(), 1.0), level(1)


class Contender(Protocol):
    def tick(self) -> None: ...
    def places(self) -> list[tuple[float, float]]: ...


class PlainEsper:
    def __init__(self, count: int, churn: int) -> None:
        esper.clear_database()
        self.random, self.churn = random.Random(1), churn
        self.ids = [self.spawn() for _ in range(count)]

    def spawn(self) -> int:
        return esper.create_entity(*parts(PLAIN, self.random.random))

    def tick(self) -> None:
        for place in self.random.sample(range(len(self.ids)), self.churn):
            esper.delete_entity(self.ids[place], immediate=True)
            self.ids[place] = self.spawn()
        dt = DT
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.x += velocity.x * dt
            position.y += velocity.y * dt

    def places(self) -> list[tuple[float, float]]:
        return [(p.x, p.y) for _, p in sorted(esper.get_component(Position))]


class Engine:
    """The same code as two systems, for plain dataclasses and column components alike."""

    def __init__(self, count: int, churn: int, kinds: Kinds) -> None:
        self.world, self.kinds = World(hz=1 / DT), kinds
        self.random, self.churn = random.Random(1), churn
        self.ids = [self.spawn() for _ in range(count)]
        self.world.add_system(self.replace)
        self.world.add_system(self.move)
        self.tick = self.world.tick

    def spawn(self) -> int:
        return self.world.spawn(*parts(self.kinds, self.random.random))

    def replace(self, world: World) -> None:
        for place in self.random.sample(range(len(self.ids)), self.churn):
            world.despawn(self.ids[place])
            self.ids[place] = self.spawn()

    def move(self, world: World) -> None:
        dt = world.dt
        for _, position, velocity in world.query(self.kinds[0], self.kinds[1]):
            position.x += velocity.x * dt
            position.y += velocity.y * dt

    def places(self) -> list[tuple[float, float]]:
        return [(p.x, p.y) for _, p in self.world.query(self.kinds[0])]


def seconds_a_tick(count: int, kinds: Kinds, churn: int) -> list[float]:
    """Esper's and the engine's. They tick by turns, so that a busy moment falls on both alike."""
    # As timeit does. Otherwise esper, which makes many tuples, would pay for scanning both heaps.
    gc.disable()
    contenders: list[Contender] = [PlainEsper(count, churn), Engine(count, churn, kinds)]
    samples: list[list[float]] = [[], []]
    for _ in range(1 + TICKS * max(1, 10_000 // count)):
        for contender, times in zip(contenders, samples, strict=True):
            start = clock()
            contender.tick()
            times.append(clock() - start)
    if contenders[0].places() != contenders[1].places():
        raise AssertionError("esper and the engine computed different positions")
    # A median would leave out the ticks on which the engine closes its holes.
    average = statistics.fmean if churn else statistics.median
    return [average(times[1:]) for times in samples]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.queries", description=__doc__)
    parser.add_argument("--entities", type=int, nargs="+", default=[1_000, 100_000])
    parser.add_argument("--churn", type=int, nargs="+", default=[0, 1], help="per cent a tick")
    options = parser.parse_args(arguments)
    stores = {"plain dataclasses": PLAIN, "column components": COLUMNS}
    print("position += velocity * dt for each entity of four components, in ms a tick")
    print(
        f"{'entities':>9}  {'engine has':<19}{'churn':>5}{'esper':>10}{'engine':>10}  engine/esper"
    )
    # A process for each line: a heap that earlier lines had scattered would slow both sides.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for count, name, percent in itertools.product(options.entities, stores, options.churn):
            job = pool.submit(seconds_a_tick, count, stores[name], count * percent // 100)
            theirs, ours = job.result()
            print(
                f"{count:>9,}  {name:<19}{percent:>4}%"
                f"{theirs * 1e3:>10.3f}{ours * 1e3:>10.3f}{ours / theirs:>14.2f}"
            )


if __name__ == "__main__":
    main()
