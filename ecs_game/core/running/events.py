"""Events: kept until the end of the next tick, and read once by each system."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ecs_game.core.errors import warn
from ecs_game.core.running.packing import Packed, Vocabulary, unpacked
from ecs_game.core.schema.batch import Batch, joined, no_columns, sealed, size_of
from ecs_game.core.schema.component import require_class, require_instance, schema_of
from ecs_game.core.schema.lookalikes import warn_of_lookalikes
from ecs_game.core.values.keepsakes import without_live_views
from ecs_game.core.values.snapshot import Pending

Tap = Callable[[type, Any], None]
"""Called with the class and the chunk (one event, or a batch) each time something is sent."""


_MOST_WORDS = 200_000
"""Bounds the memory of fields that keep taking new values."""


class _Channel:
    def __init__(self, kind: type) -> None:
        require_class(kind)
        self.schema = schema_of(kind)
        self.nothing = joined(self.schema, []) if self.schema else None
        self.chunks: list[Any] = []
        self.expired = 0
        self.old = 0
        """How many of the chunks were here when this tick began."""
        self.cursors: dict[str, int] = {}

    def has_unread(self, reader: str | None) -> bool:
        return reader is None or self.cursors.get(reader, 0) < self.expired + len(self.chunks)

    def unread(self, reader: str | None) -> list[Any]:
        """The chunks that a system has not seen; without one, all that have not expired."""
        if reader is None:
            return self.chunks[:]
        start = self.cursors.get(reader, 0) - self.expired
        self.cursors[reader] = self.expired + len(self.chunks)
        return self.chunks[start if start > 0 else 0 :]


class Recorder:
    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.collected: list[Any] = []

    def __call__(self, sent: type, chunk: object) -> None:
        if sent is self.kind:
            self.collected.extend(each_event([chunk]))


class Events:
    def __init__(self) -> None:
        self.channels: dict[type, _Channel] = {}
        self.taps: list[Tap] = []
        self.vocabulary = Vocabulary()

    def send(self, event: Any) -> None:
        if isinstance(event, Batch):
            if event._count == 0:
                return
            kind, event = event._schema.kind, sealed(event)
        elif schema := schema_of(kind := event.__class__):
            if not schema.frozen:
                event = schema.build(schema.values_of(event))
        else:
            require_instance(event, "an event")
            event = without_live_views(event)
        (self.channels.get(kind) or self._open_unread(kind)).chunks.append(event)
        for tap in self.taps:
            tap(kind, event)

    def send_packed(self, events: Packed) -> None:
        kind = events.packer.schema.kind
        (self.channels.get(kind) or self._open_unread(kind)).chunks.append(events)
        for tap in self.taps:
            tap(kind, events.batch())

    def unread(self, kind: type, reader: str | None) -> list[Any]:
        """As `read`, but the chunks themselves."""
        channel = self.channels.get(kind)
        return channel.unread(reader) if channel and channel.chunks else []

    def read(self, kind: type, reader: str | None) -> list[Any]:
        try:
            channel = self.channels[kind]
        except (KeyError, TypeError):
            channel = self._open(kind)
        return list(each_event(channel.unread(reader))) if channel.chunks else []

    def read_batch(self, kind: type, reader: str | None) -> Batch[Any]:
        try:
            channel = self.channels[kind]
        except (KeyError, TypeError):
            channel = self._open(kind)
        if channel.nothing is None:
            raise no_columns(kind)
        if channel.chunks and (chunks := channel.unread(reader)):
            return joined(channel.nothing._schema, unpacked(chunks))
        return channel.nothing

    def record(self, kind: type) -> list[Any]:
        require_class(kind)
        if kind not in self.channels:
            self._open(kind)
        self.taps.append(recorder := Recorder(kind))
        return recorder.collected

    def begin_tick(self) -> None:
        for channel in self.channels.values():
            channel.old = len(channel.chunks)

    def end_tick(self) -> None:
        for channel in self.channels.values():
            if channel.old:
                del channel.chunks[: channel.old]
                channel.expired += channel.old
        if len(self.vocabulary.values) > _MOST_WORDS:
            self.vocabulary = Vocabulary()

    def mark(self) -> dict[type, int]:
        return {kind: len(channel.chunks) for kind, channel in self.channels.items()}

    def rewind(self, mark: dict[type, int]) -> None:
        for kind, channel in self.channels.items():
            del channel.chunks[mark.get(kind, 0) :]

    def capture(self) -> dict[type, Pending]:
        """The live events. Plain ones are not copied here."""
        state = {}
        for kind, channel in self.channels.items():
            if chunks := unpacked(channel.chunks):
                counts = list(itertools.accumulate(map(size_of, chunks), initial=0))
                seen = {
                    reader: counts[cursor - channel.expired]
                    for reader, cursor in channel.cursors.items()
                    if cursor > channel.expired
                }
                schema = channel.schema
                events = joined(schema, chunks) if schema else chunks
                state[kind] = Pending(events, seen)
        return state

    def restore(self, state: dict[type, Pending]) -> None:
        self.channels = {}
        for kind, (events, seen) in state.items():
            channel = self._open(kind)
            if isinstance(events, Batch):
                # A cursor counts chunks, so the batch is cut wherever a reader stopped.
                cuts = sorted({0, len(events), *seen.values()})
                channel.chunks = [sealed(events[a:b]) for a, b in itertools.pairwise(cuts)]
                channel.cursors = {reader: cuts.index(count) for reader, count in seen.items()}
            else:
                channel.chunks, channel.cursors = list(events), dict(seen)

    def _open_unread(self, kind: type) -> _Channel:
        """For the first event of a class that nobody has yet tried to read."""
        if instead := vars(kind).get("__send_instead__"):
            name = kind.__name__
            warn(
                f"sending a {name} does nothing: the rules propose it to interceptors, and no "
                f"system reads it. Send a {instead} instead"
            )
        return self._open(kind)

    def _open(self, kind: type) -> _Channel:
        channel = _Channel(kind)
        warn_of_lookalikes(kind, self.channels)
        self.channels[kind] = channel
        return channel


def each_event(chunks: Iterable[Any]) -> Iterator[Any]:
    for chunk in chunks:
        if isinstance(chunk, Batch | Packed):
            yield from chunk
        elif (schema := schema_of(type(chunk))) and not schema.frozen:
            yield copy.copy(chunk)
        else:
            yield chunk
