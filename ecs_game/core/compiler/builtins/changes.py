"""`spawn`, `despawn`, `add` and `remove`.

Machine code logs a change that is plainly allowed, and the logs are queued in bulk afterwards.
Any other is put to the world there and then, which makes it or raises the usual error.
"""

import functools
from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE
from ecs_game.core.compiler.builder.general import BINDING
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import fields, numbers, records
from ecs_game.core.compiler.builtins.entities import (
    WORLD,
    exists,
    holds,
    is_class,
    is_entity,
    row_of,
)
from ecs_game.core.compiler.builtins.scalars import index_of
from ecs_game.core.compiler.builtins.table import form
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import WRITTEN, Slot
from ecs_game.core.compiler.types import BOOL, INT, NONE, OBJECT, Type, Value, known
from ecs_game.core.schema.component import Schema, schema_of
from ecs_game.core.storage.family import ChildOf
from ecs_game.core.storage.incoming import Incoming, complete
from ecs_game.core.storage.table import MAX_ENTITIES

_MARKS = "marks"
_NOTHING = known(None)
_MOST_ANCESTORS = 64


def _is_one_entity(kind: Type) -> bool:
    return is_entity(kind) and kind != OBJECT


def _log(b: Builder, action: str, kinds: tuple[Any, ...], *words: Any) -> Value:
    if (action, kinds) not in b.program.logs:
        b.program.logs[action, kinds] = b.program.buffer()
    b.effect()
    b.push(b.slot(b.program.logs[action, kinds]), words)
    b.write(Slot.PENDING, WRITTEN)
    return _NOTHING


def catch_up(b: Builder) -> None:
    """Learn what changes Python has queued, and what events it has sent."""
    if b.facts.holds("calls Python"):
        b.when(b.compare("ne", b.read(Slot.UNSEEN), 0), lambda: b.ask(_look, BINDING), False)


def _catch_up(b: Builder) -> None:
    b.program.changes_entities = True
    catch_up(b)


def _look(binding: Any) -> None:
    binding.look_at_queue()


def _mark(b: Builder, row: Operand, kind: type | None) -> None:
    """Note that this call has added or removed a class; for None, despawned the entity."""
    b.store(b.fixed(Slot.STAMP), _MARKS, b.address("marks", kind), row)


def _is_marked(b: Builder, row: Operand, kind: type | None) -> Operand:
    return b.compare(
        "eq", b.load("i64", _MARKS, b.address("marks", kind), row), b.fixed(Slot.STAMP)
    )


def _marks_tell_all(b: Builder) -> Operand:
    return b.compare("eq", b.read(Slot.FOREIGN), 0)


def _surely_keeps(b: Builder, row: Operand, kind: type) -> Operand:
    """Whether it has the component, and no change that is waiting could affect that."""
    return b.all_of(holds(b, row, kind), b.negate(_is_marked(b, row, kind)), _marks_tell_all(b))


def _either(
    b: Builder,
    test: Operand,
    log: Callable[[], Value],
    function: Any,
    *given: Value,
    result: Type = NONE,
) -> Value:
    return b.choose(
        test, log, lambda: b.ask(function, *given, result=result, is_worldly=True), True
    )


def _words(b: Builder, components: tuple[Value, ...]) -> dict[Schema, list[Operand]] | None:
    """Each component's fields, checked, as a record holds them."""
    found = {}
    for each in components:
        values = records.checked_fields(b, each)
        if (
            values is None
            or (schema := each.type.python_class.__schema__).frozen
            or schema in found
        ):
            return None
        found[schema] = [
            fields.to_word(b, *pair) for pair in zip(schema.fields, values, strict=True)
        ]
    return found


def _brought(schemas: Any) -> list[Incoming] | None:
    """The defaults that these require, or None if only Python can tell what to do."""
    incoming = [Incoming(schema.kind, schema) for schema in schemas]
    try:
        complete(incoming, None, None)
    except (TypeError, ValueError):
        return None
    kinds = [each.kind for each in incoming]
    is_plain = all(each.schema and not set(each.schema.excludes) & set(kinds) for each in incoming)
    return incoming[len(schemas) :] if is_plain else None


def _defaults(b: Builder, brought: list[Incoming]) -> dict[Schema, list[Operand]] | None:
    found = {}
    for each in brought:
        schema: Any = each.schema
        pairs = zip(schema.fields, each.values, strict=True)
        values: list[Any] = [fields.checked(b, field, known(value)) for field, value in pairs]
        if schema.factories or not all(values):
            return None
        found[schema] = [
            fields.to_word(b, *pair) for pair in zip(schema.fields, values, strict=True)
        ]
    return found


def _is_in_or_queued(b: Builder, entity: Operand, row: Operand) -> tuple[Operand, Operand]:
    """Whether it is, and its row once the queue has been applied."""
    place = b.sub(entity, b.fixed(Slot.NEXT_ID))
    is_queued = b.compare("ult", place, b.read(Slot.RESERVED))
    return b.any_of(exists(b, row), is_queued), b.select(
        is_queued, b.add(place, b.fixed(Slot.ROWS)), row
    )


@form("World.spawn", takes=(WORLD,))
def spawn(b: Builder, function: Any, world: Value, *components: Value) -> Value | None:
    if (words := _words(b, components)) is None or (brought := _brought(words)) is None:
        return None
    if (defaults := _defaults(b, brought)) is None:
        return None
    words |= defaults
    _catch_up(b)
    reserved = b.read(Slot.RESERVED)
    b.guard(b.compare("slt", b.add(reserved, b.fixed(Slot.ENTITIES)), MAX_ENTITIES))
    for (parent,) in filter(None, [words.get(schema_of(ChildOf))]):  # type: ignore[arg-type]
        b.guard(_is_in_or_queued(b, parent, row_of(b, parent))[0])
    _log(
        b,
        "spawn",
        tuple(words),
        b.add(reserved, b.fixed(Slot.ROWS)),
        *[w for each in words.values() for w in each],
    )
    b.write(Slot.RESERVED, b.add(reserved, 1))
    return Value(INT, (b.add(reserved, b.fixed(Slot.NEXT_ID)),))


@form("World.despawn", takes=(WORLD, _is_one_entity))
def despawn(b: Builder, function: Any, world: Value, entity: Value) -> Value:
    b.program.changes_entities = True
    row = row_of(b, number := index_of(b, entity))

    def log() -> None:
        _mark(b, row, None)
        _log(b, "despawn", (), row)

    def once() -> Value:
        is_new = b.test(exists(b, row), lambda: b.negate(_is_marked(b, row, None)))
        b.when(is_new, log, True)
        return _NOTHING

    was_issued = b.compare("ult", b.sub(number, 1), b.sub(b.fixed(Slot.NEXT_ID), 1))
    return _either(b, was_issued, once, function, world, entity)


@form("World.despawning", takes=(WORLD, _is_one_entity))
def despawning(b: Builder, function: Any, world: Value, entity: Value) -> Value:
    _catch_up(b)
    row = row_of(b, number := index_of(b, entity))
    is_known = b.all_of(b.compare("slt", number, b.fixed(Slot.NEXT_ID)), _marks_tell_all(b))
    checkpoint = b.checkpoint
    found = _either(
        b, is_known, lambda: boolean(_is_marked(b, row, None)), function, world, entity, result=BOOL
    )
    b.checkpoint = checkpoint  # Asking has changed nothing.
    return found


@form("World.add", takes=(WORLD, _is_one_entity))
def add(
    b: Builder,
    function: Any,
    world: Value,
    entity: Value,
    *components: Value,
    seconds: Value = _NOTHING,
) -> Value | None:
    is_timed = seconds.type != NONE
    if is_timed and not (
        numbers.REAL(seconds.type)
        and all(k.python_class in (int, float) for k in types.members_of(seconds.type))
    ):
        return None
    if (words := _words(b, components)) is None:
        return None
    _catch_up(b)
    row = row_of(b, number := index_of(b, entity))
    is_there, later_row = _is_in_or_queued(b, number, row)
    brought, kinds = _brought(words), [schema.kind for schema in words]
    is_simple = not any(e.schema and e.schema.requires for e in brought or ())
    defaults = (brought and is_simple and _defaults(b, brought)) or {}
    tests = [is_there]
    for each in brought or ():
        has = holds(b, row, each.kind)
        if each.schema in defaults and each.kind is not ChildOf:
            has = b.any_of(has, b.all_of(exists(b, row), _has_no_rivals(b, each.schema)))
        tests += has, b.negate(_is_marked(b, row, each.kind)), _marks_tell_all(b)
    # Each class has a log of its own, which must not bring one that another is about to give.
    if brought is None or any(set(schema.requires) & set(kinds) for schema in words):
        tests.append(FALSE)
    for schema in words:
        tests.append(_has_no_rivals(b, schema))
        if schema.kind is ChildOf:
            tests += exists(b, row), b.negate(_is_marked(b, row, ChildOf)), _marks_tell_all(b)
            tests.append(_makes_no_cycle(b, number, words[schema][0]))
        if is_timed:
            b.facts.add("timed", schema)
    extra = [numbers.real(b, seconds)] if is_timed else []
    for length in extra:
        tests += b.compare("oge", length, 0.0), b.compare("olt", length, float(numbers.EXACT))

    def log_one(schema: Schema, values: list[Operand], length: list[Any]) -> None:
        _mark(b, row, schema.kind)
        # With one log for the class, whichever add comes last decides how long it stays.
        if b.facts.holds("timed", schema):
            _log(b, "add for a time", (schema,), later_row, *values, *length or [-1.0])
        else:
            _log(b, "add", (schema,), later_row, *values)

    def log() -> Value:
        b.effect()
        for schema, values in words.items():
            log_one(schema, values, extra)
        for schema, values in defaults.items():
            is_lacking = b.negate(holds(b, row, schema.kind))
            b.when(is_lacking, functools.partial(log_one, schema, values, []), False)
        return _NOTHING

    return _either(b, b.all_of(*tests), log, _add, world, seconds, entity, *components)


def _has_no_rivals(b: Builder, schema: Any) -> Operand:
    rivals = b.fixed(b.address_slot("rivals", schema.kind))
    return FALSE if schema.excludes else b.compare("eq", rivals, 0)


def _makes_no_cycle(b: Builder, child: Operand, parent: Operand) -> Operand:
    """Sure only if no ancestor is about to get another parent."""

    def is_clear(row: Operand) -> Operand:
        is_other = b.compare("ne", b.id_at(row).only, child)
        return b.all_of(is_other, b.negate(_is_marked(b, row, ChildOf)))

    def goes_on(row: Operand, depth: Operand) -> Operand:
        is_near = b.compare("slt", depth, _MOST_ANCESTORS)
        return b.all_of(holds(b, row, ChildOf), is_clear(row), is_near)

    def go_up(row: Operand, depth: Operand) -> list[Operand]:
        above: Any = fields.read(b, vars(ChildOf)["parent"], row)
        return [row_of(b, above.only), b.add(depth, 1)]

    top, _ = b.repeat([row_of(b, parent), 0], goes_on, go_up)
    return b.all_of(exists(b, top), b.negate(holds(b, top, ChildOf)), is_clear(top))


def _add(world: Any, seconds: float | None, entity: int, *components: object) -> None:
    world.add(entity, *components, **({} if seconds is None else {"seconds": seconds}))


@form("World.remove", takes=(WORLD, _is_one_entity, is_class))
def remove(b: Builder, function: Any, world: Value, entity: Value, kind: Value) -> Value:
    _catch_up(b)
    row, removed = row_of(b, index_of(b, entity)), kind.type.value

    def log() -> Value:
        _mark(b, row, removed)
        return _log(b, "remove", (removed,), row)

    return _either(b, _surely_keeps(b, row, removed), log, function, world, entity, kind)
