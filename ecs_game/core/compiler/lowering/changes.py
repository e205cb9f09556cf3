"""`spawn`, `despawn`, `add` and `remove`.

Machine code logs a change that is plainly allowed, and the logs are queued in bulk afterwards.
Any other is put to Python there and then, which makes it or raises the usual error.
"""

from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.kinds import BOOL, INT, NONE, WORLD, Kind, Value
from ecs_game.core.compiler.lowering import instances, records
from ecs_game.core.compiler.lowering.assembly import BUFFERS, FRAME
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.entities import class_in, exists, holds, id_in, method
from ecs_game.core.compiler.lowering.sequences import push
from ecs_game.core.compiler.program import Caller, Slot
from ecs_game.core.schema.component import Schema, schema_of
from ecs_game.core.storage.family import ChildOf
from ecs_game.core.storage.incoming import Incoming, complete
from ecs_game.core.storage.table import MAX_ENTITIES


def _log(b: Builder, action: str, kinds: tuple[Any, ...], row: Any, *given: Value) -> Value:
    types = ("i64", *(part for value in given for part in value.kind.parts))
    if (action, kinds) not in b.program.logs:
        b.program.logs[action, kinds] = b.program.buffer(len(types))
    parts = (row, *(part for value in given for part in value.parts))
    push(b, b.slot(b.program.logs[action, kinds]), types, parts)
    b.write(Value(INT, ("1",)), Slot.LOGGED)
    return Value(NONE)


def _mark_of(b: Builder, entity: Value, kind: type | None) -> str:
    """Where it is noted that this call has added or removed a class; for None, despawned."""
    return b.offset(records.address(b, "marks", kind), entity.row, "i32")


def _stamp(b: Builder) -> str:
    return b.op(f"trunc i64 {b.fixed(Slot.STAMP)} to i32")


def _mark(b: Builder, entity: Value, kind: type | None) -> None:
    b.store("i32", _stamp(b), _mark_of(b, entity, kind), BUFFERS)


def _is_marked(b: Builder, entity: Value, kind: type | None) -> str:
    return b.op(f"icmp eq i32 {b.load('i32', _mark_of(b, entity, kind), BUFFERS)}, {_stamp(b)}")


def _marks_tell_all(b: Builder) -> str:
    return b.negate(b.read(BOOL, Slot.FOREIGN).only)


def _surely_keeps(b: Builder, entity: Value, kind: type) -> str:
    """Whether it has the component, and no change that is waiting could affect that."""
    is_untouched = b.negate(_is_marked(b, entity, kind))
    return b.all_of(holds(b, entity.row, kind), is_untouched, _marks_tell_all(b))


def _either(
    b: Builder,
    test: str,
    log: Callable[[], Value],
    python: Any,
    *arguments: Value,
    result: Kind = NONE,
) -> Value:
    b.program.changes_entities = True
    return b.choose(
        test,
        log,
        lambda: b.ask(python, Value(WORLD), *arguments, result=result, worldly=True),
        usually=True,
    )


def _unless_despawning(b: Builder, entity: Value, log: Callable[[], Value]) -> Value:
    return b.choose(b.negate(_is_marked(b, entity, None)), log, lambda: Value(NONE), usually=True)


def _components(b: Builder, given: tuple[Value, ...]) -> tuple[list[Value], list[Schema]]:
    made = [
        records.checked(b, b.present(each, _no_component, Value(WORLD)), "@component")
        for each in given
    ]
    schemas = [record.kind.schema for record in made]
    for schema in schemas:
        if schema.frozen:
            raise UnsupportedError(f"{schema.kind.__name__} is an event; pass it to world.send")
    return made, schemas


def _no_component(world: Any) -> None:
    world.spawn(None)


def _brought(schemas: list[Schema]) -> list[type] | None:
    """The classes that these require, or None if only Python can tell whether they may be given."""
    incoming = [Incoming(schema.kind, schema) for schema in schemas]
    try:
        complete(incoming, None, None)
    except (TypeError, ValueError):
        return None
    kinds = [each.kind for each in incoming]
    for schema in filter(None, map(schema_of, kinds)):
        if set(schema.excludes) & set(kinds) or schema.kind is ChildOf:
            return None
    return kinds[len(schemas) :]


def spawn(b: Builder, *components: Value) -> Value:
    made, schemas = _components(b, components)
    required = _brought(schemas)
    brought = list(map(schema_of, required or ()))
    reserved = b.load("i64", b.slot(Slot.RESERVED), FRAME)
    total = b.op(f"add i64 {reserved}, {b.fixed(Slot.ENTITIES)}")

    def log() -> Value:
        entity = b.op(f"add i64 {reserved}, {b.fixed(Slot.NEXT_ID)}")
        defaults = [records.construct(b, each, [], {}) for each in brought if each]
        given = [*made, *(records.checked(b, each, "@component") for each in defaults)]
        row = b.op(f"add i64 {reserved}, {b.fixed(Slot.ROWS)}")
        _log(b, "spawn", (*schemas, *brought), row, *given)
        b.write(Value(INT, (b.op(f"add i64 {reserved}, 1"),)), Slot.RESERVED)
        return Value(INT, (entity,))

    has_room = b.op(f"icmp slt i64 {total}, {MAX_ENTITIES}")
    is_plain = has_room if required is not None and all(brought) else "false"
    return _either(b, is_plain, log, method("spawn"), *made, result=INT)


def despawn(b: Builder, entity: Value) -> Value:
    entity = id_in(b, entity, method("despawn"), entity)

    def log() -> Value:
        _mark(b, entity, None)
        return _log(b, "despawn", (), entity.row, entity)

    def once() -> Value:
        return b.choose(
            exists(b, entity), lambda: _unless_despawning(b, entity, log), lambda: Value(NONE)
        )

    return _either(
        b, _was_issued(b, entity, b.fixed(Slot.NEXT_ID)), once, method("despawn"), entity
    )


def _was_issued(b: Builder, entity: Value, next_id: str) -> str:
    return b.all_of(
        b.op(f"icmp sgt i64 {entity.only}, 0"), b.op(f"icmp slt i64 {entity.only}, {next_id}")
    )


def despawning(b: Builder, entity: Value) -> Value:
    entity = id_in(b, entity, method("despawning"), entity)
    is_old = b.op(f"icmp slt i64 {entity.only}, {b.fixed(Slot.NEXT_ID)}")
    return b.choose(
        b.all_of(is_old, _marks_tell_all(b)),
        lambda: Value(BOOL, (_is_marked(b, entity, None),)),
        lambda: b.ask(method("despawning"), Value(WORLD), entity, result=BOOL, worldly=True),
        usually=True,
    )


def add(b: Builder, entity: Value, *components: Value, seconds: Value = Value(NONE)) -> Value:
    entity = id_in(b, entity, method("add"), entity)
    made, schemas = _components(b, components)
    brought, kinds = _brought(schemas), tuple(schema.kind for schema in schemas)
    if brought is None or seconds.kind != NONE:
        return _either(b, "false", lambda: entity, _add_in_python, seconds, entity, *made)
    reserved = b.load("i64", b.slot(Slot.RESERVED), FRAME)
    place = b.op(f"sub i64 {entity.only}, {b.fixed(Slot.NEXT_ID)}")
    is_there = b.op(f"or i1 {exists(b, entity)}, {b.op(f'icmp ult i64 {place}, {reserved}')}")
    has_rivals = instances.at(b, (("call", (_have_rivals, kinds)),)).only
    kept = [_surely_keeps(b, entity, kind) for kind in brought]
    # Each class has a log of its own, which must not bring one that another is about to give.
    if any(set(schema.requires) & set(kinds) for schema in schemas):
        kept.append("false")

    def log() -> Value:
        queued_row = b.op(f"add i64 {place}, {b.fixed(Slot.ROWS)}")
        row = b.select(exists(b, entity), "i64", str(entity.row), queued_row)
        for record in made:
            _log(b, "add", (record.kind.schema,), row, record)
        return Value(NONE)

    def mark_and_log() -> Value:
        for kind in (*kinds, *brought):
            _mark(b, entity, kind)
        return _unless_despawning(b, entity, log)

    is_plain = b.all_of(is_there, b.negate(has_rivals), *kept)
    return _either(b, is_plain, mark_and_log, _add_in_python, seconds, entity, *made)


def _add_in_python(world: Any, seconds: float | None, entity: int, *components: object) -> None:
    world.add(entity, *components, **({} if seconds is None else {"seconds": seconds}))


def _have_rivals(caller: Caller, kinds: tuple[Any, ...]) -> bool:
    """Whether one of them excludes a class, or is excluded by one."""
    for kind in kinds:
        if caller.state.entities.table.pool(kind).rivals or kind.__schema__.excludes:
            return True
    return False


def remove(b: Builder, entity: Value, kind: Value) -> Value:
    entity, removed = id_in(b, entity, method("remove"), entity, kind), class_in(kind)

    def log() -> Value:
        _mark(b, entity, removed)
        return _unless_despawning(b, entity, lambda: _log(b, "remove", (removed,), entity.row))

    is_plain = "false" if removed is ChildOf else _surely_keeps(b, entity, removed)
    return _either(b, is_plain, log, method("remove"), entity, kind)
