"""Whom each fighter goes for. The searches take whole arrays, so this part is NumPy."""

import numpy as np

from ecs_game import NO_VALUE, Ints, World
from ecs_game.components import (
    Activity,
    Engage,
    FactionMember,
    Fighter,
    GoTo,
    Healer,
    Health,
    Neutral,
    Spared,
    Stunned,
    Velocity,
    Weapon,
)
from ecs_game.neighbours import nearest
from ecs_game.rules import living, values_or

_LANDMARKS = 256
"""About how many fighters serve as marks to march on, which keeps a distant search cheap."""
_SCRAMBLE = 2654435769
"""2**32 over the golden ratio. Every nth id would miss a side that was spawned by turns."""


def choose(world: World) -> bool:
    """Write each living fighter's `Activity.target`. False if there are none."""
    if not len(fighters := living(world, Fighter, Velocity, Activity)):
        return False
    fair_game = _unspared(world, fighters)
    found = nearest(world, fighters, fair_game, world.column(Fighter.sight), allied=False)
    if len(world.rows(Healer)):
        _prefer_patients(world, fighters, found)
    if len(lost := (found < 0).nonzero()[0]):
        found[lost] = nearest(world, fighters[lost], _landmarks(world, fair_game), allied=False)
    targets = world.entities(found)
    if len(lost):
        targets[lost[found[lost] < 0]] = NO_VALUE
    world.column(Activity.target)[fighters] = targets
    return True


def _unspared(world: World, rows: Ints) -> Ints:
    return rows[~world.mask(Spared)[rows]] if len(world.rows(Spared)) else rows


def _prefer_patients(world: World, fighters: Ints, found: Ints) -> None:
    """Give each healer the ally in sight with the smallest share of its health, if any is hurt."""
    healers = (world.mask(Healer) & (world.column(Healer.amount) > 0))[fighters].nonzero()[0]
    members = living(world, FactionMember)
    share = np.ones(len(world.mask()))
    share[members] = world.column(Health.current)[members] / world.column(Health.maximum)[members]
    hurt, sight = members[share[members] < 1], world.column(Fighter.sight)
    patients = nearest(world, fighters[healers], hurt, sight, allied=True, lowest=share)
    found[healers[patients >= 0]] = patients[patients >= 0]


def _landmarks(world: World, fighters: Ints) -> Ints:
    """Those to march on, for one with no enemy in sight. In a large battle, a steady sample."""
    if not (halvings := (len(fighters) // _LANDMARKS).bit_length()):
        return fighters
    # By id, so that a death does not change the sample and turn everybody round.
    marked = world.entities(fighters).astype(np.uint32) * _SCRAMBLE < 1 << 32 - halvings
    # With both ends of every side in it, nobody who has an enemy is left without one.
    factions = world.column(FactionMember.factions)
    side = factions.codes.take(fighters)
    # Sides are mostly spawned in runs, and only the ends of a run can be the ends of a side.
    lasts = np.append((side[:-1] != side[1:]).nonzero()[0], len(side) - 1)
    firsts = np.append(0, lasts[:-1] + 1)[::-1]
    oldest, youngest = np.zeros((2, len(factions.values)), np.int64)
    oldest[side[firsts]], youngest[side[lasts]] = firsts, lasts
    marked[oldest] = marked[youngest] = True
    landmarks: Ints = fighters[marked.nonzero()[0]]
    return landmarks


def props_of_the_idle(world: World) -> tuple[Ints, Ints]:
    """The ids of the fighters who are free to strike a prop in range, and of each one's prop."""
    rows = living(world, Fighter, Velocity, Activity)
    ready = world.column(Activity.ready_at)[rows] <= world.ticks
    acted = world.column(Activity.acted_at)[rows] == world.ticks
    idle = rows[ready & ~acted & world.mask(without=[Stunned, GoTo, Engage])[rows]]
    props = _unspared(world, living(world, Neutral))
    found = nearest(world, idle, props, values_or(world, Weapon.range))
    return world.entities(idle[found >= 0]), world.entities(found[found >= 0])
