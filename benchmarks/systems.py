"""Five plain loops with `@compiled`, beside the same loops in esper, and a hand-written kernel."""

import argparse
import gc
import os
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, fields, make_dataclass
from functools import partial
from typing import Any

import esper

from benchmarks.timing import milliseconds
from ecs_game import Bools, Floats, World, compiled, component, event

DT = 1 / 60
LIFE = 100
"""Ticks, so that 1% of the entities are replaced in each."""


@component
class Position:
    x: float
    y: float


@component
class Velocity:
    x: float
    y: float


@component
class Energy:
    left: float
    most: float


@component
class Follower:
    leader: int


@component
class Age:
    ticks: int


@event
class Drained:
    entity: int
    amount: float


@compiled
def move(world: World) -> None:
    for _, position, velocity in world.query(Position, Velocity):
        position.x += velocity.x * world.dt
        position.y += velocity.y * world.dt


@compiled
def branch(world: World) -> None:
    for _, energy in world.query(Energy):
        if energy.left < energy.most / 4:
            energy.left = energy.most
        else:
            energy.left -= energy.most * world.dt / 10


@compiled
def send(world: World) -> None:
    for entity, energy in world.query(Energy):
        world.send(Drained(entity, energy.left * world.dt))


@compiled
def follow(world: World) -> None:
    for _, follower, position, velocity in world.query(Follower, Position, Velocity):
        goal = world.get(follower.leader, Position)
        velocity.x = goal.x - position.x
        velocity.y = goal.y - position.y


@compiled
def renew(world: World) -> None:
    for entity, age, position in world.query(Age, Position):
        age.ticks += 1
        if age.ticks >= LIFE:
            world.despawn(entity)
            world.spawn(Position(position.y, position.x), Velocity(1.0, 0.0), Age(0))


@compiled
def _move_arrays(x: Floats, y: Floats, dx: Floats, dy: Floats, moves: Bools, dt: float) -> None:
    for row in range(len(x)):
        # Adding -0.0 changes no number, and unlike a branch it compiles to plain vector code.
        step_x, step_y = dx[row] * dt, dy[row] * dt
        x[row] += step_x if moves[row] else -0.0
        y[row] += step_y if moves[row] else -0.0


def move_by_hand(world: World) -> None:
    columns = map(world.column, (Position.x, Position.y, Velocity.x, Velocity.y))
    _move_arrays(*columns, world.mask(Position, Velocity), world.dt)


# The same in esper, on slotted dataclasses.

KINDS = Position, Velocity, Energy, Follower, Age
PLAIN = {
    kind: make_dataclass(kind.__name__, [each.name for each in fields(kind)], slots=True)
    for kind in KINDS
}
EPosition, EVelocity, EEnergy, EFollower, EAge = PLAIN.values()


@dataclass(slots=True)
class EDrained:
    entity: int
    amount: float


SENT: list[EDrained] = []


def esper_move(dt: float) -> None:
    for _, (position, velocity) in esper.get_components(EPosition, EVelocity):
        position.x += velocity.x * dt
        position.y += velocity.y * dt


def esper_branch(dt: float) -> None:
    for _, energy in esper.get_component(EEnergy):
        if energy.left < energy.most / 4:
            energy.left = energy.most
        else:
            energy.left -= energy.most * dt / 10


def esper_send(dt: float) -> None:
    SENT.clear()
    for entity, energy in esper.get_component(EEnergy):
        SENT.append(EDrained(entity, energy.left * dt))


def esper_follow(dt: float) -> None:
    for _, (follower, position, velocity) in esper.get_components(EFollower, EPosition, EVelocity):
        goal = esper.component_for_entity(follower.leader, EPosition)
        velocity.x = goal.x - position.x
        velocity.y = goal.y - position.y


def esper_renew(dt: float) -> None:
    for entity, (age, position) in esper.get_components(EAge, EPosition):
        age.ticks += 1
        if age.ticks >= LIFE:
            esper.delete_entity(entity, immediate=True)
            esper.create_entity(EPosition(position.y, position.x), EVelocity(1.0, 0.0), EAge(0))


SYSTEMS = {
    "move": (move, esper_move),
    "branch": (branch, esper_branch),
    "send": (send, esper_send),
    "follow": (follow, esper_follow),
    "spawn and despawn": (renew, esper_renew),
}


def populations(count: int) -> list[list[Any]]:
    draw = random.Random(1)
    return [
        [
            Position(draw.random(), draw.random()),
            Velocity(draw.random(), draw.random()),
            Energy(draw.uniform(0, 100), 100.0),
            Follower(draw.randint(1, count)),
            Age(draw.randrange(LIFE)),
        ]
        for _ in range(count)
    ]


def engine(system: Callable[[World], None], count: int) -> World:
    world = World(hz=1 / DT)
    for parts in populations(count):
        world.spawn(*parts)
    world.add_system(system)
    return world


def in_esper(system: Callable[[float], None], count: int) -> Callable[[int], None]:
    esper.clear_database()
    SENT.clear()
    for parts in populations(count):
        esper.create_entity(*[PLAIN[type(part)](*astuple(part)) for part in parts])

    def tick(ticks: int) -> None:
        for _ in range(ticks):
            system(DT)

    return tick


def microseconds_a_tick(ticks: int, rounds: int, *runners: Callable[[int], None]) -> list[float]:
    """Medians, which leave out the round that compiles.

    They run by turns, so that a busy moment falls on all alike.
    """
    samples: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds):
        for run, times in zip(runners, samples, strict=True):
            times.append(milliseconds(partial(run, ticks), time.perf_counter) / ticks * 1000)
    return [statistics.median(times) for times in samples]


def require_the_same(world: World) -> None:
    for kind, plain in PLAIN.items():
        ours = sorted(astuple(part) for _, part in world.query(kind))
        if ours != sorted(astuple(part) for _, part in esper.get_component(plain)):
            raise AssertionError(f"esper and the engine differ in {kind.__name__}")
    if sorted(map(astuple, SENT)) != sorted(map(astuple, world.read(Drained))):
        raise AssertionError("esper and the engine sent different events")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entities", type=int, nargs="*", default=[100, 1_000, 100_000])
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    # Otherwise esper, which makes many objects, would pay for scanning the heap.
    gc.disable()
    os.environ["ECS_GAME_COMPILE"] = "always"
    print(f"{'system':<18}{'entities':>9}{'esper µs':>12}{'engine µs':>11}{'times as fast':>15}")
    for name in options.systems:
        ours, theirs = SYSTEMS[name]
        for count in options.entities:
            world = engine(ours, count)
            # Holes are closed once in about 25 ticks, and a round must include that.
            ticks = max(25 if ours is renew else 10, 100_000 // count)
            plain, fast = microseconds_a_tick(ticks, 5, in_esper(theirs, count), world.tick)
            require_the_same(world)
            print(f"{name:<18}{count:>9,}{plain:>12.1f}{fast:>11.1f}{plain / fast:>15.1f}")
    print(f"\n{'move':<18}{'entities':>9}{'kernel µs':>12}{'plain µs':>11}{'plain/kernel':>15}")
    for count in options.entities:
        worlds = engine(move_by_hand, count), engine(move, count)
        by_hand, plain = microseconds_a_tick(100, 15, *[world.tick for world in worlds])
        if worlds[0].digest() != worlds[1].digest():
            raise AssertionError("the kernel and the plain loop differ")
        print(f"{'':<18}{count:>9,}{by_hand:>12.1f}{plain:>11.1f}{plain / by_hand:>15.2f}")


if __name__ == "__main__":
    main()
