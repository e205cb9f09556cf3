"""The fields of components and events. A value is checked as it is in Python, by its `Field`."""

import dataclasses
import functools
import math
import operator
import sys
import typing
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    Draft,
    Instance,
    Known,
    Maybe,
    OfSchema,
    Record,
    Symbol,
    Value,
    View,
    alternatives,
    is_name,
    known,
    widened,
)
from ecs_game.core.compiler.lowering import instances, symbols
from ecs_game.core.compiler.lowering.arithmetic import as_float, each_form, is_finite
from ecs_game.core.compiler.lowering.assembly import BUFFERS, FRAME, real
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.mathematics import python_call
from ecs_game.core.compiler.program import BINDING, Slot
from ecs_game.core.errors import suggestion
from ecs_game.core.schema.component import Schema, schema_of
from ecs_game.core.schema.fields import (
    NO_VALUE,
    BoolField,
    Field,
    FloatField,
    NumberField,
    OptionalIntField,
    SymbolField,
)


def columns_of(kind: type, decorator: str = "@component") -> Schema:
    if schema := schema_of(kind):
        return schema
    what = "a plain dataclass" if dataclasses.is_dataclass(kind) else "a plain class"
    raise UnsupportedError(f"{kind.__name__} is {what}; declare it with {decorator}")


def address(b: Builder, *key: Any) -> str:
    """Where one of the table's arrays starts."""
    if key not in b.program.addresses:
        b.program.addresses[key] = b.program.reserve(1)
    return b.fixed(b.program.addresses[key], "ptr")


# A field's value, and the one part that a record holds for it


def _unpacked(b: Builder, field: Field, part: str) -> Value:
    if isinstance(field, SymbolField):
        return Value(Symbol(alternatives(field.hint)), (part,))
    if isinstance(field, OptionalIntField):
        return Value(Maybe(INT), (b.op(f"icmp ne i64 {part}, {NO_VALUE}"), part))
    if isinstance(field, BoolField):
        return Value(BOOL, (b.op(f"icmp ne i64 {part}, 0"),))
    return Value(FLOAT if isinstance(field, FloatField) else INT, (part,))


def _packed(b: Builder, field: Field, value: Value) -> str:
    """The value, once the field has checked it."""
    if isinstance(value.kind, Known):
        try:
            checked = field.check(value.kind.value)
        except (TypeError, ValueError):
            b.fail(field.check, value)
        if isinstance(field, SymbolField):
            return b.word(checked).only
        return real(checked) if isinstance(field, FloatField) else str(_as_stored(checked))
    if isinstance(field, SymbolField):
        return _packed_symbol(b, field, value)
    if isinstance(value.kind, Symbol):
        value = symbols.spelt_out(b, value)
    if isinstance(value.kind, Maybe):
        inner = Value(value.kind.inner, value.parts[1:])
        kind = FLOAT if isinstance(field, FloatField) else INT
        return b.choose(
            value.only,
            lambda: Value(kind, (_packed(b, field, inner),)),
            lambda: Value(kind, (_packed(b, field, Value(NONE)),)),
        ).only
    if isinstance(field, BoolField) and value.kind == BOOL and not field.convert:
        return b.convert(value, INT).only
    if isinstance(field, NumberField) and value.kind in (INT, FLOAT, NUMBER):
        if isinstance(field, FloatField):
            return _packed_float(b, field, value).only
        return each_form(b, functools.partial(_packed_int, b, field), value).only
    if not field.convert:
        b.fail(field.check, value)
    return _checked_by_python(b, field, value).only


def _as_stored(checked: Any) -> Any:
    return NO_VALUE if checked is None else int(checked) if type(checked) is bool else checked


def _checked_by_python(b: Builder, field: Field, value: Value) -> Value:
    result = FLOAT if isinstance(field, FloatField) else INT
    return b.ask(lambda given: _as_stored(field.check(given)), value, result=result)


def _packed_float(b: Builder, field: FloatField, value: Value) -> Value:
    if field.convert:
        return _checked_by_python(b, field, value)
    x = as_float(b, value)
    if -field.low == field.high == sys.float_info.max:
        # Spelt as `math.isfinite` is, so that LLVM drops a check that the system has just made.
        is_allowed = is_finite(b, x)
    else:
        low, high = f"oge double {x}, {real(field.low)}", f"ole double {x}, {real(field.high)}"
        is_allowed = b.all_of(b.op(f"fcmp {low}"), b.op(f"fcmp {high}"))
    b.require(is_allowed, field.check, value)
    return Value(FLOAT, (x,))


def _packed_int(b: Builder, field: NumberField, value: Value) -> Value:
    if field.convert or value.kind == FLOAT:
        return _checked_by_python(b, field, value)
    low, high = math.ceil(field.low), math.floor(field.high)
    tests = [
        b.op(f"icmp {test} i64 {value.only}, {end}") for test, end in (("sge", low), ("sle", high))
    ]
    if isinstance(field, OptionalIntField):
        return b.choose(
            b.all_of(*tests), lambda: value, lambda: _checked_by_python(b, field, value), True
        )
    b.require(b.all_of(*tests), field.check, value)
    return value


def _packed_symbol(b: Builder, field: SymbolField, value: Value) -> str:
    kind = Symbol(alternatives(field.hint))
    if not isinstance(value.kind, Symbol):
        return b.ask(field.check, value, result=kind).only
    choices = typing.get_args(field.hint) or [field.hint]
    is_plain = not field.convert and all(is_name(c) or c is type(None) for c in choices)
    if is_plain and value.kind.hints <= kind.hints:
        return value.only
    return b.remembered(field.check, value, result=kind).only


# Reading and writing


def field_of(kind: OfSchema, name: str) -> tuple[int, Field]:
    schema = kind.schema
    if name not in schema.names:
        hint = suggestion(name, schema.names)
        raise UnsupportedError(f"{schema.kind.__name__} has no field {name}{hint}")
    return (index := schema.names.index(name)), schema.fields[index]


def _stored_as(field: Field) -> str:
    if isinstance(field, FloatField):
        return "double"
    return (
        "i32" if isinstance(field, SymbolField) else "i8" if isinstance(field, BoolField) else "i64"
    )


def _cell(b: Builder, field: Field, row: str) -> str:
    return b.offset(address(b, "column", field), row, _stored_as(field))


def first_byte(b: Builder, view: Value, field: Field) -> str:
    return b.op(f"zext i8 {b.load('i8', _cell(b, field, view.only), field)} to i64")


def _part(b: Builder, owner: Value, index: int, field: Field) -> str:
    kind = owner.kind
    if isinstance(kind, Record):
        return owner.parts[index]
    if isinstance(kind, Draft):
        return b.load(Record(kind.schema).parts[index], b.offset(owner.only, index), BUFFERS)
    held = b.load(stored := _stored_as(field), _cell(b, field, owner.only), field)
    if stored in ("i64", "double"):
        return held
    held = b.op(f"zext {stored} {held} to i64")
    if isinstance(field, SymbolField):
        given = Value(BINDING), known(field), Value(INT, (held,))
        return b.remembered(_value_of_code, *given, result=Symbol(alternatives(field.hint))).only
    return held


def _value_of_code(binding: Any, field: Field, code: int) -> Any:
    return binding.symbols_of(field).values[code]


def _code_of_value(binding: Any, field: Field, value: object) -> Any:
    return binding.symbols_of(field).intern(value)


def get(b: Builder, owner: Value, name: str) -> Value:
    index, field = field_of(owner.kind, name)
    return _unpacked(b, field, _part(b, owner, index, field))


def assign(b: Builder, owner: Value, name: str, value: Value) -> None:
    kind, (index, field) = owner.kind, field_of(owner.kind, name)
    if isinstance(kind, Record):
        raise UnsupportedError(f"{kind} that was sent or read cannot be changed; make a new one")
    if isinstance(kind, Draft):
        # Like any instance, it takes a number unchecked until it is given to the world.
        if isinstance(field, FloatField) and widened(value.kind) in (INT, FLOAT, NUMBER):
            part = as_float(b, b.held(value))
        elif isinstance(field, NumberField) and widened(value.kind) == INT:
            part = b.held(value).only
        else:
            part = _packed(b, field, value)
        b.store(Record(kind.schema).parts[index], part, b.offset(owner.only, index), BUFFERS)
        return
    if field.fixed:
        b.fail(setattr, owner, known(name), value)
    part, stored = _packed(b, field, value), _stored_as(field)
    if isinstance(field, SymbolField):
        given = Value(BINDING), known(field), Value(symbols.TEXT, (part,))
        part = b.remembered(_code_of_value, *given, result=INT).only
    if stored in ("i8", "i32"):
        part = b.op(f"trunc i64 {part} to {stored}")
    b.store(stored, part, _cell(b, field, owner.only), field)


def checked(b: Builder, value: Value, decorator: str) -> Value:
    """The record of a component or an event that is being given to the world."""
    kind = value.kind
    if isinstance(kind, Known) and isinstance(kind.value, type):
        name = kind.value.__name__
        raise UnsupportedError(f"the class {name} was given; pass an instance: {name}(...)")
    if isinstance(kind, Instance):
        schema = columns_of(kind.of, decorator)
        values = [instances.attribute(b, kind, name) for name in schema.names]
    elif isinstance(kind, Record):
        return value
    elif isinstance(kind, OfSchema):
        schema = kind.schema
        values = [get(b, value, name) for name in schema.names]
    else:
        raise UnsupportedError(f"an instance of a class with {decorator} is needed, not {kind}")
    return Value(Record(schema), tuple(map(functools.partial(_packed, b), schema.fields, values)))


def copy_into(b: Builder, draft: Value, record: Value) -> None:
    b.store_slots(record.kind.parts, record.parts, draft.only, BUFFERS)


# Making


def construct(b: Builder, schema: Schema, given: list[Value], named: dict[str, Value]) -> Value:
    kind, values, names = schema.kind, [*given, *named.values()], tuple(named)
    declared = dataclasses.fields(kind)
    defaults = {each.name: known(each.default) for each in declared if each.default is not _MISSING}
    positional = [each.name for each in declared if not each.kw_only]
    by_name = {**defaults, **dict(zip(positional, given, strict=False)), **named}
    is_whole = by_name.keys() == set(schema.names) and len(given) <= len(positional)
    has_factory = any(each.default_factory is not _MISSING for each in declared)
    if not schema.post_init and is_whole and not named.keys() & set(positional[: len(given)]):
        parts = [_packed(b, field, by_name[field.name]) for field in schema.fields]
        record = Value(Record(schema), tuple(parts))
    elif not has_factory and all(isinstance(value.kind, Known) for value in values):
        try:
            made = python_call(kind, tuple(value.kind.value for value in values), names)
        except (TypeError, ValueError):
            b.fail(lambda *each: python_call(kind, each, names), *values)
        parts = [_packed(b, field, known(getattr(made, field.name))) for field in schema.fields]
        record = Value(Record(schema), tuple(parts))
    else:
        # A `__post_init__` or a default factory is any Python at all.
        record = b.ask(lambda *each: python_call(kind, each, names), *values, result=Record(schema))
    return record if schema.frozen else new_draft(b, record)


_MISSING = dataclasses.MISSING


def new_draft(b: Builder, record: Value) -> Value:
    size, origin = len(record.parts), (*b.site, "draft")
    if origin not in b.lessons.kinds:
        room = b.local(size)
    else:
        left = b.load("i64", b.slot(Slot.ROOM + 1), FRAME)
        more = operator.methodcaller("make_room")
        b.when(b.op(f"icmp slt i64 {left}, {size}"), lambda: b.ask(more, Value(BINDING)))
        room, left = b.load_slots(("ptr", "i64"), b.slot(Slot.ROOM), FRAME)
        rest = b.offset(room, size), b.op(f"sub i64 {left}, {size}")
        b.store_slots(("ptr", "i64"), rest, b.slot(Slot.ROOM), FRAME)
    draft = Value(Draft(record.kind.schema, frozenset([origin])), (room,))
    copy_into(b, draft, record)
    return draft


def view(kind: type, row: str) -> Value:
    return Value(View(columns_of(kind)), (row,))
