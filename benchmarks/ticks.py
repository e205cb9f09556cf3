"""What a tick itself costs: ten one-line systems against esper, and a battle's calls of Python."""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import esper

from benchmarks.scenes import melee
from benchmarks.timing import milliseconds
from ecs_game import World, compiled, component

SYSTEMS, ENTITIES, TICKS, DT = 10, 40, 500, 1 / 60


@component
class Gauge:
    level: float
    rate: float


@dataclass(slots=True)
class PlainGauge:
    level: float
    rate: float


def new_system() -> Callable[[World], None]:
    @compiled(strict=True)
    def fill(world: World) -> None:
        for _, gauge in world.query(Gauge):
            gauge.level += gauge.rate * world.dt

    return fill


def new_processor() -> esper.Processor:
    class Fill(esper.Processor):
        def process(self, dt: float) -> None:
            for _, gauge in esper.get_component(PlainGauge):
                gauge.level += gauge.rate * dt

    return Fill()


def one_liners(rounds: int) -> None:
    world, plain = World(hz=60), [PlainGauge(0.0, rate / 7) for rate in range(ENTITIES)]
    for gauge in plain:
        world.spawn(Gauge(gauge.level, gauge.rate))
        esper.create_entity(gauge)
    for number in range(SYSTEMS):
        world.add_system(new_system(), name=f"fill{number}")
        esper.add_processor(new_processor())
    world.warm_up()

    def tick_esper() -> None:
        for _ in range(TICKS):
            esper.process(DT)

    sides = tick_esper, lambda: world.tick(TICKS)
    times = [[milliseconds(side, time.perf_counter) for side in sides] for _ in range(rounds)]
    if world.column(Gauge.level).tolist() != [gauge.level for gauge in plain]:
        raise AssertionError("the two sides differ")
    theirs, ours = (1000 * statistics.median(each) / TICKS for each in zip(*times, strict=True))
    print(
        f"{SYSTEMS} one-line systems on {ENTITIES} entities, in tick({TICKS}): "
        f"esper {theirs:.1f} µs a tick, engine {ours:.2f}, {theirs / ours:.1f} times as fast"
    )


def python_calls(work: Callable[[], object]) -> Counter[str]:
    """Each function written in Python that this thread enters, and how often."""
    calls = Counter[str]()

    def note(frame: Any, what: str, argument: object) -> None:
        if what == "call":
            calls[frame.f_code.co_qualname] += 1

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls


def battle_calls(units: int, most_listed: int) -> None:
    world = melee(units)
    world.warm_up()
    # The first hundred meet each name for the first time, and the table grows now and then.
    for start in range(0, 400, 100):
        calls = python_calls(lambda: world.tick(100))
        print(f"melee of {units:,}, tick(100) from tick {start}: {calls.total():,} Python calls")
        for name, count in calls.most_common(most_listed):
            print(f"{count:8,} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--units", type=int, default=10_000)
    parser.add_argument("--list", type=int, default=0, help="name so many of the functions called")
    arguments = parser.parse_args()
    one_liners(arguments.rounds)
    battle_calls(arguments.units, arguments.list)


if __name__ == "__main__":
    main()
