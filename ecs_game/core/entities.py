"""The half of `World` that deals in entities and their components."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from ecs_game.core.arrays import Array, Bools, Floats, Ints
from ecs_game.core.component import require_class
from ecs_game.core.errors import MissingError
from ecs_game.core.esper_adapter import EsperContext
from ecs_game.core.fields import Field
from ecs_game.core.parts import Part, part_for_many, part_for_one, with_requirements
from ecs_game.core.storage import Storage
from ecs_game.core.symbols import SymbolColumn, symbol_column
from ecs_game.core.table import MAX_ENTITIES, as_ids

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")

Id: TypeAlias = int | np.integer[Any]
Ids: TypeAlias = Array | Sequence[int]
Kinds: TypeAlias = Iterable[type]


class Entities:
    def __init__(self) -> None:
        self._context = EsperContext()
        self._storage = Storage(self._context)

    def __len__(self) -> int:
        return self._storage.table.count

    def __bool__(self) -> bool:
        return True

    def spawn(self, *components: object) -> int:
        """Make an entity and return its id."""
        return self._storage.changes.spawn(self._parts(components, None))

    def spawn_many(self, count: int, *components: object) -> Ints:
        """Make `count` entities. Each component is one value for all, or a `batch`."""
        count = operator.index(count)
        if not 0 <= count <= MAX_ENTITIES:
            raise ValueError(f"count must be from 0 to {MAX_ENTITIES:,}, not {count:,}")
        return self._storage.changes.spawn_many(count, self._parts(components, count))

    def despawn(self, entity: Id | Ids) -> None:
        """Delete an entity, or an array of them. Doing it again does nothing."""
        self._storage.changes.despawn(as_ids(entity))

    def add(self, entity: Id | Ids, *components: object) -> None:
        """Give components to an entity, or an array of them, replacing any of the same class."""
        ids = as_ids(entity)
        parts = self._parts(components, None if isinstance(ids, int) else len(ids))
        self._storage.changes.add(ids, parts)

    def remove(self, entity: Id | Ids, kind: type) -> None:
        """Take a component from an entity, or an array of them. Each must have it."""
        self._storage.changes.remove(as_ids(entity), kind)

    def get(self, entity: Id, kind: type[A]) -> A:
        """The entity's live component. Raises MissingError, a KeyError, if there is none."""
        try:
            found: A = self._context.entities[entity][kind]  # type: ignore[index]
        except (KeyError, TypeError):
            require_class(kind)
            held = self._held(entity)
            if kind not in held:
                has = ", ".join(sorted(each.__name__ for each in held)) or "nothing"
                message = f"entity {entity} has no {kind.__name__}; it has {has}"
                raise MissingError(message) from None
            found = held[kind]
        return found

    def components(self, entity: Id) -> list[Any]:
        """All of the entity's live components, in order of class name."""
        return sorted(self._held(entity).values(), key=lambda value: type(value).__name__)

    @overload
    def has(self, entity: Id, kind: type) -> bool: ...
    @overload
    def has(self, entity: Ids, kind: type) -> Bools: ...
    def has(self, entity: Id | Ids, kind: type) -> bool | Bools:
        """Whether the entity, or each of an array, has the component. False if it is gone."""
        table, ids = self._storage.table, as_ids(entity)
        store = table.store(kind)
        if isinstance(ids, int):
            return (row := table.row_of(ids)) >= 0 and bool(store.present[row])
        rows = table.rows_of(ids)
        return store.mask[rows] & (rows >= 0)

    @overload
    def query(self, a: type[A], /, *, without: Kinds = ()) -> Iterator[tuple[int, A]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: Kinds = ()
    ) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Kinds = ()
    ) -> Iterator[tuple[int, A, B, C]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: Kinds = ()
    ) -> Iterator[tuple[int, A, B, C, D]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /, *, without: Kinds = ()
    ) -> Iterator[tuple[int, A, B, C, D, E]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        f: type[F],
        /,
        *,
        without: Kinds = (),
    ) -> Iterator[tuple[int, A, B, C, D, E, F]]: ...
    @overload
    def query(self, *kinds: type, without: Kinds = ()) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *kinds: type, without: Kinds = ()) -> Iterator[tuple[Any, ...]]:
        """Yield `(entity, a, b, ...)` for each entity with all these components, oldest first."""
        storage = self._storage
        selection = storage.queries.select(kinds, without)
        if storage.changes.deferring:
            return selection.items(storage.objects)
        return selection.items_while_changing(storage.objects)

    def rows(self, *kinds: type, without: Kinds = ()) -> Ints:
        """The rows of the entities with all these components, oldest first."""
        return self._storage.queries.select(kinds, without).rows()

    def mask(self, *kinds: type, without: Kinds = ()) -> Bools:
        """As `rows`, but a True or False for every row."""
        return self._storage.queries.select(kinds, without).mask()

    @overload
    def column(self, field: Enum | str | tuple[Any, ...] | frozenset[Any]) -> SymbolColumn: ...
    @overload
    def column(self, field: bool) -> Bools: ...  # type: ignore[overload-overlap]
    @overload
    def column(self, field: int | None) -> Ints: ...
    @overload
    def column(self, field: float) -> Floats: ...
    @overload
    def column(self, field: object) -> Array: ...
    def column(self, field: object) -> Array:
        """The live array of a field such as `Position.x`, indexed by row.

        It holds until the next structural change. Rows without the component mean nothing.
        """
        if not isinstance(field, Field):
            raise TypeError(
                f"expected a field of a @component class, such as Position.x, not {field!r}"
            )
        table = self._storage.table
        store = table.store(field.owner)
        column = store.columns[field.name][: table.size]
        if field.name in store.symbols:
            return symbol_column(column, store.symbols[field.name])
        return column

    def entities(self, rows: Ids) -> Ints:
        """The ids at these rows. Row -1 gives 0, which is never an entity."""
        table, index = self._storage.table, np.asarray(rows)
        if index.dtype == bool:
            return table.ids[: table.size][index.astype(bool, copy=False)]
        if not index.size or not table.size:
            return np.zeros(index.shape, np.int64)
        ids: Ints = table.ids[: table.size][index] * (index >= 0)
        return ids

    def rows_of(self, entities: Ids) -> Ints:
        """The rows of these ids, with -1 for each that is gone."""
        ids = as_ids(entities)
        if isinstance(ids, int):
            raise TypeError(f"rows_of takes an array or list of ids: rows_of([{ids}])")
        return self._storage.table.rows_of(ids)

    def _parts(self, components: tuple[object, ...], count: int | None) -> list[Part]:
        queued = self._storage.changes.deferring
        if count is None:
            return with_requirements(map(part_for_one, components), None, queued)
        parts = [part_for_many(each, count, queued) for each in components]
        return with_requirements(parts, count, queued)

    def _held(self, entity: Id) -> dict[type, Any]:
        storage, one = self._storage, as_ids(entity)
        if not isinstance(one, int):
            raise TypeError("expected one entity id; for several, use rows_of and column")
        if (row := storage.table.row_of(one)) < 0:
            raise storage.changes.missing(one) from None
        return storage.objects.held[storage.objects.enter(row)]
