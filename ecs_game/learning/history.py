"""The actions of the episodes under way, from which any of them can be played again."""

import collections

import numpy as np

from ecs_game.core.arrays import Array

MOST_BYTES = 256_000_000
_UPKEEP = 128
"""The bytes that an array takes, beyond its items."""


class History:
    def __init__(self, worlds: int, choices: int | None) -> None:
        self._dtype = np.min_scalar_type(choices - 1) if choices else np.dtype(float)
        self._steps: collections.deque[Array] = collections.deque()
        """The latest, each with every world's actions."""
        self._count = 0
        self._starts = np.zeros(worlds, np.int64)
        """For each world, how many steps there had been when its episode began."""

    def begin(self, world: int) -> None:
        self._starts[world] = self._count

    def add(self, actions: Array) -> None:
        self._steps.append(kept := actions.astype(self._dtype))
        self._count += 1
        needed = min(self._count - self._starts.min(), MOST_BYTES // (kept.nbytes + _UPKEEP))
        while len(self._steps) > needed:
            self._steps.popleft()

    def of(self, world: int) -> list[Array]:
        length = self._count - self._starts[world]
        if length > len(self._steps):
            raise RuntimeError(
                f"cannot save an episode of {length:,} steps, since only the last "
                f"{len(self._steps):,} fit in {MOST_BYTES // 10**6} MB; use fewer worlds"
            )
        return [step[world] for step in list(self._steps)[len(self._steps) - length :]]
