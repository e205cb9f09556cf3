"""Sets of rows at a bit each, so that a guard's logic settles 64 entities with one operation."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Ints, compiled

Bits: TypeAlias = NDArray[np.uint64]

_FEW_WORDS = 64
"""NumPy is quick enough for this many, so a small world need not wait for Numba."""

# A de Bruijn sequence: multiplied by any power of two, its top six bits are different.
_SEQUENCE = np.uint64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(_SEQUENCE << np.arange(64, dtype=np.uint64) >> np.uint64(58))


def packed(mask: Bools) -> Bits:
    """The set of the rows where a mask is True."""
    octets = np.packbits(mask, bitorder="little")
    words = np.zeros((len(mask) + 63) // 64, "<u8")
    words.view(np.uint8)[: len(octets)] = octets
    return words


def bits_of(rows: Ints, like: Bits) -> Bits:
    """The set of these rows, as long as another set."""
    mask = np.zeros(64 * len(like), bool)
    mask[rows] = True
    return packed(mask)


def rows_in(bits: Bits) -> Ints:
    """The rows of a set, in order."""
    if len(bits) > _FEW_WORDS:
        return _set_bits(bits, int(np.add.reduce(np.bitwise_count(bits), dtype=np.uint32)))
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool).nonzero()[0]


@compiled
def _set_bits(bits: Bits, count: int) -> Ints:
    rows, end, one = np.empty(count, np.int64), np.uint64(0), np.uint64(1)
    for index, word in enumerate(bits):
        while word:
            rest = word & word - one
            rows[end] = 64 * index + _PLACES[(word ^ rest) * _SEQUENCE >> np.uint64(58)]
            word, end = rest, end + one
    return rows
