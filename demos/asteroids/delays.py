"""The game's two uses of a Timer: how long something lasts, and how long until it comes."""

from ecs_game import World
from ecs_game.components import Timer, TimerFired
from ecs_game.demos.asteroids.things import Delay

_LIFETIME = "lifetime"


def lifetime(seconds: float) -> Timer:
    """A Timer that despawns its entity."""
    return Timer(seconds, name=_LIFETIME)


def expire(world: World) -> None:
    """Despawn whatever has had its time."""
    for fired in world.read(TimerFired):
        if fired.name == _LIFETIME:
            world.despawn(fired.entity)


def waited(world: World, name: str, seconds: float, *, ready: bool = True) -> bool:
    """Call this each tick of a wait. The first call starts a Timer.

    It is True once: when that has run out and `ready` holds.
    """
    for entity, timer, _ in world.query(Timer, Delay):
        if timer.name == name:
            if over := ready and timer.progress >= 1:
                world.despawn(entity)
            return over
    world.spawn(Delay(), Timer(seconds, name=name))
    return False


def progress(world: World, name: str) -> float | None:
    """How far a wait has got, from 0 to 1, if it is under way."""
    timers = (timer for _, timer, _ in world.query(Timer, Delay) if timer.name == name)
    return next((timer.progress for timer in timers), None)
