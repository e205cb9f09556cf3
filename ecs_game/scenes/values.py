"""Turning what a file or a setting holds into the type that an annotation asks for."""

import collections.abc as abc
import dataclasses
import functools
import math
import numbers
import re
import sys
import types
import typing
from enum import Enum
from pathlib import PurePath
from typing import Annotated, Any, Literal

import numpy as np

from ecs_game.core.errors import InputError
from ecs_game.core.schema.fields import Convert, Limits
from ecs_game.core.schema.hints import field_hints
from ecs_game.scenes.names import Names, as_table, folded
from ecs_game.scenes.places import Place, shown
from ecs_game.scenes.text import MAX_NESTING

_COLLECTIONS: dict[Any, Any] = {
    list: list,
    tuple: tuple,
    set: set,
    frozenset: frozenset,
    abc.Sequence: list,
    abc.Iterable: list,
    abc.Collection: list,
    abc.Set: frozenset,
}


def convert(value: Any, hint: Any, place: Place) -> Any:
    """`value` as a `hint`, or an InputError that says why it is not one."""
    if len(place.key) > MAX_NESTING:
        raise place.error(f"is nested more than {MAX_NESTING} deep")
    if isinstance(value, np.generic):
        value = value.item()
    hint = getattr(hint, "__supertype__", hint)
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is Annotated:
        return _annotated(value, arguments[0], arguments[1:], place)
    if origin in (typing.Union, types.UnionType):
        return _one_of(value, arguments, place)
    if origin is Literal:
        return _choice(value, {str(each): each for each in arguments}, "choice", place)
    if hint is float or hint is int:
        return _number(value, hint, place)
    if hint is str or hint is bool:
        return _text_or_flag(value, hint, place)
    if origin in _COLLECTIONS:
        return _COLLECTIONS[origin](_items(value, hint, place))
    if origin in (dict, abc.Mapping):
        return _mapping(value, arguments or (Any, Any), place)
    if hint is Any or hint is object or not isinstance(origin, type):
        return _untyped(value, place)
    return _instance(value, origin, place)


def field_values(kind: type, table: object, place: Place) -> dict[str, Any]:
    """The fields of a dataclass that a table gives, each converted."""
    hints = settable_fields(kind)
    if not isinstance(table, abc.Mapping):
        example = f"{{ {next(iter(hints))} = ... }}" if hints else "{}"
        raise place.error(f"must be a table of fields, such as {example}, not {shown(table)}")
    entries = Names("field", hints).entries(table, place)
    return {name: convert(value, hints[name], at) for name, value, at in entries}


def missing_fields(kind: type, values: abc.Mapping[str, Any]) -> list[str]:
    return [
        field.name
        for field in dataclasses.fields(kind)
        if field.init
        and field.name not in values
        and field.default is field.default_factory is dataclasses.MISSING
    ]


def build(kind: type, values: abc.Mapping[str, Any], place: Place, base: Any = None) -> Any:
    """An instance, from converted fields laid over the defaults or over `base`."""
    if base is None and (missing := missing_fields(kind, values)):
        raise place.error(f"needs a value for {' and '.join(missing)}")
    try:
        return kind(**values) if base is None else dataclasses.replace(base, **values)
    except (TypeError, ValueError) as error:
        raise place.error(str(error)) from None


def resolved(annotation: Any, scope: dict[str, Any]) -> Any:
    """An annotation as a type, even if it is written as text. Any, if its names are unknown."""
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    try:
        return typing.get_type_hints(holder, scope, include_extras=True)["it"]
    except NameError:
        return Any


@functools.lru_cache(maxsize=256)
def settable_fields(kind: type) -> dict[str, Any]:
    hints = field_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


def _annotated(value: Any, hint: Any, notes: tuple[object, ...], place: Place) -> Any:
    for note in notes:
        if isinstance(note, Convert):
            _refuse_joined_names(value, hint, place)
            try:
                value = note.function(value)
            except (TypeError, ValueError) as error:
                raise place.error(str(error)) from None
    value = convert(value, hint, place)
    for note in notes:
        if isinstance(note, Limits) and value is not None and (limit := note.broken_by(value)):
            raise place.error(f"must be {limit}, not {value:.15g}")
    return value


def _one_of(value: Any, hints: tuple[Any, ...], place: Place) -> Any:
    # TOML has no null, so "none" stands for it wherever that cannot be meant as text.
    says_none = value is None or (isinstance(value, str) and folded(value) == "none")
    errors = []
    for hint in sorted(hints, key=lambda hint: hint is not type(value)):
        if hint is not types.NoneType:
            try:
                return convert(value, hint, place)
            except InputError as error:
                errors.append(error)
        elif value is None:
            return None
    if says_none and types.NoneType in hints:
        return None
    raise errors[0]


def _number(value: Any, kind: type, place: Place) -> float:
    wanted = "a whole number" if kind is int else "a number"
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        advice = ""
        if isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d[\d.]*,[\d.,]+\s*", value[:100]):
            advice = "; write it with a decimal point and no commas or quotes, as in 1.5 or 1500"
        elif isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d+(\.\d+)?\s*", value[:100]):
            advice = "; leave out the quotes"
        raise place.error(f"must be {wanted}, not {shown(value)}{advice}")
    number: Any = value
    if not abs(number) <= sys.float_info.max:
        raise place.error(f"must be a finite number, not {shown(value)}")
    if kind is float:
        return float(number)
    if number != math.floor(number):
        raise place.error(f"must be {wanted}, not {shown(value)}")
    if abs(number) >= 2**63:
        raise place.error(f"must fit in 64 bits, which {shown(value)} does not")
    return int(number)


def _text_or_flag(value: Any, kind: type, place: Place) -> Any:
    if not isinstance(value, kind):
        wanted = "text in quotes" if kind is str else "true or false"
        raise place.error(f"must be {wanted}, not {shown(value)}")
    return value


def _choice(value: Any, choices: abc.Mapping[str, Any], noun: str, place: Place) -> Any:
    for choice in choices.values():
        held = choice.value if isinstance(choice, Enum) else choice
        if held == value and isinstance(held, bool) == isinstance(value, bool):
            return choice
    typed = value if isinstance(value, str) else shown(value)
    return choices[Names(noun, choices).value(typed, place)]


def _refuse_joined_names(value: object, hint: Any, place: Place) -> None:
    if typing.get_origin(hint) in _COLLECTIONS and isinstance(value, str) and "," in value:
        raise place.error(f'{shown(value)} could be one name or several; write a list: ["a", "b"]')


def _items(value: Any, hint: Any, place: Place) -> list[Any]:
    arguments = typing.get_args(hint) or (Any, ...)
    is_fixed = typing.get_origin(hint) is tuple and arguments[-1] is not ...
    first = arguments[0]
    holds_names = first is str or (isinstance(first, type) and issubclass(first, Enum))
    if isinstance(value, str) and holds_names and not is_fixed:
        _refuse_joined_names(value, hint, place)
        return [convert(value, first, place)]
    if not isinstance(value, list | tuple | set | frozenset):
        size = f" of {len(arguments)}" if is_fixed else ""
        raise place.error(f"must be a list{size} in square brackets, not {shown(value)}")
    if is_fixed and len(value) != len(arguments):
        raise place.error(f"must have {len(arguments)} items, not {len(value)}")
    return [
        convert(item, arguments[index] if is_fixed else first, place / index)
        for index, item in enumerate(value)
    ]


def _mapping(value: Any, hints: tuple[Any, ...], place: Place) -> dict[Any, Any]:
    converted = {}
    for typed, item in (value if isinstance(value, dict) else as_table(value, place)).items():
        at = place / str(typed)
        # The keys of a TOML table are always text.
        is_numeral = hints[0] is int and re.fullmatch(r"[-+]?\d{1,19}", str(typed))
        if (key := convert(int(typed) if is_numeral else typed, hints[0], at)) in converted:
            raise at.error("given twice; keep one")
        converted[key] = convert(item, hints[1], at)
    return converted


def _untyped(value: Any, place: Place) -> Any:
    for kind in (float, list, dict):
        if type(value) is kind:
            return convert(value, kind, place)
    return value


def _instance(value: Any, kind: type, place: Place) -> Any:
    if isinstance(value, kind):
        return value
    if issubclass(kind, Enum):
        choices = {m.value if isinstance(m.value, str) else m.name: m for m in kind}
        spelt = set(map(folded, choices))
        choices |= {name: m for name, m in kind.__members__.items() if folded(name) not in spelt}
        return _choice(value, choices, kind.__name__, place)
    if dataclasses.is_dataclass(kind):
        return build(kind, field_values(kind, value, place), place)
    if issubclass(kind, PurePath):
        return kind(convert(value, str, place))
    import msgspec  # For the rarer types: dates, decimals, named tuples and the like.

    try:
        return msgspec.convert(_untyped(value, place), kind)
    except msgspec.ValidationError as error:
        raise place.error(f"must be a {kind.__name__}: {error}") from None
