"""The structural changes themselves. Each was checked when it was queued, so none can fail.

Despawns are applied after all the others, so these never meet a hole.
"""

from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints, all_true
from ecs_game.core.storage.incoming import Incoming
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.table import Table


def add_one(table: Table, objects: Objects, row: int, components: list[Incoming]) -> None:
    for component in components:
        pool = table.pools[component.kind]
        if component.brought and pool.present[row]:
            continue
        pool.write_one(row, component.values)
        table.bits_at[row] |= pool.bits
        if component.objects:
            objects.put(row, pool, component.objects[0])
        elif table.is_entered[row]:
            objects.show(row, pool)


def add_many(
    table: Table, objects: Objects, given: Ints | slice, components: list[Incoming]
) -> None:
    """A slice is of new rows."""
    bits, are_new, puts = 0, isinstance(given, slice), []
    for component in components:
        pool = table.pools[component.kind]
        rows: Any = given
        values, plain = component.values, component.objects
        if component.brought and not are_new and not all_true(lacking := ~pool.mask[rows]):
            rows = rows[lacking]
            values = [v[lacking] if isinstance(v, np.ndarray) and v.ndim else v for v in values]
            plain = plain and [plain[index] for index in np.flatnonzero(lacking).tolist()]
        pool.write(rows, values)
        bits |= pool.bits
        if plain:
            puts.append((pool, range(rows.start, rows.stop) if are_new else rows.tolist(), plain))
        elif objects.held and not are_new:
            for row in rows[table.entered[rows]].tolist():
                objects.show(row, pool)
    table.bits[given] = bits if are_new else table.bits[given] | bits
    # These come last, as an entity that is entered for one gets a view of each column that it has.
    for pool, places, plain in puts:
        for row, value in zip(places, plain, strict=True):
            objects.put(row, pool, value)


def remove(table: Table, objects: Objects, rows: int | Ints, pool: Pool) -> None:
    pool.erase(rows)
    if objects.held:
        for row in [rows] if isinstance(rows, int) else rows[table.entered[rows]].tolist():
            if pool.kind in objects.held.get(entity := table.id_at[row], ()):
                objects.take(entity, pool.kind)
