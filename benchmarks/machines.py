"""The movement machine, against the same rules written for esper one entity at a time.

Both sides start from the same random states and switches, and get the same switches flipped before
each tick, so that transitions keep happening. Each moves, stops at the edges, makes its transitions
and reports them. Only the ticks are timed, and the results are checked to be equal.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import esper
import numpy as np

from benchmarks.timing import milliseconds
from ecs_game import Ints, World, batch
from ecs_game.components import (
    Bounds,
    Edge,
    Heading,
    MovementState,
    Position,
    StateChanged,
    Switches,
)

WIDTH, HEIGHT, SPEED, HZ = 800.0, 600.0, 120.0, 60
NO, R, L, U, D = range(5)
"""The baseline's states are small integers, which Python compares faster than enum members."""
HEADINGS = list(Heading)
SWITCHES = "abcd"
TICKS_A_ROUND = 20

Flips: TypeAlias = dict[str, Ints]
"""For each switch, the rows at which to flip it."""


@dataclass(slots=True)
class Place:
    x: float
    y: float


@dataclass(slots=True)
class Inputs:
    a: bool
    b: bool
    c: bool
    d: bool


@dataclass(slots=True)
class Walker:
    state: int


class Walk(esper.Processor):
    """The machine unrolled by hand: no call, table or event object for any entity."""

    def __init__(self) -> None:
        self.changes: list[tuple[int, int, int]] = []

    def process(self, dt: float) -> None:
        step, changes = SPEED * dt, list[tuple[int, int, int]]()
        for entity, (place, on, walker) in esper.get_components(Place, Inputs, Walker):
            old = walker.state
            if old == R:
                x = place.x + step
                place.x = x if x < WIDTH else WIDTH
                new = NO if on.b else L if on.d else R
            elif old == U:
                y = place.y + step
                place.y = y if y < HEIGHT else HEIGHT
                new = R if on.c and not on.a else U
            elif old == L:
                x = place.x - step
                place.x = x if x > 0.0 else 0.0
                new = L if on.d else D if on.b else L if on.a else U
            elif old == D:
                y = place.y - step
                place.y = y if y > 0.0 else 0.0
                new = NO if on.a and not on.c else D
            else:
                new = R if on.a and not on.b else U if on.d else L if on.c and not on.a else NO
            if new != old:
                walker.state = new
                changes.append((entity, old, new))
        self.changes = changes


class Race:
    """The same machines twice over. Entity ids count from 1 on both sides."""

    def __init__(self, count: int, seed: int = 0) -> None:
        self.rng = rng = np.random.default_rng(seed)
        x, y = rng.uniform(0, WIDTH, count), rng.uniform(0, HEIGHT, count)
        states, switches = rng.integers(5, size=count), rng.random((4, count)) < 0.5

        self.world = World("movement", hz=HZ)
        self.world[Bounds] = Bounds(WIDTH, HEIGHT, Edge.STOP)
        self.world.spawn_many(
            count,
            batch(Position, x=x, y=y),
            batch(Switches, **dict(zip(SWITCHES, switches, strict=True))),
            batch(MovementState, state=[HEADINGS[state] for state in states]),
        )

        self.world.warm_up()

        self.walk = Walk()
        self.walkers = [
            (Place(*place), Inputs(*on), Walker(state))
            for place, on, state in zip(
                np.stack([x, y], 1).tolist(), switches.T.tolist(), states.tolist(), strict=True
            )
        ]
        esper.add_processor(self.walk)
        for components in self.walkers:
            esper.create_entity(*components)

    def flips(self, share: float) -> Flips:
        """One switch each of about this share of the machines."""
        count = len(self.walkers)
        return {name: (self.rng.random(count) < share / 4).nonzero()[0] for name in SWITCHES}

    def tick_columns(self, flips: Flips) -> float:
        for name, rows in flips.items():
            self.world.column(getattr(Switches, name))[rows] ^= True
        return _timed(self.world.tick)

    def tick_esper(self, flips: Flips) -> float:
        for name, rows in flips.items():
            for row in rows.tolist():
                inputs = self.walkers[row][1]
                setattr(inputs, name, not getattr(inputs, name))
        return _timed(lambda: esper.process(1 / HZ))

    def check(self) -> None:
        """Raise unless positions, states and the last tick's changes are exactly the same."""
        world = self.world
        columns = (Position.x, Position.y, MovementState.state)
        ours = list(zip(*(world.column(each).tolist() for each in columns), strict=True))
        theirs = [(place.x, place.y, HEADINGS[walker.state]) for place, _, walker in self.walkers]
        sent = sorted((each.entity, each.old, each.new) for each in world.read(StateChanged))
        noted = sorted((each, HEADINGS[old], HEADINGS[new]) for each, old, new in self.walk.changes)
        if ours != theirs or sent != noted:
            raise AssertionError(f"the two versions differ at tick {world.ticks}")


@dataclass(frozen=True)
class Result:
    esper_seconds: float
    column_seconds: float
    changes: int
    """How many machines changed state in the last tick."""


def measure(count: int, rounds: int, share: float) -> Result:
    """The median tick of each side. They take turns, so that a busy spell slows both."""
    previous = esper.current_world
    esper.switch_world(__name__)
    try:
        race, theirs, ours = Race(count), list[float](), list[float]()
        for _ in range(rounds):
            script = [race.flips(share) for _ in range(TICKS_A_ROUND)]
            theirs += map(race.tick_esper, script)
            ours += map(race.tick_columns, script)
        race.check()
    finally:
        esper.switch_world(previous)
        esper.delete_world(__name__)
    return Result(statistics.median(theirs), statistics.median(ours), len(race.walk.changes))


def _timed(function: Callable[[], object]) -> float:
    return milliseconds(function, time.perf_counter) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--machines", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=6, help=f"of {TICKS_A_ROUND} ticks each")
    parser.add_argument("--flips", type=float, default=0.05, help="share flipped before each tick")
    arguments = parser.parse_args()
    print(f"{'machines':>9} {'changes':>8} {'esper ms':>9} {'columns ms':>11} {'ratio':>6}")
    for count in arguments.machines:
        result = measure(count, arguments.rounds, arguments.flips)
        theirs, ours = 1000 * result.esper_seconds, 1000 * result.column_seconds
        print(f"{count:9,} {result.changes:8,} {theirs:9.3f} {ours:11.3f} {theirs / ours:6.1f}")


if __name__ == "__main__":
    main()
