"""The one holder of a world, who hands out its moves and revokes them."""

import functools
import threading
from collections.abc import Sequence

from ecs_game import World
from ecs_game.components import Outcome
from ecs_game.turns.capabilities import Move, StaleMove, Turn
from ecs_game.turns.game import (
    Offer,
    computers_choice,
    display_of,
    game_of,
    offers_of,
    player_of,
    status_of,
)
from ecs_game.turns.window.seating import seat_people

SETTLING_TICKS = 10_000
"""How long a game may go on with nothing to offer, while a move works itself out."""


def start(world: World) -> Turn:
    """The present turn of the game in a world. From here on, leave the ticking to its moves."""
    referee = _Referee(world)
    seat_people(world)
    return referee.next_turn()


class _Referee:
    def __init__(self, world: World) -> None:
        self._world, self._game = world, game_of(world)
        # Re-entrant, so that a system which calls a move gets StaleMove and not a deadlock.
        self._lock = threading.RLock()
        self._ticket: object = None
        """What the present turn's moves hold, and no others."""
        self._ticks = world.ticks

    def next_turn(self) -> Turn:
        world, game, offers = self._world, self._game, self._settled_offers()
        player, display = player_of(game, world), display_of(game, world)
        ticket = self._ticket = object()
        self._ticks = world.ticks
        moves = [self._move(ticket, offer) for offer in offers]
        winner = world[Outcome].winner if player is None else None
        best = functools.partial(self._best, ticket, offers)
        return Turn(display, status_of(world, player), player, winner, tuple(moves), best)

    def _move(self, ticket: object, offer: Offer) -> Move:
        play = functools.partial(self._play, ticket, offer)
        return Move(offer.label, play, offer.cell, offer.key, offer.effect, offer.change)

    def _settled_offers(self) -> tuple[Offer, ...]:
        for _ in range(SETTLING_TICKS):
            if (offers := offers_of(self._game, self._world)) or Outcome in self._world:
                return offers
            self._world.tick()
        raise RuntimeError(
            f"the game has offered no move for {SETTLING_TICKS:,} ticks; "
            "set world[Outcome] to end it, or offer a pass"
        )

    def _play(self, ticket: object, offer: Offer) -> Turn:
        with self._lock:
            if not self._is_current(ticket):
                raise StaleMove(f"the move {offer.label!r} is from a turn that has passed")
            self._ticket = None
            self._world.send(offer.event)
            self._world.tick()
            return self.next_turn()

    def _best(self, ticket: object, offers: Sequence[Offer]) -> int:
        with self._lock:
            if not self._is_current(ticket):
                raise StaleMove("there is no move to suggest: this turn has passed")
            return computers_choice(self._game, self._world, offers)

    def _is_current(self, ticket: object) -> bool:
        # Whoever made the world may have ticked it since.
        return ticket is self._ticket and self._world.ticks == self._ticks
