"""Spawning, despawning and a tick's fixed cost, beside esper's: `python -m benchmarks.changes`."""

import argparse
import collections
import dataclasses
import gc
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import esper
import numpy as np

from benchmarks.timing import clock
from ecs_game import ChildOf, World, batch, component

POPULATION = 10_000
A_TICK = 100
"""How many entities a system replaces."""

Kinds = list[type[Any]]


def made_kinds(count: int, declare: Callable[[Any], Any]) -> Kinds:
    fields = {"x": float, "y": float}
    return [declare(type(f"Part{n}", (), {"__annotations__": fields})) for n in range(count)]


def parts(kinds: Kinds, count: int) -> list[tuple[object, ...]]:
    """Two components for each entity: the first class, and each of the others in turn."""
    others = itertools.cycle(kinds[1:])
    return [(kinds[0](1.0, 2.0), next(others)(3.0, 4.0)) for _ in range(count)]


def replacing(kinds: Kinds, in_a_system: bool, rounds: int) -> tuple[float, float]:
    """Esper's seconds and the engine's to despawn the oldest entity and spawn a new one.

    They take turns, and every round counts, so the closing of holes does too.
    """
    esper.clear_database()
    world = World()
    theirs = collections.deque(esper.create_entity(*each) for each in parts(kinds, POPULATION))
    ours = collections.deque(world.spawn(*each) for each in parts(kinds, POPULATION))

    def in_esper() -> None:
        for each in ready:
            esper.delete_entity(theirs.popleft(), immediate=True)
            theirs.append(esper.create_entity(*each))

    def in_the_engine(world: World = world) -> None:
        for each in ready:
            world.despawn(ours.popleft())
            ours.append(world.spawn(*each))

    world.add_system(in_the_engine)
    contenders: list[Callable[[], None]] = [in_esper, world.tick if in_a_system else in_the_engine]
    seconds = [0.0, 0.0]
    for _ in range(rounds):
        for index, contender in enumerate(contenders):
            ready = parts(kinds, A_TICK)
            start = clock()
            contender()
            seconds[index] += clock() - start
    if list(world) != sorted(esper.get_entities()):
        raise AssertionError("esper and the engine ended with different entities")
    return seconds[0] / (rounds * A_TICK), seconds[1] / (rounds * A_TICK)


def best(action: Callable[[], object], count: int) -> float:
    """Seconds a call, in the quickest of five runs."""
    runs = []
    for _ in range(5):
        start = clock()
        for _ in range(count):
            action()
        runs.append((clock() - start) / count)
    return min(runs)


def idle_ticks(systems: int) -> tuple[float, float]:
    class Idle(esper.Processor):
        def process(self) -> None:
            pass

    esper.switch_world(f"{systems} idle")
    world = World()
    for number in range(systems):
        esper.add_processor(Idle())
        world.add_system(lambda world: None, name=f"idle{number}")
    seconds = best(esper.process, 5000), best(world.tick, 5000)
    esper.switch_world("default")
    return seconds


def small_batches(size: int) -> float:
    """Seconds for a tick that despawns the oldest few of 1,000 and spawns as many."""
    first, second = made_kinds(2, component)
    values = np.arange(float(size))
    new = batch(first, x=values, y=values), batch(second, x=values, y=values)
    world = World()
    living = collections.deque(world.spawn_many(size, *new) for _ in range(1000 // size))

    def replace(world: World) -> None:
        world.despawn(living.popleft())
        living.append(world.spawn_many(size, *new))

    world.add_system(replace)
    return best(world.tick, 1000)


def felling(children: int) -> float:
    runs = []
    for _ in range(3):
        world = World()
        world.spawn_many(children, ChildOf(parent := world.spawn()))
        start = clock()
        world.despawn(parent)
        runs.append(clock() - start)
        if len(world):
            raise AssertionError("children outlived their parent")
    return min(runs)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.changes", description=__doc__)
    parser.add_argument("--rounds", type=int, default=400, help=f"of {A_TICK} entities")
    rounds = parser.parse_args(arguments).rounds
    gc.disable()
    print(f"One despawn and one spawn of two ready-made components among {POPULATION:,}, in µs")
    print(f"{'components':<12}{'classes':>8}  {'where':<12}{'esper':>7}{'engine':>8}  engine/esper")
    declarers: dict[str, Any] = {"dataclass": dataclasses.dataclass, "@component": component}
    for name, count, inside in itertools.product(declarers, (4, 200), (False, True)):
        theirs, ours = replacing(made_kinds(count, declarers[name]), inside, rounds)
        where = "in a system" if inside else "outside"
        print(
            f"{name:<12}{count:>8}  {where:<12}"
            f"{theirs * 1e6:>7.2f}{ours * 1e6:>8.2f}{ours / theirs:>14.1f}"
        )
    print("\nA tick of systems that do nothing, in µs")
    for systems in 1, 20:
        theirs, ours = idle_ticks(systems)
        print(f"{systems:>3} systems: esper {theirs * 1e6:.2f}, engine {ours * 1e6:.2f}")
    print("\nA tick that despawns an array of ids and spawns as many from two batches, in µs")
    print(", ".join(f"{size} entities: {small_batches(size) * 1e6:.1f}" for size in (1, 5, 50)))
    small, large = felling(10_000), felling(100_000)
    print(
        f"\nDespawning a parent of 10,000: {small * 1e3:.2f} ms; "
        f"of 100,000: {large * 1e3:.2f} ms, {large / small:.1f} times as long"
    )


if __name__ == "__main__":
    main()
