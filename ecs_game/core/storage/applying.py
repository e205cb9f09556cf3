"""The structural changes themselves. Each was checked when it was queued, so none can fail.

An edit to an entity that an earlier edit despawned does nothing.
"""

import numpy as np

from ecs_game.core.arrays import Ints, all_true
from ecs_game.core.storage.incoming import Incoming
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table

_FEW = 10
"""Up to this many entities are despawned sooner one by one than by NumPy."""


def spawn_one(table: Table, objects: Objects, row: int, components: list[Incoming]) -> None:
    table.occupy(row, 1)
    add_one(table, objects, row, components)


def spawn_many(table: Table, objects: Objects, rows: slice, components: list[Incoming]) -> None:
    table.occupy(rows.start, rows.stop - rows.start)
    for component in components:
        table.pool(component.kind).write(rows, component.values)
    for component in components:
        if component.objects:
            for row, value in enumerate(component.objects, rows.start):
                objects.put(row, table.pools[component.kind], value)


def add_one(table: Table, objects: Objects, row: int, components: list[Incoming]) -> None:
    if not table.alive.present[row]:
        return
    for component in components:
        pool = table.pool(component.kind)
        if component.brought and pool.present[row]:
            continue
        pool.write_one(row, component.values)
        if component.objects:
            objects.put(row, pool, component.objects[0])
        elif table.entered[row]:
            objects.show(row, pool)


def add_many(table: Table, objects: Objects, rows: Ints, components: list[Incoming]) -> None:
    alive = table.alive.mask[rows]
    for component in components:
        pool = table.pool(component.kind)
        wanted = alive & ~pool.mask[rows] if component.brought else alive
        if all_true(wanted):
            pool.write(rows, component.values)
        else:
            values = [
                v[wanted] if isinstance(v, np.ndarray) and v.ndim else v for v in component.values
            ]
            pool.write(rows[wanted], values)
        if component.objects:
            for index in np.flatnonzero(wanted).tolist():
                objects.put(rows.item(index), pool, component.objects[index])
        elif objects.held:
            for row in rows[wanted & table.entered[rows]].tolist():
                objects.show(row, pool)


def remove(table: Table, objects: Objects, rows: int | Ints, components: list[Incoming]) -> None:
    pool = table.pool(components[0].kind)
    pool.erase(rows)
    if objects.held:
        for row in [rows] if isinstance(rows, int) else rows[table.entered[rows]].tolist():
            if pool.kind in objects.held.get(entity := table.id_at[row], ()):
                objects.take(entity, pool.kind)


def despawn_one(table: Table, objects: Objects, row: int, components: list[Incoming]) -> None:
    if table.alive.present[row]:
        objects.drop(row)
        table.vacate_one(row)


def despawn_many(table: Table, objects: Objects, rows: Ints, components: list[Incoming]) -> None:
    if len(rows) <= _FEW:
        for row in rows.tolist():
            despawn_one(table, objects, row, components)
        return
    if objects.held:
        for row in rows[table.entered[rows]].tolist():
            objects.drop(row)
    table.vacate(rows)
