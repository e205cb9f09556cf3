"""All that saves, scenes, verify, the view and pytest may ask of a world beyond its public API."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from ecs_game.core.compiler.calling.runtime import THREAD
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.randomness import Streams
from ecs_game.core.running.rescheduling import Rescheduling
from ecs_game.core.running.schedule import System
from ecs_game.core.running.setup import Setup
from ecs_game.core.world import World


def state(world: World) -> LiveState:
    """Its entities, events, resources and random streams themselves, not copies."""
    return world._state


def setup(world: World) -> Setup:
    """Its plugins, its schedule, and the classes that a file may name."""
    return world._setup


def is_made(world: World) -> bool:
    """False if its constructor refused the seed or the rate."""
    return hasattr(world, "_state")


def any_has(world: World, kind: type) -> bool:
    """Whether any entity has this component. Unlike a query, it makes no columns for the class."""
    return kind in world._state.entities.table.pools and len(world.rows(kind)) > 0


def running(world: World) -> System | None:
    return world._ticker.running


def rescheduling(world: World) -> Rescheduling:
    """What its systems have added to the schedule, or taken from it."""
    return world._ticker.rescheduling


def failure(world: World) -> str | None:
    """Where an exception left it half-ticked, if one has."""
    return world._ticker.failure


def set_failure(world: World, place: str | None) -> None:
    world._ticker.failure = place


def follow_classes(world: World) -> None:
    """Reload it if a notebook has defined one of its classes again."""
    world._follower.follow_classes(world)


def forget_compiled(world: World) -> None:
    """After a reload. One function, or one member of an enum, would keep its whole old module."""
    world._compiled.forget()
    world._state.events.renew_vocabulary()
    THREAD.runtime = None


def require_between_ticks(world: World, action: str) -> None:
    world._ticker.require_between_ticks(action)


def tick_unheeded(world: World, most: int, heeded: Collection[type]) -> None:
    """Tick once, or up to `most` times until Python has run or one of these may have been sent."""
    is_plain = most > 1 and type(world).tick is World.tick
    if not (is_plain and world._ticker.stride(world, most, world._compiled, heeded)):
        world.tick()


def between_ticks(world: World) -> list[Callable[[], None]]:
    """The functions that it calls around each tick. Add to the list itself."""
    return world._ticker.between_ticks


@contextmanager
def after_each_system(world: World, watch: Callable[[System], None]) -> Iterator[None]:
    """Call `watch` whenever a system has returned and its changes have been applied."""
    world._ticker.after_system.append(watch)
    try:
        yield
    finally:
        world._ticker.after_system.remove(watch)


@contextmanager
def spare_randomness(world: World) -> Iterator[None]:
    """Keep draws from `world.rng` out of the state, or the frame rate would change the digest."""
    streams = world._state.streams
    try:
        world._state.streams = Streams(world.seed)
        yield
    finally:
        world._state.streams = streams
