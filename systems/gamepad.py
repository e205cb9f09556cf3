"""Which buttons of each gamepad are down and where its sticks stand, kept in `Gamepads`."""

from collections import Counter

from ecs_game import Phase, World
from ecs_game.components import GamepadMoved, GamepadPressed, GamepadReleased, Gamepads

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world[Gamepads] = Gamepads()
    world.add_system(track, Phase.INPUT)


def track(world: World) -> None:
    """Follow the presses, releases and moves."""
    downs = Counter((event.pad, event.button) for event in world.read(GamepadPressed))
    ups = Counter((event.pad, event.button) for event in world.read(GamepadReleased))
    moves = {(event.pad, event.axis): event.value for event in world.read(GamepadMoved)}
    pads = world[Gamepads]
    if downs or ups or moves or pads.pressed:
        # A button goes down and up by turns, so the counts tell where it ended.
        held = Counter(pads.held) + downs - ups
        axes = {axis: value for axis, value in sorted((pads.axes | moves).items()) if value}
        world[Gamepads] = Gamepads(frozenset(held), frozenset(downs), axes)
