"""Entities as objects: plain components, and views of the columns, all held by esper.

An entity is entered in esper, whole, when something first needs it as an object.
"""

from typing import Any

from ecs_game.core.arrays import Ints
from ecs_game.core.schema.views import STALE_ROW
from ecs_game.core.storage.esper_adapter import EsperContext, Held
from ecs_game.core.storage.owners import Owners
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.table import Table


class Objects:
    def __init__(self, table: Table, context: EsperContext) -> None:
        self._table, self._context = table, context
        self.held, self.hold = context.entities, context.enter
        self._latest = 0
        self.retired = False
        """True once a restore has replaced these objects."""
        self.owners = Owners()

    def enter(self, row: int) -> int:
        """Have esper hold the row's entity, and return its id."""
        table = self._table
        entity: int = table.id_at[row]
        # One int object for all that is put in a row, for the reason given in `Owners`.
        entity = self._latest = self._latest if entity == self._latest else entity
        if not table.is_entered[row]:
            held: Held = {}
            for pool in table.pools_at(row):
                if pool.schema and pool.present[row]:
                    held[pool.kind] = self.view(pool, row)
            try:
                table.is_entered[row] = True
                self.hold(entity, held)
            except BaseException:
                # Ctrl-C in a mere query must leave the world whole.
                table.is_entered[row] = True
                self.hold(entity, held)
                raise
        return entity

    def enter_all(self, rows: Ints) -> None:
        for row in rows[~self._table.entered[rows]].tolist():
            self.enter(row)

    def put(self, row: int, pool: Pool, value: object) -> None:
        """Hold a plain object, or for a column component turn `value` into the row's view."""
        entity = self.enter(row)
        if pool.kind in self.held[entity]:
            self.take(entity, pool.kind)
        if pool.schema:
            value = self.view(pool, row, value)
        else:
            page, spot = self.owners.cell(value)
            page[spot] = entity
        self._context.put(entity, pool.kind, value)

    def show(self, row: int, pool: Pool) -> None:
        """Give an entered entity the view of a column component it has gained."""
        entity = self._table.id_at[row]
        if pool.kind not in self.held[entity]:
            self._context.put(entity, pool.kind, self.view(pool, row))

    def take(self, entity: int, kind: type) -> None:
        value = self._context.take(entity, kind)
        if self._table.pools[kind].schema:
            value._row = STALE_ROW

    def drop(self, row: int, entity: int) -> None:
        table = self._table
        held = self._context.drop(entity)
        if table.bits_at[row] & table.column_bits:
            for kind in held:
                if table.pools[kind].schema:
                    held[kind]._row = STALE_ROW
        table.is_entered[row] = False

    def follow(self, row: int, entity: int, pool: Pool | None, is_gained: bool) -> None:
        """Machine code has changed an entered entity. With no pool, it has despawned it."""
        if pool is None:
            self.drop(row, entity)
        elif is_gained:
            self.show(row, pool)
        elif pool.kind in self.held[entity]:
            self.take(entity, pool.kind)

    def follow_rows(self) -> None:
        """Point every view at its entity's row again, after the rows have moved."""
        table, held = self._table, self.held
        for pool in table.pools.values():
            if held and pool.schema:
                rows = (pool.mask & table.entered).nonzero()[0]
                for row, entity in zip(rows.tolist(), table.ids[rows].tolist(), strict=True):
                    held[entity][pool.kind]._row = row

    def view(self, pool: Pool, row: int, adopted: Any = None) -> object:
        assert pool.schema
        if type(adopted) is pool.kind:
            # Esper code may have kept the instance it passed in, and expects that to stay live.
            view: Any = adopted
            for field in pool.fields:
                del view.__dict__[field.name]
            view.__class__ = pool.schema.view_class
        else:
            # Nothing was passed in, or it is the view of another row by now.
            view = object.__new__(pool.schema.view_class)
        view._cells, view._row = pool.cells, row
        return view
