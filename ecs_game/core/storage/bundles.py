"""A combination of classes that `spawn` has accepted, so that next time only values are checked."""

from collections.abc import Sequence
from typing import Any

from ecs_game.core.storage.incoming import Incoming
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table


class Bundle:
    def __init__(self, table: Table, components: list[Incoming]) -> None:
        self.pools = tuple(table.pool(each.kind) for each in components)
        self.brought = [each.kind for each in components if each.brought]
        """The classes whose defaults follow the given components."""
        self.fields = [
            (place, field.name, field.check)
            for place, pool in enumerate(self.pools)
            for field in pool.fields
        ]
        self.plain = [(place, p.kind) for place, p in enumerate(self.pools) if not p.schema]
        self._in_columns = [pool for pool in self.pools if pool.schema]
        self._bits = 0
        for pool in self.pools:
            self._bits |= pool.bit

    def write(
        self, table: Table, objects: Objects, row: int, given: tuple[Sequence[Any], list[Any]]
    ) -> None:
        """Fill a new row from the components, and the checked values of `fields`."""
        components, values = given
        table.bits_at[row] = self._bits
        for pool in self.pools:
            pool.present[row] = True
            pool.version += 1
        if values:
            writers = table.writers.get(self)
            if writers is None:
                writers = table.writers[self] = [w for pool in self.pools for w in pool.writers]
            index = 0
            for writer in writers:
                writer[row] = values[index]
                index += 1  # noqa: SIM113  # Half the cost of zip or enumerate, for a few fields.
        if self.plain:
            objects.enter_new(row, components, self.plain, self._in_columns)
