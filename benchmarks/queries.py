"""A loop over `world.query` beside the same loop in plain esper: `python -m benchmarks.queries`."""

import argparse
import random
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Protocol

import esper

from ecs_game import World, components

DT = 1 / 60


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float
    y: float


class Contender(Protocol):
    def tick(self) -> None: ...
    def places(self) -> list[tuple[float, float]]: ...


class PlainEsper:
    def __init__(self, count: int, churn: int) -> None:
        esper.clear_database()
        self.random, self.churn = random.Random(1), churn
        self.ids = [self.spawn() for _ in range(count)]

    def spawn(self) -> int:
        draw = self.random.random
        return esper.create_entity(Position(draw(), draw()), Velocity(draw(), draw()))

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

    def __init__(self, count: int, churn: int, position: type[Any], velocity: type[Any]) -> None:
        self.world, self.position, self.velocity = World(hz=1 / DT), position, velocity
        self.random, self.churn = random.Random(1), churn
        self.ids = [self.spawn() for _ in range(count)]
        self.world.add_system(self.replace)
        self.world.add_system(self.move)
        self.tick = self.world.tick

    def spawn(self) -> int:
        draw = self.random.random
        return self.world.spawn(self.position(draw(), draw()), self.velocity(draw(), draw()))

    def replace(self, world: World) -> None:
        for place in self.random.sample(range(len(self.ids)), self.churn):
            world.despawn(self.ids[place])
            self.ids[place] = self.spawn()

    def move(self, world: World) -> None:
        dt = world.dt
        for _, position, velocity in world.query(self.position, self.velocity):
            position.x += velocity.x * dt
            position.y += velocity.y * dt

    def places(self) -> list[tuple[float, float]]:
        return [(p.x, p.y) for _, p in self.world.query(self.position)]


def seconds_a_tick(contenders: list[Contender], ticks: int, churning: bool) -> list[float]:
    """They tick by turns, so that a busy moment on the machine falls on all alike."""
    samples: list[list[float]] = [[] for _ in contenders]
    for _ in range(1 + ticks):
        for contender, times in zip(contenders, samples, strict=True):
            start = perf_counter()
            contender.tick()
            times.append(perf_counter() - start)
    if contenders[0].places() != contenders[1].places():
        raise SystemExit("esper and the engine computed different positions")
    # Under churn the engine closes its holes now and then, which a median would leave out.
    average = statistics.fmean if churning else statistics.median
    return [average(times[1:]) for times in samples]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.queries", description=__doc__)
    parser.add_argument("--entities", type=int, nargs="+", default=[1_000, 100_000])
    parser.add_argument("--ticks", type=int, default=70)
    options = parser.parse_args(arguments)
    kinds: dict[str, tuple[type, type]] = {
        "plain dataclasses": (Position, Velocity),
        "column components": (components.Position, components.Velocity),
    }
    print("position += velocity * dt for each entity, in ms a tick. Both gave the same positions.")
    print(
        f"{'entities':>9}  {'engine has':<19}{'churn':>5}{'esper':>10}{'engine':>10}  engine/esper"
    )
    for count in options.entities:
        for name, classes in kinds.items():
            for percent in (0, 1):
                churn = count * percent // 100
                pair: list[Contender] = [PlainEsper(count, churn), Engine(count, churn, *classes)]
                theirs, ours = seconds_a_tick(pair, options.ticks, bool(churn))
                print(
                    f"{count:>9,}  {name:<19}{percent:>4}%"
                    f"{theirs * 1e3:>10.3f}{ours * 1e3:>10.3f}{ours / theirs:>14.2f}"
                )


if __name__ == "__main__":
    main()
