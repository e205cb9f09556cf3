"""The events of one class, as Python and machine code both keep them.

Those of a class with fields are records in one buffer. What Python sends one at a time stays loose
after them, as objects, until machine code or a batch needs it as records. Plain ones stay so.
"""

import copy
import ctypes
from typing import Any

import numpy as np

from ecs_game.core.buffers import DATA, LENGTH, Buffer
from ecs_game.core.running.packing import Packer, Vocabulary
from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import require_class, schema_of

OLD, EXPIRED = 3, 4
"""After the buffer's header: how many were here when this tick began, and how many have gone."""


class Channel:
    def __init__(self, kind: type, vocabulary: Vocabulary) -> None:
        require_class(kind)
        self.schema = schema = schema_of(kind)
        self.packer: Any = schema and Packer(schema, vocabulary)
        self.records = Buffer(len(schema.fields) if schema else 0, header_words=5)
        self.header = self.records.header
        self.loose: list[Any] = []
        self.cursors: dict[str, Any] = {}
        """For each reader, one word: how many it has seen, those that have expired included."""
        self.told = 0
        """The same for the taps, while there are any."""
        self.is_shared = False
        """Whether machine code sends or reads them."""

    @property
    def total(self) -> int:
        count: int = self.header[EXPIRED] + self.header[LENGTH] + len(self.loose)
        return count

    def cursor(self, reader: str) -> Any:
        if reader not in self.cursors:
            self.cursors[reader] = memoryview(bytearray(8)).cast("q")
        return self.cursors[reader]

    def first_unread(self, reader: str | None) -> int:
        """Where a system has to start, which then counts as having read all. None reads nothing."""
        if reader is None:
            return 0
        cursor, expired = self.cursors.get(reader) or self.cursor(reader), self.header[EXPIRED]
        start, cursor[0] = cursor[0] - expired, expired + self.header[LENGTH] + len(self.loose)
        return start if start > 0 else 0

    def objects(self, start: int) -> list[Any]:
        packed = self.header[LENGTH]
        found = self.loose[start - packed :] if start > packed else self.loose[:]
        if self.schema and not self.schema.frozen:
            found = list(map(copy.copy, found))
        return (
            self.packer.instances(self.records.rows()[start:]) + found if start < packed else found
        )

    def batch(self, start: int) -> Batch[Any]:
        self.pack()
        made: Batch[Any] = self.packer.batch(self.records.rows()[start:])
        return made

    def extend(self, batch: Batch[Any]) -> None:
        self.pack()
        self.packer.pack_batch(batch, self.records.spare_rows(len(batch)))
        self.header[LENGTH] += len(batch)

    def pack(self) -> None:
        if loose := self.loose:
            records = np.frombuffer(b"".join(map(self.packer.pack, loose)), np.int64)
            self.records.spare_rows(len(loose)).reshape(-1)[:] = records
            self.header[LENGTH], self.loose = self.header[LENGTH] + len(loose), []

    def expire(self) -> None:
        """Drop those that were here when this tick began. Machine code does the same."""
        header, size = self.header, 8 * self.records.width
        if packed := min(header[OLD], header[LENGTH]):
            header[LENGTH] -= packed
            ctypes.memmove(header[DATA], header[DATA] + packed * size, header[LENGTH] * size)
        del self.loose[: header[OLD] - packed]
        header[EXPIRED] += header[OLD]

    def cut(self, total: int) -> None:
        """Forget all that came after there were so many."""
        kept = total - self.header[EXPIRED]
        self.header[LENGTH] = min(self.header[LENGTH], kept)
        del self.loose[kept - self.header[LENGTH] :]
        self.told = min(self.told, total)
