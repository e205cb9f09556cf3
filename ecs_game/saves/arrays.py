"""The bytes of a document's arrays, end to end in one member of the zip."""

import re
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.saves.errors import damaged

# Numbers and text only: nothing that holds pointers, or whose bytes differ between platforms.
_DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c8|c16|[SU][1-9][0-9]{0,7})")


def is_storable(dtype: str) -> bool:
    return bool(_DTYPE.fullmatch(dtype))


class ArrayWriter:
    def __init__(self) -> None:
        self.size = 0
        self._pieces: list[bytes] = []

    def put(self, array: Array, dtype: str) -> int:
        """Add an array's items, and return their offset."""
        self._pieces.append(array.astype(dtype, copy=False).tobytes())
        offset, self.size = self.size, self.size + len(self._pieces[-1])
        return offset

    def content(self) -> bytes:
        return b"".join(self._pieces)


class ArrayReader:
    def __init__(self, content: bytes | bytearray) -> None:
        self._content = content
        self._left = len(content)
        """Arrays do not overlap, so together they can never take more than is there."""

    def take(self, offset: Any, count: int, dtype: str) -> Array:
        if not is_storable(dtype):
            raise damaged("an array has an unknown dtype")
        size = count * np.dtype(dtype).itemsize
        self._left -= size
        if type(offset) is not int or not 0 <= offset <= len(self._content) - size:
            raise damaged("an array lies outside the data")
        if self._left < 0:
            raise damaged("arrays overlap")
        return np.frombuffer(self._content, dtype, count, offset).copy()
