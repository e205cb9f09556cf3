"""The inputs: what is looked up once, and not at each use.

An input is a path from a global, an argument or the world. `loader.py` writes what follows them.
"""

import dataclasses
import sys
from collections.abc import Hashable
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FRAME, PYTHON
from ecs_game.core.compiler.builder.guessing import Guess, Guesses
from ecs_game.core.compiler.builder.support import harmless, reading
from ecs_game.core.compiler.builder.unboxing import Unboxing
from ecs_game.core.compiler.builder.values import Inputs
from ecs_game.core.compiler.facts import Facts, Lessons
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.program import WRITTEN, Input, Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import (
    NOTHING,
    OBJECT,
    Array,
    Closure,
    Const,
    Numpy,
    Object,
    Struct,
    Type,
    Union,
    Value,
)

VALUE = 2
"""An input's parts start so many words after its slot."""


class Paths(Unboxing):
    def __init__(self, facts: Facts, lessons: Lessons, guesses: Guesses) -> None:
        super().__init__(facts, lessons, guesses)
        self._by_identity: dict[int, Input] = {}

    def _fetch(self, source: Input, parent: Any) -> Operand:
        name = source.name
        match source.how:
            case "argument":
                return self.load("object", PYTHON, self.fixed(Slot.ARGUMENTS, "ptr"), name)
            case "slot":
                return self.read(name, "object")
            case "constant":
                return self.constant(name.value)
            case "attribute":
                return self.attribute(parent, name)
            case "item":
                return self.item(parent, self.constant(types.constant_of(name)))
            case "inherited":
                found = self.call(
                    harmless("_PyType_Lookup"), parent, self.constant(sys.intern(name))
                )
                return self._or_unbound(found)
            case "shadow":
                own = self.call(harmless("PyObject_GenericGetDict"), parent, Literal("ptr", 0))
                self.call(harmless("Py_DecRef", "void"), own)
                return self.item(own, self.constant(sys.intern(name)))
            case "cell":
                return self._or_unbound(self.field(parent, 0, "object"))
        return self._or_unbound(self.call(reading(f"PyFunction_Get{name}"), parent))

    def root(self, value: Any) -> Value:
        """A constant object, as something to look into."""
        key = "constant", Const(value)
        if key not in self.program.inputs:
            kind = dataclasses.replace(self.guesses.object(type(value), Guess((value,))), path=key)
            self._add(Input(key, None, "constant", Const(value), kind, 0), value)
        source = self.program.inputs[key]
        return Value((source.same_as or source).type, (self.constant(value),))

    def opened(self, value: Value) -> Value:
        """A constant that can change, such as a list in a tuple, as what it is now."""
        kind = value.type
        if not isinstance(kind, Const) or types.is_named(kind.value) or kind == NOTHING:
            return value
        if types.is_immutable(kind.value) and not isinstance(kind.value, tuple | frozenset):
            return value
        likely = self.guesses.type_of(kind.value)
        if isinstance(likely, Array | Numpy) or types.is_virtual(likely):
            return self.input(None, "constant", kind, kind.value, key=("unboxed", kind))
        return (
            self.root(kind.value)
            if isinstance(likely, Object) and not callable(kind.value)
            else value
        )

    def input(
        self,
        owner: Value | None,
        how: str,
        name: Any,
        example: Any,
        *,
        is_constant: bool = False,
        guess: Guess | None = None,
        key: Hashable = None,
        kind: Type | None = None,
    ) -> Value:
        """With `is_constant`, a number or a name is compiled in until it is seen to change."""
        parent = owner and self.program.inputs[owner.type.path]
        key = key or (parent and parent.key, how, name)
        if key not in self.program.inputs:
            made = Input(key, parent, how, name, kind, 0)
            is_steady = key not in self.lessons.seen and key not in self.lessons.general
            if kind is None and is_constant and is_steady and self._is_compiled_in(how, example):
                made.type, made.expected = types.known(example).type, (example,)
            elif kind is None:
                made.type = self._type_of_input(key, guess or Guess((example,)))
            self._add(made, example)
        source = self.program.inputs[key]
        if self.inputs is Inputs.FRESH:
            return self._loaded(source)
        found = self._fetch(source, owner and owner.only)
        if isinstance(source.type, Object) and source.type.path:
            self.guard(self.compare("eq", found, self.read(source.slot, "object")), key, found)
            return self._loaded(source)
        return self._checked(source, found, key)

    def _is_compiled_in(self, how: str, example: Any) -> bool:
        if how in ("inherited", "function", "shadow") or types.is_short_tuple(example):
            return True
        return not isinstance(
            self.guesses.type_of(example), Object | Array | Numpy | Struct
        ) or type(example) in (int, complex)

    def _type_of_input(self, key: Hashable, guess: Guess) -> Type:
        kind = self.expect(key, guess)
        if key in self.lessons.general:
            return Union((OBJECT, NOTHING))
        if isinstance(kind, Object) and kind.python_class:
            return kind if key in self.lessons.replaced else dataclasses.replace(kind, path=key)
        assigned = self.facts.type_at(("assigned", key))
        return self.facts.join(kind, assigned) if assigned else kind

    def _add(self, source: Input, example: Any) -> None:
        source.slot = self.program.reserve(VALUE + len(source.type.parts))
        self.program.inputs[source.key] = source
        if isinstance(source.type, Object) and source.type.path and example is not UNBOUND:
            first = self._by_identity.setdefault(id(example), source)
            source.same_as = None if first is source else first

    def _loaded(self, source: Input) -> Value:
        kind = (source.same_as or source).type
        return self.load_value(kind, FRAME, self.slot(source.slot), VALUE)

    def _checked(self, source: Input, found: Operand, lesson: Hashable) -> Value:
        if source.expected is None:
            return self.unbox(found, source.type, lesson)
        self.guard(self.compare("eq", found, self.constant(*source.expected)), lesson, found)
        return Value(source.type)

    def assign(self, owner: Value, name: str, value: Value) -> bool:
        """Write an attribute that is an input. Python is given it before it next runs."""
        source = self.program.inputs[owner.type.path, "attribute", name]
        kind = self.facts.join(source.type, types.variable_type(value.type))
        if any(part in ("object", "ptr") for part in kind.parts) or isinstance(kind, Closure):
            return False
        if kind != source.type:
            self.facts.widen(("assigned", source.key), kind)
            self.facts.has_grown = True
            return True
        self.effect()
        source.is_assigned = True
        self.store_value(self.convert(value, kind), FRAME, self.slot(source.slot), VALUE)
        self.write(source.slot + 1, 1)
        self.write(Slot.PENDING, WRITTEN)
        return True

    def adopt(self, value: Value) -> Value:
        """Make a new object a root of inputs, unless an earlier one from here is still needed."""
        key = "result", self.key()
        kinds = (kind for each in self.live_values(True) for kind in types.within(each.type))
        if any(_descends(getattr(kind, "path", None), key) for kind in kinds):
            self.facts.add("many", key)
        if self.facts.holds("many", key):
            return value
        if key not in self.program.inputs:
            self._add(
                Input(key, None, "result", None, dataclasses.replace(value.type, path=key), 0),
                UNBOUND,
            )
        source = self.program.inputs[key]
        self.call(support.HOLD, self.function.frame, self.slot(source.slot), value.only)
        self.write(source.slot + 1, 1)
        return Value(source.type, value.parts)


def _descends(path: Any, root: Hashable) -> bool:
    return path is not None and (path == root or (len(path) == 3 and _descends(path[0], root)))
