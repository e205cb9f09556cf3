"""Events: kept until the end of the next tick, and read once by each system."""

import copy
from collections.abc import Callable
from typing import Any

from ecs_game.core.buffers import LENGTH
from ecs_game.core.errors import warn
from ecs_game.core.running.channels import Channel
from ecs_game.core.running.packing import Vocabulary
from ecs_game.core.schema.batch import Batch, no_columns, sealed
from ecs_game.core.schema.component import require_instance, schema_of
from ecs_game.core.schema.lookalikes import warn_of_lookalikes
from ecs_game.core.storage.feeds import EXPIRED
from ecs_game.core.values.keepsakes import without_live_views
from ecs_game.core.values.snapshot import Pending

Tap = Callable[[type, Any], None]
"""Called with the class and the chunk (one event, or a batch) each time something is sent."""

_MOST_WORDS = 200_000
"""Bounds the memory of fields that keep taking new values."""


class Recorder:
    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.collected: list[Any] = []

    def __call__(self, sent: type, chunk: Any) -> None:
        if sent is self.kind:
            if isinstance(chunk, Batch):
                self.collected += chunk
            else:
                is_mutable = (schema := schema_of(sent)) and not schema.frozen
                self.collected.append(copy.copy(chunk) if is_mutable else chunk)


class Events:
    def __init__(self) -> None:
        self.channels: dict[type, Channel] = {}
        self.taps: list[Tap] = []
        self.vocabulary = Vocabulary()
        self.has_loose = False
        """False only if every event is a record, so that machine code can end a tick by itself."""

    def send(self, event: Any) -> None:
        if isinstance(event, Batch):
            if len(event):
                kind = event._schema.kind
                (self.channels.get(kind) or self._open_unread(kind)).extend(event)
                if self.taps:
                    self._tell(kind, sealed(event))
            return
        if schema := schema_of(kind := event.__class__):
            if not schema.frozen:
                event = schema.build(schema.values_of(event))
        else:
            require_instance(event, "an event")
            event = without_live_views(event)
        self.has_loose = True
        (self.channels.get(kind) or self._open_unread(kind)).loose.append(event)
        if self.taps:
            self._tell(kind, event)

    def share(self, kind: type, is_sent: bool) -> Channel:
        """The channel, for machine code."""
        channel = self.channels.get(kind) or (self._open_unread if is_sent else self._open)(kind)
        channel.is_shared = True
        channel.pack()
        return channel

    def pack_shared(self) -> None:
        """Let machine code see what Python has sent."""
        self.has_loose = False
        for channel in self.channels.values():
            if channel.loose and channel.is_shared:
                channel.pack()
            self.has_loose |= bool(channel.loose)

    def tell_taps(self, kind: type) -> None:
        """Of the records that machine code has added."""
        channel = self.channels[kind]
        if channel.total > channel.told:
            self._tell(kind, channel.batch(channel.told - channel.header[EXPIRED]))

    def _tell(self, kind: type, chunk: object) -> None:
        self.channels[kind].told = self.channels[kind].total
        for tap in self.taps:
            tap(kind, chunk)

    def read(self, kind: type, reader: str | None) -> list[Any]:
        try:
            channel = self.channels[kind]
        except (KeyError, TypeError):
            channel = self._open(kind)
        if channel.loose or channel.header[LENGTH]:
            return channel.objects(channel.first_unread(reader))
        return []

    def read_batch(self, kind: type, reader: str | None) -> Batch[Any]:
        try:
            channel = self.channels[kind]
        except (KeyError, TypeError):
            channel = self._open(kind)
        if not channel.schema:
            raise no_columns(kind)
        return channel.batch(channel.first_unread(reader))

    def record(self, kind: type) -> list[Any]:
        self.read(kind, None)
        self.taps.append(recorder := Recorder(kind))
        return recorder.collected

    def tidy(self) -> None:
        if len(self.vocabulary.values) > _MOST_WORDS:
            self.renew_vocabulary()

    def renew_vocabulary(self) -> None:
        live, self.vocabulary = self.capture(), Vocabulary()
        self.restore(live)

    def mark(self) -> dict[type, int]:
        return {kind: channel.total for kind, channel in self.channels.items()}

    def rewind(self, mark: dict[type, int]) -> None:
        for kind, channel in self.channels.items():
            channel.cut(mark.get(kind, 0))

    def capture(self) -> dict[type, Pending]:
        """The live events. Plain ones are not copied here."""
        state = {}
        for kind, channel in self.channels.items():
            if channel.total > channel.header[EXPIRED]:
                events = channel.batch(0) if channel.schema else channel.loose[:]
                state[kind] = Pending(events, channel.seen())
        return state

    def restore(self, state: dict[type, Pending]) -> None:
        self.channels, self.has_loose = {}, True
        for kind, (events, seen) in state.items():
            channel = self._open(kind)
            if isinstance(events, Batch):
                channel.extend(events)
            else:
                channel.loose = list(events)
            channel.restore_seen(seen)

    def _open_unread(self, kind: type) -> Channel:
        """For the first event of a class that nobody has yet tried to read."""
        if instead := vars(kind).get("__send_instead__"):
            name = kind.__name__
            warn(
                f"sending a {name} does nothing: the rules propose it to interceptors, and no "
                f"system reads it. Send a {instead} instead"
            )
        return self._open(kind)

    def _open(self, kind: type) -> Channel:
        channel = Channel(kind, self.vocabulary)
        warn_of_lookalikes(kind, self.channels)
        self.channels[kind] = channel
        return channel
