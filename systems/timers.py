"""Timers, counted in whole ticks so that they are never late and never drift."""

from ecs_game import Phase, World, compiled
from ecs_game.components import Timer, TimerFired

__all__ = ["plugin"]

# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to fire on the 55th.
_ROUNDING = 1e-10
_MOST_FIRINGS = 1_000_000


def plugin(world: World) -> None:
    world.add_system(count, Phase.INPUT)


@compiled(strict=True)
def count(world: World) -> None:
    """Advance each running timer, and fire it once for each period that has ended."""
    # Again after any despawn, since a timer's target may be another timer.
    while _despawn_spent(world):
        pass
    for entity, timer in world.query(Timer):
        if not (timer.paused or _finished(timer) or world.despawning(entity)):
            for _ in range(_advance(entity, timer, timer.seconds * world.hz)):
                world.send(TimerFired(entity, timer.target, timer.name))


@compiled
def _advance(entity: int, timer: Timer, period: float) -> int:
    """Count one tick, and give the number of periods that end in it."""
    elapsed, slack, firings = timer.ticks + 1, _ROUNDING * period, 0
    if timer.ticks >= period and elapsed + slack >= 2 * period:
        elapsed = max(period, 1.0)  # It has been shortened, and owes nothing for the past.
    if elapsed + slack >= period:
        if not timer.repeat:
            firings, elapsed = 1, period
        elif (elapsed + slack) / period < _MOST_FIRINGS:
            firings = int((elapsed + slack) / period)
            elapsed -= firings * period
        else:
            raise ValueError(f"the Timer of entity {entity} would fire a million times in one tick")
        # Dropping the error whenever a period ends on a tick keeps it from adding up.
        elapsed = elapsed if elapsed > slack else 0.0
    timer.ticks, timer.progress = elapsed, elapsed / period
    return firings


@compiled
def _despawn_spent(world: World) -> bool:
    """Despawn the timers that have asked for it or lost their target. True if there were any."""
    found = False
    for entity, timer in world.query(Timer):
        owner = timer.target
        orphaned = owner is not None and (owner not in world or world.despawning(owner))
        if (orphaned or (timer.despawn and _finished(timer))) and not world.despawning(entity):
            world.despawn(entity)
            found = True
    return found


@compiled
def _finished(timer: Timer) -> bool:
    return timer.progress >= 1 and not timer.repeat
