"""Sets of rows at a bit each, so that a guard's logic settles many entities with one operation."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Ints, World, compiled
from ecs_game.core.arrays import Array

Bits: TypeAlias = Any
"""An int in a small world, where `&`, `|` and `^` are far quicker than NumPy's. Else bytes."""

_FEW_ROWS = 8192
_PADDING = np.zeros(8, np.uint8)
_TWOS, _FOURS, _EIGHTS, _ONES = (np.uint64(2**64 // each) for each in (3, 5, 17, 255))

# A de Bruijn sequence: multiplied by any power of two, its top six bits are different.
_SEQUENCE = np.uint64(0x03F79D71B4CB0A89)
_PLACES = np.argsort(_SEQUENCE << np.arange(64, dtype=np.uint64) >> np.uint64(58))


def packed(mask: Bools) -> Bits:
    """The set of the rows where a mask is True."""
    bits = np.packbits(mask, None, "little")
    return int.from_bytes(bits.tobytes(), "little") if len(mask) <= _FEW_ROWS else bits


def packed_by_code(codes: Array, every: Array) -> list[Bits]:
    """For each of `every`, the set of the rows that have that code."""
    if len(codes) > _FEW_ROWS:
        return [packed(codes == code) for code in every]
    data = np.packbits(codes == every[:, None], 1, "little").tobytes()
    size = len(data) // len(every)
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def bits_of(rows: Ints, world: World) -> Bits:
    mask = np.zeros(len(world.mask()), bool)
    mask[rows] = True
    return packed(mask)


def any_in(bits: Bits) -> bool:
    return bool(bits if type(bits) is int else np.count_nonzero(bits))


def rows_in(bits: Bits) -> Ints:
    """The rows of a set, in order."""
    if type(bits) is not int:
        with np.errstate(over="ignore"):  # Its products are meant to wrap.
            return _set_bits(np.concatenate([bits, _PADDING[: -len(bits) % 8]]).view("<u8"))
    return numbered_rows([bits])[1]


def rows_in_each(sets: list[Bits]) -> list[Ints]:
    if not sets or type(sets[0]) is not int:
        return list(map(rows_in, sets))
    places, shift = _places(sets)
    rows, parts, end = places & (1 << shift) - 1, [], 0
    for bits in sets:
        parts.append(rows[end : (end := end + bits.bit_count())])
    return parts


def numbered_rows(sets: list[Bits]) -> tuple[Ints, Ints]:
    """The rows of all the sets in turn, and before that, which set each is from."""
    if type(sets[-1]) is not int:
        parts = list(map(rows_in, sets))
        return np.arange(len(sets)).repeat(list(map(len, parts))), np.concatenate(parts)
    places, shift = _places(sets)
    return places >> shift, places & (1 << shift) - 1


def _places(sets: list[int]) -> tuple[Ints, int]:
    """Where the bits are, with the sets laid end to end at `1 << shift` bits each."""
    shift = max(3, (max(sets).bit_length() - 1).bit_length())
    size = 1 << shift - 3
    data = np.frombuffer(b"".join([bits.to_bytes(size, "little") for bits in sets]), np.uint8)
    return np.unpackbits(data, None, None, "little").view(bool).nonzero()[0], shift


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
