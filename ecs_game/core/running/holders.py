"""Objects that hold entities' ids and must hear of despawns, such as grids, wherever they are kept.

A resource is tied to its world when it is set. One inside another object gets there by a plain
assignment, which no world sees. So it waits among the untied, and a world looks through its state
for it: before a tick, and when an entity that it holds is despawned.

One in a global or a closure is no part of any world, and may serve one world after another. So it
stays untied, and is borrowed by the world whose systems can name it.
"""

import itertools
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ecs_game.core.arrays import Bools, Ints
from ecs_game.core.running.reach import reachable
from ecs_game.core.values.walk import Purpose, Walk

_CLOCK = itertools.count(1)


class _Entry(weakref.ref["HoldsEntities"]):
    made_at = 0
    filled_at = 0
    """When it was last given an entity, other than by its borrower's systems."""
    borrower: "Roster | None" = None


UNTIED: dict[int, _Entry] = {}
"""By `id`, the holders that no world has found in its state."""


class Roster:
    """One world's holders, and what they may ask about its entities."""

    newest_gone: int
    """No later id has been despawned, so machine code need not ask about a newborn."""

    def __init__(self, state: Any = None) -> None:
        # Weakly, so that a world which is dropped is freed at once.
        self._find_state = weakref.ref(state) if state else lambda: None
        self.newest_gone = 0 if state else 2**62
        self.find_ticker: Callable[[], Any] = lambda: None
        self._is_of_a_fork = False
        self._made_at = next(_CLOCK)
        self.edition = 0
        """Grows with each holder that is tied."""
        self._tied: dict[int, _Entry] = {}
        self._sought: list[tuple[weakref.ref[HoldsEntities], list[int]]] = []
        """The untied before the last tick, each with those of its ids that are gone from here."""
        self._missed: list[weakref.ref[HoldsEntities]] = []
        """Those that a despawn has had it search for in vain, since the last tick."""

    @property
    def _state(self) -> Any:
        return self._find_state()

    @property
    def has_world(self) -> bool:
        return self._state is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return Roster, ()

    def __bool__(self) -> bool:
        """Whether anyone may need to hear of a despawn."""
        return bool(self._tied or UNTIED)

    def __call__(self, despawned: Ints) -> None:
        self.newest_gone = self._state.entities.table.next_id - 1
        for holder in _living(self._tied):
            if holder._world_roster is self:
                holder.forget(despawned)
        for holder in _living(UNTIED) if UNTIED else ():
            is_new = id(holder) in UNTIED and not any(each() is holder for each in self._missed)
            if _borrower_of(holder) is self:
                holder.forget(despawned)
            elif is_new and np.isin(despawned, holder.entities()).any():
                self._search_everywhere()
                self._missed += [weakref.ref(holder)] if id(holder) in UNTIED else []

    def before_ticking(self) -> None:
        """Search if one of the untied is new, or may have been left with an entity that is gone."""
        known = {id(each()): gone for each, gone in self._sought}
        self._missed, self._sought, is_due = [], [], False
        for holder in _living(UNTIED):
            gone = self._gone_from(holder).tolist()
            self._sought.append((weakref.ref(holder), gone))
            is_due |= known.get(id(holder)) != gone
        if is_due:
            self._search_everywhere()

    def tied(self) -> list["HoldsEntities"]:
        return _living(self._tied)

    def note_resource(self, resource: object) -> None:
        self.tie([resource])
        if UNTIED:
            self._search([resource])

    def note_fork(self, copies: Iterable[object]) -> None:
        """Its world is a fork, with these copies of what its original's code holds."""
        self._is_of_a_fork = True
        for holder in [each for each in copies if isinstance(each, HoldsEntities)]:
            _enter(UNTIED, holder)

    def tie(self, objects: Iterable[object]) -> None:
        """Take charge of the holders among these, and rid them of the entities that are gone."""
        for holder in [each for each in objects if isinstance(each, HoldsEntities)]:
            if holder._world_roster is self:
                continue
            self.newest_gone = self._state.entities.table.next_id - 1
            if len(gone := self._gone_from(holder)):
                holder.forget(gone)
            holder._world_roster = self
            _enter(self._tied, holder)
            self.edition += 1
            UNTIED.pop(id(holder), None)

    def is_gone(self, entity: int) -> bool:
        if not self._state:
            return False
        entities = self._state.entities
        return 0 < entity < entities.table.next_id and not entities.exists(entity)

    def are_gone(self, ids: Ints) -> Bools:
        if not self._state:
            return np.zeros(len(ids), bool)
        table = self._state.entities.table
        gone: Bools = (table.row_index.rows_of(ids) < 0) & (ids < table.next_id)
        return gone

    def require(self, entity: int) -> None:
        """Raise unless it is in the world, or the running system has spawned it."""
        if not self._state or (entities := self._state.entities).exists(entity):
            return
        if not 0 <= entity - entities.table.next_id < entities.changes.reserved:
            raise entities.changes.missing(entity)

    def require_all(self, ids: Ints) -> None:
        if self._state:
            for entity in ids[self._state.entities.table.row_index.rows_of(ids) < 0].tolist():
                self.require(entity)

    def _gone_from(self, holder: "HoldsEntities") -> Ints:
        ids = holder.entities()
        return ids[self.are_gone(ids)] if len(ids) else ids

    def _everything(self) -> list[object]:
        entities = self._state.entities
        plain = {kind for kind, pool in entities.table.pools.items() if not pool.schema}
        held = entities.objects.held.values() if plain else ()
        components = [each[kind] for each in held for kind in plain.intersection(each)]
        return [*self._state.resources.values(), *components]

    @property
    def is_running(self) -> bool:
        return bool((ticker := self.find_ticker()) and ticker.running)

    def _search_everywhere(self) -> None:
        self._search(self._everything())
        # What was filled before this world began has another's ids. A fork leaves alone what it
        # shares with its original.
        ours = {
            key: entry
            for key, entry in list(UNTIED.items())
            if (entry.made_at if self._is_of_a_fork else entry.filled_at) > self._made_at
        }
        if ours and (ticker := self.find_ticker()):
            for holder in reachable(ticker.setup.code()):
                if id(holder) in ours and isinstance(holder, HoldsEntities):
                    ours[id(holder)].borrower = self
                    if len(gone := self._gone_from(holder)):
                        holder.forget(gone)

    def _search(self, roots: list[object]) -> None:
        (walk := Walk(Purpose.COMPARE)).add(roots)
        self.tie(node.value for node in walk.nodes)


_NO_WORLD = Roster()


class HoldsEntities:
    """A subclass calls `_seek_world` when it is made."""

    __extensible__ = True
    """No built-in system looks for the exact class, so a subclass is no mistake."""

    _world_roster: Roster = _NO_WORLD
    """No part of its state: copies, digests and saves pass over this name."""

    def entities(self) -> Ints:
        raise NotImplementedError

    def forget(self, entities: Ints) -> None:
        """Drop those of these that it holds. Some may be repeated."""
        raise NotImplementedError

    def _forget(self, entity: int) -> None:
        """The same for one, in the language of compiled systems."""
        raise NotImplementedError

    def _seek_world(self) -> Roster:
        """The roster to ask about an entity that it is being given."""
        if self._world_roster.has_world:
            return self._world_roster
        entry = UNTIED.get(id(self)) or _enter(UNTIED, self)
        if entry.borrower is not None and entry.borrower.is_running:
            return entry.borrower
        entry.filled_at = next(_CLOCK)
        return _NO_WORLD


def _borrower_of(holder: HoldsEntities) -> Roster | None:
    return entry.borrower if (entry := UNTIED.get(id(holder))) else None


def _enter(holders: dict[int, _Entry], holder: HoldsEntities) -> _Entry:
    key = id(holder)
    entry = holders[key] = _Entry(holder, lambda _: holders.pop(key, None))
    entry.made_at = next(_CLOCK)
    return entry


def _living(holders: dict[int, _Entry]) -> list[HoldsEntities]:
    return [holder for each in list(holders.values()) if (holder := each()) is not None]
