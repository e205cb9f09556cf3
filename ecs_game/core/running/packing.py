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
        self._codes: dict[tuple[type, object], int] = {}
        self.code(None)
        self.code("")

    def code(self, value: object) -> int:
        code = self._codes.get(key := (type(value), value))
        if code is None:
            self.values.append(value)
            code = self._codes[key] = len(self.values) - 1
        return code


class Packer:
    """Converts between the records of one class and its instances or batches."""

    def __init__(self, schema: Schema, vocabulary: Vocabulary) -> None:
        self.schema, self.vocabulary = schema, vocabulary
        letters = "".join("d" if isinstance(f, FloatField) else "q" for f in schema.fields)
        self.record = struct.Struct(letters)

    def pack(self, instance: object) -> bytes:
        parts = []
        for field in self.schema.fields:
            value = getattr(instance, field.name)
            if isinstance(field, SymbolField):
                value = self.vocabulary.code(value)
            parts.append(NO_VALUE if value is None else value)
        return self.record.pack(*parts)

    def unpack(self, memory: Any, offset: int = 0) -> Any:
        values = []
        parts = self.record.unpack_from(memory, offset)
        for field, part in zip(self.schema.fields, parts, strict=True):
            if isinstance(field, SymbolField):
                part = self.vocabulary.values[part]
            elif isinstance(field, BoolField):
                part = bool(part)
            elif isinstance(field, OptionalIntField) and part == NO_VALUE:
                part = None
            values.append(part)
        return self.schema.build(values)

    def pack_batch(self, batch: Batch[Any]) -> bytes:
        records = np.empty((len(batch), len(self.schema.fields)), np.int64)
        for index, field in enumerate(self.schema.fields):
            array = getattr(batch, field.name)
            if isinstance(field, SymbolField):
                array = list(map(self.vocabulary.code, array.tolist()))
            records[:, index] = array.view(np.int64) if isinstance(field, FloatField) else array
        return records.tobytes()

    def unpack_batch(self, records: Array, alike: bool = False) -> Batch[Any]:
        """A batch that shares these records. With `alike`, one symbol may stand for all."""
        arrays, words = {}, self.vocabulary.values
        for index, field in enumerate(self.schema.fields):
            array = records[:, index]
            if isinstance(field, FloatField):
                array = array.view(np.float64)
            elif isinstance(field, BoolField):
                array = array != 0
            elif isinstance(field, SymbolField):
                if not np.count_nonzero(array != array[0]):
                    one = field.to_array([words[array[0]]])
                    array = one.reshape(()) if alike else one.repeat(len(array))
                else:
                    array = field.to_array([words[code] for code in array.tolist()])
            arrays[field.name] = array
        return Batch(self.schema, arrays, len(records))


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
            arrays = vars(self._batch)
            arrays.update({name: read_only(array.copy()) for name, array in arrays.items()})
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
