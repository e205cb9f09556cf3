"""The memory behind columns. Pages that a rare component never writes are never committed."""

import mmap
import weakref
from collections.abc import Iterable

import numpy as np
from numpy.typing import DTypeLike

from ecs_game.core.arrays import Array, Ints

MANY_ROWS = 1 << 15
_FEW_LOANS = 256


def zeros(rows: int, dtype: DTypeLike) -> Array:
    if rows < MANY_ROWS:
        return np.zeros(rows, dtype)
    # np.zeros may be given used memory, which it clears, or huge pages.
    pages = mmap.mmap(-1, rows * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype)


def resized(arrays: Iterable[Array], size: int, capacity: int) -> list[Array]:
    """For each, a new array that starts with its first `size` items."""
    made = []
    for array in arrays:
        if capacity >= MANY_ROWS and (used := _few_in_use(array[:size])) is not None:
            new = zeros(capacity, array.dtype)
            new[used] = array[used]
        else:
            new = np.zeros(capacity, array.dtype)
            new[:size] = array[:size]
        made.append(new)
    return made


def close_up(array: Array, size: int, kept: Ints) -> Array:
    """Move the `kept` items of the first `size` to the front, in place."""
    if size >= MANY_ROWS and len(kept) and (used := _few_in_use(array[:size])) is not None:
        values, places = array[used], kept.searchsorted(used)
        stays = kept.take(places, mode="clip") == used
        array[used] = 0
        array[places[stays]] = values[stays]
    else:
        array[: len(kept)] = array.take(kept, mode="clip")
        array[len(kept) : size] = 0
    return array


def wipe(array: Array) -> None:
    if len(array) >= MANY_ROWS and (used := _few_in_use(array)) is not None:
        array[used] = 0
    else:
        array.view(np.uint8).fill(0)


def _few_in_use(array: Array) -> Ints | None:
    # By bits, since -0.0 counts as zero.
    bits = array.view(f"u{array.itemsize}") != 0
    return bits.nonzero()[0] if np.count_nonzero(bits) <= len(array) // 8 else None


class Loans:
    """The columns that were handed out, so that a write to one that has moved cannot vanish."""

    def __init__(self) -> None:
        self._lent: list[weakref.ref[Array]] = []
        self._tidy_at = _FEW_LOANS

    def note(self, column: Array) -> None:
        self._lent.append(weakref.ref(column))
        if len(self._lent) > self._tidy_at:
            self._lent = [each for each in self._lent if each() is not None]
            self._tidy_at = 2 * len(self._lent) + _FEW_LOANS

    def lock(self) -> None:
        for each in self._lent:
            if (column := each()) is not None:
                column.flags.writeable = False
        self._lent.clear()
