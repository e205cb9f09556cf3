"""Which keys are down, kept in the `Keys` resource."""

from ecs_game import Phase, World, compiled, in_python
from ecs_game.components import KeyPressed, KeyReleased, Keys

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world[Keys] = Keys()
    world.add_system(track, Phase.INPUT)


@compiled(strict=True)
def track(world: World) -> None:
    """Follow the presses and releases."""
    downs = [event.key for event in world.read(KeyPressed)]
    ups = [event.key for event in world.read(KeyReleased)]
    if downs or ups or world[Keys].pressed:
        _update(world, downs, ups)


@in_python
def _update(world: World, downs: list[str], ups: list[str]) -> None:
    keys = world[Keys]
    # A key goes down and up by turns, so the counts tell where it ended.
    held = (
        key
        for key in {*keys.held, *downs}
        if (key in keys.held) + downs.count(key) > ups.count(key)
    )
    world[Keys] = Keys(frozenset(held), frozenset(downs))
