"""Growing arrays of 8-byte words, which Python and machine code can both add to."""

import ctypes
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints

DATA, LENGTH, ROOM = range(3)
"""A buffer's header. Its length counts rows, and its room bytes."""

_Address, _Size = ctypes.c_void_p, ctypes.c_ssize_t
_WRITABLE = 0x200


def _api(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


free = _api("PyMem_RawFree", None, _Address)
_resize = _api("PyMem_RawRealloc", _Address, _Address, _Size)
_view_of = _api("PyMemoryView_FromMemory", ctypes.py_object, _Address, _Size, ctypes.c_int)


def memory_at(address: int, words: int) -> memoryview:
    """Good only for as long as that memory stays where it is."""
    return _view_of(address, 8 * words, _WRITABLE) if words else memoryview(bytearray())


def address_of(memory: Any) -> int:
    """Of an array or a memoryview that can be written to, or 0 if it is empty."""
    return ctypes.addressof(ctypes.c_char.from_buffer(memory)) if memory.nbytes else 0


def addresses_of(arrays: Iterable[Any]) -> Iterator[int]:
    """The same for several, none of which is empty."""
    return map(ctypes.addressof, map(ctypes.c_char.from_buffer, arrays))


class Buffer:
    """Rows of some words each."""

    def __init__(self, width: int, header_words: int = 3) -> None:
        self.width = width
        self.header: Any = memoryview(bytearray(8 * header_words)).cast("q")
        self.address = address_of(self.header)
        self._all: Ints = np.zeros((0, width), np.int64)
        self._words: Any = ()
        self._seen = 0, 0
        weakref.finalize(self, _free_data, self.header).atexit = False

    def rows(self) -> Ints:
        """The rows themselves, which are good only until the buffer next grows."""
        return self._room()[: self.header[LENGTH]]

    def spare_rows(self, count: int) -> Ints:
        """Room for so many after the last. The caller fills them, and adds to the length."""
        header = self.header
        if (needed := 8 * self.width * (header[LENGTH] + count)) > header[ROOM]:
            room = max(needed, 2 * header[ROOM], 128)
            if not (data := _resize(header[DATA], room)):
                raise MemoryError
            header[DATA], header[ROOM] = data, room
        return self._room(count)[header[LENGTH] : header[LENGTH] + count]

    def extend(self, words: Any) -> None:
        """Add an array of rows, or of words if each row is one."""
        self.spare_rows(len(words))[:] = words.reshape(len(words), self.width)
        self.header[LENGTH] += len(words)

    # Machine code has forms of these

    def append(self, word: int) -> None:
        """For rows of one word."""
        self.new_row(1)[0] = word

    def new_row(self, width: int) -> Any:
        """The words of one more, for the caller to fill."""
        header = self.header
        end = width * (header[LENGTH] + 1)
        if end > len(self._words) or header[DATA] != self._seen[0]:
            self.spare_rows(1)
        header[LENGTH] += 1
        return self._words[end - width : end]

    def move_to_front(self, first: int, words: int) -> None:
        ctypes.memmove(self.header[DATA], self.header[DATA] + 8 * first, 8 * words)

    def _room(self, more: int = 0) -> Ints:
        header = self.header
        if not self.width:
            return np.zeros((header[LENGTH] + more, 0), np.int64)
        if self._seen != (now := (header[DATA], header[ROOM])):
            rows = header[ROOM] // (8 * self.width)
            self._words = memory_at(header[DATA], rows * self.width).cast("q")
            self._all = np.frombuffer(self._words, np.int64).reshape(rows, self.width)
            self._seen = now
        return self._all


def _free_data(header: Any) -> None:
    free(header[DATA])
