"""The simple guards: a flag, a comparison, a component, an event or a function."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias, overload

import numpy as np

from ecs_game import NO_VALUE, Bools, Ints, World
from ecs_game.core.component import schema_of
from ecs_game.core.fields import BoolField, Field, IntField, OptionalIntField, SymbolField
from ecs_game.machines.guards import Guard, Moment

Test: TypeAlias = Callable[[World, Ints], Bools | bool]

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@overload
def when(subject: bool | type | Test, /) -> Guard: ...  # type: ignore[overload-overlap]
@overload
def when(subject: object, /) -> "Reading": ...
def when(subject: object, /) -> "Guard | Reading":
    """A guard: `when(Switches.a)`, `when(Health.current) < 20`, `when(Dead)` or `when(function)`.

    A function takes `(world, rows)` and gives a bool for each row, or one for all. A guard on a
    field is false for an entity without that component.
    """
    if isinstance(subject, Field):
        if _is_event(subject.owner):
            raise TypeError(f"{subject} is a field of an event; use named_in({subject})")
        return Flag(subject) if isinstance(subject, BoolField) else Reading(subject)
    if isinstance(subject, type):
        if _is_event(subject):
            raise TypeError(f"{subject.__name__} is an event; give named_in one of its fields")
        return Has(subject)
    if callable(subject):
        return Asked(subject)
    raise TypeError(
        f"when takes a field of a @component class, a class or a function, not {subject!r}"
    )


def named_in(field: int | None, /) -> Guard:
    """A guard for the entities that new events name, as in `named_in(Damaged.target)`."""
    given: object = field
    if not (isinstance(given, IntField) and _is_event(given.owner)):
        raise TypeError(f"named_in takes an @event's entity field, like Died.entity, not {given!r}")
    return Named(given)


def _is_event(kind: type) -> bool:
    schema = schema_of(kind)
    return schema is not None and schema.frozen


@dataclass(frozen=True, eq=False)
class Reading:
    """A field that becomes a guard when it is compared with a value, or with another field."""

    field: Field

    def __lt__(self, other: object) -> Guard:
        return self._compared("<", other)

    def __le__(self, other: object) -> Guard:
        return self._compared("<=", other)

    def __gt__(self, other: object) -> Guard:
        return self._compared(">", other)

    def __ge__(self, other: object) -> Guard:
        return self._compared(">=", other)

    def __eq__(self, other: object) -> Guard:  # type: ignore[override]
        return self._compared("==", other)

    def __ne__(self, other: object) -> Guard:  # type: ignore[override]
        return self._compared("!=", other)

    def __repr__(self) -> str:
        return f"when({self.field})"

    def _compared(self, sign: str, other: object) -> Guard:
        field, other = self.field, other.field if isinstance(other, Reading) else other
        if isinstance(field, SymbolField) or other is None:
            if sign not in ("==", "!="):
                raise TypeError(f"{field} {sign} {other}: only numbers have an order")
            return Comparison(field, sign, field.check(other))
        is_column = isinstance(other, Field) and not _is_event(other.owner)
        if isinstance(other, SymbolField) or not (is_column or isinstance(other, _NUMBER)):
            raise TypeError(f"{field} is a number, and cannot be compared with {other!r}")
        return Comparison(field, sign, other)


_NUMBER = int | float | np.number


@dataclass(frozen=True)
class Comparison(Guard):
    field: Field
    sign: str
    other: Any

    def __str__(self) -> str:
        other = self.other.name if isinstance(self.other, Enum) else self.other
        return f"{self.field} {self.sign} {other}"

    def _select(self, moment: Moment, among: Bools) -> Bools:
        world, other = moment.world, self.other
        for side in (self.field, other):
            if isinstance(side, Field):
                among = among & world.mask(side.owner)
            if isinstance(side, OptionalIntField) and self.sign not in ("==", "!="):
                among &= world.column(side) != NO_VALUE
        if isinstance(other, Field):
            other = world.column(other)
        elif other is None and isinstance(self.field, OptionalIntField):
            other = NO_VALUE
        held: Bools = among & _OPERATORS[self.sign](world.column(self.field), other)
        return held


@dataclass(frozen=True)
class Flag(Guard):
    field: Field

    def __str__(self) -> str:
        return self.field.name

    def _select(self, moment: Moment, among: Bools) -> Bools:
        held: Bools = among & moment.world.column(self.field)
        held &= moment.world.mask(self.field.owner)
        return held


@dataclass(frozen=True)
class Has(Guard):
    kind: type

    def __str__(self) -> str:
        return self.kind.__name__

    def _select(self, moment: Moment, among: Bools) -> Bools:
        return among & moment.world.mask(self.kind)


@dataclass(frozen=True)
class Named(Guard):
    field: Field

    def __str__(self) -> str:
        return str(self.field)

    def _select(self, moment: Moment, among: Bools) -> Bools:
        rows = moment.world.rows_of(getattr(moment.events[self.field.owner], self.field.name))
        named = np.zeros_like(among)
        named[rows[rows >= 0]] = True
        return among & named


@dataclass(frozen=True, eq=False)
class Asked(Guard):
    test: Callable[..., object]

    def __str__(self) -> str:
        return name_of(self.test)

    def _select(self, moment: Moment, among: Bools) -> Bools:
        held = np.zeros_like(among)
        if len(rows := among.nonzero()[0]):
            answers = np.asarray(self.test(moment.world, rows))
            if answers.dtype != bool or answers.shape not in ((), rows.shape):
                raise TypeError(
                    f"the guard '{self}' must give one bool, or one for each of its {len(rows)} "
                    f"rows, not {answers.dtype} of shape {answers.shape}"
                )
            held[rows] = answers
        return held


class _Always(Guard):
    def __str__(self) -> str:
        return "always"

    def _select(self, moment: Moment, among: Bools) -> Bools:
        return among

    def _suppose(self, cases: Mapping[Guard, Bools]) -> Bools:
        return np.ones_like(cases[self])


always: Guard = _Always()
"""The guard that holds for every entity."""


def name_of(function: object) -> str:
    """A guard's or a behaviour's function, in words."""
    function = getattr(function, "func", function)  # Inside a functools.partial.
    name: str = getattr(function, "__name__", type(function).__name__)
    return name.replace("_", " ").strip()
