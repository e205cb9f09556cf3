"""Looking into Python objects, with none of the user's code run, and taking their values."""

import functools
import sys
from collections.abc import Hashable
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import NULL, PYTHON, SIZES
from ecs_game.core.compiler.builder.general import General
from ecs_game.core.compiler.builder.guessing import Guess, Guesses
from ecs_game.core.compiler.builder.support import FIELDS, harmless, reading
from ecs_game.core.compiler.facts import Facts, Lessons
from ecs_game.core.compiler.ir import Literal, Op, Operand
from ecs_game.core.compiler.program import Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    OBJECT,
    Array,
    Const,
    Numpy,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    World,
)
from ecs_game.core.layers import Layer

_FOREIGN_ORDER = ord(">" if sys.byteorder == "little" else "<")


def memory_type(item: Numpy) -> str:
    if item.dtype.kind == "f":
        return "double" if item.dtype.itemsize == 8 else "float"
    return f"i{8 * item.dtype.itemsize}"


class Unboxing(General):
    def __init__(self, facts: Facts, lessons: Lessons, guesses: Guesses) -> None:
        super().__init__(facts, lessons)
        self.guesses = guesses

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
        if isinstance(kind, Array):
            is_it = self.any_of(is_it, self.is_a(target, Layer))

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

    # Looking things up. What is not there is UNBOUND.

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
