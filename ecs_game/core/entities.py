"""The half of `World` that deals in entities and their components."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from ecs_game.core.arrays import Array, Bools, Floats, Ints
from ecs_game.core.component import require_class
from ecs_game.core.errors import MissingError
from ecs_game.core.esper_adapter import EsperContext
from ecs_game.core.fields import Field
from ecs_game.core.parts import part_for_many, part_for_one
from ecs_game.core.storage import Storage
from ecs_game.core.symbols import SymbolColumn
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
        return self._storage.changes.spawn(list(map(part_for_one, components)))

    def spawn_many(self, count: int, *components: object) -> Ints:
        """Make `count` entities. Each component is one value for all, or a `batch`."""
        if isinstance(count, bool) or not isinstance(count, int | np.integer):
            raise TypeError(f"spawn_many takes the number of entities first, not {count!r}")
        count, changes = int(count), self._storage.changes
        if not 0 <= count <= MAX_ENTITIES:
            raise ValueError(f"count must be from 0 to {MAX_ENTITIES:,}, not {count:,}")
        changes.require_room(count)
        # The caller may write to its arrays before a queued change is applied.
        parts = [part_for_many(each, count, changes.deferring) for each in components]
        return changes.spawn_many(count, parts)

    def despawn(self, entity: Id | Ids) -> None:
        """Delete an entity, or an array of them. Doing it again does nothing."""
        self._storage.changes.despawn(as_ids(entity))

    def add(self, entity: Id | Ids, *components: object) -> None:
        """Give components to an entity, or an array of them, replacing any of the same class."""
        ids = as_ids(entity)
        if isinstance(ids, int):
            parts = list(map(part_for_one, components))
        else:
            # Copied even outside a system, since an array may be a column that is being written.
            parts = [part_for_many(each, len(ids), True) for each in components]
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
            present: bool = store.present[table.directory.row_of(ids)]
            return present
        return store.mask[table.directory.rows_of(ids)]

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
        if self._context.active:
            # Esper code may have taken objects away, which the table has yet to hear of.
            return selection.checked_items(storage.objects, selection.ids())
        if storage.changes.deferring:
            return selection.items(storage.objects)
        return storage.queries.walk(selection)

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
        table = self._storage.table
        try:
            if (column := table.columns.get(field)) is not None:
                return column
        except TypeError:
            pass
        if not isinstance(field, Field):
            raise TypeError(
                f"expected a field of a @component class, such as Position.x, not {field!r}; "
                "a plain dataclass has no columns"
            )
        return table.column(field)

    def entities(self, rows: Ids) -> Ints:
        """The ids at these rows, or where a mask is True. Row -1 gives 0, never an entity."""
        table = self._storage.table
        index: Ints = np.asarray(rows)
        if index.dtype.kind == "b":
            return table.ids[: table.size][index]
        if not index.size:
            return np.zeros(index.shape, np.int64)
        return table.ids[: table.size + 1][index]

    def rows_of(self, entities: Ids) -> Ints:
        """The rows of these ids, with -1 for each that is gone."""
        ids = as_ids(entities)
        if isinstance(ids, int):
            raise TypeError(f"rows_of takes an array or list of ids: rows_of([{ids}])")
        return self._storage.table.directory.rows_of(ids)

    def _held(self, entity: Id) -> dict[type, Any]:
        storage, one = self._storage, as_ids(entity)
        if not isinstance(one, int):
            raise TypeError("expected one entity id; for several, use rows_of and column")
        row = storage.table.directory.row_of(one)
        if row < 0 or (held := storage.objects.held.get(storage.objects.enter(row))) is None:
            raise storage.changes.missing(one) from None
        return held
