"""Parents and children: who belongs to whom, and so who is despawned with whom."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.schema.component import component
from ecs_game.core.storage.table import Table


@component
class ChildOf:
    """The entity is despawned with its parent. To change the parent, add a new one."""

    parent: int


# A write would go past the index, and past the check for cycles.
vars(ChildOf)["parent"].fixed = True

Links = dict[int, int]
"""From child to parent."""

_FEW_LINKS = 24
"""Up to this many are made sooner one by one than by NumPy."""
_ROWS_FOR_A_LINK = 256
"""NumPy looks at so many rows while Python follows one link."""


def refuse_cycles(children: Iterable[int], parent_of: Callable[[int], int | None]) -> None:
    rooted = set[int]()
    for start in children:
        line: dict[int, None] = {}
        child: int | None = start
        while child and child not in rooted:
            if child in line:
                cycle = [*line][[*line].index(child) :]
                shown = " -> ".join(map(str, cycle[:8])) + " -> ..." * (len(cycle) > 8)
                raise ValueError(
                    f"ChildOf would make entity {child} its own ancestor: {shown} -> {child}"
                )
            line[child] = None
            child = parent_of(child)
        rooted.update(line)


class Family:
    """An index of the `ChildOf` column: each parent's children are a linked list of ids.

    Its three columns are made when they are first needed. In them 0 is nobody, and the first
    child's `previous` is minus its parent.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.pool: Any = None
        self.first: Any = None
        self.next: Any = None
        self.previous: Any = None
        self.planned: Links = {}
        """What the queued changes will make of it. Parent 0 is none."""
        self._ever_planned: set[int] = set()

    def open(self) -> "Family":
        if not self.pool:
            self.first, self.next, self.previous = map(self.table.side_column, [np.int64] * 3)
            self.pool = self.table.pool(ChildOf)
        return self

    def check(self, links: Links) -> None:
        """Refuse links that would make an entity its own ancestor."""
        table, planned, named = self.table, self.planned, set(links.values())
        suspects = []
        for child in links:
            is_old = child < table.next_id and self.pool
            has_children = is_old and self.first.at[table.row_index.row_of(child)]
            if has_children or child in named or child in self._ever_planned:
                suspects.append(child)
        if suspects:
            parents, row_of = table.pool(ChildOf).writers[0], table.row_index.row_of
            refuse_cycles(suspects, lambda e: links.get(e) or planned.get(e, parents[row_of(e)]))

    def plan(self, links: Links) -> None:
        self.open().planned.update(links)
        self._ever_planned.update(links.values())

    def commit(self) -> None:
        index, planned = self.table.row_index, self.planned
        if len(planned) <= _FEW_LINKS:
            for child, parent in planned.items():
                self.link(index.row_of(child), parent)
        else:
            rows = index.rows_of(np.fromiter(planned, np.int64, len(planned)))
            for row in rows[self.previous.array[rows] != 0].tolist():
                self.link(row, 0)
            parents = np.fromiter(planned.values(), np.int64, len(planned))
            self.link_all(rows[parents != 0], parents[parents != 0])
        self.forget_plans()

    def forget_plans(self) -> None:
        self.planned.clear()
        self._ever_planned.clear()

    def link_all(self, rows: Ints, parents: Ints) -> None:
        """As `link`, for rows that have no parent yet."""
        if not len(rows):
            return
        first, ids, index = self.open().first.array, self.table.ids, self.table.row_index
        order = parents.argsort(kind="stable")
        rows, parents = rows[order], parents[order]
        children, homes = ids[rows], index.rows_of(parents)
        starts = np.r_[True, parents[1:] != parents[:-1]]
        ends, earlier = np.roll(starts, -1), first[homes]
        self.previous.array[rows] = np.where(starts, -parents, np.roll(children, 1))
        self.next.array[rows] = np.where(ends, earlier, np.roll(children, -1))
        joins = ends & (earlier != 0)
        self.previous.array[index.rows_of(earlier[joins])] = children[joins]
        first[homes[starts]] = children[starts]

    def children(self, row: int) -> list[int]:
        if not (self.pool and (child := self.first.at[row])):
            return []
        found, table, following = [], self.table, self.next.at
        row_of, size = table.row_index.row_of, table.size
        for _ in range(_FEW_LINKS + size // _ROWS_FOR_A_LINK):
            found.append(child)
            if not (child := following[row_of(child)]):
                return sorted(found)
        are_its = self.pool.mask[:size] & (self.pool.columns["parent"][:size] == table.id_at[row])
        ids: list[int] = table.ids[:size][are_its].tolist()
        return ids

    # Machine code runs these too

    def link(self, row: int, parent: int) -> None:
        """Move a row to its parent's list. With 0, only take it out of its own."""
        index, first = self.table.row_index, self.first.at
        following, previous = self.next.at, self.previous.at
        if earlier := previous[row]:
            later = following[row]
            if earlier < 0:
                first[index.row_of(-earlier)] = later
            else:
                following[index.row_of(earlier)] = later
            if later:
                previous[index.row_of(later)] = earlier
            previous[row] = following[row] = 0
        if parent:
            home, child = index.row_of(parent), self.table.id_at[row]
            if later := first[home]:
                previous[index.row_of(later)] = child
            first[home], previous[row], following[row] = child, -parent, later

    def bereave(self, doomed: list[int]) -> None:
        """Forget these rows and all their descendants, whose rows it adds to them."""
        row_of, first, following = self.table.row_index.row_of, self.first.at, self.next.at
        for row in doomed:
            if self.previous.at[row]:
                self.link(row, 0)
        for row in doomed:
            if child := first[row]:
                first[row] = 0
                while child:
                    doomed.append(place := row_of(child))
                    child = following[place]
