"""Queueing the changes to entities that machine code has logged."""

from typing import Any

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler.calling.crossing import Crossing
from ecs_game.core.compiler.program import Program
from ecs_game.core.schema.component import Schema

_ORDER = ("spawn", "remove", "add", "despawn")
"""Machine code logs only changes that come to the same in this order as in its own."""
_FEW = 3
"""Up to this many are queued sooner one by one."""


def queue_logs(program: Program, crossing: Crossing) -> None:
    frame, world = crossing.frame, crossing.caller.world
    logs: dict[str, list[tuple[Any, Ints]]] = {action: [] for action in _ORDER}
    for (action, kinds), slot in program.logs.items():
        if frame.ints[slot + 1]:
            logs[action].append((kinds, frame.items(slot)))
            frame.ints[slot + 1] = 0
    if len(spawns := logs["spawn"]) == 1:
        schemas, records = spawns.pop()
        if len(records) <= _FEW:
            for record in records:
                world.spawn(*_instances(crossing, schemas, record))
        else:
            world.spawn_many(len(records), *_batches(crossing, schemas, records))
    elif spawns:
        # Their ids are mixed, so they start without components.
        world.spawn_many(sum(len(records) for _, records in spawns))
    for (kind,), records in logs["remove"]:
        world.remove(_ids(records), kind)
    for schemas, records in spawns + logs["add"]:
        if len(records) == 1:
            world.add(records.item(0), *_instances(crossing, schemas, records[0]))
        else:
            world.add(records[:, 0].copy(), *_batches(crossing, schemas, records))
    for _, records in logs["despawn"]:
        for ids in records[:, 0].tolist() if len(records) <= 4 * _FEW else [_ids(records)]:
            world.despawn(ids)


def _ids(records: Ints) -> int | Ints:
    return records.item(0) if len(records) == 1 else records[:, 0].copy()


def _instances(crossing: Crossing, schemas: tuple[Schema, ...], record: Ints) -> tuple[Any, ...]:
    made, start = [], 1
    for schema in schemas:
        made.append(crossing.packer(schema).unpack(record, 8 * start))
        start += len(schema.fields)
    return tuple(made)


def _batches(crossing: Crossing, schemas: tuple[Schema, ...], records: Ints) -> list[Any]:
    made, start = [], 1
    for schema in schemas:
        made.append(crossing.packer(schema).unpack_batch(records[:, start:], alike=True))
        start += len(schema.fields)
    return made
