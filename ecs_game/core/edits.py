"""The structural changes themselves. Each was checked when it was queued, so none can fail.

An edit to an entity that an earlier edit despawned does nothing.
"""

import numpy as np

from ecs_game.core.arrays import Ints, all_true
from ecs_game.core.objects import Objects
from ecs_game.core.parts import Part
from ecs_game.core.table import Table

_FEW = 10
"""Up to this many entities are despawned sooner one by one than by NumPy."""


def spawn_one(table: Table, objects: Objects, row: int, parts: list[Part]) -> None:
    table.occupy(row, 1)
    add_one(table, objects, row, parts)


def spawn_many(table: Table, objects: Objects, rows: slice, parts: list[Part]) -> None:
    table.occupy(rows.start, rows.stop - rows.start)
    for part in parts:
        table.store(part.kind).write(rows, part.values)
    for part in parts:
        if part.objects:
            for row, value in enumerate(part.objects, rows.start):
                objects.put(row, table.stores[part.kind], value)


def add_one(table: Table, objects: Objects, row: int, parts: list[Part]) -> None:
    if not table.alive.present[row]:
        return
    for part in parts:
        store = table.store(part.kind)
        if part.brought and store.present[row]:
            continue
        store.write_one(row, part.values)
        if part.objects:
            objects.put(row, store, part.objects[0])
        elif table.entered[row]:
            objects.show(row, store)


def add_many(table: Table, objects: Objects, rows: Ints, parts: list[Part]) -> None:
    alive = table.alive.mask[rows]
    for part in parts:
        store = table.store(part.kind)
        wanted = alive & ~store.mask[rows] if part.brought else alive
        if all_true(wanted):
            store.write(rows, part.values)
        else:
            values = [v[wanted] if isinstance(v, np.ndarray) and v.ndim else v for v in part.values]
            store.write(rows[wanted], values)
        if part.objects:
            for index in np.flatnonzero(wanted).tolist():
                objects.put(rows.item(index), store, part.objects[index])
        elif objects.held:
            for row in rows[wanted & table.entered[rows]].tolist():
                objects.show(row, store)


def remove(table: Table, objects: Objects, rows: int | Ints, parts: list[Part]) -> None:
    store = table.store(parts[0].kind)
    store.erase(rows)
    if objects.held:
        for row in [rows] if isinstance(rows, int) else rows[table.entered[rows]].tolist():
            if store.kind in objects.held.get(entity := table.id_at[row], ()):
                objects.take(entity, store.kind)


def despawn_one(table: Table, objects: Objects, row: int, parts: list[Part]) -> None:
    if table.alive.present[row]:
        objects.drop(row)
        table.vacate_one(row)


def despawn_many(table: Table, objects: Objects, rows: Ints, parts: list[Part]) -> None:
    if len(rows) <= _FEW:
        for row in rows.tolist():
            despawn_one(table, objects, row, parts)
        return
    if objects.held:
        for row in rows[table.entered[rows]].tolist():
            objects.drop(row)
    table.vacate(rows)
