"""Events as machine code sends and reads them: records with 8 bytes for each field."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array, read_only
from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import Schema
from ecs_game.core.schema.fields import (
    NO_VALUE,
    BoolField,
    FloatField,
    OptionalIntField,
    SymbolField,
)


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

    def unpack(self, memory: Any, offset: int = 0) -> Any:
        values = list(self.record.unpack_from(memory, offset))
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

    def pack_batch(self, batch: Batch[Any]) -> bytes:
        records = np.empty((len(batch), len(self.schema.fields)), np.int64)
        for index, field in enumerate(self.schema.fields):
            array = getattr(batch, field.name)
            if isinstance(field, SymbolField):
                array = list(map(self.vocabulary.code, array.tolist()))
            records[:, index] = array.view(np.int64) if isinstance(field, FloatField) else array
        return records.tobytes()

    def unpack_batch(self, records: Array) -> Batch[Any]:
        whole = records.T.copy()
        arrays = self.columns(whole, whole.view(np.float64))
        for index in self._symbols:
            if not isinstance(arrays[index], np.ndarray):
                one = self.schema.fields[index].to_array([arrays[index]])
                arrays[index] = one.repeat(len(records))
        named = zip(self.schema.names, map(read_only, arrays), strict=True)
        return Batch(self.schema, dict(named), len(records))


class Packed:
    """Some events that machine code has sent. They are unpacked only if Python reads them."""

    __slots__ = ("_batch", "count", "packer", "records")

    def __init__(self, packer: Packer, records: bytes, count: int) -> None:
        self.packer, self.records, self.count = packer, records, count
        self._batch: Batch[Any] | None = None

    def __iter__(self) -> Iterator[Any]:
        if self.count > _FEW:
            return iter(self.batch())
        packer = self.packer
        return (packer.unpack(self.records, n * packer.record.size) for n in range(self.count))

    def batch(self) -> Batch[Any]:
        if self._batch is None:
            shape = self.count, len(self.packer.schema.fields)
            self._batch = self.packer.unpack_batch(np.ndarray(shape, np.int64, self.records))
        return self._batch


_FEW = 8


def unpacked(chunks: Sequence[Any]) -> list[Any]:
    """The chunks as events and batches."""
    return [chunk.batch() if type(chunk) is Packed else chunk for chunk in chunks]


def packed(chunks: Sequence[Any], packer: Packer) -> Packed:
    """The chunks as one, in this packer's vocabulary."""
    pieces, count = [], 0
    for chunk in chunks:
        if type(chunk) is Packed and chunk.packer.vocabulary is packer.vocabulary:
            if len(chunks) == 1:
                return chunk
            pieces.append(chunk.records)
            count += chunk.count
        elif isinstance(chunk, Packed | Batch):
            pieces.append(packer.pack_batch(batch := unpacked([chunk])[0]))
            count += len(batch)
        else:
            pieces.append(packer.pack(chunk))
            count += 1
    return Packed(packer, b"".join(pieces), count)
