"""Giving a world an input, as it is played and as it is replayed."""

from ecs_game import World
from ecs_game.agents import Acted, Observed, act, observe
from ecs_game.components import SliderMoved, Slots, SlotsListed
from ecs_game.scenes.fields import set_field


def give(world: World, event: object) -> None:
    """What a slider or the disk holds enters the world only here, so that a replay has it."""
    # These two are not sent, so that the replay of an episode has that episode's digests.
    if isinstance(event, Acted):
        return act(world, event.actions)
    if isinstance(event, Observed):
        return observe(world)
    if isinstance(event, SliderMoved):
        set_field(world, event.key, event.value)
    world.send(event)
    if isinstance(event, SlotsListed):
        world[Slots] = Slots(event.names)
