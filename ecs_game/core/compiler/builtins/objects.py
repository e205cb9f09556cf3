"""Attributes and methods, and those by which a class of the user's acts as a container."""

import enum
import inspect
import operator
import types as python_types
from typing import Any

import numpy as np

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder import guessing
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.support import harmless
from ecs_game.core.compiler.builder.values import Inputs
from ecs_game.core.compiler.builtins import arrays, comparing, fields, records, symbols, table
from ecs_game.core.compiler.builtins.table import TEXT_CONSTANT, anything, form, of, one_type
from ecs_game.core.compiler.ir import Literal
from ecs_game.core.compiler.program import Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import (
    NONE,
    NOTHING,
    Const,
    Local,
    Method,
    Object,
    Struct,
    Type,
    Value,
    View,
    World,
    in_class,
    known,
)
from ecs_game.core.errors import suggestion
from ecs_game.core.layers import Layer

_METHODS = (
    python_types.FunctionType,
    python_types.MethodDescriptorType,
    python_types.WrapperDescriptorType,
    type(np.random.Generator.random),
)


def inherited(b: Builder, kind: type, name: str) -> Value:
    """What a class has under a name, before any descriptor has had its say."""
    found = in_class(kind, name)
    if types.is_built_in(kind):
        return Value(Const(found))
    return b.input(b.root(kind), "inherited", name, found, is_constant=True)


def _descriptor(b: Builder, kind: type, name: str) -> Any:
    """As `inherited`, for what is about to be called. None if that keeps being replaced."""
    found = inherited(b, kind, name).type
    return found.value if isinstance(found, Const) else None


def _is_shadowed(b: Builder, owner: Value, name: str) -> bool:
    """Whether the instance may have something of its own under a method's name."""
    kind = owner.type
    if not isinstance(kind, Object | World) or not kind.python_class.__dictoffset__:
        return False
    if isinstance(kind, World):
        owner = b.input(None, "slot", Slot.WORLD, b.caller.world)
    examples = b.guesses[owner.type.guess].examples
    if not isinstance(owner.type, Object) or any(name in vars(each) for each in examples):
        return True
    if owner.type.path:
        return b.input(owner, "shadow", name, UNBOUND, is_constant=True) != Value(NOTHING)
    own = b.call(harmless("PyObject_GenericGetDict"), owner.only, Literal("ptr", 0))
    b.call(harmless("Py_DecRef", "void"), own)
    b.guard(b.compare("eq", b.item(own, b.constant(name)), b.constant(UNBOUND)))
    return False


def _present(b: Builder, found: Value) -> Value | None:
    if found.type == NOTHING:
        return None
    b.guard(b.is_member(found, lambda kind: kind != NOTHING))
    return b.without(found, NOTHING)


@form(getattr, takes=(of(Const, python_types.ModuleType), TEXT_CONSTANT))
def of_module(b: Builder, function: Any, module: Value, name: Value) -> Value | None:
    names = vars(module.type.value)
    return _present(
        b,
        b.input(
            b.root(names), "item", name.type, names.get(name.type.value, UNBOUND), is_constant=True
        ),
    )


@form(
    getattr,
    takes=(lambda kind: isinstance(kind, Const) and isinstance(kind.value, type), TEXT_CONSTANT),
)
def of_class(b: Builder, function: Any, owner: Value, name: Value) -> Value | None:
    kind, label = owner.type.value, name.type.value
    if isinstance(kind, enum.EnumType) and label in kind.__members__:
        return known(kind.__members__[label])
    if label == "__name__":
        return known(kind.__name__)
    is_plain = in_class(type(kind), "__getattribute__") is type.__getattribute__ and not hasattr(
        in_class(type(kind), label), "__set__"
    )
    if not is_plain or not hasattr(type(found := in_class(kind, label)), "__get__"):
        return _present(b, inherited(b, kind, label)) if is_plain else None
    return _bound(b, kind, label, found, None)


def _bound(b: Builder, kind: type, name: str, found: Any, owner: Value | None) -> Value | None:
    if (
        not isinstance(found, (*_METHODS, staticmethod, classmethod))
        or _descriptor(b, kind, name) is not found
    ):
        return None
    if isinstance(found, staticmethod):
        return known(found.__func__)
    if isinstance(found, classmethod):
        found, owner = found.__func__, known(kind)
    return types.struct(Method, known(found), owner) if owner else known(found)


@form(getattr, takes=(one_type, TEXT_CONSTANT))
def attribute(b: Builder, function: Any, owner: Value, name: Value) -> Value | None:
    label, kind = name.type.value, comparing.class_of(owner.type)
    if owner.type == NONE:
        b.leave()
    if types.is_virtual(owner.type) and not types.is_virtual(owner.type, types.Stream):
        kind = None
    if (
        kind is None
        or issubclass(kind, type | python_types.ModuleType)
        or inspect.isfunction(kind.__getattribute__)
    ):
        return None
    if isinstance(owner.type, Local | Struct | View) and label in records.names_of(kind):
        return records.get(b, owner, label)
    if issubclass(kind, enum.Enum) and (found := symbols.attribute_of_member(b, owner, label)):
        return found
    if issubclass(kind, enum.Enum) and (found := _stored_in_member(b, owner, label)):
        return found
    if kind is range and label in ("start", "stop", "step"):
        return types.items_of(owner)[("start", "stop", "step").index(label)]
    if kind is np.ndarray and label in vars(Layer):
        return types.struct(Method, known(arrays.own_fill), owner) if label == "fill" else None
    held = in_class(kind, label)
    if type(held) is property and held.fget and _descriptor(b, kind, label) is held:
        return b.apply(held.fget, owner)
    if inspect.isgetsetdescriptor(held):
        return table.lower(b, table.rows_of(held), held, [owner], ())
    if hasattr(type(held), "__get__") and not inspect.ismemberdescriptor(held):
        has_own = isinstance(held, (*_METHODS, staticmethod, classmethod)) and _is_shadowed(
            b, owner, label
        )
        return None if has_own else _bound(b, kind, label, held, owner)
    if isinstance(owner.type, Object) and _is_generic(kind):
        return _stored(b, owner, label)
    if records.is_record(owner.type) and held is not UNBOUND and not label.startswith("_"):
        return _present(b, inherited(b, kind, label))
    return None


def _stored_in_member(b: Builder, member: Value, name: str) -> Value | None:
    """What an enum's `__init__` has given each member. It can change, so each is an input."""
    kind = member.type.python_class
    if isinstance(member.type, Const):
        members = [member.type.value]
    elif isinstance(member.type, types.Symbol) and kind._missing_.__module__ == "enum":
        members = [] if issubclass(kind, enum.Flag) else list(kind)
    else:
        return None
    is_stored = in_class(kind, name) is UNBOUND and all(name in vars(each) for each in members)
    if not (is_stored and 0 < len(members) <= types.LONGEST_TUPLE):
        return None

    def among(first: Any, *rest: Any) -> Value:
        def read() -> Value:
            return _stored(b, b.root(first), name) or b.leave()

        if not rest:
            return read()
        return b.choose(b.compare("eq", member.only, b.symbol(first)), read, lambda: among(*rest))

    return among(*members)


def _is_generic(kind: Any) -> bool:
    """Whether it finds its attributes as `object` does."""
    return (
        kind.__getattribute__ in (object.__getattribute__, tuple.__getattribute__)
        or kind is python_types.SimpleNamespace
    )


def _is_cached(b: Builder, owner: Value, name: str) -> bool:
    """Whether an attribute is an input. It is not if another object could be the same one."""
    which, facts = (owner.type.python_class, name), b.facts
    if not owner.type.path:
        facts.add("reached", *which)
        return False
    return not (facts.holds("reached", *which) and facts.holds("written", *which))


def _stored(b: Builder, owner: Value, name: str) -> Value | None:
    kind = owner.type
    guess = guessing.of_attribute(b.guesses[kind.guess], kind.python_class, name)
    if not guess.examples and (
        hasattr(kind.python_class, "__getattr__") or b.guesses[kind.guess].examples
    ):
        return None
    if b.facts.holds("new text", kind.python_class, name) and b.guesses.types_of(guess) == [
        types.TEXT
    ]:
        # As a symbol, each new text would stay in the vocabulary.
        return b.unbox(b.borrow(b.attribute(owner.only, name)), Object(str))
    if _is_cached(b, owner, name):
        return _present(
            b, b.input(owner, "attribute", name, (*guess.examples, UNBOUND)[0], guess=guess)
        )
    return b.speculate(b.borrow(b.attribute(owner.only, name)), guess)


@form(setattr, takes=(one_type, TEXT_CONSTANT, anything))
def assign(b: Builder, function: Any, owner: Value, name: Value, value: Value) -> Value | None:
    label, kind = name.type.value, owner.type.python_class
    if not (isinstance(owner.type, Object) or records.is_record(owner.type)) or kind is None:
        return None
    held, names = in_class(kind, label), records.names_of(kind)
    examples = b.guesses[owner.type.guess].examples if isinstance(owner.type, Object) else ()
    if (
        names
        and held is UNBOUND
        and label not in names
        and not any(hasattr(each, "__dict__") and label in vars(each) for each in examples)
    ):
        if examples or hasattr(kind, "__schema__") or not isinstance(owner.type, Object):
            b.refuse(f"{kind.__name__} has no field {label}{suggestion(label, names)}")
        return None
    if kind.__setattr__ is not object.__setattr__ and kind is not python_types.SimpleNamespace:
        return None
    if type(held) is property:
        is_steady = held.fset and _descriptor(b, kind, label) is held
        return b.apply(held.fset, owner, value) if is_steady else None
    if isinstance(owner.type, View) and label in names:
        if held.fixed or not (checked := fields.checked(b, held, value)):
            return None
        fields.write(b, held, owner.only, checked)
    elif isinstance(owner.type, Local) and label in names:
        records.put(b, owner, label, value)
        b.effect()
    elif (
        isinstance(owner.type, Object)
        and _is_generic(kind)
        and (inspect.ismemberdescriptor(held) or not hasattr(held, "__set__"))
    ):
        return _assign_stored(b, owner, label, value)
    else:
        return None
    return known(None)


def _assign_stored(b: Builder, owner: Value, name: str, value: Value) -> Value | None:
    b.facts.add("written", owner.type.python_class, name)
    if callable(in_class(owner.type.python_class, name)):
        return None
    if value.type == Object(str):
        b.facts.add("new text", owner.type.python_class, name)
    if b.facts.holds("new text", owner.type.python_class, name):
        b.facts.add("reached", owner.type.python_class, name)
    if _is_cached(b, owner, name) and b.inputs is Inputs.FRESH:
        is_input = _stored(b, owner, name) and b.assign(owner, name, value)
        return known(None) if is_input else None
    boxed = b.box(value, True)
    b.poke()
    b.succeeded(
        b.compare(
            "eq",
            b.call(harmless("PyObject_GenericSetAttr", "i32"), owner.only, b.constant(name), boxed),
            0,
        )
    )
    return known(None)


_SPECIAL = {
    operator.getitem: "__getitem__",
    operator.setitem: "__setitem__",
    operator.delitem: "__delitem__",
    operator.contains: "__contains__",
    len: "__len__",
    iter: "__iter__",
}


def _has_a_class(kind: Type) -> bool:
    return (
        isinstance(kind, World)
        or records.is_record(kind)
        or (isinstance(kind, Object) and kind.python_class is not None)
    )


@form(*_SPECIAL, takes=(_has_a_class,))
def special(b: Builder, function: Any, owner: Value, *others: Value) -> Value | None:
    kind, name = owner.type.python_class, _SPECIAL[function]
    if (
        not inspect.isfunction(method := in_class(kind, name))
        or _descriptor(b, kind, name) is not method
    ):
        return None
    # What these two give must be checked, unless it is the engine's.
    if function in (len, iter) and not marks.is_the_engines(method):
        return None
    return b.apply(method, owner, *others)


@form(
    operator.truth,
    bool,
    takes=(
        lambda kind: _has_a_class(kind) or (isinstance(kind, Const) and types.is_named(kind.value)),
    ),
)
def truth(b: Builder, function: Any, owner: Value) -> Value | None:
    kind = owner.type.python_class
    is_always = isinstance(owner.type, World) or not (
        hasattr(kind, "__bool__") or hasattr(kind, "__len__")
    )
    return known(True) if is_always else None
