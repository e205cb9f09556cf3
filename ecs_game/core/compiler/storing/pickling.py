"""A program as bytes. What is not the compiler's own goes in as its number among the premises."""

import enum
import functools
import io
import marshal
import pickle
import sys
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from ecs_game.core.compiler.facts import Lessons
from ecs_game.core.compiler.program import Exit, Program
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.compiler.storing.describing import (
    LITERALS,
    is_versioned,
    under_its_name,
)
from ecs_game.core.compiler.storing.premises import Premises
from ecs_game.core.compiler.syntax import narrowing, steps
from ecs_game.core.compiler.syntax.steps import Define, Flat
from ecs_game.core.compiler.types import Const

_COPIED = LITERALS | {tuple, list, dict, set, frozenset, slice, range}
_LEFT_OUT = "functions", "entry", "exits", "inlined", "callers", "plan"
_COMPILER = "ecs_game.core.compiler."


def dumps(program: Program, premises: Premises, lessons: Lessons) -> tuple[Any, ...]:
    fields = {name: value for name, value in vars(program).items() if name not in _LEFT_OUT}
    fields["objects"] = [(Const(value), slot) for value, slot in program.objects.values()]
    inlined = [
        (premises.number_of(function), dialect.name) for function, dialect in program.inlined
    ]
    places = {
        id(part): (index, place)
        for index, flat in enumerate(program.inlined.values())
        for place, part in enumerate(_parts_of(flat))
    }
    pickled, spellings = [], lessons.spellings()

    def spelt(key: Any) -> Any:
        return spellings[key] if type(key) is int else key

    exits = [e._replace(blame=spelt(e.blame), lesson=spelt(e.lesson)) for e in program.exits]
    for each in fields, exits:
        (pickler := _Pickler(file := io.BytesIO(), program, premises, places)).dump(each)
        pickled.append(file.getvalue())
    return inlined, *pickled, sorted(pickler.used)


def loads(
    objects: list[Any],
    inlined: list[tuple[int, str]],
    fields: bytes,
    exits: bytes,
    in_exits: list[int],
) -> Program:
    reader = _Reader(objects, inlined)
    program = Program(**reader.read(fields) | {"is_recalled": True})
    reader.keep_only(in_exits)
    found, listed = set(map(id, objects)), program.objects
    program.objects, program.exits = {}, _Exits(reader, exits)  # type: ignore[assignment]
    for constant, slot in listed:  # type: ignore[misc]
        value = constant.value  # type: ignore[has-type]
        if type(value) is str and id(value) not in found:
            value = sys.intern(value)
        program.objects[slot] = value, slot  # type: ignore[has-type]
    return program


def _parts_of(flat: Flat) -> Iterator[Any]:
    yield flat
    for step in (each for top in flat.body for each in (top, *steps.within(top))):
        yield step
        if isinstance(step, Define) and step.flat:
            yield from _parts_of(step.flat)


class _Pickler(pickle.Pickler):
    def __init__(
        self, file: Any, program: Program, premises: Premises, places: dict[int, tuple[int, int]]
    ) -> None:
        super().__init__(file)
        self._callers, self._premises, self._places = program.callers, premises, places
        self._numbers = premises.description.numbers
        self.used: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if type(found := self._reference_to(value)) is int:
            self.used.add(found)
        return found

    def _reference_to(self, value: Any) -> Any:
        if (number := self._numbers.get(id(value))) is not None or type(value) in _COPIED:
            return number
        if place := self._places.get(id(value)):
            return place
        return None if self._can_be_rebuilt(value) else self._premises.number_of(value)

    def _can_be_rebuilt(self, value: Any) -> bool:
        if (kind := type(value)).__module__.startswith(_COMPILER):
            return not isinstance(value, steps.Step | Flat)
        if isinstance(value, enum.Enum | np.dtype) or kind is functools.partial:
            return True
        if kind is FunctionType and value in self._callers:
            return True
        if isinstance(value, type | FunctionType):
            return is_versioned(value.__module__)
        owner = getattr(value, "__objclass__", kind)  # `pickle` finds a function in C by its name.
        return is_versioned(owner.__module__) and hasattr(value, "__name__") and callable(value)

    def reducer_override(self, value: Any) -> Any:
        if (kind := type(value)) is Const:
            self._require_the_same(value.value)
            return Const, (value.value,)
        if kind is FunctionType and value in self._callers:
            return _caller, (marshal.dumps(value.__code__), *self._callers[value])
        is_nameless = kind is type and under_its_name(value.__module__, value.__name__) is not value
        if is_nameless and value.__module__ == "builtins":
            return _built_in_class, (value.__name__,)
        return NotImplemented

    def _require_the_same(self, constant: Any) -> None:
        """A copy will not do for a constant that can change."""
        if id(constant) not in self._numbers:
            if type(constant) in (list, dict, set):
                self._premises.number_of(constant)
            for each in constant if isinstance(constant, tuple) else ():
                self._require_the_same(each)


def _caller(code: bytes, like: FunctionType, dialect: Dialect) -> FunctionType:
    return narrowing.function_of(narrowing.in_dialect(marshal.loads(code), dialect), like, {})


def _built_in_class(name: str) -> type:
    kinds = (each for each in object.__subclasses__() if each.__module__ == "builtins")
    return next(each for each in kinds if each.__name__ == name)


class _Reader:
    def __init__(self, objects: list[Any], inlined: list[tuple[int, str]]) -> None:
        self._objects: list[Any] | dict[int, Any] = objects
        # Copies, as a function may be given other code before its steps are needed.
        self._inlined = [(_copy_of(objects[n]), Dialect[name]) for n, name in inlined]
        self._parts: dict[int, list[Any]] = {}

    def keep_only(self, numbers: list[int]) -> None:
        """The rest were only met on the way, and one may be a world that a class had then."""
        self._objects = {number: self._objects[number] for number in numbers}

    def read(self, pickled: bytes) -> Any:
        return _Unpickler(self, pickled).load()

    def find(self, number: Any) -> Any:
        if type(number) is int:
            return self._objects[number]
        from ecs_game.core.compiler.syntax.flattening import flat_of

        index, place = number
        if index not in self._parts:
            self._parts[index] = list(_parts_of(flat_of(*self._inlined[index])))  # type: ignore[arg-type]
        return self._parts[index][place]


class _Unpickler(pickle.Unpickler):
    def __init__(self, reader: _Reader, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self._reader = reader

    def persistent_load(self, number: Any) -> Any:
        return self._reader.find(number)


def _copy_of(function: FunctionType) -> FunctionType:
    return FunctionType(function.__code__, function.__globals__, closure=function.__closure__)


class _Exits:
    """They are read when the first is taken. That needs the source parsed, and is rare."""

    def __init__(self, reader: _Reader, pickled: bytes) -> None:
        self._read = functools.cache(functools.partial(reader.read, pickled))

    def __getitem__(self, number: int) -> Exit:
        found: Exit = self._read()[number]
        return found
