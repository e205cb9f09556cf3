"""Which keys are down, kept in the `Keys` resource."""

from ecs_game import Phase, World
from ecs_game.components import KeyPressed, KeyReleased, Keys

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world[Keys] = Keys()
    world.add_system(track, Phase.INPUT)


def track(world: World) -> None:
    """Follow the presses and releases."""
    downs = [event.key for event in world.read(KeyPressed)]
    ups = [event.key for event in world.read(KeyReleased)]
    keys = world[Keys]
    if not (downs or ups or keys.pressed):
        return
    # A key goes down and up by turns, so the counts tell where it ended.
    held = (
        key
        for key in {*keys.held, *downs}
        if (key in keys.held) + downs.count(key) > ups.count(key)
    )
    world[Keys] = Keys(frozenset(held), frozenset(downs))
