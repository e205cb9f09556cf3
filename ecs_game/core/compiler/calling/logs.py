"""Queueing the changes to entities that machine code has logged, and has already checked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.calling.crossing import Crossing
from ecs_game.core.compiler.program import Program
from ecs_game.core.schema.component import Schema
from ecs_game.core.storage.change_queue import ChangeQueue
from ecs_game.core.storage.incoming import Incoming

_ORDER = ("spawn", "remove", "add", "despawn")
"""Machine code logs only changes that come to the same in this order as in its own."""
_FEW = 3
"""Up to this many are queued sooner one by one."""


class Logs:
    def __init__(self, program: Program, crossing: Crossing) -> None:
        self._frame, self._packer = crossing.frame, crossing.packer
        in_order = sorted(program.logs.items(), key=lambda log: _ORDER.index(log[0][0]))
        self._spawns = [(kinds, at) for (action, kinds), at in in_order if action == "spawn"]
        self._others: list[tuple[Callable[..., None], Any, int]] = [
            (getattr(Logs, f"_{action}"), kinds, at)
            for (action, kinds), at in in_order[len(self._spawns) :]
        ]

    def queue(self, changes: ChangeQueue) -> None:
        ints = self._frame.ints
        if self._spawns:
            self._spawn(changes)
        for action, kinds, slot in self._others:
            if ints[slot + 1]:
                action(self, changes, kinds, self._take(slot))

    def _take(self, slot: int) -> Ints:
        records = self._frame.items(slot)
        self._frame.ints[slot + 1] = 0
        return records

    def _spawn(self, changes: ChangeQueue) -> None:
        ints = self._frame.ints
        logs = [(schemas, self._take(slot)) for schemas, slot in self._spawns if ints[slot + 1]]
        if len(logs) > 1:
            # Their ids are mixed, so they start without components.
            changes.spawn_many(sum(len(records) for _, records in logs), [])
            for schemas, records in logs:
                self._add(changes, schemas, records)
        elif logs:
            ((schemas, records),) = logs
            if len(records) == 1:
                changes.spawn(self._one(schemas, records))
            else:
                changes.spawn_many(len(records), self._many(schemas, records))

    def _add(self, changes: ChangeQueue, schemas: tuple[Schema, ...], records: Ints) -> None:
        if len(records) == 1:
            changes.add(records.item(0), self._one(schemas, records))
        else:
            changes.add(records[:, 0].copy(), self._many(schemas, records))

    def _remove(self, changes: ChangeQueue, kinds: tuple[type], records: Ints) -> None:
        changes.remove(records.item(0) if len(records) == 1 else records[:, 0].copy(), *kinds)

    def _despawn(self, changes: ChangeQueue, _: object, records: Ints) -> None:
        for ids in records[:, 0].tolist() if len(records) <= 4 * _FEW else [records[:, 0].copy()]:
            changes.despawn(ids)

    def _one(self, schemas: tuple[Schema, ...], record: Ints) -> list[Incoming]:
        made, start = [], 8
        for schema in schemas:
            made.append(Incoming(schema.kind, schema, self._packer(schema).values(record, start)))
            start += 8 * len(schema.fields)
        return made

    def _many(self, schemas: tuple[Schema, ...], records: Ints) -> list[Incoming]:
        made, start = [], 1
        whole = records.T.copy()
        real = whole.view(np.float64)
        for schema in schemas:
            made.append(
                Incoming(schema.kind, schema, self._packer(schema).columns(whole, real, start))
            )
            start += len(schema.fields)
        return made
