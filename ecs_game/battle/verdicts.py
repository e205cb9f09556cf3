"""Refusals as numbers, for a rule that judges whole arrays of actions."""

from enum import IntEnum

import numpy as np

from ecs_game import Bools, Ints, World, batch
from ecs_game.components import Action, Reason, Refused


class Verdict(IntEnum):
    """A `Reason`, or none, as a number that a compiled loop can store."""

    STANDS = 0
    MISSING = 1
    NEUTRAL = 2
    SOURCE_DEAD = 3
    SELF_TARGET = 4
    ALLY = 5
    OUT_OF_RANGE = 6
    TARGET_DEAD = 7
    NOT_ALLY = 8

    @property
    def reason(self) -> Reason | None:
        return Reason[self.name] if self else None


_REASONS = np.array([verdict.reason for verdict in Verdict], object)


def report_refusals(
    world: World, kind: Action, sources: Ints, targets: Ints, verdicts: Ints
) -> Bools | slice:
    """Send `Refused` for each action with a reason, and return the index of those that stand."""
    if not np.count_nonzero(verdicts):
        return slice(None)
    refused: Bools = verdicts != 0
    sources, targets, reasons = sources[refused], targets[refused], _REASONS[verdicts[refused]]
    world.send(batch(Refused, kind=kind, source=sources, target=targets, reason=reasons))
    return ~refused
