"""Looking into Python objects, and the inputs: what is looked up once, and not at each use.

An input is a path from a global, an argument or the world. The function `load` follows them all
before the body runs, and again after Python has, and checks that each has the type expected.
"""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Hashable
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FRAME, NULL, PYTHON, SIZES, TRUE
from ecs_game.core.compiler.builder.general import General
from ecs_game.core.compiler.builder.guessing import Guess, Guesses
from ecs_game.core.compiler.builder.support import FIELDS, harmless, reading
from ecs_game.core.compiler.builder.values import DeadEnd, Inputs
from ecs_game.core.compiler.facts import Facts, Lessons
from ecs_game.core.compiler.ir import Block, Edge, Function, Literal, Op, Operand
from ecs_game.core.compiler.program import WRITTEN, Input, Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NOTHING,
    OBJECT,
    Array,
    Closure,
    Const,
    Numpy,
    Object,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    World,
)

_FOREIGN_ORDER = ord(">" if sys.byteorder == "little" else "<")
VALUE = 2
"""An input's parts start so many words after its slot."""


def memory_type(item: Numpy) -> str:
    if item.dtype.kind == "f":
        return "double" if item.dtype.itemsize == 8 else "float"
    return f"i{8 * item.dtype.itemsize}"


class Looking(General):
    def __init__(self, facts: Facts, lessons: Lessons, guesses: Guesses) -> None:
        super().__init__(facts, lessons)
        self.guesses = guesses
        self._by_identity: dict[int, Input] = {}

    # Unboxing

    def expect(self, key: Hashable, guess: Guess) -> Any:
        """The type to allow for: what is likely, and what has been met there."""
        if key in self.lessons.general:
            return OBJECT
        seen, likely = self.lessons.seen.get(key, []), self.guesses.types_of(guess)
        is_blind = not guess.examples and likely == [OBJECT]
        return functools.reduce(self.facts.join, seen if is_blind and seen else likely + seen)

    def speculate(self, target: Operand, guess: Guess, *what: Hashable) -> Value:
        key = self.key("type", *what)
        return self.unbox(target, self.expect(key, guess), key)

    def unbox(self, target: Any, kind: Any, lesson: Hashable = None, whole: Any = None) -> Value:
        """Guard that an object has a type, and give its value."""

        def guard(test: Operand) -> None:
            self.guard(test, lesson, whole or target)

        if isinstance(kind, Union):
            first, *others = sorted(kind.members, key=lambda each: each == OBJECT)
            rest = Union(tuple(others)) if others[1:] else others[0]

            def as_a(member: Type) -> Value:
                return self.convert(self.unbox(target, member, lesson, whole), kind)

            return self.choose(
                self.resembles(target, first), lambda: as_a(first), lambda: as_a(rest)
            )
        guard(self.resembles(target, kind))
        if isinstance(kind, Const | World):
            return Value(kind)
        if kind == BOOL:
            part = self.compare("eq", target, self.constant(True))
        elif kind == FLOAT:
            part = self.field(target, 0, "double")
        elif kind == INT:
            part, fits = self.whole_number(target)
            guard(fits)
        elif isinstance(kind, Numpy):
            part = self.load_item(kind, PYTHON, self.offset(target, support.HEAD, 1))
        elif isinstance(kind, Symbol):
            is_text = Literal("i1", kind.python_class is str)
            part = self.call(support.SYMBOL_CODE, self.function.frame, target, is_text)
            guard(self.compare("sge", part, 0))
        elif isinstance(kind, Array):
            return self._unbox_array(target, kind, guard)
        elif types.is_virtual(kind, types.Stream):
            return Value(kind, (target, self._bit_generator(target)))
        elif isinstance(kind, Struct):
            items = [
                self.borrow(self.field(target, support.TUPLE_ITEMS + n, "object"))
                for n in range(len(kind.items))
            ]
            values = [
                self.unbox(*each, lesson, whole or target)
                for each in zip(items, kind.items, strict=True)
            ]
            return Value(kind, tuple(part for value in values for part in value.parts))
        else:
            part = target
        return Value(kind, (part,))

    def resembles(self, target: Operand, kind: Any) -> Operand:
        """Tells the members of a union apart. It is the first guard of `unbox`."""
        if isinstance(kind, Const):
            return self.compare("eq", target, self.constant(kind.value))
        if isinstance(kind, World):
            is_ours = self.compare("eq", target, self.fixed(Slot.WORLD, "object"))
            return self.all_of(is_ours, self.is_a(target, kind.python_class))
        if types.is_virtual(kind):
            return self.resembles(target, kind.items[0])
        if kind.python_class is None:
            return self.compare("ne", target, self.constant(UNBOUND))
        is_it = self.is_a(target, kind.python_class)
        if not isinstance(kind, Struct | Array):
            return is_it

        def has_the_shape() -> Value:
            if isinstance(kind, Struct):
                return Value(BOOL, (self.compare("eq", self.field(target, 0), len(kind.items)),))
            dtype = self._struct_field(target, "dtype", "object")
            tests = (
                self.compare(
                    "eq", self._struct_field(target, "dimensions", "i32"), kind.dimensions
                ),
                self.compare(
                    "eq",
                    self._struct_field(dtype, "item_class", "object"),
                    self.constant(kind.item.python_class),
                ),
                self.compare("ne", self._struct_field(dtype, "byte_order", "i8"), _FOREIGN_ORDER),
            )
            return Value(BOOL, (self.all_of(*tests),))

        return self.held(self.choose(is_it, has_the_shape, lambda: types.known(False), True)).parts[
            0
        ]

    def whole_number(self, target: Operand) -> tuple[Operand, Operand]:
        """An int's value, and whether it fits."""
        overflow = self.stack()
        number = self.call(support.api("PyLong_AsLongLongAndOverflow", "i64"), target, overflow)
        return number, self.compare("eq", self.load("i32", "stack", overflow), 0)

    def load_item(self, item: Numpy, region: str, address: Operand) -> Operand:
        loaded = self.load(memory_type(item), region, address)
        if item.scalar == BOOL:
            return self.compare("ne", loaded, 0)
        if loaded.type not in SIZES:
            return loaded
        return self.op(
            {"f": "fpext", "u": "zext", "i": "sext"}[item.dtype.kind], *item.parts, loaded
        )

    def _struct_field(self, target: Operand, name: str, type: str) -> Op:
        return self.load(type, PYTHON, self.offset(target, FIELDS[name], 1))

    def _unbox_array(self, target: Operand, kind: Array, guard: Any) -> Value:
        flags = self.binary("and", self._struct_field(target, "flags", "i32"), support.WRITABLE)
        parts = [target, self._struct_field(target, "data", "ptr"), self.compare("ne", flags, 0)]
        for name in "shape", "strides":
            row = self._struct_field(target, name, "ptr")
            parts += [self.load("i64", PYTHON, row, axis) for axis in range(kind.dimensions)]
        if kind.is_packed:
            is_short = self.compare("sle", parts[2 + kind.dimensions], 1)
            is_empty = self.compare("eq", parts[3], 0)
            guard(
                self.any_of(
                    self.compare("eq", parts[-1], kind.item.dtype.itemsize), is_short, is_empty
                )
            )
        return Value(kind, tuple(parts))

    def _bit_generator(self, generator: Operand) -> Op:
        capsule = self.attribute(self.attribute(generator, "bit_generator"), "capsule")
        name = self.call(reading("PyCapsule_GetName", "ptr"), capsule)
        return self.call(reading("PyCapsule_GetPointer", "ptr"), capsule, name)

    # Looking things up, with none of the user's code run. What is not there is UNBOUND.

    def attribute(self, target: Operand, name: str) -> Operand:
        """One that the class does not work out. Its holder keeps it alive."""
        found = self.call(
            harmless("PyObject_GenericGetAttr"), target, self.constant(sys.intern(name))
        )
        is_missing = self.compare("eq", found, NULL)
        self.when(is_missing, lambda: self.call(harmless("PyErr_Clear", "void")), False)
        self.call(harmless("Py_DecRef", "void"), found)
        return self._or_unbound(found)

    def item(self, target: Operand, key: Operand) -> Operand:
        return self._or_unbound(self.call(harmless("PyDict_GetItem"), target, key))

    def _or_unbound(self, found: Op) -> Operand:
        return self.select(self.compare("eq", found, NULL), self.constant(UNBOUND), found)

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

    # Inputs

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
            return dataclasses.replace(kind, path=key)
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

    def write_loader(self) -> Function:
        """`load(frame, is_first)` gives 0, or the number of the input that is not as expected."""
        body, self.function = self.function, Function("load", "i64")
        given, self.block, self.failure = self.function.entry.param("i64"), Block(), Block()
        self.function.entry.edges, self.inputs = [Edge(self.block)], Inputs.STALE
        is_first = self.compare("ne", given, 0)
        sources = list(self.program.inputs.values())
        numbers = {source: number for number, source in enumerate(sources, 1)}
        for root in [None, *(each for each in sources if each.how == "result")]:
            section = [each for each in sources if _result_above(each) is root]
            found: dict[Input, Operand] = {}

            def load_all(root: Any = root, section: Any = section, found: Any = found) -> None:
                is_new = self.compare("ne", self.read(root.slot + 1), 0) if root else is_first
                for source in section:
                    self._load(source, numbers[source], found, is_new)
                if root:
                    self.write(root.slot + 1, 0)

            try:
                self.when(
                    self.compare("ne", self.read(root.slot, "object"), NULL) if root else TRUE,
                    load_all,
                )
            except DeadEnd:
                self.block = Block()
        self._keep_apart(sources, numbers)
        self.block.operand = Literal("i64", 0)
        self.block = self.failure
        self.block.operand = self.read(Slot.FAILED)
        loader, self.function, self.failure = self.function, body, None
        return loader

    def _load(
        self, source: Input, number: int, found: dict[Input, Operand], is_new: Operand
    ) -> None:
        if source.how == "result":
            found[source] = self.read(source.slot, "object")
            return
        target = found[source] = self._fetch(source, source.parent and found[source.parent])
        start, failure, self.failure = self.block, self.failure, Block()
        self.block = self.failure
        self.write(Slot.FAILED, number)
        self.write(Slot.CULPRIT, target)
        self.jump(failure)  # type: ignore[arg-type]
        self.block = start
        try:
            if source.same_as:
                self.guard(self.compare("eq", target, self.read(source.same_as.slot, "object")))
            is_owner = isinstance(source.type, Object) and source.type.path
            if is_owner and source.how != "constant":
                # A variable may still hold the earlier one.
                self.guard(
                    self.any_of(
                        is_new, self.compare("eq", target, self.read(source.slot, "object"))
                    )
                )
            is_given = source.how == "constant" and is_owner
            value = (
                Value(source.type, (target,)) if is_given else self._checked(source, target, None)
            )
            if source.how == "constant":
                self.write(source.slot, target)
            elif "object" in source.type.parts:
                self.call(support.HOLD, self.function.frame, self.slot(source.slot), target)
            self.store_value(value, FRAME, self.slot(source.slot), VALUE)
        finally:
            self.failure = failure

    def _keep_apart(self, sources: list[Input], numbers: dict[Input, int]) -> None:
        """Two paths that have come to one object would each keep a copy of its attribute."""
        pairs: dict[tuple[Any, Any], None] = {}
        for changed, other in itertools.product([e for e in sources if e.is_assigned], sources):
            if changed.type.python_class is dict and other.how == "item":
                pairs[changed, other.parent] = None
            elif other.how == changed.how == "attribute" and other.name == changed.name:
                pairs[changed.parent, other.parent] = None
        for one, other in pairs:
            if one is not other and one.type.python_class is other.type.python_class:
                first, second = (self.read(each.slot, "object") for each in (one, other))
                self.write(Slot.FAILED, numbers[one])
                self.write(Slot.CULPRIT, first)
                self.guard(
                    self.any_of(self.compare("ne", first, second), self.compare("eq", first, NULL))
                )


def _descends(path: Any, root: Hashable) -> bool:
    return path is not None and (path == root or (len(path) == 3 and _descends(path[0], root)))


def _result_above(source: Input) -> Input | None:
    return (
        _result_above(source.parent)
        if source.parent
        else source
        if source.how == "result"
        else None
    )
