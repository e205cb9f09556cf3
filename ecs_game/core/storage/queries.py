"""Which rows match a set of components, remembered until one of those components changes."""

import itertools
import weakref
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, TypeAlias

from ecs_game.core.arrays import Bools, Ints, handed_out
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table

Classes: TypeAlias = tuple[type, ...]
Items: TypeAlias = Iterator[tuple[Any, ...]]
Shuffle: TypeAlias = Callable[[int], Ints] | None
"""Gives the numbers below a count in the order wanted. None is oldest first."""


def as_classes(given: Iterable[type]) -> Classes:
    """One class by itself is taken for a list of one."""
    return (given,) if isinstance(given, type) else tuple(given)


class Selection:
    def __init__(self, table: Table, kinds: Classes, having: Classes, without: Classes) -> None:
        self._table, self._kinds, self._having, self._without = table, kinds, having, without
        self._needed = [table.pool(kind) for kind in kinds + having] or [table.alive]
        self._barred = [table.pool(kind) for kind in without]
        self._pools = self._needed + self._barred
        self._stamp = -1
        self._mask: Bools | None = None
        self._rows: Ints | None = None
        self._lists: list[list[Any]] | None = None

    def refresh(self) -> None:
        stamp = 0
        for pool in self._pools:
            stamp += pool.version
        if stamp != self._stamp:
            self._stamp, self._mask, self._rows, self._lists = stamp, None, None, None
        elif self._mask is not None and len(self._mask) != self._table.size:
            self._mask = None

    def mask(self) -> Bools:
        if self._mask is None:
            size = self._table.size
            mask = self._needed[0].mask[:size]
            for pool in self._needed[1:]:
                mask = mask & pool.mask[:size]
            for pool in self._barred:
                mask = mask > pool.mask[:size]
            self._mask = handed_out(mask if mask.base is None else mask.copy())
        return self._mask

    def rows(self) -> Ints:
        if self._rows is None:
            self._rows = handed_out(self.mask().nonzero()[0])
        return self._rows

    def ids(self, shuffle: Shuffle = None) -> list[int]:
        rows = self.rows()
        ids: list[int] = self._table.ids[rows[shuffle(len(rows))] if shuffle else rows].tolist()
        return ids

    def items(self, objects: Objects, shuffle: Shuffle) -> Items:
        if self._lists is None:
            objects.enter_all(self.rows())
            ids = self.ids()
            held = list(map(objects.held.__getitem__, ids))
            self._lists = [ids, *(list(map(itemgetter(kind), held)) for kind in self._kinds)]
        if shuffle:
            order = shuffle(len(self._lists[0])).tolist()
            return zip(*[map(each.__getitem__, order) for each in self._lists], strict=True)
        return zip(*self._lists, strict=True)

    def checked_items(self, objects: Objects, ids: Iterable[int]) -> Items:
        """The items of those entities that still match when their turn comes."""
        for entity in ids:
            if objects.retired:
                return
            held = objects.held.get(entity)
            if (
                held is not None
                and all(kind in held for kind in self._kinds + self._having)
                and not any(kind in held for kind in self._without)
            ):
                yield (entity, *[held[kind] for kind in self._kinds])


class _Walk:
    """A query under way outside any system. It runs at full speed until the world changes."""

    def __init__(self, selection: Selection, objects: Objects, shuffle: Shuffle) -> None:
        self._selection, self._objects = selection, objects
        self.items = selection.items(objects, shuffle)
        self._ids_left: list[int] = []

    def interrupt(self) -> None:
        self._ids_left = [item[0] for item in self.items]

    def __iter__(self) -> Items:
        return self._selection.checked_items(self._objects, self._ids_left)


class Queries:
    def __init__(self, table: Table, objects: Objects) -> None:
        self._table, self._objects = table, objects
        self._selections: dict[object, Selection] = {}
        self._current: dict[object, Selection] = {}
        """The selections that have been refreshed since the last structural change."""
        self.in_use = False
        """Whether `interrupt` has anything to do."""
        self.walks: set[weakref.ref[_Walk]] = set()

    def select(
        self, kinds: Classes, without: Iterable[type], having: Iterable[type] = ()
    ) -> Selection:
        key = kinds, as_classes(having) if having else (), as_classes(without) if without else ()
        try:
            if selection := self._current.get(key):
                return selection
            selection = self._selections.get(key)
        except TypeError:
            # Not hashable, so not a class: making the selection will say so.
            selection = None
        if selection is None:
            selection = self._selections[key] = Selection(self._table, *key)
        selection.refresh()
        self.in_use = True
        self._current[key] = selection
        return selection

    def walk(self, selection: Selection, shuffle: Shuffle) -> Items:
        """The items, passing over entities that stop matching before their turn."""
        walk = _Walk(selection, self._objects, shuffle)
        self.walks.add(weakref.ref(walk, self.walks.discard))
        return itertools.chain(walk.items, walk)

    def interrupt(self) -> None:
        """Take note that the world is about to change."""
        self._current.clear()
        while self.walks:
            if walk := self.walks.pop()():
                walk.interrupt()
        self.in_use = False
