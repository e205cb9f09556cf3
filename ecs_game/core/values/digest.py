"""The fingerprint of a snapshot: values only, never intern codes, holes or hash order."""

import collections
import dataclasses
import functools
import hashlib
import types
from collections.abc import Iterable
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.schema.batch import Batch
from ecs_game.core.values.snapshot import Snapshot

V = TypeVar("V")

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_NAMED = (type, types.FunctionType, types.BuiltinFunctionType, types.MethodType, types.ModuleType)


def digest(snapshot: Snapshot) -> str:
    state = hashlib.sha256()

    def text(*values: object) -> None:
        state.update(describe(values).encode(errors="backslashreplace"))

    def array(values: Array) -> None:
        state.update(np.ascontiguousarray(values).data)

    def symbols(codes: Array, values: list[Any]) -> None:
        used = np.bincount(codes).nonzero()[0]
        described = [describe(values[code]) for code in used.tolist()]
        names = sorted(set(described))
        rank_of = {name: rank for rank, name in enumerate(names)}
        ranks = np.zeros(len(values), np.int32)
        ranks[used] = [rank_of[name] for name in described]
        text(names)
        array(ranks[codes])

    ids = snapshot.ids
    text(snapshot.ticks, snapshot.seed, float(snapshot.hz), snapshot.next_id)
    text(int(np.count_nonzero(snapshot.alive)))
    array(ids[snapshot.alive])
    for kind, columns in by_name(snapshot.columns):
        rows = columns.rows()
        text("columns", kind, len(rows), list(columns.arrays))
        array(ids[rows])
        for name in columns.arrays:
            if name in columns.symbols:
                symbols(columns.held(name), columns.symbols[name])
            else:
                array(columns.held(name))
    for kind, objects in by_name(snapshot.objects):
        text("objects", kind, objects)
    for kind, resource in by_name(snapshot.resources):
        text("resource", kind, resource)
    for kind, (events, _) in by_name(snapshot.events):
        text("events", kind, len(events))
        if not isinstance(events, Batch):
            text(events)
            continue
        for _, column in sorted(vars(events).items()):
            if column.dtype == object:
                text(column.tolist())
            else:
                array(column)
    for kind, countdowns in by_name(snapshot.countdowns):
        text("countdowns", kind, repr(countdowns))
    for kind, (added, removed) in by_name(snapshot.watched):
        if added.events or removed.events:
            text("watched", kind, repr(added.events), repr(removed.events))
    text(sorted(snapshot.streams.items()))
    return state.hexdigest()[:32]


def by_name(by_class: dict[type, V]) -> list[tuple[type, V]]:
    """Items in an order that does not depend on which class a world met first."""
    return sorted(by_class.items(), key=lambda item: (item[0].__name__, item[0].__module__))


def describe(value: Any, path: tuple[int, ...] = ()) -> str:
    """Text that is equal for equal values, in any process."""
    kind = value.__class__
    if kind in _ATOMS:
        return repr(value)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name or value.value}"
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, _NAMED):
        return f"<{value.__name__}>"
    if id(value) in path:
        return f"<cycle {path.index(id(value))}>"
    path = (*path, id(value))

    def each(items: Iterable[object]) -> list[str]:
        return [describe(item, path) for item in items]

    if isinstance(value, np.ndarray):
        content = value.tolist() if value.dtype == object else value.tobytes().hex()
        inner = each([str(value.dtype), value.shape, content])
    elif isinstance(value, set | frozenset):
        inner = sorted(each(value))
    elif isinstance(value, dict):
        # Order is state: a system that walks the dict would show it.
        inner = each(value.items())
    elif isinstance(value, list | tuple | collections.deque):
        inner = each(value)
    elif names := _field_names(kind):
        inner = each([(name, getattr(value, name, None)) for name in names])
    else:
        try:
            # What copy.deepcopy would carry over, which is what a snapshot keeps.
            recipe = value.__reduce_ex__(4)
        except TypeError:
            raise TypeError(f"a world's state cannot hold a {kind.__name__}") from None
        inner = [recipe] if isinstance(recipe, str) else each(recipe[1:3])
    return f"{kind.__name__}({','.join(inner)})"


@functools.lru_cache(maxsize=256)
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(kind)) if dataclasses.is_dataclass(kind) else ()
