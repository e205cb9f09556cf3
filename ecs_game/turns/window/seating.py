"""Who plays each seat when a game runs as a scene, and the system that makes their moves."""

from dataclasses import dataclass

from ecs_game import NonNegative, World
from ecs_game.components import MouseMoved, MousePressed
from ecs_game.turns.game import (
    Game,
    Offer,
    computers_choice,
    display_of,
    game_of,
    offers_of,
    player_of,
)
from ecs_game.turns.window.layout import SEATS, Layout, stacked


@dataclass
class Seating:
    """A resource: `people` are the seats played by mouse, and the computer has the rest."""

    people: tuple[str, ...] = ()
    pace: NonNegative = 0.6
    """Seconds that the computer waits before each move, so that it can be followed."""
    patience: NonNegative = 10.0
    """Seconds after which the computer plays every seat, for as long as the mouse has not stirred.

    A world cannot tell whether it has a window, and this is how a headless game comes to an end.
    """
    pointer: tuple[float, float] | None = None
    """Where the mouse was last seen."""
    moved_at: int = 0
    """The tick of the last move."""


def seconds_to_autoplay(world: World) -> float | None:
    """None once somebody has shown that they are there."""
    seating = world[Seating]
    return None if seating.pointer else max(seating.patience - world.ticks / world.hz, 0.0)


def is_person(world: World, seat: str | None) -> bool:
    return seat in world[Seating].people and seconds_to_autoplay(world) != 0


def seat_people(world: World) -> None:
    """Keep the window's computer from playing, in a world whose moves come from elsewhere."""
    if Seating in world:
        world[Seating].people = tuple(sorted(game_of(world).seats))
        world[Seating].pointer = world[Seating].pointer or (0.0, 0.0)


def take_turns(world: World) -> None:
    """Send the event of the move that was clicked, or of the computer's. At most one a tick."""
    game, seating = game_of(world), world[Seating]
    presses = world.read(MousePressed)
    seen: list[MouseMoved | MousePressed] = [*world.read(MouseMoved), *presses]
    if seen:
        seating.pointer = seen[-1].x, seen[-1].y
    clicks = [(press.x, press.y) for press in presses if press.button == "left"]
    for click in clicks:
        _change_seats(game, seating, *click)
    if is_person(world, player_of(game, world)):
        offer = _clicked(game, world, clicks)
    else:
        offer = _computers(game, world)
    if offer:
        world.send(offer.event)
        seating.moved_at = world.ticks


def is_idle_spot(world: World, x: float, y: float) -> bool:
    """Whether a point is on a piece to which the move there would do nothing."""
    game = game_of(world)
    turn = display_of(game, world), offers_of(game, world)
    return Layout(*turn).offer_at(x, y) is not Layout(*turn, idle_cells=True).offer_at(x, y)


def _change_seats(game: Game, seating: Seating, x: float, y: float) -> None:
    for seat, box in zip(game.seats, stacked(SEATS, len(game.seats)), strict=True):
        if box.holds(x, y):
            seating.people = tuple(sorted({*seating.people} ^ {seat}))


def _clicked(game: Game, world: World, clicks: list[tuple[float, float]]) -> Offer | None:
    if not clicks:
        return None
    # The window sends no click on an idle move's cell, but the log of an older save may hold one.
    layout = Layout(display_of(game, world), offers_of(game, world), idle_cells=True)
    return next(filter(None, (layout.offer_at(*click) for click in clicks)), None)


def _computers(game: Game, world: World) -> Offer | None:
    seating = world[Seating]
    if (world.ticks - seating.moved_at) / world.hz < seating.pace:
        return None
    offers = offers_of(game, world)
    return offers[computers_choice(game, world, offers)] if offers else None
