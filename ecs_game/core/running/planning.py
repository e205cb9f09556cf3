"""A tick as a flat list of steps, which Python and machine code can take over from each other."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.schedule import EXPIRY, Phase, System
from ecs_game.core.running.setup import Setup

Run: TypeAlias = Callable[[Any], object]


def nothing(world: object) -> None:
    pass


class Step(NamedTuple):
    """A system, or one of the conditions that come just before it."""

    system: System
    run: Run
    guards: int = 0
    """For a condition, the position of its system."""
    skip: Run = nothing
    """What is run instead if a condition has failed."""


class Plan:
    def __init__(self, state: LiveState, setup: Setup) -> None:
        order, schedule = setup.running_order(), setup.schedule
        self.steps: list[Step] = []
        self.countdown = -1
        """The position at which components start to expire, if that has conditions."""
        if tests := countdown_tests(setup):
            countdown = System(EXPIRY, Phase.INPUT, "", functools.partial(_count_down, state))
            self.countdown = self._add(countdown, tests)
        places = [self._add(system, schedule.tests_of(system)) for system in order]
        places = [at for at in places if self.steps[at].system.name in setup.processors]
        if len(places) > 1:
            for place, around in (places[0], _run_first), (places[-1], _run_last):
                step = self.steps[place]
                run, skip = (functools.partial(around, state, f) for f in (step.run, nothing))
                self.steps[place] = step._replace(run=run, skip=skip)
        self.unpacked = [step[:3] for step in self.steps]
        """As plain tuples, which a loop takes apart sooner."""
        self.parts, self.edition = setup.parts(), schedule.edition

    def _add(self, system: System, tests: list[System]) -> int:
        position = len(self.steps) + len(tests)
        self.steps += [Step(test, test.function, position) for test in tests]
        self.steps.append(Step(system, system.function))
        return position


def countdown_tests(setup: Setup) -> list[System]:
    """What must all hold for components to come nearer to expiring."""
    if EXPIRY in setup.schedule.systems or EXPIRY in setup.plugins:
        return []
    return setup.schedule.tests_of(System(EXPIRY, Phase.INPUT, "", nothing))


def _count_down(state: LiveState, world: object) -> None:
    state.entities.expiries.count_down()


def _run_first(state: LiveState, processor: Run, world: object) -> None:
    """In esper, what a processor deletes is there until they have all run."""
    state.context.postponing = True
    processor(world)


def _run_last(state: LiveState, processor: Run, world: object) -> None:
    context = state.context
    context.postponing = False
    processor(world)
    for entity in sorted(context.postponed):
        state.entities.changes.despawn(int(entity))
    context.postponed.clear()
