"""The fields of components and events: checking a value, and how columns and records hold it.

A column holds a symbol by its own code. A record holds it by the vocabulary's, in a word.
"""

import enum
import typing
from typing import Any

from ecs_game.core.compiler import marks, semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import operand
from ecs_game.core.compiler.builder.guessing import Guess
from ecs_game.core.compiler.builtins import dicts, numbers, scalars, symbols
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import Binding
from ecs_game.core.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    OBJECT,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    known,
)
from ecs_game.core.schema.fields import (
    NO_VALUE,
    BoolField,
    Convert,
    Field,
    FloatField,
    NumberField,
    OptionalIntField,
    SymbolField,
)

_ANY_SYMBOL = Symbol(object)
_FEW_MEMBERS = 12


def type_of(field: Field) -> Type | None:
    """What reading it gives. None if only Python can hold that."""
    return _type_for(field.hint)


def _type_for(hint: Any) -> Type | None:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint in (bool, int, float, str):
        return types.variable_type(types.Const(hint()))
    if origin is None:
        return Symbol(hint) if isinstance(hint, enum.EnumType) and hint.__members__ else None
    if origin is typing.Annotated:
        return _type_for(arguments[0])
    if origin is typing.Literal:
        kinds = {types.variable_type(types.Const(each)) for each in arguments}
        return kinds.pop() if len(kinds) == 1 else None
    inner: list[Any] = [_type_for(each) for each in arguments if each not in (..., type(None))]
    if None in inner:
        return None
    if origin is frozenset or ... in arguments:
        return Symbol(origin, inner[0])
    return Struct(tuple, tuple(inner)) if origin is tuple else Union((NONE, inner[0]))


def checked(b: Builder, field: Field, value: Value) -> Value | None:
    """As `field.check`."""
    if _is_any_member(field, value.type):
        return b.held(value)
    if (kind := type_of(field)) is None or (field.convert and not isinstance(field, SymbolField)):
        return None
    if types.is_constant(value.type) and _is_fixed(constant := types.constant_of(value.type)):
        b.program.is_storable &= _is_checked_alike(field, constant)
        try:
            constant = field.check(constant)
        except Exception:
            b.leave()
        is_collection = any(map(symbols.is_collection, types.within(kind)))
        return (
            from_word(b, field, b.symbol(constant))
            if is_collection
            else b.convert(known(constant), kind)
        )
    if isinstance(field, SymbolField):
        if not field.convert and _is_kept_as_it_is(field, value.type):
            return b.convert(value, kind)
        word = _symbol_for(b, field, value)
        return from_word(b, field, word) if word else None
    if value.type == OBJECT:
        value = b.speculate(value.only, Guess(hint=field.hint), field)
    if not all(scalars.is_number(each) or each == NONE for each in types.members_of(value.type)):
        return None
    return b.convert(b.cases(value, lambda each: _number_for(b, field, each)), kind)


def _is_checked_alike(field: Field, constant: Any) -> bool:
    """Whether every process makes the same of it. The user's own code may depend on anything."""
    hints, hooks = [field.hint], [field.convert]
    for hint in hints:
        hints += typing.get_args(hint)
        if isinstance(hint, Convert):
            hooks.append(hint.function)
        elif isinstance(hint, enum.EnumType) and not isinstance(constant, hint):
            missing = hint._missing_  # type: ignore[attr-defined]
            hooks.append(None if missing.__module__ == "enum" else missing)
    may_be_ordered = types.has_a_set(constant) and any(typing.get_origin(h) is tuple for h in hints)
    return not may_be_ordered and all(map(marks.is_the_engines, filter(None, hooks)))


def _is_any_member(field: Field, kind: Type) -> bool:
    """Whether a member of some enum is given to a field that takes one of any."""
    is_member = isinstance(kind.python_class, enum.EnumType) and not isinstance(kind, types.Object)
    return field.hint is enum.Enum and not field.convert and is_member


def _is_fixed(value: Any) -> bool:
    return (
        all(map(_is_fixed, value))
        if type(value) is tuple
        else isinstance(value, enum.Enum) or types.is_immutable(value)
    )


def _is_kept_as_it_is(field: Field, kind: Type) -> bool:
    hints = (
        [field.hint, *typing.get_args(field.hint)]
        if isinstance(type_of(field), Union)
        else [field.hint]
    )
    return all(
        isinstance(types.variable_type(each), Symbol | types.Const) and each.python_class in hints
        for each in types.members_of(kind)
    )


def _number_for(b: Builder, field: Any, value: Value) -> Value:
    if value.type == NONE:
        return value if isinstance(field, OptionalIntField) else b.leave()
    value = b.held(scalars.plain(b, value))
    if (value.type == BOOL) != isinstance(field, BoolField):
        b.leave()
    if not isinstance(field, NumberField):
        return value
    if isinstance(field, FloatField):
        number = numbers.real(b, value)
        if field.low == -field.high:
            b.guard(b.compare("ole", b.intrinsic("fabs", number), float(field.high)))
        else:
            b.guard(
                b.all_of(
                    b.compare("oge", number, float(field.low)),
                    b.compare("ole", number, float(field.high)),
                )
            )
        return Value(FLOAT, (number,))
    if value.type == FLOAT:
        b.guard(numbers.is_integer(b, None, value).only)
        value = numbers.rounded(b, int, value)
    number, (low, high) = numbers.whole(b, value), (int(-(-field.low // 1)), int(field.high // 1))
    b.guard(
        b.all_of(
            b.compare("sge", number, low),
            *[b.compare("sle", number, high)] * (high < semantics.GREATEST_INT),
        )
    )
    return Value(INT, (number,))


def _symbol_for(b: Builder, field: Field, value: Value) -> Operand | None:
    """The vocabulary's code for what the field makes of a value."""

    def one(value: Value) -> Value:
        value = b.held(value)
        if isinstance(value.type, Symbol):
            return Value(INT, b.table(_check, value, _ANY_SYMBOL, field).parts)
        return dicts.memoised(
            b, value, lambda: b.ask(_check, known(field), value, result=_ANY_SYMBOL)
        )

    kinds = map(types.variable_type, types.members_of(value.type))
    if all(isinstance(each, Symbol) or each == NONE or dicts.is_key(each) for each in kinds):
        return b.cases(value, one).parts[0]
    return None


def _check(field: Field, value: Any) -> Any:
    return field.check(value)


def _itself(value: Any) -> Any:
    return value


def to_word(b: Builder, field: Field, value: Value) -> Operand:
    """A checked value as a record holds it."""

    def code(member: Value) -> Value:
        return b.ask(_itself, member, result=_ANY_SYMBOL)

    def word(member: Value) -> Operand:
        if member.type == NONE:
            return operand(0 if isinstance(field, SymbolField) else NO_VALUE)
        return member.parts[0]

    if isinstance(field, SymbolField) and not all(
        isinstance(k, Symbol) or k == NONE for k in types.members_of(value.type)
    ):
        if all(each == NONE or dicts.is_key(each) for each in types.members_of(value.type)):
            return b.cases(value, lambda each: dicts.memoised(b, each, lambda: code(each))).parts[0]
        return code(value).parts[0]
    return b.flatten(value, word)


def from_word(b: Builder, field: Field, word: Operand) -> Value:
    kind: Any = type_of(field)
    if isinstance(field, SymbolField) and not isinstance(types.members_of(kind)[-1], Symbol):
        return b.table(_itself, Value(_ANY_SYMBOL, (word,)), kind)
    if isinstance(kind, Union):
        is_there = b.compare("ne", word, 0 if isinstance(field, SymbolField) else NO_VALUE)
        return Value(kind, (b.op("zext", "i64", is_there), word))
    return Value(kind, (word,))


def word_type(field: Field) -> str:
    return (
        "double"
        if isinstance(field, FloatField)
        else "i1"
        if isinstance(field, BoolField)
        else "i64"
    )


def _cell(b: Builder, field: Field) -> tuple[str, str, Operand]:
    held = "i32" if isinstance(field, SymbolField) else word_type(field).replace("i1", "i8")
    address = b.address("column", field)
    return held, f"column {field} ({b.program.addresses['column', field]})", address


def read(b: Builder, field: Field, row: Operand) -> Value | None:
    if (kind := type_of(field)) is None:
        return None
    held = b.load(*_cell(b, field), row)
    if isinstance(field, SymbolField):
        if 1 < len(field.members) <= _FEW_MEMBERS and not issubclass(field.hint, enum.Flag):
            return Value(kind, (_member_at(b, field.members, held),))
        return b.table(_symbol_at, Value(INT, (b.op("zext", "i64", held),)), kind, Binding, field)
    return from_word(b, field, b.compare("ne", held, 0) if kind == BOOL else held)


def _member_at(b: Builder, members: tuple[enum.Enum, ...], code: Operand) -> Operand:
    """Their codes count from 1 in every world. With no table, the loop can be vectorised."""
    found = b.symbol(members[0])
    for number, member in enumerate(members[1:], 2):
        found = b.select(b.compare("eq", code, number), b.symbol(member), found)
    b.member_codes[found] = code, members
    return found


def touch(b: Builder, field: Field, row: Operand) -> Operand:
    """Some bits of a cell, as a whole number."""
    held = b.load(*_cell(b, field), row)
    return (
        held
        if held.type == "i64"
        else b.op("bitcast" if held.type == "double" else "zext", "i64", held)
    )


def write(b: Builder, field: Field, row: Operand, value: Value) -> None:
    """The value must have been checked."""
    write_word(b, field, row, to_word(b, field, value))


def write_word(b: Builder, field: Field, row: Operand, word: Operand) -> None:
    held, region, address = _cell(b, field)
    if isinstance(field, SymbolField):
        word = b.op(
            "trunc", held, b.table(_code_in, Value(_ANY_SYMBOL, (word,)), INT, Binding, field).only
        )
    b.effect()
    b.store(b.op("zext", held, word) if word.type == "i1" else word, region, address, row)


def _symbol_at(binding: Any, field: Field, code: int) -> Any:
    return binding.symbols_of(field).values[code]


def _code_in(binding: Any, field: Field, value: Any) -> Any:
    return binding.symbols_of(field).intern(value)
