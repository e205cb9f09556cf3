"""Guards, and the logic that joins them. A guard can be run on columns and put into words."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from ecs_game import Batch, Bools, World
from ecs_game.machines.bits import Bits
from ecs_game.machines.wording import Wording


class Moment(NamedTuple):
    """What guards look at."""

    world: World
    events: Mapping[type, Batch[Any]]
    """Read once for all the guards, since a system is given each event only once."""
    known: dict[int, Bits]
    """The conditions that have been worked out so far, by `id`."""


class Guard(ABC):
    """A condition on entities, made by `when`. Join guards with `&`, `|` and `~`."""

    _takes_arrays = False

    def __and__(self, other: "Guard") -> "Guard":
        return Both(self, _joinable(other))

    def __or__(self, other: "Guard") -> "Guard":
        return Either(self, _joinable(other))

    # Reached only with something else on the left, to give the same message.
    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Guard":
        return Not(self)

    def __bool__(self) -> NoReturn:
        # Otherwise `a and b` would quietly mean `b`.
        raise TypeError(
            f"the guard '{self}' is not True or False: join guards with &, | and ~ in place of "
            "and, or and not, and put each comparison in brackets"
        )

    @abstractmethod
    def _select(self, moment: Moment, among: Bits) -> Bits:
        """The part of a set of rows for which the guard holds."""

    def _write(self, words: Wording) -> str:
        """For a simple guard that takes no arrays: the source of a test of `entity`."""
        raise NotImplementedError

    def _conditions(self) -> Iterator["Guard"]:
        """The simple guards that this one is made of."""
        yield self

    def _suppose(self, cases: Mapping["Guard", Bools]) -> Bools:
        """The guard's column of a truth table, from those of its conditions."""
        return cases[self]


@dataclass(frozen=True)
class Not(Guard):
    inner: Guard

    def __str__(self) -> str:
        return f"not {_bracketed(self.inner, _Pair)}"

    def _select(self, moment: Moment, among: Bits) -> Bits:
        return among ^ self.inner._select(moment, among)

    def _conditions(self) -> Iterator[Guard]:
        return self.inner._conditions()

    def _suppose(self, cases: Mapping[Guard, Bools]) -> Bools:
        return ~self.inner._suppose(cases)


@dataclass(frozen=True)
class _Pair(Guard):
    """As with `and` and `or`, the second is asked only about the rows that the first left open."""

    first: Guard
    second: Guard

    def _conditions(self) -> Iterator[Guard]:
        yield from self.first._conditions()
        yield from self.second._conditions()


class Both(_Pair):
    def __str__(self) -> str:
        return f"{_bracketed(self.first, Either)} and {_bracketed(self.second, Either)}"

    def _select(self, moment: Moment, among: Bits) -> Bits:
        return self.second._select(moment, self.first._select(moment, among))

    def _suppose(self, cases: Mapping[Guard, Bools]) -> Bools:
        return self.first._suppose(cases) & self.second._suppose(cases)


class Either(_Pair):
    def __str__(self) -> str:
        return f"{_bracketed(self.first, Both)} or {_bracketed(self.second, Both)}"

    def _select(self, moment: Moment, among: Bits) -> Bits:
        held = self.first._select(moment, among)
        return held | self.second._select(moment, among ^ held)

    def _suppose(self, cases: Mapping[Guard, Bools]) -> Bools:
        return self.first._suppose(cases) | self.second._suppose(cases)


def _joinable(other: object) -> Guard:
    if not isinstance(other, Guard):
        raise TypeError(
            f"{other!r} is not a guard; use when(...), and put each comparison in brackets"
        )
    return other


def _bracketed(guard: Guard, kind: type) -> str:
    return f"({guard})" if isinstance(guard, kind) else str(guard)
