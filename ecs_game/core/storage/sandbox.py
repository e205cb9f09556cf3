"""A stand-in for a world's entities, through which nothing can be changed for good."""

from collections.abc import Iterable
from typing import Any, TypeVar

from ecs_game.core.arrays import Array
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.esper_adapter import Held
from ecs_game.core.storage.queries import Classes, Items, Shuffle
from ecs_game.core.values.copying import copied

T = TypeVar("T")


class Sandbox(Entities):
    """It hands out copies of plain components, and notes what each view and column held."""

    def __init__(self, real: Entities, copies: dict[int, Any]) -> None:
        self.table, self.objects = real.table, real.objects
        self.queries, self.changes = real.queries, real.changes
        self.expiries, self.watches = real.expiries, real.watches
        self._real, self._copies = real, copies
        self._earlier: dict[object, tuple[Array, int | slice, Any]] = {}

    def component(self, entity: object, kind: type[T]) -> T:
        found: T = self._lent(kind, self._real.component(entity, kind))
        return found

    def components(self, entity: object) -> Held:
        held = self._real.components(entity)
        return {kind: self._lent(kind, value) for kind, value in held.items()}

    def count(self, kinds: Classes, without: Iterable[type], having: Iterable[type]) -> int:
        return self._real.count(kinds, without, having)

    def query(
        self, kinds: Classes, without: Iterable[type], having: Iterable[type], shuffle: Shuffle
    ) -> Items:
        items = self._real.query(kinds, without, having, shuffle)
        return ((entity, *map(self._lent, kinds, values)) for entity, *values in items)

    def column(self, field: object) -> Array:
        column = self._real.column(field)
        if field not in self._earlier and column.flags.writeable:
            self._earlier[field] = column, slice(None), column.copy()
        return column

    def undo_writes(self) -> None:
        for column, rows, values in reversed(self._earlier.values()):
            column[rows] = values

    def _lent(self, kind: type, value: Any) -> Any:
        pool = self.table.pools[kind]
        if not pool.schema:
            return copied(value, self._copies)
        row = value._row
        for field in pool.fields:
            column = pool.columns[field.name]
            self._earlier.setdefault((field, row), (column, row, column[row]))
        return value
