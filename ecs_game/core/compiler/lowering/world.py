"""What a compiled system may ask of its world."""

import functools
import operator
from collections.abc import Callable

from ecs_game.core.compiler.kinds import (
    INT,
    NONE,
    UNSET,
    WORLD,
    Known,
    List,
    Maybe,
    Method,
    Record,
    Value,
    known,
    widened,
)
from ecs_game.core.compiler.lowering import changes, entities, instances, records
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.sequences import clear, push
from ecs_game.core.compiler.program import BINDING, Caller, Slot
from ecs_game.core.errors import suggestion


def send(b: Builder, event: Value) -> Value:
    event = b.present(event, entities.method("send"), Value(WORLD), event)
    record = records.checked(b, event, "@event")
    schema, outboxes = record.kind.schema, b.program.outboxes
    if schema not in outboxes:
        outboxes[schema] = b.program.buffer(len(record.parts))
    push(b, b.slot(outboxes[schema]), record.kind.parts, record.parts)
    b.write(Value(INT, ("1",)), Slot.LOGGED)
    return Value(NONE)


def read(b: Builder, kind: Value) -> Value:
    schema = records.columns_of(entities.class_in(kind), "@event")
    slot = b.program.buffer(len(schema.fields))
    events, intercepting = Value(List(Record(schema)), (b.slot(slot),)), b.stream is not None
    outboxes = b.program.outboxes

    def may_be_any(caller: Caller) -> bool:
        channel = caller.state.events.channels.get(schema.kind)
        if not (channel and channel.chunks):
            return schema in outboxes
        reader = None if intercepting else caller.ticker.reader_name()
        return schema in outboxes or channel.has_unread(reader)

    fill = operator.methodcaller("read", schema, intercepting, slot)
    b.choose(
        instances.at(b, (("call", (may_be_any,)),), bool).only,
        lambda: b.ask(fill, Value(BINDING)),
        lambda: clear(b, events),
    )
    return events


def _ids_from_python(name: str, b: Builder, given: Value, /) -> Value:
    python = entities.method(name)
    return b.ask(python, Value(WORLD), given, result=List(INT), worldly=True)


METHODS: dict[str, Callable[..., Value]] = {
    "query": entities.query,
    "get": entities.get,
    "has": entities.has,
    "spawn": changes.spawn,
    "despawn": changes.despawn,
    "despawning": changes.despawning,
    "add": changes.add,
    "remove": changes.remove,
    "send": send,
    "read": read,
    **{
        name: functools.partial(_ids_from_python, name) for name in ("children", "added", "removed")
    },
}

_IN_BULK = ("rows", "mask", "column", "entities", "rows_of", "read_batch", "spawn_many")


def attribute(b: Builder, name: str) -> Value:
    if name in METHODS or name == "propose":
        return Value(Method(WORLD, name))
    if name == "rng":
        return entities.running_stream(b)
    if name == "dt":
        return instances.steady(b, (("caller", "state"), ("attribute", "hz"), ("reciprocal", None)))
    if name in ("ticks", "hz"):
        hint = int if name == "ticks" else int | float
        return instances.steady(b, (("caller", "state"), ("attribute", name)), hint)
    if name in _IN_BULK:
        raise UnsupportedError(
            f"world.{name} is for whole arrays; loop over world.query or world.read, "
            "or remove @compiled"
        )
    if hasattr(b.caller.world, name):
        raise UnsupportedError(
            f"world.{name} is not supported; use it in a system without @compiled"
        )
    known_names = [*METHODS, "propose", "rng", "dt", "ticks", "hz"]
    raise UnsupportedError(f"the world has no {name}{suggestion(name, known_names)}")


def count(b: Builder) -> Value:
    return Value(INT, (b.fixed(Slot.ENTITIES),))


def resource(b: Builder, kind: Value) -> Value:
    found = instances.at(b, (("resource", entities.class_in(kind)),))
    if found.kind == UNSET:
        b.fail(entities.method("__getitem__"), Value(WORLD), kind)
    return found


def contains(b: Builder, item: Value) -> Value:
    if isinstance(item.kind, Known) and isinstance(item.kind.value, type):
        return known(instances.at(b, (("resource", item.kind.value),)).kind != UNSET)
    if isinstance(item.kind, Maybe):
        inner = Value(item.kind.inner, item.parts[1:])
        return b.choose(item.only, lambda: contains(b, inner), lambda: known(False))
    if item.kind == NONE:
        return known(False)
    if widened(item.kind) != INT:
        raise UnsupportedError(f"`in world` takes an entity or a resource's class, not {item.kind}")
    return entities.contains(b, item)
