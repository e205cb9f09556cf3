"""The only module that imports esper, and so the only one that knows its private names.

A world owns the dictionaries of one esper context, and uses them directly. They become esper's
current context only while esper code runs, under one lock. So worlds on different threads do not
meet, and a dropped world leaves nothing behind in esper.
"""

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import esper

from ecs_game.core.errors import MissingError

Held: TypeAlias = dict[type, Any]
"""One entity's components, by class."""

_esper: Any = esper
_LOCK = threading.RLock()
_NUMBERS = itertools.count(1)


class _Journal:
    """What each entity held before esper code first touched it."""

    def __init__(self, entities: dict[int, Held]) -> None:
        self.entities = entities
        self.before: dict[int, Held | None] = {}

    def touch(self, entity: int) -> None:
        if entity not in self.before:
            held = self.entities.get(entity)
            self.before[entity] = None if held is None else dict(held)


class _Members(set[int]):
    """The entities with one component. Esper updates this first, whatever it changes."""

    journal: _Journal

    def add(self, entity: int) -> None:
        journal = self.journal
        if entity not in journal.entities and next(reversed(journal.before), None) != entity:
            raise MissingError(f"entity {entity} is not in the world")
        journal.touch(entity)
        super().add(entity)

    def discard(self, entity: Any) -> None:
        if entity in self:
            self.journal.touch(entity)
        super().discard(entity)


class _Index(dict[type, _Members]):
    journal: _Journal
    ids: Iterator[int]

    def __setitem__(self, kind: type, empty: set[int]) -> None:
        members = _Members()
        members.journal = self.journal
        super().__setitem__(kind, members)

    def clear(self) -> None:
        for entity in self.journal.entities:
            self.journal.touch(entity)
        super().clear()
        # clear_database has just restarted the ids, and a world never reuses one.
        _esper._entity_count = self.ids


class _Doomed(set[int]):
    """Esper's delayed deletions. An id already gone would make every later `process` raise."""

    journal: _Journal

    def add(self, entity: int) -> None:
        if entity in self.journal.entities:
            super().add(entity)


class EsperContext:
    def __init__(self) -> None:
        self.entities: dict[int, Held] = {}
        # Deleting an entity without components touches no index, so these are checked by hand.
        self._bare: set[int] = set()
        self.processors: list[Any] = []
        self._journal = _Journal(self.entities)
        self._index, self._doomed = _Index(), _Doomed()
        self._index.journal = self._doomed.journal = self._journal
        self._name = f"ecs_game-{next(_NUMBERS)}"
        self._caches: tuple[dict[Any, Any], dict[Any, Any]] = ({}, {})
        self._caches_stale = False
        self._processor_of: dict[type, Any] = {}
        self._times: dict[str, int] = {}
        self._handlers: dict[str, Any] = {}

    def enter(self, entity: int) -> None:
        self.entities[entity] = {}
        self._bare.add(entity)

    def drop(self, entity: int) -> None:
        """Forget an entity that holds nothing."""
        del self.entities[entity]
        self._bare.discard(entity)

    def put(self, entity: int, kind: type, value: object) -> None:
        if kind not in self._index:
            self._index[kind] = set()
        set.add(self._index[kind], entity)
        self.entities[entity][kind] = value
        self._bare.discard(entity)
        self._caches_stale = True

    def take(self, entity: int, kind: type) -> Any:
        if kind in self._index:
            set.discard(self._index[kind], entity)
        self._caches_stale = True
        held = self.entities[entity]
        if len(held) == 1:
            self._bare.add(entity)
        return held.pop(kind)

    def clear(self) -> None:
        self.entities.clear()
        self._bare.clear()
        dict.clear(self._index)
        for cache in self._caches:
            cache.clear()

    def add_processor(self, processor: Any, priority: int) -> None:
        processor.priority = priority
        self.processors.append(processor)
        self.processors.sort(key=lambda each: -each.priority)
        self._processor_of[type(processor)] = processor

    def remove_processor(self, processor: Any) -> None:
        self.processors.remove(processor)
        if self._processor_of.get(type(processor)) is processor:
            del self._processor_of[type(processor)]

    @contextmanager
    def current(self, new_id: Callable[[], int]) -> Iterator[dict[int, Held | None]]:
        """Let esper code run here, then undo its structural changes and report them.

        The yielded dict gets what each touched entity should hold, or None if it was deleted. The
        world applies that as it does any other change, with the same checks.
        """
        wanted: dict[int, Held | None] = {}

        def issue_id() -> int:
            self._journal.touch(entity := new_id())
            return entity

        with _LOCK:
            previous = _esper.current_world
            _esper._context_map[self._name] = (
                iter(issue_id, None),
                self._index,
                self.entities,
                self._doomed,
                *self._caches,
                self.processors,
                self._processor_of,
                self._caches_stale,
                self._times,
                self._handlers,
            )
            _esper.switch_world(self._name)
            self._index.ids = _esper._entity_count
            try:
                yield wanted
            finally:
                del self._index.ids
                self._caches_stale = _esper._cache_dirty
                _esper.switch_world(previous)
                _esper.delete_world(self._name)
                self._undo(wanted)

    def _undo(self, wanted: dict[int, Held | None]) -> None:
        journal = self._journal
        for entity in self._doomed:
            journal.touch(entity)
        for entity in self._bare:
            if entity not in self.entities:
                journal.before[entity] = {}
        for entity, before in sorted(journal.before.items()):
            after = self.entities.get(entity)
            wanted[entity] = None if after is None or entity in self._doomed else dict(after)
            if after is not None:
                for kind in list(after):
                    self.take(entity, kind)
                self.drop(entity)
            if before is not None:
                self.enter(entity)
                for kind, value in before.items():
                    self.put(entity, kind, value)
        journal.before.clear()
        self._doomed.clear()
