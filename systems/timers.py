"""Timers, counted in whole ticks so that they are never late and never drift."""

import numpy as np

from ecs_game import NO_VALUE, Bools, Floats, Ints, Phase, World, batch
from ecs_game.components import Timer, TimerFired
from ecs_game.rules import compiled_when_busy

__all__ = ["plugin"]

# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to fire on the 55th.
_ROUNDING = 1e-10
_MOST_FIRINGS = 1_000_000


def plugin(world: World) -> None:
    world.add_system(count, Phase.INPUT)


def count(world: World) -> None:
    """Advance each running timer, and fire it once for each period that has ended."""
    if not len(rows := world.rows(Timer)):
        return
    column, targets = world.column, world.column(Timer.target)
    settings = column(Timer.seconds), column(Timer.repeat), column(Timer.paused), targets
    due, times, any_owned = _advance(
        rows, *settings, column(Timer.ticks), column(Timer.progress), float(world.hz)
    )
    if any_owned and len(orphans := _orphans(world, rows[targets[rows] != NO_VALUE])):
        world.despawn(orphans)
        times[np.isin(world.entities(due), orphans)] = 0
    if len(due):
        if times[most := times.argmax()] >= _MOST_FIRINGS:
            timer = world.entities(due)[most]
            raise ValueError(f"the Timer of entity {timer} would fire a million times in one tick")
        fired = due.repeat(times)
        names = column(Timer.name)[fired].decode()
        world.send(
            batch(TimerFired, entity=world.entities(fired), target=targets[fired], name=names)
        )


@compiled_when_busy
def _advance(
    rows: Ints,
    seconds: Floats,
    repeat: Bools,
    paused: Bools,
    targets: Ints,
    ticks: Floats,
    progress: Floats,
    hz: float,
) -> tuple[Ints, Ints, bool]:
    """The rows that are due, how many times each, and whether any timer has a target."""
    due, times = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    found, any_owned = 0, False
    for row in rows.view(np.uint64):  # Unsigned, to spare the test for a negative index.
        any_owned |= targets[row] != NO_VALUE
        if paused[row] or (progress[row] >= 1 and not repeat[row]):
            continue
        period, elapsed = seconds[row] * hz, ticks[row] + 1
        slack = _ROUNDING * period
        if elapsed + slack >= period:
            firings = np.floor((elapsed + slack) / period) if repeat[row] else 1.0
            due[found], times[found] = row, firings if firings < _MOST_FIRINGS else _MOST_FIRINGS
            found += 1
            elapsed = elapsed - firings * period if repeat[row] else period
            # Dropping the error whenever a period ends on a tick keeps it from adding up.
            elapsed = elapsed if elapsed > slack else 0.0
        ticks[row], progress[row] = elapsed, elapsed / period
    return due[:found], times[:found], any_owned


def _orphans(world: World, owned: Ints) -> Ints:
    """The timers whose target has gone, and any that those in turn own."""
    timers, targets = world.entities(owned), world.column(Timer.target)[owned]
    gone = world.rows_of(targets) < 0
    while np.count_nonzero(gone) and (more := np.isin(targets, timers[gone]) & ~gone).any():
        gone |= more
    return timers[gone]
