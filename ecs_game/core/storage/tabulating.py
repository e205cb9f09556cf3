"""Components as arrays in the forms that pandas and Polars both understand."""

import dataclasses
from collections.abc import Iterable
from enum import Enum
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, Ints
from ecs_game.core.schema.fields import NO_VALUE, OptionalIntField
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.pool import Pool

_NUMBERS = (bool, int, float, np.number, np.bool_)


def tabulate(
    entities: Entities, kinds: tuple[type, ...], without: Iterable[type], having: Iterable[type]
) -> dict[str, Array]:
    rows = entities.queries.select(kinds, without, having).rows()
    table = {"entity": entities.table.ids[rows]}
    for kind in dict.fromkeys(kinds):
        pool = entities.table.pool(kind)
        if pool.schema:
            fields = _of_columns(pool, rows)
        else:
            fields = _of_objects(kind, [entities.component(e, kind) for e in table["entity"]])
        for name, array in fields.items():
            if table.setdefault(f"{kind.__name__}.{name}", array) is not array:
                raise ValueError(f"two of these classes are named {kind.__name__}; rename one")
    return table


def _of_columns(pool: Pool, rows: Ints) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for field in pool.fields:
        array = pool.columns[field.name][rows]
        if symbols := pool.symbols.get(field.name):
            array = _as_array(symbols.values[1:] or [""])[array - 1]
        elif isinstance(field, OptionalIntField):
            array = np.ma.array(array, mask=array == NO_VALUE)
        arrays[field.name] = array
    return arrays


def _of_objects(kind: type, objects: list[Any]) -> dict[str, Array]:
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    else:
        names = [name for each in objects for name in getattr(each, "__dict__", ())]
    return {
        name: _as_array([getattr(each, name, None) for each in objects])
        for name in dict.fromkeys(names)
    }


def _as_array(values: list[Any]) -> Array:
    values = [(value.name or "") if isinstance(value, Enum) else value for value in values]
    if all(isinstance(value, _NUMBERS) for value in values):
        return np.array(values)
    if all(value is None or isinstance(value, _NUMBERS) for value in values):
        missing = [value is None for value in values]
        filled: Array = np.ma.array([0 if each is None else each for each in values], mask=missing)
        return filled
    if all(isinstance(value, str) for value in values):
        return np.array(values, str)
    return np.fromiter(values, object, len(values))
