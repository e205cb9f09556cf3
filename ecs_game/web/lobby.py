"""The games being served, found by their tokens. It may be called from any thread."""

import itertools
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from http import HTTPStatus

from ecs_game import World
from ecs_game.scenes import SceneInfo
from ecs_game.turns import logged, start
from ecs_game.turns.game import game_of
from ecs_game.web.matches import Match, MatchLog, Opponent, SeatView, play_on, view_of
from ecs_game.web.refusals import Refusal
from ecs_game.web.tokens import LETTERS, Kind, Mint

_GONE = {
    Kind.SEAT: "This game has expired: it was left idle, or it ended and made room for another.",
    Kind.MOVE: "This move's turn has passed, or its game has expired.",
    Kind.INVITATION: "This invitation has been used, or its game has expired.",
}
_GAME_GONE = "This game is gone"
_FORGOTTEN = (
    "This server knows no such game. It has probably been restarted, which ends all its games. "
    "If not, the link was copied wrongly."
)
_MISCOPIED = "This link is cut short, or has something added. Copy it again, whole."


class Lobby:
    """The lock covers the tokens only: a game's own code runs outside it, and stalls no other."""

    def __init__(
        self,
        open_world: Callable[[], World],
        max_games: int,
        idle_seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        # One now, so that a bad game is refused before anything is served.
        sample = open_world()
        self.game = game_of(sample)
        self.name = next((info.title for info in sample.declared(SceneInfo)), "Game")
        self.title = self.game.title or self.name
        self.max_games, self.idle_seconds = max_games, idle_seconds
        self._open_world, self._clock = open_world, clock
        self._lock, self._mint, self._numbers = threading.Lock(), Mint(), itertools.count(1)
        self._matches: OrderedDict[Match, None] = OrderedDict()
        """The longest idle first."""
        self._by_token: dict[str, Match] = {}

    def create(self, opponent: Opponent, seat: str) -> SeatView:
        with self._lock:
            self._spare_match()
        others = [each for each in self.game.seats if each != seat]
        computers = frozenset(others if opponent is Opponent.COMPUTER else ())
        log = MatchLog(next(self._numbers))
        log.info("started")
        turn, marks = play_on(logged(start(self._open_world()), log), None, computers)
        match = Match(turn, computers, marks=marks)
        with self._lock:
            # Asked again, since another request may have taken the room meanwhile.
            if spare := self._spare_match():
                self._drop(spare)
            self._touch(match)
            for other in others if opponent is Opponent.FRIEND else ():
                match.invitations[self._issue(Kind.INVITATION, match)] = other
            self._offer_moves(match)
            return self._seat(match, self.game.seats if opponent is Opponent.SELF else (seat,))

    def view(self, token: str) -> SeatView:
        with self._lock:
            return view_of(self._find(Kind.SEAT, token), token)

    def require(self, kind: Kind, token: str) -> None:
        """Refuse a token that is not live."""
        with self._lock:
            self._find(kind, token)

    def invited_to(self, token: str) -> str:
        with self._lock:
            return self._find(Kind.INVITATION, token).invitations[token]

    def claimed(self, token: str, claim: str | None) -> SeatView | None:
        """The seat that this invitation gave to whoever has this claim, if it did."""
        with self._lock:
            return self._claimed(token, claim)

    def join(self, token: str, claim: str | None = None) -> SeatView:
        """Exchange an invitation, which its sender has seen, for a seat that nobody has.

        A claim is a secret of the guest's. Asking again with it gives the same seat.
        """
        with self._lock:
            if view := self._claimed(token, claim):
                return view
            match = self._find(Kind.INVITATION, token)
            del self._by_token[token]
            self._touch(match)
            view = self._seat(match, (match.invitations.pop(token),))
            if claim:
                match.claims[f"{token}/{claim}"] = view.token
                self._by_token[f"{token}/{claim}"] = match
            return view

    def play(self, token: str) -> SeatView:
        with self._lock:
            match = self._find(Kind.MOVE, token)
            turn, move = match.turn, match.turn.moves[match.moves.index(token)]
            while match.moves:
                del self._by_token[match.moves.pop()]
            self._touch(match)
        try:
            following, marks = play_on(turn, move, match.computers)
        except Exception:
            match.broken = True
            raise
        with self._lock:
            if match not in self._matches:
                raise _gone(Kind.SEAT)
            match.turn, match.marks = following, marks
            self._touch(match)
            self._offer_moves(match)
            mover = next(key for key, seats in match.seats.items() if turn.player in seats)
            return view_of(match, mover)

    def _claimed(self, token: str, claim: str | None) -> SeatView | None:
        if claim and (match := self._by_token.get(key := f"{token}/{claim}")):
            return view_of(self._find(Kind.SEAT, match.claims[key]), match.claims[key])
        return None

    def _find(self, kind: Kind, token: str) -> Match:
        self._expire()
        if len(token) != LETTERS:
            raise Refusal(HTTPStatus.NOT_FOUND, _MISCOPIED)
        if not self._mint.issued(kind, token):
            raise Refusal(HTTPStatus.NOT_FOUND, _FORGOTTEN, heading=_GAME_GONE)
        if (match := self._by_token.get(token)) is None:
            raise _gone(kind)
        if match.broken:
            raise Refusal(HTTPStatus.GONE, "This game was stopped by a fault in its rules.")
        return match

    def _spare_match(self) -> Match | None:
        """The finished game that must make room for a new one, if any must."""
        self._expire()
        if len(self._matches) < self.max_games:
            return None
        for match in self._matches:
            if match.broken or not match.turn.moves:
                return match
        wait = next(iter(self._matches)).used_at + self.idle_seconds - self._clock()
        raise Refusal(
            HTTPStatus.SERVICE_UNAVAILABLE,
            f"This server is at its limit of games under way ({self.max_games:,}). Try later.",
            {"Retry-After": str(min(max(math.ceil(wait), 1), 60))},
        )

    def _expire(self) -> None:
        cutoff = self._clock() - self.idle_seconds
        while self._matches and (oldest := next(iter(self._matches))).used_at <= cutoff:
            self._drop(oldest)

    def _drop(self, match: Match) -> None:
        del self._matches[match]
        for token in match.tokens:
            del self._by_token[token]

    def _touch(self, match: Match) -> None:
        match.used_at, match.version = self._clock(), match.version + 1
        self._matches[match] = None
        self._matches.move_to_end(match)

    def _issue(self, kind: Kind, match: Match) -> str:
        token = self._mint.issue(kind)
        self._by_token[token] = match
        return token

    def _offer_moves(self, match: Match) -> None:
        match.moves = [self._issue(Kind.MOVE, match) for _ in match.turn.moves]

    def _seat(self, match: Match, seats: Sequence[str]) -> SeatView:
        token = self._issue(Kind.SEAT, match)
        match.seats[token] = tuple(seats)
        return view_of(match, token)


def _gone(kind: Kind) -> Refusal:
    return Refusal(
        HTTPStatus.GONE, _GONE[kind], heading=_GAME_GONE if kind is Kind.SEAT else "Sorry"
    )
