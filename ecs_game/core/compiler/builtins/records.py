"""Dataclasses and named tuples that the function makes. A frozen one is just its fields."""

import dataclasses
import enum
import inspect
from typing import Any

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import LOCALS
from ecs_game.core.compiler.builtins import dicts, fields, lists, protocols, scalars, symbols
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.types import Local, Struct, Type, Value, View, known
from ecs_game.core.schema.component import Schema, schema_of


def is_record(kind: Type) -> bool:
    return isinstance(kind, Local | Struct | View) and dataclasses.is_dataclass(kind.python_class)


def names_of(kind: type) -> tuple[str, ...]:
    if issubclass(kind, tuple):
        return tuple(getattr(kind, "_fields", ()))
    return (
        tuple(each.name for each in dataclasses.fields(kind))
        if dataclasses.is_dataclass(kind)
        else ()
    )


def _places(b: Builder, record: Value) -> dict[str, tuple[Type, int]]:
    """Each field's type, and its first word."""
    found, start = {}, 0
    for name in names_of(record.type.python_class):
        found[name] = (kind := b.facts.held(record.type.site, name) or types.NONE), start
        start += len(kind.parts)
    return found


def get(b: Builder, record: Value, name: str) -> Value | None:
    kind = record.type
    if isinstance(kind, View):
        return fields.read(b, vars(kind.python_class)[name], record.only)
    if isinstance(kind, Struct):
        return types.items_of(record)[names_of(kind.python_class).index(name)]
    held, start = _places(b, record)[name]
    return b.load_value(held, LOCALS, record.only, start)


def put(b: Builder, record: Value, name: str, value: Value) -> None:
    value = b.admit(record, name, value)
    b.store_value(value, LOCALS, record.only, _places(b, record)[name][1])


def checked_fields(b: Builder, record: Value) -> list[Value] | None:
    """The values that the world would take from a component or an event."""
    schema = schema_of(record.type.python_class) if is_record(record.type) else None
    if schema is None:
        return None
    found: list[Any] = [get(b, record, field.name) for field in schema.fields]
    if all(found) and not isinstance(record.type, Struct):
        found = [fields.checked(b, *pair) for pair in zip(schema.fields, found, strict=True)]
    return found if all(found) else None


@form(protocols.check_fields, takes=(anything,))
def check_fields(b: Builder, function: Any, record: Value) -> Value | None:
    if not (schema := schema_of(record.type.python_class or object)):
        return known(None) if record.type.python_class else None
    if not isinstance(record.type, Local) or (values := checked_fields(b, record)) is None:
        return None
    for field, value in zip(schema.fields, values, strict=True):
        put(b, record, field.name, value)
    b.effect()
    return known(None)


@form(marks.assemble, takes=(of(types.Const),))
def assemble(b: Builder, function: Any, kind: Value, *values: Value) -> Value:
    return types.struct(kind.type.value, *values)


def _is_usual(kind: Any) -> bool:
    """Whether it is made and read as the dataclass decorator, or `namedtuple`, has arranged."""
    if types.is_tuple_class(kind):
        return kind is not tuple and kind.__new__.__module__.startswith("namedtuple_")
    if type(kind).__name__ != "type" or "__dataclass_fields__" not in vars(kind):
        return False
    init, is_frozen = kind.__init__, kind.__dataclass_params__.frozen
    is_generated = inspect.isfunction(init) and init.__code__.co_filename == "<string>"
    holders = [inspect.getattr_static(kind, name, None) for name in names_of(kind)]
    return (
        is_generated
        and sorted(
            init.__code__.co_varnames[
                1 : init.__code__.co_argcount + init.__code__.co_kwonlyargcount
            ]
        )
        == sorted(names_of(kind))
        and kind.__new__ is object.__new__
        and kind.__getattribute__ is object.__getattribute__
        and (is_frozen or kind.__setattr__ is object.__setattr__)
        and not hasattr(kind, "__del__")
        and all(
            inspect.ismemberdescriptor(each) or not hasattr(each, "__set__") for each in holders
        )
    )


def _bound(
    b: Builder, kind: Any, arguments: list[Value], keywords: tuple[str, ...]
) -> dict[str, Value] | None:
    make = kind.__new__ if issubclass(kind, tuple) else kind.__init__
    code, count = make.__code__, len(arguments) - len(keywords)
    positional = code.co_varnames[1 : code.co_argcount]
    given = dict(zip(positional, arguments[:count], strict=False))
    if count > len(positional) or not set(keywords) <= set(names_of(kind)) - set(given):
        return None
    given |= zip(keywords, arguments[count:], strict=True)
    defaults = dict(zip(positional[::-1], (make.__defaults__ or ())[::-1], strict=False)) | (
        make.__kwdefaults__ or {}
    )
    for name in (each for each in names_of(kind) if each not in given):
        factory = getattr(
            getattr(kind, "__dataclass_fields__", {}).get(name),
            "default_factory",
            dataclasses.MISSING,
        )
        if factory is dataclasses.MISSING:
            made = known(defaults[name]) if name in defaults else None
        elif factory in (list, dict, set):
            b.calls[-1].turns += (name,)
            made = lists.new_list(b, []) if factory is list else dicts.display(b, factory)
            b.calls[-1].turns = b.calls[-1].turns[:-1]
            b.checkpoint = b.checkpoint or b.state()
        else:
            made = (
                known(factory()) if factory in (bool, int, float, str, tuple, frozenset) else None
            )
        if made is None:
            return None
        given[name] = made
    return {name: given[name] for name in names_of(kind)}


def _made_in_python(
    b: Builder, schema: Schema, arguments: list[Value], keywords: tuple[str, ...]
) -> Value | None:
    """The fields of a class of the engine's whose `__post_init__` is written for whole arrays."""
    kinds: list[Any] = list(map(fields.type_of, schema.fields))
    if not all(kinds) or not all(scalars.is_number(each.type) for each in arguments):
        return None
    given = known(schema), known(keywords), *arguments
    if all(types.is_constant(each.type) for each in arguments):
        try:
            return known(_fields_of(*[types.constant_of(each.type) for each in given]))
        except (TypeError, ValueError):
            b.leave()
    return b.ask(_fields_of, *given, result=Struct(tuple, tuple(kinds)))


def _fields_of(schema: Schema, keywords: tuple[str, ...], *arguments: Any) -> tuple[Any, ...]:
    count = len(arguments) - len(keywords)
    return tuple(
        schema.values_of(
            schema.kind(*arguments[:count], **dict(zip(keywords, arguments[count:], strict=True)))
        )
    )


def construct(
    b: Builder, kind: Any, arguments: list[Value], keywords: tuple[str, ...]
) -> Value | None:
    if issubclass(kind, enum.Enum):
        return (
            symbols.member_for(b, kind, arguments[0])
            if len(arguments) == 1 and not keywords
            else None
        )
    has_display = any(
        isinstance(each.type, Struct) and each.type.python_class is list for each in arguments
    )
    if (
        not _is_usual(kind)
        or has_display
        or (values := _bound(b, kind, arguments, keywords)) is None
    ):
        return None
    if issubclass(kind, tuple):
        return types.struct(kind, *values.values())
    b.input(b.root(kind), "inherited", "__init__", kind.__init__, is_constant=True)
    schema, is_frozen = schema_of(kind), kind.__dataclass_params__.frozen
    post_init = schema.post_init if schema else getattr(kind, "__post_init__", None)
    if schema and post_init and hasattr(kind, "__post_batch__") and marks.is_the_engines(post_init):
        if (made := _made_in_python(b, schema, arguments, keywords)) is None:
            return None
        values, post_init = dict(zip(values, types.items_of(made), strict=True)), None
    for field in schema.fields if schema else ():
        # A default may be a marker that `__post_init__` replaces.
        if not (
            post_init and values[field.name] == known(kind.__dataclass_fields__[field.name].default)
        ):
            if not (value := fields.checked(b, field, values[field.name])):
                return None
            values[field.name] = value
    if is_frozen:
        return None if post_init else types.struct(kind, *values.values())
    site = Value(Local(kind, b.key("site", kind)))
    words = sum(
        len(b.facts.hold(site.type.site, name, value.type).parts) for name, value in values.items()
    )
    if not (made := b.allocate(kind, words)):
        return None
    b.reuse(made)
    for name, value in values.items():
        put(b, made, name, value)
    if post_init:
        b.checkpoint = b.checkpoint or b.state()
        return b.inline(protocols.finish, [made, known(post_init)])
    return made
