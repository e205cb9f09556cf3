"""The entities that are to be despawned. They go together, after every other queued change."""

from collections.abc import Collection

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.storage.family import Family
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import OWN_BITS, Table

FEW_DESPAWNS = 5
"""Up to this many are despawned sooner one by one than by NumPy."""


class Doomed:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.singles: dict[int, int] = {}
        """From row to id."""
        self.arrays: list[Ints] = []
        """Rows, perhaps repeated."""

    def holds(self, row: int) -> bool:
        table = self._table
        while self.arrays:
            for each in self.arrays.pop().tolist():
                is_queued = each >= table.size
                self.singles[each] = (
                    table.next_id + each - table.size if is_queued else table.id_at[each]
                )
        return row in self.singles

    def add_descendants(self, family: Family) -> None:
        first, previous = family.first, family.previous
        related = [row for row in self.singles if first.at[row] or previous.at[row]]
        for rows in self.arrays:
            related += rows[(first.array[rows] | previous.array[rows]) != 0].tolist()
        count = len(related)
        family.bereave(related)
        if len(related) > count:
            self.arrays.append(np.array(related[count:], np.int64))

    def bury(self, objects: Objects) -> Collection[int]:
        """Despawn them, and return their ids."""
        table, singles, arrays = self._table, self.singles, self.arrays
        self.singles, self.arrays = {}, []
        # Among many classes, NumPy's way has a call for each.
        if not arrays and len(singles) <= max(FEW_DESPAWNS, len(table.pools) - OWN_BITS):
            for row, entity in singles.items():
                if table.is_entered[row]:
                    objects.drop(row, entity)
                table.vacate_one(row, entity)
            return singles.values()
        if singles:
            arrays.append(np.fromiter(singles, np.int64, len(singles)))
        rows = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
        if objects.held:
            for row in rows[table.entered[rows]].tolist():
                if table.is_entered[row]:
                    objects.drop(row, table.id_at[row])
        return table.vacate(rows)
