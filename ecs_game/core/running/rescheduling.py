"""What systems have added to the schedule, or taken from it. No snapshot or save holds that."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ecs_game.core.errors import warn

ADVICE = (
    "The schedule is not part of the state: add every system in a plugin, and switch it by a "
    "resource with add_system(..., when=test) or run_when."
)
_CHANGES_KEPT = 100


class Rescheduling:
    """`parts` are as `Setup.parts` gives them."""

    def __init__(self) -> None:
        self.changes: dict[int, str] = {}
        """In words, by tick; the last few only."""
        self._added: set[str] = set()
        self._quiet = False

    def note(self, tick: int, before: Mapping[str, str], parts: Mapping[str, str]) -> None:
        added = [part for part in parts if part not in before]
        changes = [f"added {part}" for part in added]
        changes += [f"removed {part}" for part in before if part not in parts]
        self._added = {part for part in (*self._added, *added) if part in parts}
        if changes:
            self.changes[tick] = f"at tick {tick}, a system {' and '.join(changes[:3])}"
            if len(self.changes) > _CHANGES_KEPT:
                del self.changes[min(self.changes)]

    def between(self, start: int, end: int) -> str | None:
        """The first change from one tick until another."""
        return next((text for tick, text in self.changes.items() if start <= tick < end), None)

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For a tool that rewinds, and deals with such changes itself."""
        self._quiet = True
        try:
            yield
        finally:
            self._quiet = False

    def warn_of_rewind(self, back_to: int, now: int) -> None:
        if not self._quiet and (change := self.between(back_to, now)):
            warn(f"{change}, and going back does not undo that. {ADVICE}")

    def warn_of_save(self, parts: Mapping[str, str]) -> None:
        # A plugin that a system began to use is saved like any other.
        if lost := sorted(part for part in self._added if parts.get(part) == ""):
            warn(f"loading will lack {', '.join(lost[:10])}, which a system added. {ADVICE}")
