"""Who is allied with whom, for whole arrays of rows. Allies share at least one faction."""

import functools
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Ints, World
from ecs_game.components import FactionMember


@dataclass(frozen=True, eq=False)
class Sides:
    """A side is one set of factions. Its number is its code in `FactionMember.factions`."""

    united: Bools
    """Whether two entities of the side are allies, which they are unless it has no faction."""
    bits: NDArray[np.uint64]
    """A row for each side, with a bit for each faction that is on more than one side."""

    def allied(self, one: Any, other: NDArray[np.integer]) -> Bools:
        allied: Bools = (one == other) & self.united[one]
        for word in self.bits.T if self.bits.size else ():
            allied |= (word[one] & word[other]) != 0
        return allied


def allied(world: World, rows: Ints, other_rows: Ints) -> Bools:
    """For each pair of rows, whether they share a faction. Row -1 gives no useful answer."""
    side, sides = sides_of(world)
    if not len(side):
        return np.zeros(len(rows), bool)
    return sides.allied(side[rows], side[other_rows])


def sides_of(world: World) -> tuple[NDArray[np.int32], Sides]:
    """Each row's side, and how the sides stand to each other."""
    column = world.column(FactionMember.factions)
    return column.codes, _relate(column.values)


@functools.lru_cache(maxsize=16)
def _relate(sides: tuple[tuple[str, ...] | None, ...]) -> Sides:
    # Factions on one side alone need no bit, so 100,000 one-man factions cost nothing.
    counts = Counter(name for names in sides for name in names or ())
    shared = (name for name, count in counts.items() if count > 1)
    bit_of = {name: bit for bit, name in enumerate(shared)}
    bits = np.zeros((len(sides), -(-len(bit_of) // 64)), np.uint64)
    for side, names in enumerate(sides):
        for name in names or ():
            if name in bit_of:
                word, bit = divmod(bit_of[name], 64)
                bits[side, word] |= np.uint64(1 << bit)
    return Sides(np.array([bool(names) for names in sides]), bits)
