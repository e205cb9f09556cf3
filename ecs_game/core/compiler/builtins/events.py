"""Sending, reading and proposing events, and reading notices."""

from typing import Any

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ITEMS, LOCALS, operand
from ecs_game.core.compiler.builtins import fields, lists, protocols, records
from ecs_game.core.compiler.builtins.changes import catch_up
from ecs_game.core.compiler.builtins.entities import WORLD, is_class
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import WRITTEN, Slot
from ecs_game.core.compiler.types import INT, Const, Local, Value, known
from ecs_game.core.schema.component import schema_of
from ecs_game.core.storage.feeds import EXPIRED

_MOST_NESTED = 2
_MOST_INTERCEPTORS = types.LONGEST_TUPLE


@form("World.send", takes=(WORLD, records.is_record))
def send(b: Builder, function: Any, world: Value, event: Value) -> Value | None:
    if (values := records.checked_fields(b, event)) is None:
        return None
    kind = event.type.python_class
    words = [fields.to_word(b, *pair) for pair in zip(kind.__schema__.fields, values, strict=True)]
    b.program.sends[kind] = None
    header = _channel(b, kind)
    b.effect()
    b.push(header, words)
    b.when(b.compare("ne", b.fixed(Slot.TAPPED), 0), lambda: b.write(Slot.PENDING, WRITTEN), False)
    return known(None)


def _channel(b: Builder, kind: Any) -> Operand:
    if kind not in b.program.channels:
        b.program.channels[kind] = b.program.reserve(2)
    catch_up(b)
    return b.fixed(b.program.channels[kind], "ptr")


@form("World.read", takes=(WORLD, is_class))
def read(b: Builder, function: Any, world: Value, kind: Value) -> Value:
    schema = schema_of(kind.type.value)
    is_packed = schema and schema.frozen and all(map(fields.type_of, schema.fields))
    if not (schema and is_packed and (events := lists.new_list(b, []))):
        return b.service(function, world, kind, hint=list[kind.type.value])  # type: ignore[name-defined]
    header = _channel(b, schema.kind)

    def unpack(index: Operand) -> None:
        record = b.entry(header, index, len(schema.fields))
        words = [
            b.load(fields.word_type(field), ITEMS, record, n)
            for n, field in enumerate(schema.fields)
        ]
        event = types.struct(
            schema.kind, *map(fields.from_word, [b] * len(words), schema.fields, words)
        )
        b.push(events.only, b.admit(events, "item", event).parts)

    _each_unread(b, schema.kind, header, unpack)
    return events


@form("World.added", "World.removed", takes=(WORLD, is_class))
def notices(b: Builder, function: Any, world: Value, kind: Value) -> Value:
    key = kind.type.value, "gains" if function.__name__ == "added" else "losses"
    b.guard(b.compare("ne", header := _channel(b, key), 0))
    if not (ids := lists.new_list(b, [])):
        return b.service(function, world, kind, hint=list[int])

    def take(index: Operand) -> None:
        entity = Value(INT, (b.load("i64", ITEMS, b.entry(header, index, 1)),))
        b.push(ids.only, b.admit(ids, "item", entity).parts)

    _each_unread(b, key, header, take)
    return ids


def _each_unread(b: Builder, key: Any, header: Operand, turn: Any) -> None:
    """As `Feed.first_unread`."""
    b.program.reads[key] = None
    start, end = operand(0), b.length(header)
    b.effect()
    if not any(call.interceptor for call in b.calls):
        cursor = b.fixed(b.program.channels[key] + 1, "ptr")
        expired = b.load("i64", LOCALS, header, EXPIRED)
        start = b.intrinsic("smax", b.sub(b.load("i64", LOCALS, cursor), expired), 0)
        # Outside a system nobody is reading, and the cursor stays at 0.
        is_a_reader = b.compare("ne", cursor, b.slot(Slot.NOBODY))
        b.store(b.select(is_a_reader, b.add(expired, end), 0), LOCALS, cursor)
    b.count(end, turn, start=start)


@form(
    "World.propose", takes=(WORLD, lambda kind: hasattr(kind.python_class, "__dataclass_fields__"))
)
def propose(b: Builder, function: Any, world: Value, event: Value) -> Value | None:
    kind, setup = event.type.python_class, b.caller.setup
    try:
        chain = b.facts.interned.setdefault(kind, setup.interceptors_of(kind))
    except Exception:  # It cannot be proposed, or its interceptors are out of order.
        return None
    if b.caller.is_trial:
        return event
    is_deep = sum(bool(call.interceptor) for call in b.calls) >= _MOST_NESTED
    if is_deep or len(chain) > _MOST_INTERCEPTORS or isinstance(event.type, types.View):
        return b.service(function, world, event, hint=kind)
    b.program.chains[kind] = chain
    b.program.changes_entities |= bool(chain)
    chains = b.input(b.input(None, "slot", Slot.SETUP, setup), "attribute", "chains", setup.chains)
    found = b.input(chains, "item", Const(kind), chain, is_constant=True)
    if not types.is_constant(found.type):
        return b.service(function, world, event, hint=kind)
    return b.inline(protocols.propose, [world, event, found]) if chain else event


@form(protocols.put_to, takes=(WORLD, anything, types.is_constant))
def put_to(b: Builder, function: Any, world: Value, event: Value, interceptor: Value) -> Value:
    found = types.constant_of(interceptor.type)
    if isinstance(event.type, Local) and schema_of(event.type.python_class):
        given = [world, event, known(found.function), known(found.name)]
        if made := b.inline(protocols.intercept, given, (found, event.type.python_class)):
            return made
    return b.service(function, world, event, interceptor, hint=type(None))


@form(protocols.check_result, takes=(anything, anything, of(types.Scalar)))
def check_result(b: Builder, function: Any, name: Value, event: Value, result: Value) -> Value:
    return known(None)


marks.IN_PYTHON.update([protocols.put_to, protocols.check_result, protocols.check_fields])
