"""Queueing the changes to entities that machine code has logged, and has already checked."""

import struct
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.calling.crossing import Crossing
from ecs_game.core.compiler.program import Program
from ecs_game.core.running.packing import Packer
from ecs_game.core.schema.fields import SymbolField
from ecs_game.core.storage import applying
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.incoming import Incoming
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table

_ORDER = ("spawn", "remove", "add", "despawn")
"""Machine code logs only changes that come to the same in this order as in its own."""
_FEW = 12
"""Up to this many records are written sooner one by one than by NumPy."""


class Logs:
    def __init__(self, program: Program, crossing: Crossing) -> None:
        self._frame = crossing.frame
        self._logs: list[tuple[str, Any, int]] = []
        for (action, kinds), slot in sorted(program.logs.items(), key=_by_action):
            has_values = action in ("spawn", "add")
            what = _Components(list(map(crossing.packer, kinds))) if has_values else kinds
            self._logs.append((action, what, slot))

    def queue(self, entities: Entities) -> None:
        frame, changes, table = self._frame, entities.changes, entities.table
        for action, what, slot in self._logs:
            if not (count := frame.ints[slot + 1]):
                continue
            frame.ints[slot + 1] = 0
            records = frame.buffers[slot][:count].copy()
            if action == "despawn":
                changes.despawn_rows(records[:, 0], records[:, 1])
            elif action == "remove":
                pool = table.pool(*what)
                changes.submit_checked((applying.remove, records[:, 0], pool, (pool,), False))
            else:
                step = what.write_few if count <= _FEW else what.write_many
                change = step, records[:, 0], records, tuple(map(table.pool, what.kinds)), True
                changes.submit_checked(change, count if action == "spawn" else 0)


def _by_action(log: tuple[tuple[str, Any], int]) -> int:
    return _ORDER.index(log[0][0])


class _Components:
    """Writes records that hold a row, and then the fields of some classes."""

    def __init__(self, packers: list[Packer]) -> None:
        self._packers, self.kinds = packers, [packer.schema.kind for packer in packers]
        self._record = struct.Struct("q" + "".join(packer.record.format for packer in packers))
        fields = [(packer, field) for packer in packers for field in packer.schema.fields]
        self._symbols = [
            (index, packer.vocabulary.values)
            for index, (packer, field) in enumerate(fields)
            if isinstance(field, SymbolField)
        ]

    def write_few(self, table: Table, objects: Objects, rows: Ints, records: Ints) -> None:
        pools, writers, bits = [table.pools[kind] for kind in self.kinds], [], 0
        for pool in pools:
            writers += pool.writers
            bits |= pool.bits
            pool.version += 1
        for row, *values in self._record.iter_unpack(records.data):
            for index, words in self._symbols:
                values[index] = words[values[index]]
            for writer, value in zip(writers, values):  # noqa: B905 (strict would slow it)
                writer[row] = value
            table.bits_at[row] |= bits
            for pool in pools:
                pool.present[row] = True
                if table.is_entered[row]:
                    objects.show(row, pool)

    def write_many(self, table: Table, objects: Objects, rows: Ints, records: Ints) -> None:
        whole, start, components = records.T.copy(), 1, []
        real = whole.view(np.float64)
        for kind, packer in zip(self.kinds, self._packers, strict=True):
            components.append(Incoming(kind, packer.schema, packer.columns(whole, real, start)))
            start += len(packer.schema.fields)
        applying.add_many(table, objects, whole[0], components)
