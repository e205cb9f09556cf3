"""What a client of a game holds. Nothing public here leads to the world."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ecs_game.turns.display import Cell, Display


class StaleMove(RuntimeError):
    """A move that was played already, or whose turn has passed. Nothing was changed."""


class Move:
    """Call it to play it and get the next turn. Its attributes only describe it."""

    __slots__ = ("_play", "cell", "change", "effect", "key", "label")

    def __init__(
        self,
        label: str,
        play: Callable[[], "Turn"],
        cell: Cell | None = None,
        key: str = "",
        effect: str = "",
        change: float | None = None,
    ) -> None:
        self.label, self.cell, self.key = label, cell, key
        self.effect, self.change = effect, change
        self._play = play

    def __call__(self) -> "Turn":
        return self._play()

    def __repr__(self) -> str:
        return f"<Move {self.label!r}>"


@dataclass(frozen=True, slots=True, eq=False)
class Turn:
    """One moment of a game. It never changes; playing one of its moves revokes them all."""

    display: Display
    status: str
    """One of "X to move", "X wins" and "tie"."""
    player: str | None
    """The seat to move, or None once the game is over."""
    winner: str | None
    moves: tuple[Move, ...]
    _best: Callable[[], int] = field(repr=False)

    def suggest(self) -> Move:
        """The move that the computer would play. Asking changes nothing."""
        if not self.moves:
            raise StaleMove(f"there is no move to suggest: the game is over ({self.status})")
        return self.moves[self._best()]
