"""The last events of a world, kept in case its test fails."""

import weakref
from collections import Counter, deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from ecs_game import World
from ecs_game.components import Refused
from ecs_game.core import tooling
from ecs_game.core.schema.batch import Batch, size_of

_SENDS_KEPT = 12
_REFUSALS_KEPT = 5
_WORLDS_SHOWN = 3


class Entry(NamedTuple):
    """One call of `send`. The tick is None where nobody was listening at the time."""

    tick: int | None
    sender: str
    events: Any


class Journal:
    def __init__(self, world: World) -> None:
        self.world = world
        self.sends: deque[Entry] = deque(maxlen=_SENDS_KEPT)
        # Apart from the rest, since the refusal that explains a failure is often long past.
        self.refusals: deque[Entry] = deque(maxlen=_REFUSALS_KEPT)
        self.totals: Counter[type] = Counter()
        for kind, (events, _) in tooling.state(world).events.capture().items():
            for chunk in [events] if isinstance(events, Batch) else events:
                self._keep(kind, Entry(None, "", chunk))
        # Weak, so that the world is freed the moment its test lets go of it.
        hear = weakref.WeakMethod(self._hear)
        tooling.state(world).events.taps.append(lambda kind, events: _call(hear, kind, events))

    def _hear(self, kind: type, events: object) -> None:
        running = tooling.running(self.world)
        self._keep(kind, Entry(self.world.ticks, running.name if running else "the test", events))

    def _keep(self, kind: type, entry: Entry) -> None:
        (self.refusals if kind is Refused else self.sends).append(entry)
        self.totals[kind] += size_of(entry.events)


def journals_of(in_sight: Iterable[object], watched: list[Journal]) -> list[Journal]:
    """The fixtures' journals, then one for each world that the test made itself."""
    journals = {id(journal.world): journal for journal in watched}
    for value in in_sight:
        if isinstance(value, World) and tooling.is_made(value) and id(value) not in journals:
            journals[id(value)] = Journal(value)
    return list(journals.values())[-_WORLDS_SHOWN:]


def _call(method: weakref.WeakMethod[Any], *arguments: object) -> None:
    if alive := method():
        alive(*arguments)
