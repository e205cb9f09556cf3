"""What the author of a game declares, and the questions that every front end asks of it."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

from ecs_game import InputError, World
from ecs_game.components import Outcome
from ecs_game.turns.display import Cell, Display


@dataclass(frozen=True, slots=True)
class Offer:
    """A move that the rules allow. Playing it sends `event` to the game's systems."""

    label: str
    event: Any
    _: KW_ONLY
    cell: Cell | None = None
    """Where to click for it. Without one it is a button."""
    key: str = ""
    """What to type for it. Without one it gets a number."""
    effect: str = ""
    """What it would do, in a few words that are shown beside the label."""
    change: float | None = None
    """What the piece on `cell` would gain, or lose if negative. 0 marks a move that is idle."""

    def __post_init__(self) -> None:
        if self.change is not None and not isinstance(self.change, Real):
            raise TypeError(f"Offer.change is a number, such as -3, not {self.change!r}")


@dataclass(frozen=True)
class Game:
    """The seats, and functions that read a world without changing it. `world[Outcome]` ends it."""

    seats: Sequence[str]
    _: KW_ONLY
    to_move: Callable[[World], str]
    offers: Callable[[World], Iterable[Offer]]
    display: Callable[[World], Display]
    score: Callable[[World, Offer], float] | None = None
    """The computer plays an offer with the highest score; without this, any."""
    help: str = ""
    title: str = ""
    """Its name as people read it; without this, the scene's."""

    def __post_init__(self) -> None:
        seats = () if isinstance(self.seats, str) else tuple(self.seats)
        named = all(isinstance(seat, str) and seat.strip() and seat.isprintable() for seat in seats)
        if not seats or not named or len(set(seats)) < len(seats):
            raise ValueError(f'Game.seats lists different names, ["X", "O"], not {self.seats!r}')
        object.__setattr__(self, "seats", seats)
        for name in ("to_move", "offers", "display"):
            if not callable(given := getattr(self, name)):
                raise TypeError(f"Game.{name} is a function of the world, not {given!r}")


def game_of(world: World) -> Game:
    if not (games := world.declared(Game)):
        raise InputError(
            "this world has no game; its plugin should call add_game(world, Game(...))"
        )
    return games[0]


def player_of(game: Game, world: World) -> str | None:
    """The seat to move, or None once the game is over."""
    if Outcome in world:
        return None
    if (seat := game.to_move(world)) not in game.seats:
        raise ValueError(f"Game.to_move gave {seat!r}, which is not one of {game.seats}")
    return seat


def offers_of(game: Game, world: World) -> tuple[Offer, ...]:
    offers = () if Outcome in world else tuple(game.offers(world))
    for offer in offers:
        if not isinstance(offer, Offer):
            raise TypeError(f"Game.offers must give Offer(label, event), not {offer!r}")
    return offers


def display_of(game: Game, world: World) -> Display:
    if not isinstance(display := game.display(world), Display):
        raise TypeError(f"Game.display must give a Display, not {display!r}")
    return display


def status_of(world: World, player: str | None) -> str:
    if player is not None:
        return f"{player} to move"
    winner = world[Outcome].winner
    return "tie" if winner is None else f"{winner} wins"


def computers_choice(game: Game, world: World, offers: Sequence[Offer]) -> int:
    """The index of a best offer."""
    scores = [game.score(world, offer) if game.score else 0 for offer in offers]
    # Not world.rng: asking for advice must leave the world as it was.
    chance = random.Random(f"{world.seed} {world.ticks}")
    return max(range(len(offers)), key=lambda index: (scores[index], chance.random()))
