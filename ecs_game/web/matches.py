"""A game being served, and the part of it that one seat may see."""

import logging
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ecs_game.turns import Display, Move, Turn
from ecs_game.turns.display import Cell, changed_cells


class Opponent(StrEnum):
    """Who has the other seats."""

    FRIEND = "friend"
    COMPUTER = "computer"
    SELF = "self"


@dataclass(eq=False)
class Match:
    """Its tokens are listed here, so that they can all be revoked."""

    turn: Turn
    computers: frozenset[str]
    log: "MatchLog"
    used_at: float = 0.0
    version: int = 0
    broken: bool = False
    seats: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each token, the seats that it holds."""
    invitations: dict[str, str] = field(default_factory=dict)
    """For each token, the seat that it offers."""
    moves: list[str] = field(default_factory=list)
    """A token for each of the turn's moves, or none while one is being played."""
    claims: dict[str, str] = field(default_factory=dict)
    """For each used invitation together with its guest's claim, the token of the seat it gave."""
    marks: dict[Cell, str] = field(default_factory=dict)
    """The cells that have just changed, and the seat that changed each."""
    newcomers: dict[str, str] = field(default_factory=dict)
    """For each seat whose guest has joined and has yet to move, the guest's token."""
    unseated: dict[str, str] = field(default_factory=dict)
    """For each seat that was offered anew, the token of the last guest to lose it."""
    rematch: set[str] = field(default_factory=set)
    """The tokens of those who have asked to play again."""

    @property
    def host(self) -> str:
        return next(iter(self.seats))

    @property
    def tokens(self) -> list[str]:
        return [*self.seats, *self.invitations, *self.moves, *self.claims, *self.unseated.values()]


@dataclass(frozen=True)
class Link:
    label: str
    token: str
    cell: Cell | None = None
    effect: str = ""
    change: float | None = None


@dataclass(frozen=True)
class SeatView:
    """All that is sent to a seat. Responses are made from this alone."""

    token: str
    seats: tuple[str, ...]
    version: int
    display: Display
    status: str
    player: str | None
    winner: str | None
    moves: list[Link]
    invitations: list[Link]
    marks: dict[Cell, str]
    is_host: bool
    has_company: bool
    """Whether anybody else has a seat."""
    joined: list[str]
    """The other seats whose guests have yet to move."""
    rematch: list[str]
    """The seats that have asked to play again."""


def view_of(match: Match, token: str) -> SeatView:
    turn, seats = match.turn, match.seats[token]
    own = zip(turn.moves, match.moves, strict=False) if turn.player in seats else ()
    is_host = token == match.host
    invitations = match.invitations.items() if is_host and turn.player else ()
    return SeatView(
        token,
        seats,
        match.version,
        turn.display,
        turn.status,
        turn.player,
        turn.winner,
        [
            Link(str(move.label), secret, move.cell, str(move.effect), move.change)
            for move, secret in own
        ],
        [Link(seat, secret) for secret, seat in invitations],
        match.marks,
        is_host,
        len(match.seats) > 1,
        [seat for seat in match.newcomers if seat not in seats and turn.player],
        [seat for key, held in match.seats.items() if key in match.rematch for seat in held],
    )


def play_on(
    turn: Turn, move: Move | None, computers: frozenset[str]
) -> tuple[Turn, dict[Cell, str]]:
    """The turn after a move and the computers' replies, and the marks of the replies if any."""
    own: dict[Cell, str] = {}
    if move:
        turn, own = _marked(turn, move)
    if turn.player not in computers:
        return turn, own
    replies: dict[Cell, str] = {}
    while turn.player in computers:
        turn, marks = _marked(turn, turn.suggest())
        replies |= marks
    return turn, replies


def _marked(turn: Turn, move: Move) -> tuple[Turn, dict[Cell, str]]:
    # From the displays, since a move's own label or cell may be its player's secret.
    following = move()
    cells = changed_cells(turn.display, following.display)
    return following, dict.fromkeys(cells, str(turn.player))


class MatchLog(logging.LoggerAdapter[logging.Logger]):
    """Logs know a game by a number, which opens nothing."""

    def __init__(self, number: int) -> None:
        super().__init__(logging.getLogger("ecs_game.web"))
        self._number = number

    def process(self, msg: Any, kwargs: MutableMapping[str, Any]) -> Any:
        return f"game {self._number}: {msg}", kwargs
