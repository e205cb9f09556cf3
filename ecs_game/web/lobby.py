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
from ecs_game.turns import Turn, logged, start
from ecs_game.turns.display import Cell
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
_UNSEATED = "The host has made a new invitation for this seat. Ask them for it."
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
        turn, marks = self._first_turn(computers, log)
        match = Match(turn, computers, log, marks=marks)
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

    def sender_of(self, token: str, seat: str | None) -> SeatView | None:
        """The host's seat, if `seat` is its token and the invitation is theirs."""
        with self._lock:
            match = self._find(Kind.INVITATION, token)
            return view_of(match, match.host) if seat == match.host else None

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
            view = self._seat(match, (seat := match.invitations.pop(token),))
            match.newcomers[seat] = view.token
            if claim:
                match.claims[f"{token}/{claim}"] = view.token
                self._by_token[f"{token}/{claim}"] = match
            return view

    def invite_again(self, token: str, seat: str) -> SeatView:
        """Take a seat back for a new invitation, unless its guest has made a move."""
        with self._lock:
            match = self._find(Kind.SEAT, token)
            if token != match.host:
                raise Refusal(HTTPStatus.FORBIDDEN, "Only the host can invite.")
            if seat in match.newcomers and match.turn.player:
                self._unseat(match, seat)
                match.invitations[self._issue(Kind.INVITATION, match)] = seat
                self._touch(match)
            elif seat not in match.invitations.values():
                message = "A seat can be offered again only until its guest makes a move."
                raise Refusal(HTTPStatus.CONFLICT, message)
            return view_of(match, token)

    def rematch(self, token: str) -> SeatView:
        """Ask to play again. Once everybody has, a new game starts in the same seats."""
        with self._lock:
            match = self._find(Kind.SEAT, token)
            if match.turn.player or token in match.rematch:
                return view_of(match, token)
            match.rematch.add(token)
            self._touch(match)
            if match.rematch != match.seats.keys():
                return view_of(match, token)
            match.newcomers.clear()
        return self._advance(match, token, lambda: self._first_turn(match.computers, match.log))

    def play(self, token: str) -> SeatView:
        with self._lock:
            match = self._find(Kind.MOVE, token)
            turn, move = match.turn, match.turn.moves[match.moves.index(token)]
            mover = next(key for key, seats in match.seats.items() if turn.player in seats)
            match.newcomers.pop(str(turn.player), None)
            self._revoke_moves(match)
            self._touch(match)
        return self._advance(match, mover, lambda: play_on(turn, move, match.computers))

    def _first_turn(self, computers: frozenset[str], log: MatchLog) -> tuple[Turn, dict[Cell, str]]:
        log.info("started")
        return play_on(logged(start(self._open_world()), log), None, computers)

    def _advance(
        self, match: Match, token: str, play: Callable[[], tuple[Turn, dict[Cell, str]]]
    ) -> SeatView:
        """Run the game's own code, outside the lock, and go on from the turn that it gives."""
        try:
            following, marks = play()
        except Exception:
            match.broken = True
            raise
        with self._lock:
            if match not in self._matches:
                raise _gone(Kind.SEAT)
            match.turn, match.marks = following, marks
            match.rematch.clear()
            self._touch(match)
            self._offer_moves(match)
            return view_of(match, token)

    def _unseat(self, match: Match, seat: str) -> None:
        guest = match.newcomers.pop(seat)
        del match.seats[guest]
        for key in [key for key, given in match.claims.items() if given == guest]:
            del match.claims[key], self._by_token[key]
        if seat in match.unseated:
            del self._by_token[match.unseated[seat]]
        match.unseated[seat] = guest
        if match.turn.player == seat:
            # The guest has seen them.
            self._revoke_moves(match)
            self._offer_moves(match)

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
        if token in match.unseated.values():
            raise Refusal(HTTPStatus.GONE, _UNSEATED, heading="This seat is no longer yours")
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

    def _revoke_moves(self, match: Match) -> None:
        while match.moves:
            del self._by_token[match.moves.pop()]

    def _seat(self, match: Match, seats: Sequence[str]) -> SeatView:
        token = self._issue(Kind.SEAT, match)
        match.seats[token] = tuple(seats)
        return view_of(match, token)


def _gone(kind: Kind) -> Refusal:
    return Refusal(
        HTTPStatus.GONE, _GONE[kind], heading=_GAME_GONE if kind is Kind.SEAT else "Sorry"
    )
