"""What each system is told once, and is kept until the end of the next tick: events and notices."""

from typing import Any

from ecs_game.core.buffers import LENGTH, Buffer

OLD, EXPIRED = 3, 4
"""After the buffer's header: how many were here when this tick began, and how many have gone."""


class Feed:
    def __init__(self, width: int) -> None:
        self.width, self.records = width, Buffer(width, header_words=5)
        self.header = self.records.header
        self.loose: list[Any] = []
        """Objects that come after the records, and that only Python sees."""
        self.cursors: dict[str, Any] = {}
        """For each reader, one word: how many it has seen, those that have expired included."""

    @property
    def total(self) -> int:
        count: int = self.header[EXPIRED] + self.header[LENGTH] + len(self.loose)
        return count

    def cursor(self, reader: str) -> Any:
        if reader not in self.cursors:
            self.cursors[reader] = memoryview(bytearray(8)).cast("q")
        return self.cursors[reader]

    def first_unread(self, reader: str | None) -> int:
        """Where a system has to start, which then counts as having read all. None reads nothing."""
        if reader is None:
            return 0
        cursor, expired = self.cursors.get(reader) or self.cursor(reader), self.header[EXPIRED]
        start, cursor[0] = cursor[0] - expired, expired + self.header[LENGTH] + len(self.loose)
        return start if start > 0 else 0

    def seen(self) -> dict[str, int]:
        """How many of those that are here each system has read."""
        expired = self.header[EXPIRED]
        return {name: at[0] - expired for name, at in self.cursors.items() if at[0] > expired}

    def restore_seen(self, seen: dict[str, int]) -> None:
        for reader, count in seen.items():
            self.cursor(reader)[0] = count

    # Machine code runs these too

    def begin_tick(self) -> None:
        header = self.header
        header[OLD] = header[LENGTH] + len(self.loose)

    def end_tick(self) -> None:
        header = self.header
        if old := header[OLD]:
            if packed := min(old, header[LENGTH]):
                header[LENGTH] -= packed
                self.records.move_to_front(packed * self.width, header[LENGTH] * self.width)
            if self.loose:
                del self.loose[: old - packed]
            header[EXPIRED] += old
