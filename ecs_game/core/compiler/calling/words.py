"""Values as machine code holds them, in 8-byte words, and as Python objects."""

import ctypes
import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.buffers import address_of, memory_at
from ecs_game.core.compiler import types
from ecs_game.core.compiler.program import DATA, ENTRY, HASH, LENGTH, Binding
from ecs_game.core.compiler.types import (
    ADDRESS,
    FLOAT,
    INT,
    NONE,
    Const,
    Local,
    Struct,
    Type,
    Union,
)
from ecs_game.core.layers import Layer


class Words:
    """Some memory, as whole numbers and as floats."""

    def __init__(self, memory: Any) -> None:
        raw = memoryview(memory).cast("B")
        self.ints: Any = raw.cast("q")
        self.reals: Any = raw.cast("d")

    @staticmethod
    def at(address: int, count: int) -> "Words":
        return Words(memory_at(address, count))


def object_at(address: int) -> Any:
    return ctypes.cast(address, ctypes.py_object).value


class _Part:
    """A row or a slice of an array, which it keeps alive."""

    def __init__(self, whole: Any, interface: dict[str, Any]) -> None:
        self.whole, self.__array_interface__ = whole, interface


class Reader:
    """Makes objects. Lists and the like that machine code has once, Python gets once."""

    def __init__(self, binding: Any, closure: Callable[[Any], Any] | None = None) -> None:
        self._binding, self._closure = binding, closure
        self._made: dict[int, Any] = {}

    def each(self, kinds: Any, words: Words, index: int) -> list[Any]:
        found = []
        for kind in kinds:
            found.append(self.read(kind, words, index))
            index += len(kind.parts)
        return found

    def read(self, kind: Any, words: Words, index: int) -> Any:
        sort, binding = type(kind), self._binding
        if sort is Const:
            return binding if kind.value is Binding else kind.value
        if sort is types.Scalar or sort is types.Numpy:
            number = (words.reals if kind.parts == FLOAT.parts else words.ints)[index]
            is_unsigned = sort is types.Numpy and kind.dtype.kind == "u"
            return (kind.python_class or int)(number % 2**64 if is_unsigned else number)
        if sort is Struct:
            return (
                kind.original
                if kind.original is not None and not kind.parts
                else _built(kind.python_class, self.each(kind.items, words, index))
            )
        if sort is types.World:
            return binding.world
        if sort is types.Closure:
            return self._closure and self._closure(kind)
        word = words.ints[index]
        if sort is Union:
            return self.read(
                kind.members[word],
                words,
                index + 1 + sum(len(each.parts) for each in kind.members[:word]),
            )
        if sort is types.Symbol:
            return binding.vocabulary.values[word]
        if sort is types.View:
            return binding.view_at(word, kind.python_class)
        if sort is Local:
            return self._made[word] if word in self._made else self._local(kind, word)
        if sort is types.Object or kind.is_whole:
            return object_at(word)
        data, is_writable, *sizes = words.ints[index + 1 : index + len(kind.parts)]
        shape, strides = tuple(sizes[: kind.dimensions]), tuple(sizes[kind.dimensions :])
        interface = {"data": (data, not is_writable), "shape": shape, "strides": strides}
        whole = object_at(word)
        part = np.asarray(_Part(whole, interface | {"typestr": kind.item.dtype.str, "version": 3}))
        return part.view(Layer) if type(whole) is Layer else part

    def _items(self, kind: Any, words: Words, count: int, first: int = 0, width: int = 0) -> Any:
        """A list's items, or one part of each. Numbers and tuples are read a column at a time."""
        width = width or len(kind.parts)
        if kind in (INT, FLOAT):
            return (words.ints if kind == INT else words.reals)[first::width].tolist()
        if isinstance(kind, Const):
            return [self.read(kind, words, 0)] * count
        if isinstance(kind, Struct) and issubclass(kind.python_class, tuple):
            columns = []
            for each in kind.items:
                columns.append(self._items(each, words, count, first, width))
                first += len(each.parts)
            rows = zip(*columns, strict=True) if columns else [()] * count
            return list(map(functools.partial(tuple.__new__, kind.python_class), rows))
        return [self.read(kind, words, first + n * width) for n in range(count)]

    def _local(self, kind: Local, address: int) -> Any:
        def held(name: str) -> Type:
            return self._binding.program.facts.held(kind.site, name) or NONE

        made = self._made[address] = kind.python_class.__new__(kind.python_class)
        if kind.python_class not in (list, dict, set):
            kinds = [held(each.name) for each in dataclasses.fields(made)]
            words = Words.at(address, sum(len(each.parts) for each in kinds))
            return _filled(made, self.each(kinds, words, 0))
        header, key, item = Words.at(address, 2).ints, held("key"), held("item")
        width = len(item.parts) + (0 if kind.python_class is list else ENTRY + len(key.parts))
        words = Words.at(header[DATA], header[LENGTH] * width)
        if kind.python_class is list:
            made += self._items(item, words, header[LENGTH])
            return made
        for start in range(0, len(words.ints), width):
            if words.ints[start + HASH] >= 0:
                pair = self.each([key, item], words, start + ENTRY)
                made.add(pair[0]) if kind.python_class is set else made.__setitem__(*pair)
        return made


def _built(kind: Any, items: list[Any]) -> Any:
    if issubclass(kind, tuple):
        return tuple.__new__(kind, items)
    if issubclass(kind, types.Virtual):
        return kind.make(*items)
    if kind in (range, slice):
        return kind(*items)
    return items if kind is list else _filled(object.__new__(kind), items)


def _filled(instance: Any, values: list[Any]) -> Any:
    for field, value in zip(dataclasses.fields(instance), values, strict=True):
        object.__setattr__(instance, field.name, value)
    return instance


class Writer:
    """Writes what a question or a table gives."""

    def __init__(self, vocabulary: Any) -> None:
        self._vocabulary = vocabulary
        self.lent: list[Any] = []
        """The arrays whose addresses it has written."""

    def write(self, kind: Any, value: Any, words: Words, index: int) -> None:
        if kind.parts == ADDRESS.parts and not isinstance(kind, Struct):
            self.lent.append(array := self._array_of(*value) if isinstance(value, tuple) else value)
            words.ints[index] = address_of(array)
        elif isinstance(kind, types.Symbol):
            words.ints[index] = self._vocabulary.code(value)
        elif isinstance(kind, Struct):
            for inner, item in zip(kind.items, value, strict=True):
                self.write(inner, item, words, index)
                index += len(inner.parts)
        elif isinstance(kind, Union):
            tag = next(n for n, each in enumerate(kind.members) if _is_a(value, each))
            words.ints[index] = tag
            self.write(
                kind.members[tag],
                value,
                words,
                index + 1 + sum(len(each.parts) for each in kind.members[:tag]),
            )
        elif kind.parts == FLOAT.parts:
            words.reals[index] = value
        elif kind.parts:
            words.ints[index] = bool(value) if kind.python_class is bool else value

    def _array_of(self, kind: Type, items: tuple[Any, ...]) -> Any:
        array = np.zeros(max(len(items) * len(kind.parts), 1), np.int64)
        words = Words(array)
        for index, item in enumerate(items):
            self.write(kind, item, words, index * len(kind.parts))
        return array


def _is_a(value: Any, kind: Any) -> bool:
    if isinstance(kind, Const):
        return Const(value) == kind
    return type(value) is kind.python_class and (
        not isinstance(kind, Struct) or len(value) == len(kind.items)
    )
