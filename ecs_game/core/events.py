"""Events: kept until the end of the next tick, and read once by each system."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ecs_game.core.batch import Batch, joined, sealed, size_of
from ecs_game.core.component import require_class, require_instance, schema_of
from ecs_game.core.snapshot import Pending

Tap = Callable[[type, Any], None]
"""Called with the class and the chunk (one event, or a batch) each time something is sent."""


class _Channel:
    def __init__(self) -> None:
        self.chunks: list[Any] = []
        self.expired = 0
        self.old = 0
        """How many of the chunks were here when this tick began."""
        self.cursors: dict[str, int] = {}


class Events:
    def __init__(self) -> None:
        self._channels: dict[type, _Channel] = {}
        self.taps: list[Tap] = []

    def send(self, event: Any) -> None:
        if isinstance(event, Batch):
            if not len(event):
                return
            kind, event = event._schema.kind, sealed(event)
        elif schema := schema_of(kind := event.__class__):
            if not schema.frozen:
                event = schema.build(schema.values_of(event))
        else:
            require_instance(event, "an event")
        if kind not in self._channels:
            self._channels[kind] = _Channel()
        self._channels[kind].chunks.append(event)
        for tap in self.taps:
            tap(kind, event)

    def unread(self, kind: type, reader: str | None) -> list[Any]:
        """The chunks that a system has not seen; without a reader, all that have not expired."""
        if not isinstance(kind, type):
            require_class(kind)
        channel = self._channels.get(kind)
        if channel is None or not channel.chunks:
            return []
        if reader is None:
            return channel.chunks[:]
        start = channel.cursors.get(reader, 0) - channel.expired
        channel.cursors[reader] = channel.expired + len(channel.chunks)
        return channel.chunks[start if start > 0 else 0 :]

    def begin_tick(self) -> None:
        for channel in self._channels.values():
            channel.old = len(channel.chunks)

    def end_tick(self) -> None:
        for channel in self._channels.values():
            if channel.old:
                del channel.chunks[: channel.old]
                channel.expired += channel.old

    def mark(self) -> dict[type, int]:
        return {kind: len(channel.chunks) for kind, channel in self._channels.items()}

    def rewind(self, mark: dict[type, int]) -> None:
        for kind, channel in self._channels.items():
            del channel.chunks[mark.get(kind, 0) :]

    def capture(self) -> dict[type, Pending]:
        """The live events. Plain ones are not copied here."""
        state = {}
        for kind, channel in self._channels.items():
            if channel.chunks:
                counts = list(itertools.accumulate(map(size_of, channel.chunks), initial=0))
                seen = {
                    reader: counts[cursor - channel.expired]
                    for reader, cursor in channel.cursors.items()
                    if cursor > channel.expired
                }
                schema = schema_of(kind)
                events = joined(schema, channel.chunks) if schema else channel.chunks[:]
                state[kind] = Pending(events, seen)
        return state

    def restore(self, state: dict[type, Pending]) -> None:
        self._channels = {}
        for kind, (events, seen) in state.items():
            channel = self._channels[kind] = _Channel()
            if isinstance(events, Batch):
                # A cursor counts chunks, so the batch is cut wherever a reader stopped.
                cuts = sorted({0, len(events), *seen.values()})
                channel.chunks = [sealed(events[a:b]) for a, b in itertools.pairwise(cuts)]
                channel.cursors = {reader: cuts.index(count) for reader, count in seen.items()}
            else:
                channel.chunks, channel.cursors = list(events), dict(seen)


def each_event(chunks: Iterable[Any]) -> Iterator[Any]:
    for chunk in chunks:
        if isinstance(chunk, Batch):
            yield from chunk
        elif (schema := schema_of(type(chunk))) and not schema.frozen:
            yield copy.copy(chunk)
        else:
            yield chunk
