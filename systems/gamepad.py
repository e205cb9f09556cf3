"""Which buttons of each gamepad are down and where its sticks stand, kept in `Gamepads`."""

from collections import Counter

from ecs_game import Phase, World, compiled, in_python
from ecs_game.components import GamepadMoved, GamepadPressed, GamepadReleased, Gamepads

__all__ = ["plugin"]


def plugin(world: World) -> None:
    world[Gamepads] = Gamepads()
    world.add_system(track, Phase.INPUT)


@compiled(strict=True)
def track(world: World) -> None:
    """Follow the presses, releases and moves."""
    presses, releases = world.read(GamepadPressed), world.read(GamepadReleased)
    moves = world.read(GamepadMoved)
    if presses or releases or moves or world[Gamepads].pressed:
        _update(world, presses, releases, moves)


@in_python
def _update(
    world: World,
    presses: list[GamepadPressed],
    releases: list[GamepadReleased],
    moves: list[GamepadMoved],
) -> None:
    pads = world[Gamepads]
    downs = Counter((press.pad, press.button) for press in presses)
    ups = Counter((release.pad, release.button) for release in releases)
    # A button goes down and up by turns, so the counts tell where it ended.
    held = Counter(pads.held) + downs - ups
    axes = pads.axes | {(move.pad, move.axis): move.value for move in moves}
    tilted = {axis: value for axis, value in sorted(axes.items()) if value}
    world[Gamepads] = Gamepads(frozenset(held), frozenset(downs), tilted)
