"""Ticking a world while picturing it after every system, and finding where two such ticks part."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.running.schedule import System
from ecs_game.verify.differences import Difference, first_difference
from ecs_game.verify.pictures import Painter, Picture

SET_UP = ""
"""In place of a system's name: what happened before the first tick."""


class Step(NamedTuple):
    system: str
    picture: Picture
    error: str = ""
    """What the system raised, if it did."""


@dataclass(frozen=True)
class Trial:
    """One way of running a world again, and what a difference then points to."""

    label: str
    advice: str
    verdict: str = "Not deterministic"


@dataclass(frozen=True)
class Mismatch:
    tick: int
    system: str | None
    """None if it could not be found."""
    difference: Difference
    trial: Trial

    def __str__(self) -> str:
        place, first, second = self.difference
        when = f"at tick {self.tick}" + (f", in the system {self.system}" if self.system else "")
        if self.system == SET_UP:
            when = f"before tick {self.tick}, while the world is set up"
        labels = ["first run:", f"{self.trial.label}:"]
        ours, theirs = (label.ljust(max(map(len, labels))) for label in labels)
        return (
            f"{self.trial.verdict}: the runs first differ {when}.\n"
            f"  {place}\n    {ours}  {first}\n    {theirs}  {second}\n{self.trial.advice}"
        )


class Watcher:
    def __init__(self, world: World) -> None:
        self.world, self.painter = world, Painter(world)

    def look(self, system: str = SET_UP) -> Step:
        return Step(system, self.painter.picture())

    def tick(self, *, forgiving: bool = True) -> list[Step]:
        """Forgiving, an exception is the last step: the first run got by, so it is a difference."""
        world, systems = self.world, self.world.systems
        steps: list[Step] = []

        def watch(system: System) -> None:
            steps.append(self.look(system.name))

        try:
            with tooling.after_each_system(world, watch):
                world.tick()
        except Exception as error:
            if not forgiving:
                raise
            steps.append(Step(systems[len(steps)].name, {}, f"{type(error).__name__}: {error}"))
        return steps


def compare(
    tick: int, first: Sequence[Step], second: Sequence[Step], trial: Trial
) -> Mismatch | None:
    nothing = Step("no other", {})
    for ours, theirs in itertools.zip_longest(first, second, fillvalue=nothing):
        difference: Difference | None
        if ours.system != theirs.system:
            difference = Difference("the system that ran next", ours.system, theirs.system)
        elif theirs.error != ours.error:
            difference = Difference("how it ended", ours.error or "returned", theirs.error)
        else:
            difference = first_difference(ours.picture, theirs.picture)
        if difference:
            return Mismatch(tick, (theirs if ours is nothing else ours).system, difference, trial)
    return None
