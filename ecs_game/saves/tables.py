"""Many values of one class: columns for a `@component` or `@event`, and objects for the rest.

A class may have changed sides since the save was made, so either form loads as either.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.arrays import Array, handed_out
from ecs_game.core.schema.batch import Batch, batch
from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import (
    NO_VALUE,
    BoolField,
    Field,
    FloatField,
    OptionalIntField,
    SymbolField,
)
from ecs_game.core.values.building import set_attributes
from ecs_game.core.values.forms import field_names
from ecs_game.saves.decoding import Decoder, default_of, refuse_vanished, require_dataclass
from ecs_game.saves.documents import Column, ColumnType, Table
from ecs_game.saves.encoding import Encoder
from ecs_game.saves.errors import Refusal, damaged, inside

_DTYPES = {"float": "<f8", "int": "<i8", "optional int": "<i8", "bool": "|b1", "choice": "<i4"}


class Values(NamedTuple):
    """One field of many values. With `choices`, the array holds places in that list."""

    array: Array
    choices: list[Any] | None = None


def write_objects(objects: Iterable[Any], place: Callable[[int], str], encoder: Encoder) -> Table:
    encoded: list[Any] = []
    try:
        for value in objects:
            encoded.append(encoder.encode(value))
    except Refusal as refusal:
        raise refusal.inside(place(len(encoded))) from None
    return Table(len(encoded), objects=encoded)


def write_columns(schema: Schema, count: int, values: dict[str, Values], encoder: Encoder) -> Table:
    columns = {}
    for field in schema.fields:
        array, choices = values[field.name]
        if choices is not None:
            with inside(str(field)):
                choices = [encoder.encode(choice) for choice in choices]
        kind = _type_of(field)
        columns[field.name] = Column(kind, encoder.arrays.put(array, _DTYPES[kind]), choices)
    return Table(count, columns=columns)


def write_batch(events: Batch[Any], encoder: Encoder) -> Table:
    schema = events._schema
    values = {
        field.name: _chosen(array.tolist()) if isinstance(field, SymbolField) else Values(array)
        for field in schema.fields
        for array in [getattr(events, field.name)]
    }
    return write_columns(schema, len(events), values, encoder)


def read_objects(kind: type, table: Table, place: Callable[[int], str], decoder: Decoder) -> Any:
    objects: list[Any] = []
    if table.objects is None:
        lists = {name: _as_list(*read) for name, read in _saved(kind, table, decoder).items()}
        require_dataclass(kind)
        names = field_names(kind)
        for index in range(table.count):
            objects.append(object.__new__(kind))
            values = (lists[n][index] if n in lists else default_of(kind, n) for n in names)
            set_attributes(objects[-1], zip(names, values, strict=True))
        return objects
    if len(table.objects) != table.count or table.columns is not None:
        raise damaged(f"the count of {kind.__name__} is wrong")
    try:
        for node in table.objects:
            objects.append(require_record(decoder.decode(node)))
    except Refusal as refusal:
        raise refusal.inside(place(len(objects))) from None
    return objects


def require_record(value: Any) -> Any:
    if isinstance(value, type) or type(value).__module__ in ("builtins", "collections", "numpy"):
        raise damaged(f"a {type(value).__name__} stands where an object should")
    return value


def read_columns(schema: Schema, table: Table, decoder: Decoder) -> dict[str, Values]:
    if table.objects is not None:
        objects = read_objects(schema.kind, table, lambda _: schema.kind.__name__, decoder)
        return {f.name: _checked(f, [getattr(o, f.name) for o in objects]) for f in schema.fields}
    saved, values = _saved(schema.kind, table, decoder), {}
    for field in schema.fields:
        if field.name not in saved:
            continue
        kind, (array, choices) = saved[field.name]
        if kind != _type_of(field):
            values[field.name] = _checked(field, _as_list(kind, Values(array, choices)))
        elif choices is None:
            # Unchecked: a plugin may have written anything to its own column.
            values[field.name] = Values(array.astype(field.dtype, copy=False))
        else:
            values[field.name] = _converted(array, choices, functools.partial(_check, field))
    return values | _added(schema, table.count, values)


def read_batch(schema: Schema, table: Table, decoder: Decoder) -> Batch[Any]:
    values = read_columns(schema, table, decoder)
    arrays = {f.name: handed_out(_spelt_out(f, values[f.name])) for f in schema.fields}
    return Batch(schema, arrays, table.count)


def _saved(kind: type, table: Table, decoder: Decoder) -> dict[str, tuple[ColumnType, Values]]:
    if table.columns is None:
        raise damaged(f"the values of {kind.__name__} are missing")
    refuse_vanished(kind, table.columns)
    saved = {}
    for name, column in table.columns.items():
        array = decoder.arrays.take(column.offset, table.count, _DTYPES[column.type])
        values = Values(array.view(np.uint8) != 0 if column.type == "bool" else array)
        if column.type == "choice":
            choices = column.choices or []
            with inside(f"{kind.__name__}.{name}"):
                if array.size and not 0 <= array.min() <= array.max() < len(choices):
                    raise damaged("a choice is not listed")
                values = _converted(array, choices, decoder.decode)
        saved[name] = column.type, values
    return saved


def _converted(places: Array, choices: list[Any], convert: Callable[[Any], Any]) -> Values:
    """A choice that is no longer valid is let go, provided that nothing holds it."""
    held, kept = np.bincount(places, minlength=len(choices)), np.ones(len(choices), bool)
    converted = []
    for place, choice in enumerate(choices):
        try:
            converted.append(convert(choice))
        except Refusal:
            if held[place]:
                raise
            kept[place] = False
    return Values((kept.cumsum() - 1)[places], converted)


def _added(schema: Schema, count: int, saved: dict[str, Values]) -> dict[str, Values]:
    """The fields that the class has gained since."""
    fields = [field for field in schema.fields if field.name not in saved]
    defaults = {
        field: [default_of(schema.kind, field.name)]
        for field in fields
        if field.name not in schema.factories
    }
    if schema.post_init and fields and saved:
        # A default may be a marker that the class replaces, going by the other fields.
        known = {f.name: _spelt_out(f, saved[f.name]) for f in schema.fields if f.name in saved}
        try:
            whole = list(batch(schema.kind, **known))
        except (TypeError, ValueError) as error:
            raise Refusal(f"{fields[0]} is new, and cannot be worked out: {error}") from None
        return {f.name: _checked(f, [getattr(each, f.name) for each in whole]) for f in fields}
    for field in fields:
        if field not in defaults:
            defaults[field] = [default_of(schema.kind, field.name) for _ in range(count)]
    made = {field.name: _checked(field, values) for field, values in defaults.items()}
    return {name: Values(np.resize(array, count), each) for name, (array, each) in made.items()}


def _type_of(field: Field) -> ColumnType:
    if isinstance(field, SymbolField):
        return "choice"
    if isinstance(field, OptionalIntField):
        return "optional int"
    if isinstance(field, BoolField):
        return "bool"
    return "float" if isinstance(field, FloatField) else "int"


def _check(field: Field, value: object) -> Any:
    try:
        return field.check(value)
    except (TypeError, ValueError) as error:
        raise Refusal(f"a saved value no longer fits its field: {error}") from None


def _checked(field: Field, values: Sequence[Any]) -> Values:
    checked = [_check(field, value) for value in values]
    return _chosen(checked) if isinstance(field, SymbolField) else Values(field.to_array(checked))


def _chosen(values: Sequence[Any]) -> Values:
    # Keyed by repr, since values such as (0.0,) and (-0.0,) are equal and yet differ.
    distinct = {id(value): value for value in values}
    keys = {identity: (type(value), repr(value)) for identity, value in distinct.items()}
    choices = {keys[identity]: value for identity, value in distinct.items()}
    places = {key: place for place, key in enumerate(choices)}
    codes = np.array([places[keys[id(value)]] for value in values], np.int32)
    return Values(codes, list(choices.values()))


def _spelt_out(field: Field, values: Values) -> Array:
    return values.array if values.choices is None else field.to_array(values.choices)[values.array]


def _as_list(kind: ColumnType, values: Values) -> list[Any]:
    items: list[Any] = values.array.tolist()
    if values.choices is not None:
        return [values.choices[place] for place in items]
    if kind == "optional int":
        return [None if item == NO_VALUE else item for item in items]
    return items
