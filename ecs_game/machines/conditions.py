"""The simple guards: a flag, a comparison, a component, an event or a function."""

import operator
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from ecs_game import NO_VALUE, Bools, World
from ecs_game.core.schema.fields import Field, OptionalIntField
from ecs_game.machines.bits import Bits, any_in, bits_of, packed, rows_in
from ecs_game.machines.guards import Guard, Moment
from ecs_game.machines.wording import Wording

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class _OnColumns(Guard):
    """Cheap enough to work out for every row, and then only once, however often it is used."""

    def _select(self, moment: Moment, among: Bits) -> Bits:
        # By identity, since a dataclass is slow to hash.
        if (held := moment.known.get(id(self))) is None:
            held = moment.known[id(self)] = packed(self._mask(moment.world))
        return among & held

    @abstractmethod
    def _mask(self, world: World) -> Bools: ...


@dataclass(frozen=True)
class Comparison(_OnColumns):
    field: Field
    sign: str
    other: Any

    def __str__(self) -> str:
        other = self.other.name if isinstance(self.other, Enum) else self.other
        return f"{self.field} {self.sign} {other}"

    def _mask(self, world: World) -> Bools:
        other = world.column(self.other) if isinstance(self.other, Field) else self.other
        if other is None and isinstance(self.field, OptionalIntField):
            other = NO_VALUE
        held: Bools = _OPERATORS[self.sign](world.column(self.field), other)
        for side in (self.field, self.other):
            if isinstance(side, Field):
                held &= world.mask(side.owner)
            if isinstance(side, OptionalIntField) and self.sign not in ("==", "!="):
                held &= world.column(side) != NO_VALUE
        return held

    def _write(self, words: Wording) -> str:
        sides = [side for side in (self.field, self.other) if isinstance(side, Field)]
        tests = [words.has(side.owner) for side in sides]
        if self.sign not in ("==", "!="):
            optional = [side for side in sides if isinstance(side, OptionalIntField)]
            tests += [f"{words.read(side)} is not None" for side in optional]
        value = self.other.item() if isinstance(self.other, np.number) else self.other
        other = words.read(value) if isinstance(value, Field) else words.name(value)
        return " and ".join([*tests, f"{words.read(self.field)} {self.sign} {other}"])


@dataclass(frozen=True)
class Flag(_OnColumns):
    field: Field

    def __str__(self) -> str:
        return self.field.name

    def _mask(self, world: World) -> Bools:
        return world.mask(self.field.owner) & world.column(self.field)

    def _write(self, words: Wording) -> str:
        return f"{words.has(self.field.owner)} and {words.read(self.field)}"


@dataclass(frozen=True)
class Has(_OnColumns):
    kind: type

    def __str__(self) -> str:
        return self.kind.__name__

    def _mask(self, world: World) -> Bools:
        return world.mask(self.kind)

    def _write(self, words: Wording) -> str:
        return words.has(self.kind)


@dataclass(frozen=True)
class Named(Guard):
    field: Field

    def __str__(self) -> str:
        return str(self.field)

    def _select(self, moment: Moment, among: Bits) -> Bits:
        rows = moment.world.rows_of(getattr(moment.events[self.field.owner], self.field.name))
        return among & bits_of(rows[rows >= 0], moment.world)

    def _write(self, words: Wording) -> str:
        return f"entity in {words.ids_in(self.field)}"


@dataclass(frozen=True, eq=False)
class Asked(Guard):
    test: Callable[..., object]

    _takes_arrays = True

    def __str__(self) -> str:
        return name_of(self.test)

    def _select(self, moment: Moment, among: Bits) -> Bits:
        if not any_in(among):
            return among
        rows = rows_in(among)
        answers = np.asarray(self.test(moment.world, rows))
        if answers.dtype != bool or answers.shape not in ((), rows.shape):
            raise TypeError(
                f"the guard '{self}' must give one bool, or one for each of its {len(rows)} "
                f"rows, not {answers.dtype} of shape {answers.shape}"
            )
        if answers.ndim:
            return bits_of(rows[answers], moment.world)
        return among if answers else among ^ among


class _Always(Guard):
    def __str__(self) -> str:
        return "always"

    def _select(self, moment: Moment, among: Bits) -> Bits:
        return among

    def _write(self, words: Wording) -> str:
        return "True"

    def _suppose(self, cases: Mapping[Guard, Bools]) -> Bools:
        return np.ones_like(cases[self])


always: Guard = _Always()
"""The guard that holds for every entity."""


def name_of(function: object) -> str:
    """A guard's or a behaviour's function, in words."""
    function = getattr(function, "func", function)  # Inside a functools.partial.
    name: str = getattr(function, "__name__", type(function).__name__)
    return name.replace("_", " ").strip()
