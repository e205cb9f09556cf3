"""Sets of rows at a bit each, so that a guard's logic settles many entities with one operation."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Ints, compiled

Bits: TypeAlias = NDArray[np.uint8]

_FEW_BYTES = 512
"""NumPy is quick enough for this many, so a small world need not wait for Numba."""
_PADDING = np.zeros(8, np.uint8)
_TWOS, _FOURS, _EIGHTS, _ONES = (np.uint64(2**64 // each) for each in (3, 5, 17, 255))

# A de Bruijn sequence: multiplied by any power of two, its top six bits are different.
_SEQUENCE = np.uint64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(_SEQUENCE << np.arange(64, dtype=np.uint64) >> np.uint64(58))


def packed(mask: Bools) -> Bits:
    """The set of the rows where a mask is True."""
    return np.packbits(mask, bitorder="little")


def bits_of(rows: Ints, like: Bits) -> Bits:
    """The set of these rows, as long as another set."""
    mask = np.zeros(8 * len(like), bool)
    mask[rows] = True
    return packed(mask)


def rows_in(bits: Bits) -> Ints:
    """The rows of a set, in order."""
    if len(bits) <= _FEW_BYTES:
        rows: Ints = np.unpackbits(bits, bitorder="little").view(bool).nonzero()[0]
        return rows
    return _set_bits(np.concatenate([bits, _PADDING[: -len(bits) % 8]]).view("<u8"))


@compiled
def _set_bits(words: NDArray[np.uint64]) -> Ints:
    count = np.int64(0)
    for word in words:
        # The bits are summed in twos, fours and eights; NumPy's own count is several times slower.
        word -= word >> np.uint64(1) & _TWOS
        word = (word & _FOURS) + (word >> np.uint64(2) & _FOURS)
        count += np.int64((word + (word >> np.uint64(4)) & _EIGHTS) * _ONES >> np.uint64(56))
    rows, end, one = np.empty(count, np.int64), np.uint64(0), np.uint64(1)
    for index, word in enumerate(words):
        while word:
            rest = word & word - one
            rows[end] = 64 * index + _PLACES[(word ^ rest) * _SEQUENCE >> np.uint64(58)]
            word, end = rest, end + one
    return rows
