"""The events of one class, as Python and machine code both keep them.

Those of a class with fields are records in one buffer. What Python sends one at a time stays loose
after them, as objects, until machine code or a batch needs it as records. Plain ones stay so.
"""

import copy
import functools
from typing import Any

import numpy as np

from ecs_game.core.buffers import LENGTH
from ecs_game.core.running.packing import Packer, Vocabulary
from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import require_class, schema_of
from ecs_game.core.storage.feeds import EXPIRED, Feed


class Channel(Feed):
    def __init__(self, kind: type, vocabulary: Vocabulary) -> None:
        require_class(kind)
        self.schema = schema = schema_of(kind)
        super().__init__(len(schema.fields) if schema else 0)
        self._vocabulary = vocabulary
        self.told = 0
        """How many the taps have seen, while there are any."""
        self.is_shared = False
        """Whether machine code sends or reads them."""

    @functools.cached_property
    def packer(self) -> Any:
        return self.schema and Packer(self.schema, self._vocabulary)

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

    def cut(self, total: int) -> None:
        """Forget all that came after there were so many."""
        kept = total - self.header[EXPIRED]
        self.header[LENGTH] = min(self.header[LENGTH], kept)
        del self.loose[kept - self.header[LENGTH] :]
        self.told = min(self.told, total)
