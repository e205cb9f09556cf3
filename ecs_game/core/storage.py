"""All that holds a world's entities. A restore replaces it whole."""

from typing import Any

import numpy as np

from ecs_game.core.changes import Changes
from ecs_game.core.esper_adapter import EsperContext
from ecs_game.core.objects import Objects
from ecs_game.core.queries import Queries
from ecs_game.core.snapshot import Columns, Snapshot
from ecs_game.core.table import Table


class Storage:
    def __init__(self, context: EsperContext, table: Table | None = None) -> None:
        self.table = table or Table()
        self.objects = Objects(self.table, context)
        self.queries = Queries(self.table, self.objects)
        self.changes = Changes(self.table, self.objects, self.queries)

    def capture(self) -> tuple[dict[type, Columns], dict[type, dict[int, Any]]]:
        """Copies of the columns, and the plain components themselves."""
        table, size, held = self.table, self.table.size, self.objects.held
        columns, objects = {}, {}
        for kind, store in table.stores.items():
            mask = store.mask[:size]
            if not mask.any():
                continue
            if store.schema:
                arrays = {name: column[:size].copy() for name, column in store.columns.items()}
                symbols = {name: each.values[:] for name, each in store.symbols.items()}
                columns[kind] = Columns(mask.copy(), arrays, symbols)
            else:
                # Only while esper code is running can the table list an object that is not held.
                ids = table.ids[:size][mask].tolist()
                objects[kind] = {e: held[e][kind] for e in ids if kind in held.get(e, ())}
        return columns, objects

    def replaced(self, context: EsperContext, snapshot: Snapshot) -> "Storage":
        """The storage of a snapshot, whose plain objects it takes over. This one is retired."""
        size = len(snapshot.ids)
        table = Table(size + size // 8 + 1)
        table.size, table.next_id = size, snapshot.next_id
        table.count = int(np.count_nonzero(snapshot.alive))
        table.ids[:size], table.alive.mask[:size] = snapshot.ids, snapshot.alive
        table.reindex()
        for kind, (mask, arrays, symbols) in snapshot.columns.items():
            store = table.store(kind)
            store.mask[:size] = mask
            for name, array in arrays.items():
                if name in symbols:
                    codes = [0, *map(store.symbols[name].intern, symbols[name][1:])]
                    if codes != list(range(len(codes))):
                        array = np.array(codes)[array]
                store.columns[name][:size] = array
        self._retire()
        context.clear()
        storage = Storage(context, table)
        for kind, values in snapshot.objects.items():
            store = table.store(kind)
            rows = table.directory.rows_of(np.fromiter(values, np.int64, len(values)))
            store.mask[rows] = True
            for row, value in zip(rows.tolist(), values.values(), strict=True):
                storage.objects.put(row, store, value)
        return storage

    def rewrite(self, snapshot: Snapshot) -> None:
        """Put back the values of a snapshot taken since the last structural change."""
        for kind, (_, arrays, _) in snapshot.columns.items():
            for name, array in arrays.items():
                self.table.stores[kind].columns[name][: len(array)] = array

    def _retire(self) -> None:
        """Make every view stale, and end any query that is being iterated."""
        for store in self.table.stores.values():
            store.retire()
        self.objects.retired = True
        self.queries.interrupt()
