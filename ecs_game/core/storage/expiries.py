"""When each component that was added for a time is to be removed."""

import math
import numbers
from collections.abc import Callable, Iterable
from typing import TypeAlias

from ecs_game.core.values.snapshot import Countdowns

Due: TypeAlias = tuple[int, str]
"""A tick, and the system after which it goes: "" for the end of the tick."""

# 1.1 s at 50 Hz is 55.00000000000001 ticks, and has to last 55.
_ROUNDING = 1e-10
_FOR_EVER = 2**61


def whole_ticks(seconds: float, hz: float) -> int:
    """Rounded up, and at least one."""
    if isinstance(seconds, bool) or not isinstance(seconds, float | int | numbers.Real):
        raise TypeError(f"seconds must be a number, not {seconds!r}")
    if not 0 <= seconds < math.inf:
        raise ValueError(f"seconds must be a finite number, 0 or more, not {seconds}")
    ticks = min(float(min(seconds, _FOR_EVER)) * hz, _FOR_EVER)
    return max(1, math.ceil(ticks - _ROUNDING * ticks))


class Expiries:
    """Despawned entities stay listed until they fall due or are tidied away."""

    def __init__(self) -> None:
        self.now = 0
        """Counts the ticks in which the countdown has run. Only differences mean anything."""
        self.due: dict[type, dict[int, Due]] = {}
        self.calendar: dict[int, dict[str, dict[type, set[int]]]] = {}

    def set_due(self, kind: type, entities: Iterable[int], due: Due | None) -> None:
        """None makes the components permanent."""
        listed = self.due.setdefault(kind, {})
        for entity in entities:
            if earlier := listed.pop(entity, None):
                self._strike(kind, entity, *earlier)
            if due:
                listed[entity] = due
        if due:
            day = self.calendar.setdefault(due[0], {})
            day.setdefault(due[1], {}).setdefault(kind, set()).update(entities)

    def take_due(self, system: str | None) -> list[tuple[type, set[int]]]:
        """What expires after a system; with None, all that is left of this tick."""
        if system is None:
            groups = list(self.calendar.pop(self.now, {}).values())
        elif system in (today := self.calendar.get(self.now, {})):
            groups = [today.pop(system)]
        else:
            return []
        taken = [item for group in groups for item in group.items()]
        for kind, entities in taken:
            for entity in entities:
                del self.due[kind][entity]
        return taken

    def tidy(self, population: int, exists: Callable[[int], bool]) -> None:
        for kind, listed in self.due.items():
            if len(listed) > 2 * population + 1024:
                self.set_due(kind, [entity for entity in listed if not exists(entity)], None)

    def capture(self, exists: Callable[[int], bool]) -> dict[type, Countdowns]:
        captured = {}
        for kind, listed in self.due.items():
            left = {due: (due[0] - self.now, due[1]) for due in set(listed.values())}
            if countdowns := {e: left[listed[e]] for e in sorted(listed) if exists(e)}:
                captured[kind] = countdowns
        return captured

    def restore(self, captured: dict[type, Countdowns]) -> None:
        for kind, countdowns in captured.items():
            groups: dict[Due, list[int]] = {}
            for entity, left in countdowns.items():
                groups.setdefault(left, []).append(entity)
            for (ticks, system), entities in groups.items():
                self.set_due(kind, entities, (self.now + ticks, system))

    def _strike(self, kind: type, entity: int, tick: int, system: str) -> None:
        day = self.calendar[tick]
        (entities := day[system][kind]).remove(entity)
        if not entities:
            del day[system][kind]
            if not day[system]:
                del day[system]
                if not day:
                    del self.calendar[tick]
