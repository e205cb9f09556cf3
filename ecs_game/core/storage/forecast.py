"""Which rows will have a component once the queued changes are applied."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.arrays import Bools, Ints, all_true, highest
from ecs_game.core.storage.pool import Pool

Rows: TypeAlias = int | Ints
"""Rows stay put until the queue is applied, and a queued entity's row is known in advance."""
Change: TypeAlias = tuple[Callable[..., None], Any, Any, tuple[Pool, ...], bool]
"""A step of `applying`, its rows and its values; the pools, and whether the rows join them."""


class Forecast:
    """Worked out only when asked, so that most queued changes cost nothing here."""

    def __init__(self, queue: list[Change]) -> None:
        self._queue = queue
        self.masks: dict[Pool, tuple[Bools, int]] = {}
        """With how much of the queue each allows for. To be cleared when the queue shrinks."""

    def has(self, pool: Pool, rows: Rows) -> Any:
        """A bool for one row, or an array of them."""
        mask, done = self.masks.get(pool, (pool.mask, 0))
        if done < len(self._queue):
            for _, changed, _, pools, has in self._queue[done:]:
                if pool in pools:
                    mask = _reaching(mask.copy() if mask is pool.mask else mask, changed)
                    mask[changed] = has
            self.masks[pool] = mask, len(self._queue)
        # The last item is always False, and stands for every row beyond it.
        if isinstance(rows, int):
            return rows < len(mask) and mask.item(rows)
        return mask.take(rows, mode="clip")

    def all_have(self, pool: Pool, rows: Rows) -> bool:
        has = self.has(pool, rows)
        return has if isinstance(has, bool) else all_true(has)

    def any_has(self, pool: Pool, rows: Rows) -> bool:
        has = self.has(pool, rows)
        return has if isinstance(has, bool) else bool(np.count_nonzero(has))


def _reaching(mask: Bools, rows: Rows | slice) -> Bools:
    """The mask, lengthened if need be to leave an item after the last of these rows."""
    if isinstance(rows, slice):
        end = rows.stop
    else:
        end = 1 + (rows if isinstance(rows, int) else highest(rows))
    return mask if end < len(mask) else np.concatenate([mask, np.zeros(end, bool)])
