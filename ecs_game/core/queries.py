"""Which rows match a set of components, remembered until one of those components changes."""

from collections.abc import Iterable, Iterator
from typing import Any

from ecs_game.core.arrays import Bools, Ints, read_only
from ecs_game.core.component import require_class
from ecs_game.core.objects import Objects
from ecs_game.core.table import Table


class Selection:
    def __init__(self, table: Table, kinds: tuple[type, ...], without: tuple[type, ...]) -> None:
        self._table, self._kinds = table, kinds
        self._needed = [table.store(kind) for kind in kinds] or [table.alive]
        self._barred = [table.store(kind) for kind in without]
        self._stores = self._needed + self._barred
        self.checked_at = -1
        self._stamp = -1
        self._mask: Bools | None = None
        self._rows: Ints | None = None
        self._lists: list[list[Any]] | None = None

    def refresh(self) -> None:
        self.checked_at = self._table.version
        self._mask = None
        stamp = 0
        for store in self._stores:
            stamp += store.version
        if stamp != self._stamp:
            self._stamp, self._rows, self._lists = stamp, None, None

    def mask(self) -> Bools:
        if self._mask is None:
            size = self._table.size
            mask = self._needed[0].mask[:size]
            for store in self._needed[1:]:
                mask = mask & store.mask[:size]
            for store in self._barred:
                mask = mask > store.mask[:size]
            self._mask = read_only(mask if mask.base is None else mask.copy())
        return self._mask

    def rows(self) -> Ints:
        if self._rows is None:
            self._rows = read_only(self.mask().nonzero()[0])
        return self._rows

    def items(self, objects: Objects) -> Iterator[tuple[Any, ...]]:
        if self._lists is None:
            objects.enter_all(self.rows())
            ids = self._table.ids[self.rows()].tolist()
            held = list(map(objects.held.__getitem__, ids))
            self._lists = [ids, *([each[kind] for each in held] for kind in self._kinds)]
        return zip(*self._lists, strict=True)

    def items_while_changing(self, objects: Objects) -> Iterator[tuple[Any, ...]]:
        """As `items`, but passing over entities that stop matching before their turn."""
        table, version = self._table, self._table.version
        items = self.items(objects)

        def still_matching() -> Iterator[tuple[Any, ...]]:
            for item in items:
                if table.version == version:
                    yield item
                    continue
                held = objects.held.get(item[0]) if table.row_of(item[0]) >= 0 else None
                if (
                    held is not None
                    and all(kind in held for kind in self._kinds)
                    and not any(store.kind in held for store in self._barred)
                ):
                    yield (item[0], *(held[kind] for kind in self._kinds))

        return still_matching()


class Queries:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._selections: dict[object, Selection] = {}

    def select(self, kinds: tuple[type, ...], without: Iterable[type]) -> Selection:
        barred = (without,) if isinstance(without, type) else tuple(without)
        try:
            selection = self._selections[kinds, barred]
        except (KeyError, TypeError):
            for kind in (*kinds, *barred):
                require_class(kind)
            selection = self._selections[kinds, barred] = Selection(self._table, kinds, barred)
        if selection.checked_at != self._table.version:
            selection.refresh()
        return selection
