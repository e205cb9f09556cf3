"""How guards are written: `when`, `named_in` and the comparison operators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, overload

import numpy as np

from ecs_game import Bools, Ints, World
from ecs_game.core.schema.component import schema_of
from ecs_game.core.schema.fields import BoolField, Field, IntField, SymbolField
from ecs_game.machines.conditions import Asked, Comparison, Flag, Has, Named
from ecs_game.machines.guards import Guard

Test: TypeAlias = Callable[[World, Ints], Bools | bool]

_NUMBER = int | float | np.number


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
