"""Attributes and items, of values of every kind. Properties and methods are inlined."""

import functools
import inspect
import operator
from collections.abc import Callable
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from ecs_game.core.compiler.kinds import (
    BOOL,
    INT,
    NONE,
    STREAM,
    WORLD,
    Array,
    Instance,
    Known,
    List,
    Method,
    OfSchema,
    Symbol,
    Tuple,
    Value,
    items_of,
    known,
    tuple_of,
    widened,
)
from ecs_game.core.compiler.lowering import arrays, instances, records, sequences, symbols, world
from ecs_game.core.compiler.lowering.arithmetic import binary, folded
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.mathematics import DRAWS
from ecs_game.core.errors import suggestion

Inline: TypeAlias = Callable[[Any, list[Value], dict[str, Value]], Value]
"""Lowers a call of a Python function, with these arguments, into its caller."""

_UNPACK = "unpack it, as in `for entity, health in world.query(Health)`"


def class_of(value: Value) -> type | None:
    """The class whose methods a value has, if they are written in Python."""
    kind = value.kind
    if isinstance(kind, OfSchema):
        return kind.schema.kind
    if isinstance(kind, Symbol) and symbols.members(kind) and len(kind.present) == 1:
        enum: type = next(iter(kind.present))
        return enum
    if isinstance(kind, Known) and (isinstance(kind.value, Enum) or sequences.is_tuple(value)):
        return type(kind.value)
    return kind.of if isinstance(kind, Instance) else getattr(kind, "named", None)


def member(value: Value, name: str) -> Any:
    """What its class defines under that name."""
    return inspect.getattr_static(class_of(value) or object, name, None)


def special(value: Value, name: str) -> Any:
    """A method such as `__getitem__`, if its class has one in Python."""
    return found if isinstance(found := member(value, name), FunctionType) else None


def attribute(b: Builder, owner: Value, name: str, inline: Inline) -> Value:
    owner = b.present(owner, getattr, owner, known(name))
    kind, defined = owner.kind, member(owner, name)
    if kind == WORLD:
        return world.attribute(b, name)
    if isinstance(defined, FunctionType | staticmethod | classmethod):
        return Value(Method(kind, name), owner.parts)
    if isinstance(defined, property):
        return inline(defined.fget, [owner], {})
    if isinstance(kind, Known):
        return _of_a_constant(b, kind.value, name)
    if isinstance(kind, Instance):
        if kind.of in (list, dict, set):
            raise UnsupportedError(f"{name} is not supported on {kind}; {instances.USE_AN_ARRAY}")
        return instances.attribute(b, kind, name)
    if isinstance(kind, OfSchema):
        if defined is not None and name not in kind.schema.names:
            return _of_a_constant(b, kind.schema.kind, name)
        return records.get(b, owner, name)
    if isinstance(kind, Tuple) and name in getattr(kind.named, "_fields", ()):
        return items_of(owner)[int(kind.named._fields.index(name))]
    if isinstance(kind, Symbol):
        if symbols.members(kind):
            return symbols.attribute(b, owner, name)
        return Value(Method(kind, name), owner.parts)
    if isinstance(kind, Array) and name in ("shape", "size", "ndim"):
        shape = arrays.shape(owner)
        if name == "size":
            return functools.reduce(functools.partial(binary, b, operator.mul), shape)
        return tuple_of(shape) if name == "shape" else known(len(shape))
    methods = DRAWS if kind == STREAM else sequences.LIST_METHODS if isinstance(kind, List) else {}
    is_special = name == "extend" and isinstance(kind, List)
    if name in methods or is_special or (kind, name) == (INT, "bit_length"):
        return Value(Method(kind, name), owner.parts)
    mend = suggestion(name, methods) or ("; write a loop" if isinstance(kind, Array) else "")
    if kind == STREAM:
        mend = "; draw with random, uniform, normal or integers, as in items[rng.integers(3)]"
    elif isinstance(kind, Tuple) and not kind.named:
        mend = f"; {_UNPACK}"
    raise UnsupportedError(f"{name} is not supported on {kind}{mend}")


def _of_a_constant(b: Builder, owner: Any, name: str) -> Value:
    if isinstance(owner, dict) and name == "get":
        return Value(Method(Known(owner), name))
    if not hasattr(owner, name):
        hint = suggestion(name, [each for each in dir(owner) if each[0] != "_"])
        raise UnsupportedError(f"{Known(owner)} has no {name}{hint}")
    value = getattr(owner, name)
    is_changeable = isinstance(owner, ModuleType | type) and not isinstance(value, Enum)
    if is_changeable and getattr(owner, name) is value and owner.__name__ != "math":
        b.constants.append(("{owner}.{name} is {value}", owner, name, value))
    return instances.constant(b, value)


def assign_attribute(b: Builder, owner: Value, name: str, value: Value, inline: Inline) -> None:
    owner = b.present(owner, setattr, owner, known(name), Value(NONE))
    if isinstance(defined := member(owner, name), property) and defined.fset:
        inline(defined.fset, [owner, value], {})
    elif isinstance(owner.kind, OfSchema):
        records.assign(b, owner, name, value)
    elif isinstance(owner.kind, Instance) and not isinstance(defined, property):
        instances.assign_attribute(b, owner.kind, name, value)
    else:
        is_tuple = isinstance(owner.kind, Tuple) and not owner.kind.named
        mend = _UNPACK if is_tuple else "keep it in a resource"
        raise UnsupportedError(f"{name} of {owner.kind} cannot be assigned; {mend}")


def item(b: Builder, owner: Value, key: Value, inline: Inline) -> Value:
    if isinstance(owner.kind, Symbol):
        owner = symbols.spelt_out(b, owner)
    kind = (owner := b.present(owner, operator.getitem, owner, key)).kind
    if kind == WORLD:
        return world.resource(b, key)
    if function := special(owner, "__getitem__"):
        return inline(function, [owner, key], {})
    if isinstance(kind, Known) and isinstance(key.kind, Known):
        return instances.constant(b, folded(b, operator.getitem, owner, key).kind.value)
    if sequences.is_tuple(owner):
        return sequences.tuple_item(b, owner, key)
    if isinstance(kind, List):
        return sequences.list_item(b, owner, key)
    if isinstance(kind, Array):
        return arrays.array_item(b, owner, key)
    if isinstance(kind, Instance):
        return instances.item(b, kind, key)
    if isinstance(kind, Symbol):
        return looked_up(b, operator.getitem, owner, key, result=symbols.item_kind(kind))
    if isinstance(kind, Known) and isinstance(kind.value, dict):
        result = symbols.kind_of_all(kind.value.values(), "the dict's values")
        return looked_up(b, operator.getitem, owner, key, result=result)
    raise UnsupportedError(f"{kind} has no items")


def looked_up(b: Builder, function: Any, *arguments: Value, result: Any) -> Value:
    """A function of constants and keys, which is remembered if the keys allow."""
    if all(isinstance(each.kind, Known | Symbol) or each.kind == INT for each in arguments):
        return b.remembered(function, *arguments, result=result)
    return b.ask(function, *arguments, result=result)


def assign_item(b: Builder, owner: Value, key: Value, value: Value, inline: Inline) -> None:
    kind = (owner := b.present(owner, operator.setitem, owner, key, Value(NONE))).kind
    if function := special(owner, "__setitem__"):
        inline(function, [owner, key, value], {})
    elif isinstance(kind, List):
        sequences.set_list_item(b, owner, key, value)
    elif isinstance(kind, Array):
        arrays.set_array_item(b, owner, key, value)
    elif isinstance(kind, Instance):
        instances.assign_item(b, kind, key, value)
    elif kind == WORLD:
        raise UnsupportedError("a resource cannot be replaced here; change its attributes")
    else:
        raise UnsupportedError(f"the items of {kind} cannot be assigned; keep them in a resource")


def contains(b: Builder, owner: Value, wanted: Value, inline: Inline) -> Value | None:
    """`wanted in owner`, or None if it takes a loop."""
    kind = owner.kind
    if kind == WORLD:
        return world.contains(b, wanted)
    if function := special(owner, "__contains__"):
        return inline(function, [owner, wanted], {})
    if isinstance(kind, Instance):
        return instances.contains(b, kind, wanted)
    if isinstance(kind, Known) and isinstance(wanted.kind, Known):
        return folded(b, operator.contains, owner, wanted)
    is_key = isinstance(widened(wanted.kind), Symbol)
    if is_key and (
        isinstance(kind, Symbol) or (isinstance(kind, Known) and not sequences.is_tuple(owner))
    ):
        return looked_up(b, operator.contains, owner, wanted, result=BOOL)
    return None
