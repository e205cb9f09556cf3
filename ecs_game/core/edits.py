"""The structural changes themselves. Each was checked when it was queued, so none can fail.

An edit to an entity that an earlier edit despawned does nothing.
"""

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.objects import Objects
from ecs_game.core.parts import Part
from ecs_game.core.table import Table


def spawn_one(table: Table, objects: Objects, row: int, parts: list[Part]) -> None:
    table.alive.write_one(row, ())
    table.count += 1
    add_one(table, objects, row, parts)


def spawn_many(table: Table, objects: Objects, rows: slice, parts: list[Part]) -> None:
    table.alive.write(rows, ())
    table.count += rows.stop - rows.start
    for part in parts:
        table.store(part.kind).write(rows, part.values)
    for part in parts:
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
    for part in parts:
        store = table.store(part.kind)
        wanted = table.alive.mask[rows]
        if part.brought:
            wanted &= ~store.mask[rows]
        chosen = slice(None) if wanted.all() else wanted
        store.write(rows[chosen], [a[chosen] if a.ndim else a for a in part.values])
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
        each = np.atleast_1d(rows)
        for entity in table.ids[each[table.entered[each]]].tolist():
            if store.kind in objects.held[entity]:
                objects.take(entity, store.kind)


def despawn_one(table: Table, objects: Objects, row: int, parts: list[Part]) -> None:
    if table.alive.present[row]:
        objects.drop(table.ids.item(row), row)
        table.vacate_one(row)


def despawn_many(table: Table, objects: Objects, rows: Ints, parts: list[Part]) -> None:
    if objects.held:
        entered = rows[table.entered[rows]]
        for entity, row in zip(table.ids[entered].tolist(), entered.tolist(), strict=True):
            objects.drop(entity, row)
    table.vacate(rows)
