"""What goes wrong in saving and loading, and where in the state it did."""

from collections.abc import Iterator
from contextlib import contextmanager

from ecs_game.core.errors import InputError, plain

_LONGEST_PLACE = 300


class Refusal(Exception):
    """A value that cannot be written or read. It learns its place on the way out."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause, self.place = cause, ""

    def inside(self, outer: str) -> "Refusal":
        self.place = outer + self.place
        return self

    def __str__(self) -> str:
        place = self.place[:_LONGEST_PLACE]
        return f"{place}: {self.cause}" if place else self.cause


def damaged(detail: object) -> Refusal:
    return Refusal(f"the save is damaged ({str(detail)[:200]})")


@contextmanager
def inside(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.inside(place)
        raise


@contextmanager
def refusing(action: str) -> Iterator[None]:
    """Turn a Refusal into the error that users see."""
    try:
        yield
    except Refusal as refusal:
        # Names come from the file, and the message may reach a terminal.
        raise InputError(plain(f"cannot {action}: {refusal}")) from None


@contextmanager
def reading_values() -> Iterator[None]:
    """Well-formed JSON can still hold nonsense, such as a list as a dict's key."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise damaged(error) from None
    except RecursionError:
        raise damaged("it is nested too deeply") from None
