"""State that is linked, large, rare or flat: what a digest, a snapshot and a save of it cost."""

import copy
import gc
import hashlib
import multiprocessing
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ecs_game import World, component

_CLASSES, _EACH = 200, 500
_FIELDS = ("x", "y", "z")


@dataclass(eq=False)
class Cell:
    number: int
    beside: list["Cell"] = field(default_factory=list)


@dataclass
class Holder:
    held: Any


@dataclass
class Score:
    value: int


def plugin(world: World) -> None:
    """Lets a save name the classes above."""


def milliseconds(action: Callable[[], object], rounds: int = 3) -> float:
    """The least processor time of several rounds."""
    times = []
    for _ in range(rounds):
        gc.collect()
        start = time.process_time()
        action()
        gc.collect(0)  # What it left for the collector counts too.
        times.append(time.process_time() - start)
    return min(times) * 1000


def holding(value: object) -> World:
    world = World(plugin)
    world[Holder] = Holder(value)
    return world


def board_costs(width: int, height: int, path: Path) -> dict[str, float]:
    at = {(x, y): Cell(x * height + y) for x in range(width) for y in range(height)}
    for (x, y), cell in at.items():
        steps = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
        cell.beside = [at[step] for step in steps if step in at]
    world = holding(list(at.values()))
    costs = {
        "digest": milliseconds(world.digest),
        "snapshot": milliseconds(world.snapshot),
        "save": milliseconds(lambda: world.save(path)),
        "load": milliseconds(lambda: World.load(path, plugin)),
    }
    if World.load(path, plugin).digest() != world.digest():
        raise AssertionError("the loaded board is not the saved one")
    return costs


def linked() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = board_costs(40, 25, Path(folder, "board.save"))
        large = board_costs(100, 100, Path(folder, "board.save"))
    print(f"{'Linked cells, ms':<18} {'1,000':>8} {'10,000':>8} {'growth':>7}")
    for name, cost in small.items():
        print(f"  {name:<16} {cost:8.1f} {large[name]:8.1f} {large[name] / cost:7.1f}")


def large_array() -> None:
    array = np.random.default_rng(0).random(4_000_000)
    ours = milliseconds(holding(array).digest)
    bare = milliseconds(lambda: hashlib.sha256(array.data).digest())
    print(f"\nA 32 MB array: digest {ours:.1f} ms = {ours / bare:.2f} times its SHA-256")


def flat() -> None:
    world, scores = World(), {number: Score(number) for number in range(5_000)}
    for score in scores.values():
        world.spawn(score)
    ours, deep = milliseconds(world.snapshot, 9), milliseconds(lambda: copy.deepcopy(scores), 9)
    print(
        f"5,000 one-number dataclasses: snapshot {ours:.1f} ms, "
        f"{deep / ours:.1f} times as fast as copy.deepcopy"
    )


def rare(scattered: bool) -> str:
    members = {"__annotations__": dict.fromkeys(_FIELDS, float)}
    kinds: list[Any] = [component(type(f"Rare{n}", (), dict(members))) for n in range(_CLASSES)]
    world, before = World(), psutil.Process().memory_info().rss
    ids = world.spawn_many(_CLASSES * _EACH)
    groups = ids.reshape(_EACH, _CLASSES).T if scattered else ids.reshape(_CLASSES, _EACH)
    for kind, group in zip(kinds, groups, strict=True):
        world.add(group, kind(1, 2, 3))
    live = psutil.Process().memory_info().rss - before
    tracemalloc.start()
    snapshot = world.snapshot()
    taken, data = tracemalloc.get_traced_memory()[0], _CLASSES * _EACH * len(_FIELDS) * 8
    return (
        f"  {'every 200th entity' if scattered else 'spawned together':<20} "
        f"world {live / 1e6:3.0f} MB, snapshot {taken / 1e6:.1f} MB = {taken / data:.1f} times "
        f"the data (nbytes: {snapshot.nbytes / 1e6:.1f} MB)"
    )


def main() -> None:
    linked()
    large_array()
    flat()
    print(f"\n{_CLASSES} component classes, each on {_EACH} of {_CLASSES * _EACH:,} entities")
    # A new process for each, whose memory nothing else has used.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        print(*pool.map(rare, [False, True], chunksize=1), sep="\n")


if __name__ == "__main__":
    main()
