"""Events and components as records with 8 bytes for each field."""

import functools
import struct
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, read_only
from ecs_game.core.schema.batch import Batch, joined
from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import (
    NO_VALUE,
    BoolField,
    FloatField,
    OptionalIntField,
    SymbolField,
)

_FEW = 8
"""Up to this many records are unpacked sooner one by one than by NumPy."""


class Vocabulary:
    """One number for each symbol, whatever field it is in. None is 0, and "" is 1."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._codes: dict[tuple[type, object, str], int] = {}
        self.codes_of_texts: dict[str, int] = {}
        self.codes_by_address: dict[int, int] = {}
        """Machine code looks in these two, whose keys need no Python code to be hashed."""
        self.code(None)
        self.code("")

    def code(self, value: object) -> int:
        if type(value) is str and (code := self.codes_of_texts.get(value)) is not None:
            return code
        if (code := self._codes.get(key := self.key_of(value))) is None:
            self.values.append(value)
            code = self._codes[key] = self.codes_by_address[id(value)] = len(self.values) - 1
            if type(value) is str:
                self.codes_of_texts[value] = code
        return code

    @staticmethod
    def key_of(value: object) -> tuple[type, object, str]:
        # (1, 1) equals (1.0, 1.0), and must not stand for it.
        return type(value), value, repr(value) if isinstance(value, tuple | frozenset) else ""


class Packer:
    """Converts between the records of one class and its instances or batches."""

    def __init__(self, schema: Schema, vocabulary: Vocabulary) -> None:
        self.schema, self.vocabulary = schema, vocabulary
        letters = "".join("d" if isinstance(f, FloatField) else "q" for f in schema.fields)
        self.record = struct.Struct(letters)
        self._symbols, self._flags, self._optional = (
            [index for index, field in enumerate(schema.fields) if isinstance(field, sort)]
            for sort in (SymbolField, BoolField, OptionalIntField)
        )
        self._is_real = [letter == "d" for letter in letters]

    def pack(self, instance: object) -> bytes:
        parts = [getattr(instance, name) for name in self.schema.names]
        for index in self._symbols:
            parts[index] = self.vocabulary.code(parts[index])
        for index in self._optional:
            if parts[index] is None:
                parts[index] = NO_VALUE
        return self.record.pack(*parts)

    def instances(self, records: Array) -> list[Any]:
        if len(records) > _FEW or not self.record.size:
            return list(self.batch(records))
        return list(map(self._instance, map(list, self.record.iter_unpack(records.tobytes()))))

    def _instance(self, values: list[Any]) -> Any:
        for index in self._symbols:
            values[index] = self.vocabulary.values[values[index]]
        for index in self._flags:
            values[index] = bool(values[index])
        for index in self._optional:
            if values[index] == NO_VALUE:
                values[index] = None
        return self.schema.build(values)

    def columns(self, whole: Array, real: Array, start: int = 0) -> list[Any]:
        """An array for each field, or one symbol for all, from the transposed records."""
        found = [(real if each else whole)[n] for n, each in enumerate(self._is_real, start)]
        for index in self._flags:
            found[index] = found[index] != 0
        for index in self._symbols:
            codes, words = found[index], self.vocabulary.values
            if np.count_nonzero(codes != codes[0]):
                found[index] = self.schema.fields[index].to_array(
                    [words[c] for c in codes.tolist()]
                )
            else:
                found[index] = words[codes[0]]
        return found

    def pack_batch(self, batch: Batch[Any], records: Array) -> None:
        for index, field in enumerate(self.schema.fields):
            array = vars(batch)[field.name]
            if isinstance(field, SymbolField):
                values = array.ravel().tolist()
                distinct = dict(zip(map(id, values), values, strict=True))
                codes = {key: self.vocabulary.code(each) for key, each in distinct.items()}
                array = np.fromiter(map(codes.__getitem__, map(id, values)), np.int64)
            records[:, index] = array.view(np.int64) if isinstance(field, FloatField) else array

    def batch(self, records: Array) -> Batch[Any]:
        if not len(records):
            return self._nothing
        whole = records.T.copy()
        arrays = self.columns(whole, whole.view(np.float64))
        for index in self._symbols:
            if not isinstance(arrays[index], np.ndarray):
                one = self.schema.fields[index].to_array([arrays[index]])
                arrays[index] = one.repeat(len(records))
        named = zip(self.schema.names, map(read_only, arrays), strict=True)
        return Batch(self.schema, dict(named), len(records))

    @functools.cached_property
    def _nothing(self) -> Batch[Any]:
        return joined(self.schema, [])
