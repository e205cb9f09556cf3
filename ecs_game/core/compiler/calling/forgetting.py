"""Telling grids and networks of despawns from inside a tick that is running in machine code.

Python still tells them all when it catches up, and then finds nothing left to do.
"""

from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.program import MOST_FORGOTTEN
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.running.holders import HoldsEntities, Roster


def _forget(holder: HoldsEntities, roster: Roster, graves: Ints) -> None:
    """`graves` is a count, and then so many ids."""
    if holder._world_roster is not roster:
        return  # It has been given to another world.
    for entity in sorted([graves[index + 1] for index in range(graves[0])]):
        roster.newest_gone = max(roster.newest_gone, entity)
        holder._forget(entity)


_FORGET = Variant(_forget, Dialect.SYSTEM)  # type: ignore[arg-type]


class Forgetting:
    def __init__(self, runtime: Any, roster: Roster) -> None:
        self.edition = roster.edition
        self.graves = np.zeros(1 + MOST_FORGOTTEN, np.int64)
        self._kept: list[Any] = []
        self.calls: list[tuple[int, ...]] = []
        """For each holder, the addresses of a built-in function and of its arguments."""
        for holder in roster.tied():
            arguments = holder, roster, self.graves
            is_usual = marks.is_the_engines(type(holder).forget)
            binding = is_usual and runtime.rehearse(_FORGET, arguments)
            if not binding:
                self.calls = []
                break
            self._kept.append((binding, arguments))
            self.calls.append((id(binding.entry), id(arguments)))
