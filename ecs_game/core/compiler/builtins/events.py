"""Sending, reading and proposing events."""

from typing import Any

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ITEMS
from ecs_game.core.compiler.builder.general import BINDING
from ecs_game.core.compiler.builtins import fields, lists, protocols, records
from ecs_game.core.compiler.builtins.entities import WORLD, is_class
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import Slot
from ecs_game.core.compiler.types import ADDRESS, INT, Const, Local, Struct, Value, known
from ecs_game.core.schema.component import schema_of

_MOST_NESTED = 2
_MOST_INTERCEPTORS = types.LONGEST_TUPLE


@form("World.send", takes=(WORLD, records.is_record))
def send(b: Builder, function: Any, world: Value, event: Value) -> Value | None:
    if (values := records.checked_fields(b, event)) is None:
        return None
    schema, outboxes = event.type.python_class.__schema__, b.program.outboxes
    words = [fields.to_word(b, *pair) for pair in zip(schema.fields, values, strict=True)]
    if schema not in outboxes:
        outboxes[schema] = b.program.buffer()
    b.effect()
    b.push(b.slot(outboxes[schema]), words)
    b.write(Slot.PENDING, 1)
    return known(None)


@form("World.read", takes=(WORLD, is_class))
def read(b: Builder, function: Any, world: Value, kind: Value) -> Value:
    schema = schema_of(kind.type.value)
    is_packed = schema and schema.frozen and all(map(fields.type_of, schema.fields))
    if not (schema and is_packed and (events := lists.new_list(b, []))):
        return b.service(function, world, kind, hint=list[kind.type.value])  # type: ignore[name-defined]
    is_intercepting = any(call.interceptor for call in b.calls)
    found = b.ask(
        _unread, BINDING, kind, known(is_intercepting), result=Struct(tuple, (ADDRESS, INT))
    )
    b.effect()

    def unpack(index: Operand) -> None:
        record = b.offset(found.parts[0], index, 8 * len(schema.fields))
        words = [
            b.load(fields.word_type(field), ITEMS, record, n)
            for n, field in enumerate(schema.fields)
        ]
        event = types.struct(
            schema.kind, *map(fields.from_word, [b] * len(words), schema.fields, words)
        )
        b.push(events.only, b.admit(events, "item", event).parts)

    b.count(found.parts[1], unpack)
    return events


def _unread(binding: Any, kind: type, is_intercepting: bool) -> Any:
    return binding.unread(kind, is_intercepting)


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
