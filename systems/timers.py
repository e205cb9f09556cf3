"""Timers, counted in whole ticks so that they are never late and never drift."""

import numpy as np

from ecs_game import NO_VALUE, Phase, World, batch
from ecs_game.components import Timer, TimerFired

__all__ = ["plugin"]

# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to fire on the 55th.
_ROUNDING = 1 + 1e-12


def plugin(world: World) -> None:
    world.add_system(orphans, Phase.INPUT)
    world.add_system(count, Phase.INPUT, after=orphans)


def orphans(world: World) -> None:
    """Despawn the timers whose target has gone, and any that those in turn owned."""
    if not len(rows := world.rows(Timer)):
        return
    targets = world.column(Timer.target)[rows]
    if not len(owned := (targets != NO_VALUE).nonzero()[0]):
        return
    timers, targets = world.entities(rows[owned]), targets[owned]
    gone = world.rows_of(targets) < 0
    while np.count_nonzero(gone):
        world.despawn(fallen := timers[gone])
        timers, targets = timers[~gone], targets[~gone]
        gone = np.isin(targets, fallen)


def count(world: World) -> None:
    """Advance each running timer, and fire it once for each period that has ended."""
    if not len(rows := world.rows(Timer)):
        return
    ticks, progress = world.column(Timer.ticks), world.column(Timer.progress)
    repeats = world.column(Timer.repeat)
    rows = rows[(repeats[rows] | (progress[rows] < 1)) > world.column(Timer.paused)[rows]]
    period = world.column(Timer.seconds)[rows] * world.hz
    ticks[rows] = elapsed = ticks[rows] + 1
    progress[rows] = periods = elapsed / period
    if not len(due := (periods * _ROUNDING >= 1).nonzero()[0]):
        return

    rows, period, elapsed, periods = rows[due], period[due], elapsed[due], periods[due]
    ended, ended_before = (
        np.floor(periods * _ROUNDING),
        np.floor((elapsed - 1) / period * _ROUNDING),
    )
    progress[rows] = np.where(repeats[rows], np.maximum(periods - ended, 0), 1)
    fired = rows.repeat(np.where(repeats[rows], ended - ended_before, 1).astype(np.int64))
    target, name = world.column(Timer.target)[fired], world.column(Timer.name)[fired].decode()
    world.send(batch(TimerFired, entity=world.entities(fired), target=target, name=name))
