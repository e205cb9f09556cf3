"""Plain loops with more arithmetic than those of `systems`, and loops that need Python."""

import argparse
import gc
import math
import os
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass, field, fields, make_dataclass
from fractions import Fraction

import esper
import psutil

from benchmarks.systems import DT, microseconds_a_tick
from ecs_game import World, compiled, component


@component
class Position:
    x: float
    y: float


@component
class Velocity:
    x: float
    y: float


@component
class Goal:
    x: float
    y: float


@component
class Motor:
    speed: float
    reach: float


@compiled(strict=True)
def steer(world: World) -> None:
    for _, position, velocity, goal, motor in world.query(Position, Velocity, Goal, Motor):
        dx, dy = goal.x - position.x, goal.y - position.y
        distance = math.sqrt(dx * dx + dy * dy)
        if distance > motor.reach:
            velocity.x = dx / distance * motor.speed
            velocity.y = dy / distance * motor.speed
        else:
            velocity.x = velocity.y = 0.0


@compiled(strict=True)
def bounce(world: World) -> None:
    for _, position, velocity in world.query(Position, Velocity):
        position.x += velocity.x * world.dt
        if position.x < 0 or position.x > 1:
            velocity.x = -velocity.x
        position.y = min(max(position.y + velocity.y * world.dt, 0.0), 1.0)


PLAIN = {
    kind: make_dataclass(kind.__name__, [each.name for each in fields(kind)], slots=True)
    for kind in (Position, Velocity, Goal, Motor)
}
EPosition, EVelocity, EGoal, EMotor = PLAIN.values()


def esper_steer() -> None:
    for _, (position, velocity, goal, motor) in esper.get_components(*PLAIN.values()):
        dx, dy = goal.x - position.x, goal.y - position.y
        distance = math.sqrt(dx * dx + dy * dy)
        if distance > motor.reach:
            velocity.x = dx / distance * motor.speed
            velocity.y = dy / distance * motor.speed
        else:
            velocity.x = velocity.y = 0.0


def esper_bounce() -> None:
    for _, (position, velocity) in esper.get_components(EPosition, EVelocity):
        position.x += velocity.x * DT
        if position.x < 0 or position.x > 1:
            velocity.x = -velocity.x
        position.y = min(max(position.y + velocity.y * DT, 0.0), 1.0)


@dataclass
class Ledger:
    words: Counter[str] = field(default_factory=Counter)
    latest: str = ""


def gossip(world: World) -> None:
    """Every line of its loop needs Python."""
    ledger = world[Ledger]
    for entity, motor in world.query(Motor):
        words = f"{entity % 7} at {motor.speed:.1f}".split()
        ledger.words.update(words)
        ledger.latest = "-".join(reversed(words)).upper()
        motor.reach = float(Fraction(len(ledger.latest), 16))


def populate(count: int, system: Callable[[World], None]) -> World:
    """Half of them are within reach of their goals, at random."""
    world, draw = World(hz=1 / DT), random.Random(1).random
    world[Ledger] = Ledger()
    for _ in range(count):
        pairs = [kind(draw(), draw()) for kind in (Position, Velocity, Goal)]
        world.spawn(*pairs, Motor(draw(), 0.512))
    world.add_system(system)
    return world


def against_esper(ours: Callable[[World], None], theirs: Callable[[], None], count: int) -> None:
    world = populate(count, ours)
    esper.clear_database()
    for _, *parts in world.query(*PLAIN):
        esper.create_entity(
            *[twin(*astuple(part)) for twin, part in zip(PLAIN.values(), parts, strict=True)]
        )

    def tick(ticks: int) -> None:
        for _ in range(ticks):
            theirs()

    plain, fast = microseconds_a_tick(5, 5, tick, world.tick)
    for kind, twin in PLAIN.items():
        found = sorted(astuple(part) for _, part in world.query(kind))
        if found != sorted(astuple(part) for _, part in esper.get_component(twin)):
            raise AssertionError(f"esper and the engine differ in {kind.__name__}")
    print(f"{ours.__name__}: {fast:.0f} µs, {plain / fast:.0f} times as fast as esper")


def in_python() -> None:
    worlds = populate(1000, gossip), populate(1000, compiled(gossip))
    plain, fast = microseconds_a_tick(3, 15, *[world.tick for world in worlds])
    if worlds[0].digest() != worlds[1].digest():
        raise AssertionError("@compiled has changed the result")
    print(f"every line in Python: {fast:.0f} µs, {fast / plain:.2f} times as long as undecorated")


def memory(calls: int) -> None:
    @compiled
    def chatter(count: int) -> int:
        letters = 0
        for number in range(count // 4):
            letters += len(hex(number).upper().partition("X")[2].zfill(9))
        return letters

    chatter(100_000)
    before = psutil.Process().memory_info().rss
    chatter(calls)
    grown = psutil.Process().memory_info().rss - before
    print(f"memory after {calls:,} calls into Python: {grown / 1024:+.0f} KB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=10_000_000)
    options = parser.parse_args()
    gc.disable()  # Otherwise esper, which makes many objects, would pay for scanning the heap.
    os.environ["ECS_GAME_COMPILE"] = "always"
    against_esper(steer, esper_steer, options.entities)
    against_esper(bounce, esper_bounce, options.entities)
    in_python()
    memory(options.calls)


if __name__ == "__main__":
    main()
