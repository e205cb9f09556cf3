"""Whom each fighter goes for. Each search gives a row for each fighter, or -1."""

from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints, World, compiled
from ecs_game.components import Dead, FactionMember, Fighter, Health, Neutral, Position, Weapon
from ecs_game.neighbours import nearest
from ecs_game.rules import values_or

_LANDMARKS = 256
"""About how many fighters serve as marks to march on, which keeps a distant search cheap."""
_SCRAMBLE = 2654435769
"""2**32 over the golden ratio. Every nth id would miss a side that was spawned by turns."""


def living(world: World, *kinds: type) -> Ints:
    """The rows with these components that are placed and have health left."""
    return _with_health(
        world.mask(*kinds, Health, Position, without=[Dead]), world.column(Health.current)
    )


@compiled
def _with_health(mask: Bools, health: Floats) -> Ints:
    rows, count = np.empty(len(mask), np.int64), np.uint64(0)
    for row in range(len(mask)):
        rows[count] = row
        count += np.uint64(mask[row] & (health[row] > 0))
    return rows[:count]


def enemies_in_sight(world: World, fighters: Ints) -> Ints:
    return nearest(world, fighters, fighters, world.column(Fighter.sight), allied=False)


def enemies_to_march_on(world: World, lost: Ints, fighters: Ints) -> Ints:
    """The nearest enemy at any distance. In a large battle, the nearest of a steady sample."""
    sides = world.column(FactionMember.factions)
    marks = _landmarks(fighters, world.entities(fighters), sides.codes, len(sides.values))
    return nearest(world, lost, marks, allied=False)


@compiled
def _landmarks(fighters: Ints, ids: Ints, side: Any, side_count: int) -> Ints:
    share = 1 << 32
    while len(fighters) * share >= _LANDMARKS << 32:
        share //= 2
    # By id, so that a death does not change the sample and turn everybody round.
    marked = (ids * _SCRAMBLE & 0xFFFFFFFF) < share
    # With both ends of every side in it, nobody who has an enemy is left without one.
    youngest = np.full(side_count, -1)
    for index, row in enumerate(fighters.view(np.uint64)):
        marked[index] |= youngest[side[row]] < 0
        youngest[side[row]] = index
    for index in youngest:
        marked[max(index, 0)] = True
    return fighters[marked]


def patients(world: World, healers: Ints) -> Ints:
    """The ally in sight with the smallest share of its health."""
    allies = living(world, FactionMember)
    share = np.ones(len(world.mask()))
    share[allies] = world.column(Health.current)[allies] / world.column(Health.maximum)[allies]
    hurt, sight = allies[share[allies] < 1], world.column(Fighter.sight)
    return nearest(world, healers, hurt, sight, allied=True, lowest=share)


def props_in_range(world: World, fighters: Ints) -> Ints:
    return nearest(world, fighters, living(world, Neutral), values_or(world, Weapon.range))
