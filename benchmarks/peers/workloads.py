"""The workloads. Run as a program, it measures one library and prints the results as JSON."""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import sys
from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

import numpy as np

from benchmarks.peers.simulation import Base, Totals, Values

CHURN_TICKS = 70
"""Enough to include the work that a library puts off, such as the engine's closing of holes."""


class Result(NamedTuple):
    samples: list[float]
    """Seconds a tick, or bytes an entity."""
    totals: Totals


def random_values(rng: np.random.Generator, count: int) -> Values:
    x, y, vx, vy, health = rng.random((5, count)) * [[500], [500], [3], [3], [100]] + 1
    return Values(x, y, vx, vy, health + 50, health + 100, rng.integers(1, 10, count))


class Trial:
    """A library's world, filled from the same seed as every other's."""

    def __init__(self, library: type[Base], count: int, tags: bool = False) -> None:
        self.library, self.count, self.rng = library, count, np.random.default_rng(1)
        self.values = library.values(random_values(self.rng, count))
        self.ids = np.full(count, -1)
        self._tags = tags

    def fill(self) -> float:
        start = perf_counter()
        self.world = self.library(self.count, self._tags)
        made = self.world.spawn(self.values)
        seconds = perf_counter() - start
        self.ids[:] = made
        return seconds

    def churn(self) -> float:
        """One tick in which a random 1% are replaced, and then all move."""
        places = self.rng.choice(self.count, self.count // 100, replace=False)
        leaving = self.library.ids(self.ids[places])
        coming = self.library.values(random_values(self.rng, len(places)))
        start = perf_counter()
        self.world.despawn(leaving)
        made = self.world.spawn(coming)
        self.world.move()
        seconds = perf_counter() - start
        self.ids[places] = made
        return seconds


def spawn(library: type[Base], count: int) -> Result:
    trial, samples = Trial(library, count), [0.0]
    samples[0] = trial.fill()
    while len(samples) < 15 and sum(samples) < 1:
        del trial.world
        gc.collect()
        samples.append(trial.fill())
    return Result(samples, trial.world.totals())


def move(library: type[Base], count: int) -> Result:
    trial, samples = Trial(library, count), []
    trial.fill()
    for _ in range(100):
        start = perf_counter()
        trial.world.move()
        samples.append(perf_counter() - start)
    return Result(samples, trial.world.totals())


def churn(library: type[Base], count: int) -> Result:
    trial = Trial(library, count)
    trial.fill()
    mean = sum(trial.churn() for _ in range(CHURN_TICKS)) / CHURN_TICKS
    return Result([mean], trial.world.totals())


def tag(library: type[Base], count: int) -> Result:
    trial, samples = Trial(library, count, tags=True), []
    trial.fill()
    old = library.ids(trial.ids[:0])
    for tenth in trial.rng.permutation(count)[: count // 10 * 10].reshape(10, -1):
        new = library.ids(trial.ids[tenth])
        start = perf_counter()
        trial.world.retag(old, new)
        samples.append(perf_counter() - start)
        old = new
    # The first tick has no tags to take off.
    return Result(samples[1:], trial.world.totals())


def memory(library: type[Base], count: int) -> Result:
    trial = Trial(library, count)
    before = resident_bytes()
    trial.fill()
    trial.world.move()
    return Result([(resident_bytes() - before) / count], trial.world.totals())


def churned_memory(library: type[Base], count: int) -> Result:
    trial = Trial(library, count)
    before = resident_bytes()
    trial.fill()
    for _ in range(CHURN_TICKS):
        trial.churn()
    return Result([(resident_bytes() - before) / count], trial.world.totals())


def resident_bytes() -> int:
    gc.collect()
    # Memory that was freed but is still with the C allocator is nobody's.
    with contextlib.suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
    size: int = importlib.import_module("psutil").Process(os.getpid()).memory_info().rss
    return size


WORKLOADS: dict[str, Callable[[type[Base], int], Result]] = {
    "spawn": spawn,
    "move": move,
    "churn": churn,
    "tag": tag,
    "memory": memory,
    "churned_memory": churned_memory,
}


def measure(name: str, count: int, workloads: list[str]) -> dict[str, object]:
    library = importlib.import_module(f"benchmarks.peers.libraries.{name}").Simulation
    results: dict[str, object] = {}
    # As timeit does. It helps the libraries that make many objects, and does nothing for the rest.
    gc.disable()
    for workload in workloads:
        if why := library.cannot.get(workload):
            results[workload] = why
            continue
        # A small run first, so that imports and compiling are not measured.
        WORKLOADS[workload](library, 200)
        gc.collect()
        results[workload] = WORKLOADS[workload](library, count)._asdict()
    return {"floats": library.floats, "results": results}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]), sys.argv[3:])))
