"""Who is allied with whom. Allies share at least one faction."""

import functools
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Ints, World
from ecs_game.battle.sides import Sides
from ecs_game.components import FactionMember


def allies(world: World, one: int, other: int) -> bool:
    """Whether two entities share a faction. A friend's friend is not an ally."""
    if world.has(one, FactionMember) and world.has(other, FactionMember):
        for name in world.get(one, FactionMember).factions:
            if name in world.get(other, FactionMember).factions:
                return True
    return False


def allied(world: World, rows: Ints, other_rows: Ints) -> Bools:
    """For each pair of rows, whether they share a faction. Row -1 gives no useful answer."""
    side, sides = sides_of(world)
    if not len(side):
        return np.zeros(len(rows), bool)
    return sides.allied(side[rows], side[other_rows])


def sides_of(world: World) -> tuple[NDArray[np.int32], Sides]:
    """Each row's side, which is the code of its set of factions, and how the sides stand."""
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
