"""Queueing logged changes, where Python has a part in them and machine code cannot apply them."""

from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.calling.frame import Frame
from ecs_game.core.compiler.program import ACTIONS, LENGTH, Program
from ecs_game.core.running.packing import Packer, Vocabulary
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.storage import applying
from ecs_game.core.storage.family import ChildOf
from ecs_game.core.storage.incoming import Incoming
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table


class Logs:
    def __init__(self, program: Program, frame: Frame, vocabulary: Vocabulary) -> None:
        self._frame = frame
        self._logs: list[tuple[str, Any, int]] = []
        for (action, kinds), slot in sorted(program.logs.items(), key=_by_action):
            has_values = action not in ("remove", "despawn")
            what = (
                _Components([Packer(each, vocabulary) for each in kinds]) if has_values else kinds
            )
            self._logs.append((action, what, slot))

    def queue(self, ticker: Ticker) -> None:
        frame, entities = self._frame, ticker.state.entities
        changes, table = entities.changes, entities.table
        for action, what, slot in self._logs:
            if not frame.ints[slot + LENGTH]:
                continue
            if action == "despawn":
                changes.despawn_rows(frame.drain(slot, 1)[:, 0])
            elif action == "remove":
                pool, rows = table.pool(*what), frame.drain(slot, 1)[:, 0]
                links = dict.fromkeys(table.ids[rows].tolist(), 0) if pool.kind is ChildOf else None
                changes.submit_checked((applying.remove, rows, pool, (pool,), False), 0, links)
            elif action == "add for a time":
                records = frame.drain(slot, what.width + 1)[::-1]
                # Only each row's last counts, so those that are left can go in any order.
                records = records[np.unique(records[:, 0], return_index=True)[1]]
                lengths = records[:, -1].view(np.float64)
                for seconds in np.unique(lengths).tolist():
                    due = ticker.due_after(seconds) if seconds >= 0 else None
                    what.submit(changes, table, records[lengths == seconds, :-1], False, due)
            else:
                what.submit(changes, table, frame.drain(slot, what.width), action == "spawn", None)


def _by_action(log: tuple[tuple[str, Any], int]) -> int:
    return ACTIONS.index(log[0][0])


class _Components:
    """Writes records that hold a row, and then the fields of some classes."""

    def __init__(self, packers: list[Packer]) -> None:
        self._packers, self.kinds = packers, [packer.schema.kind for packer in packers]
        fields = [(packer, field) for packer in packers for field in packer.schema.fields]
        self.width = 1 + len(fields)
        self._parent = next(
            (n for n, (_, field) in enumerate(fields, 1) if field.owner is ChildOf), 0
        )

    def submit(self, changes: Any, table: Table, records: Ints, are_new: bool, due: Any) -> None:
        rows, links = records[:, 0], None
        if self._parent:
            children = rows - table.size + table.next_id if are_new else table.ids[rows]
            links = dict(zip(children.tolist(), records[:, self._parent].tolist(), strict=True))
        change = self.write, rows, records, tuple(map(table.pool, self.kinds)), True
        changes.submit_checked(change, len(records) * are_new, links, due)

    def write(self, table: Table, objects: Objects, rows: Ints, records: Ints) -> None:
        whole, start, components = records.T.copy(), 1, []
        real = whole.view(np.float64)
        for kind, packer in zip(self.kinds, self._packers, strict=True):
            components.append(Incoming(kind, packer.schema, packer.columns(whole, real, start)))
            start += len(packer.schema.fields)
        applying.add_many(table, objects, whole[0], components)
