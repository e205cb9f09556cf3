"""The only module that imports esper, and so the only one that knows its private names.

A world owns the dictionaries of one esper context, and uses them directly. They become esper's
current context only while esper code runs, under one lock. So worlds on different threads do not
meet, and a dropped world leaves nothing behind in esper.
"""

import functools
import itertools
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import esper

from ecs_game.core.errors import MissingError, warn
from ecs_game.core.storage.esper_handlers import Handlers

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
        self.newest = 0
        """The entity being created: esper indexes it before storing it."""

    def touch(self, entity: int) -> None:
        if entity not in self.before:
            held = self.entities.get(entity)
            self.before[int(entity)] = None if held is None else dict(held)


class _Members(set[int]):
    """The entities with one component. Esper updates this first, whatever it changes."""

    journal: _Journal

    def add(self, entity: int) -> None:
        journal = self.journal
        if entity not in journal.entities and entity != journal.newest:
            raise MissingError(f"entity {entity} is not in the world")
        journal.touch(entity)
        super().add(entity)

    def discard(self, entity: Any) -> None:
        if entity in self:
            self.journal.touch(entity)
            self.journal.newest = 0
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
    require_issued: Callable[[int], None]

    def add(self, entity: int) -> None:
        if entity in self.journal.entities:
            self.journal.touch(entity)
            super().add(entity)
        else:
            self.require_issued(entity)

    def __iter__(self) -> Iterator[int]:
        return iter([entity for entity in super().__iter__() if entity in self.journal.entities])


class EsperContext:
    def __init__(self) -> None:
        self.active = False
        """True while esper code runs."""
        self.is_whole = True
        """False from when esper code begins until its structural changes have been undone."""
        self.postponing = False
        """True while a later processor is still to run in this tick."""
        self.postponed: set[int] = set()
        """Deleted meanwhile. As in esper, such an entity can be read until the last has run."""
        self.entities: dict[int, Held] = {}
        # Deleting an entity without components touches no index, so these are checked by hand.
        self._bare: set[int] = set()
        self.processors: list[Any] = []
        self._indexed = False
        """Esper's indexes are kept up only once its code has run here."""
        self._journal = _Journal(self.entities)
        self._index, self._doomed = _Index(), _Doomed()
        self._index.journal = self._doomed.journal = self._journal
        self._name = f"ecs_game-{next(_NUMBERS)}"
        self._caches: tuple[dict[Any, Any], dict[Any, Any]] = ({}, {})
        self._caches_stale = False
        self._processor_of: dict[type, Any] = {}
        self._times: dict[str, int] = {}
        self._handlers = Handlers()

    @property
    def has_run_esper_code(self) -> bool:
        return self._indexed or bool(self.processors)

    def enter(self, entity: int, held: Held) -> None:
        self.entities[entity] = held
        if self._indexed:
            self._list(entity, held)

    def drop(self, entity: int) -> Held:
        held = self.entities.pop(entity)
        if self._indexed:
            for kind in held:
                set.discard(self._index[kind], entity)
            self._bare.discard(entity)
            self._caches_stale = True
        return held

    def put(self, entity: int, kind: type, value: object) -> None:
        self.entities[entity][kind] = value
        if self._indexed:
            self._list(entity, (kind,))
            self._bare.discard(entity)

    def take(self, entity: int, kind: type) -> Any:
        held = self.entities[entity]
        if self._indexed:
            set.discard(self._index[kind], entity)
            self._caches_stale = True
            if len(held) == 1:
                self._bare.add(entity)
        return held.pop(kind)

    def _list(self, entity: int, kinds: Collection[type]) -> None:
        for kind in kinds:
            if kind not in self._index:
                self._index[kind] = set()
            set.add(self._index[kind], entity)
        if not kinds:
            self._bare.add(entity)
        self._caches_stale = True

    def clear(self) -> None:
        self.postponing, self.postponed = False, set()
        self.is_whole, self._journal.before, self._journal.newest = True, {}, 0
        self._doomed.clear()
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
        self.claim_handlers(processor)

    def claim_handlers(self, processor: Any) -> None:
        with _LOCK:
            self._handlers.claim(processor, _esper.event_registry)

    def remove_processor(self, processor: Any) -> None:
        self.processors[:] = [each for each in self.processors if each is not processor]
        if self._processor_of.get(type(processor)) is processor:
            del self._processor_of[type(processor)]

    @contextmanager
    def current(
        self, new_id: Callable[[], int], require_issued: Callable[[int], None]
    ) -> Iterator[dict[int, Held | None]]:
        """Let esper code run here, then undo its structural changes and report them.

        The yielded dict gets what each touched entity should hold, or None if it was deleted. The
        world applies that as it does any other change, with the same checks.
        """
        wanted: dict[int, Held | None] = {}

        def issue_id() -> int:
            entity = self._journal.newest = new_id()
            self._journal.touch(entity)
            return entity

        if not self._indexed:
            for entity, held in self.entities.items():
                self._list(entity, held)
            self._indexed = True
        with _LOCK:
            previous = _esper.current_world
            self._handlers.follow(_esper.event_registry)
            leave = functools.partial(self._leave, previous)
            try:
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
                self._doomed.require_issued = require_issued
                self._doomed.update(self.postponed)
                self.active, self.is_whole = True, False
                yield wanted
                self._check_context()
                if self.postponing:
                    self.postponed.update(set.__iter__(self._doomed))
                leave()
            except BaseException:
                # Not `finally`, so that Ctrl-C while leaving cannot keep esper in this world.
                leave()
                self._undo(wanted)
                raise
            self._undo(wanted)

    def _leave(self, previous: str) -> None:
        self.active = False
        vars(self._index).pop("ids", None)
        vars(self._doomed).pop("require_issued", None)
        if self._name in _esper._context_map:
            # The code may have switched to a context of its own.
            _esper.switch_world(self._name)
            self._caches_stale = _esper._cache_dirty
            _esper.switch_world(previous)
            _esper.delete_world(self._name)

    @contextmanager
    def current_again(self) -> Iterator[None]:
        """For a block inside this world's own, with perhaps another world's between them."""
        with _LOCK:
            previous = _esper.current_world
            _esper.switch_world(self._name)
            try:
                yield
            finally:
                _esper.switch_world(previous)

    def _check_context(self) -> None:
        """The next block is in this world again, whatever the code has switched to."""
        if _esper.current_world == self._name:
            return
        problem = (
            f"esper.switch_world({_esper.current_world!r}) left the World, and cannot outlast the "
            "block or processor; use a World for each context, or switch back before the end"
        )
        if _esper._entities:
            raise RuntimeError(f"{problem}. The entities of that context are not in the World")
        warn(problem)

    def _undo(self, wanted: dict[int, Held | None]) -> None:
        journal = self._journal
        for entity in self._bare:
            if entity not in self.entities:
                journal.before[entity] = {}
        if journal.newest and journal.newest not in self.entities:
            for members in self._index.values():
                set.discard(members, journal.newest)
        for entity, before in sorted(journal.before.items()):
            after = self.entities.get(entity)
            is_due = entity in self._doomed and not self.postponing
            wanted[entity] = None if after is None or is_due else dict(after)
            if after is not None:
                self.drop(entity)
            if before is not None:
                self.enter(entity, before)
        journal.before.clear()
        journal.newest = 0
        self._doomed.clear()
        self.is_whole = True
