"""Which rows will have a component once the queued changes are applied."""

from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.arrays import Bools, Ints, all_true, highest
from ecs_game.core.storage.pool import Pool

Rows: TypeAlias = int | Ints
"""Rows stay put until the queue is applied, and a queued entity's row is known in advance."""


class Forecast:
    """Worked out only when asked, so that most queued changes cost one note."""

    def __init__(self) -> None:
        self._notes: list[tuple[Pool, Any, bool]] = []
        self._masks: dict[Pool, tuple[Bools, int]] = {}

    def note(self, pool: Pool, rows: Any, has: bool) -> None:
        self._notes.append((pool, rows, has))

    def mark(self) -> int:
        return len(self._notes)

    def rewind(self, mark: int) -> None:
        del self._notes[mark:]
        self._masks.clear()

    def has(self, pool: Pool, rows: Rows) -> Any:
        """A bool for one row, or an array of them."""
        mask, done = self._masks.get(pool, (pool.mask, 0))
        if done < len(self._notes):
            for noted, changed, has in self._notes[done:]:
                if noted is pool:
                    mask = _reaching(mask.copy() if mask is pool.mask else mask, changed)
                    mask[changed] = has
            self._masks[pool] = mask, len(self._notes)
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
