"""Many components or events of one class, held as an array for each field."""

import dataclasses
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import numpy as np

from ecs_game.core.arrays import Array, handed_out
from ecs_game.core.errors import suggestion
from ecs_game.core.schema.component import Schema, require_class, schema_of

T = TypeVar("T")


class Batch(Generic[T]):
    """Arrays by field name, as in `hits.target`. Iterate for objects; index to select some."""

    __slots__ = ("__dict__", "_count", "_schema")

    def __init__(self, schema: Schema, arrays: dict[str, Array], count: int | None) -> None:
        self._schema = schema
        # None while every field is one value, to be repeated for however many entities.
        self._count = count
        self.__dict__ = arrays

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_"):
            raise AttributeError(name)
        kind = self._schema.kind.__name__
        raise AttributeError(f"{kind} has no field {name}{suggestion(name, vars(self))}")

    def __len__(self) -> int:
        return 1 if self._count is None else self._count

    def __iter__(self) -> Iterator[T]:
        schema, arrays = self._schema, vars(self)
        lists = [field.to_list(_full(arrays[field.name], len(self))) for field in schema.fields]
        return map(schema.build, zip(*lists, strict=True) if lists else [()] * len(self))

    def __getitem__(self, selection: Array | slice) -> "Batch[T]":
        if isinstance(selection, int | np.integer):
            raise TypeError("index a batch with a mask or a slice; list(batch) gives its objects")
        arrays, count = dict(vars(self)), None
        for name, array in arrays.items():
            if array.ndim:
                count = len(chosen := array[selection])
                arrays[name] = chosen
        if count is None:
            count = len(np.empty(len(self), bool)[selection])
        return Batch(self._schema, arrays, count)

    def __repr__(self) -> str:
        return f"<batch of {len(self)} {self._schema.kind.__name__}>"

    def __deepcopy__(self, memo: object) -> "Batch[T]":
        return sealed(self)


def batch(kind: type[T], /, **fields: Any) -> Batch[T]:
    """Many values of a `@component` or `@event` class: each field is an array, or one for all."""
    if not isinstance(kind, type) or not (schema := schema_of(kind)):
        raise no_columns(kind)
    arrays: dict[str, Any] = {}
    count = None
    for field in schema.fields:
        if (name := field.name) in fields:
            array = arrays[name] = field.check_many(fields.pop(name))
            if array.ndim:
                if count is not None and len(array) != count:
                    raise ValueError(f"{field} has {len(array)} values, but others have {count}")
                count = len(array)
    for name in fields:
        hint = suggestion(name, schema.names)
        raise TypeError(f"{kind.__name__} has no field {name}{hint}")
    if not schema.post_init and len(arrays) == len(schema.fields):
        return Batch(schema, arrays, count)
    if count is None and schema.factories.difference(arrays):
        return _OpenBatch(schema, arrays)
    return _completed(schema, arrays, count)


class _OpenBatch(Batch[T]):
    """One whose default factories have yet to learn how many entities they are for."""

    __slots__ = ("_given", "_unused")

    def __init__(self, schema: Schema, given: dict[str, Array]) -> None:
        super().__init__(schema, vars(_completed(schema, dict(given), None)), None)
        self._given, self._unused = given, True

    def made_for(self, count: int) -> Batch[T]:
        # What the factories gave for this batch itself goes to its first entity.
        first = [sealed(self)] if self._unused and count else []
        self._unused &= not first
        others = _completed(self._schema, dict(self._given), count - len(first))
        return joined(self._schema, [*first, sealed(others)])


def for_entities(values: Batch[T], count: int) -> Batch[T]:
    """The batch with a call of each default factory for each entity."""
    return values.made_for(count) if isinstance(values, _OpenBatch) else values


def _completed(schema: Schema, arrays: dict[str, Any], count: int | None) -> Batch[Any]:
    """Fill in the defaults, and give the class's own checks their say."""
    kind = schema.kind
    post_batch = getattr(kind, "__post_batch__", None)
    if schema.post_init and not post_batch:
        lists = {
            field.name: field.to_list(_full(arrays[field.name], count or 1))
            for field in schema.fields
            if field.name in arrays and count != 0
        }
        made = [
            kind(**{name: values[index] for name, values in lists.items()})
            for index in range(1 if count is None else count)
        ]
        arrays = vars(joined(schema, made))
        if count is None:
            arrays = {name: array.reshape(()) for name, array in arrays.items()}
        return Batch(schema, arrays, count)

    values = SimpleNamespace(**arrays)
    for declared in dataclasses.fields(kind):
        if declared.name in arrays:
            continue
        if declared.default is not dataclasses.MISSING:
            setattr(values, declared.name, declared.default)
        elif declared.default_factory is not dataclasses.MISSING:
            factory = declared.default_factory
            if count is None or declared.name not in schema.factories:
                setattr(values, declared.name, factory())
            else:
                field = schema.fields[schema.names.index(declared.name)]
                each = [field.check(factory()) for _ in range(count)]
                setattr(values, declared.name, arrays.setdefault(field.name, field.to_array(each)))
        else:
            raise TypeError(f"a batch of {kind.__name__} needs {declared.name}")
    if post_batch:
        post_batch(values)
    for field in schema.fields:
        if (value := getattr(values, field.name)) is not arrays.get(
            field.name, dataclasses.MISSING
        ):
            arrays[field.name] = field.check_many(value)
    return Batch(schema, arrays, count)


def no_columns(kind: type) -> TypeError:
    require_class(kind)
    return TypeError(f"{kind.__name__} has no columns; declare it with @component or @event")


def sealed(source: Batch[T]) -> Batch[T]:
    """A read-only copy with a full array in every field."""
    count, arrays = len(source), {}
    for name, array in source.__dict__.items():
        arrays[name] = handed_out(array.copy() if array.ndim else array.repeat(count))
    return Batch(source._schema, arrays, count)


def joined(schema: Schema, chunks: Sequence[Any]) -> Batch[Any]:
    """One read-only batch from sealed batches and checked instances, in order."""
    if len(chunks) == 1 and isinstance(chunks[0], Batch):
        return chunks[0]
    arrays = {}
    for field in schema.fields:
        pieces, singles = [], list[Any]()
        for chunk in chunks:
            if not isinstance(chunk, Batch):
                singles.append(getattr(chunk, field.name))
                continue
            if singles:
                pieces.append(field.to_array(singles))
                singles = []
            pieces.append(getattr(chunk, field.name))
        if singles or not pieces:
            pieces.append(field.to_array(singles))
        arrays[field.name] = handed_out(np.concatenate(pieces) if pieces[1:] else pieces[0])
    return Batch(schema, arrays, sum(map(size_of, chunks)))


def size_of(chunk: object) -> int:
    return len(chunk) if isinstance(chunk, Batch) else 1


def _full(array: Array, count: int) -> Array:
    return array if array.ndim else array.repeat(count)
