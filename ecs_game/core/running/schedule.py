"""Systems, and the order they run in."""

import difflib
import graphlib
import heapq
import itertools
import operator
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

from ecs_game.core.errors import ScheduleError, suggestion

Constraint: TypeAlias = Callable[..., object] | str
"""A system's function, a system's name, or a plugin's name for all of its systems."""
Constraints: TypeAlias = Constraint | Iterable[Constraint]


class Phase(IntEnum):
    """The parts of a tick, in running order."""

    INPUT = 1
    UPDATE = 2
    MOVE = 3
    RESOLVE = 4
    CLEANUP = 5


@dataclass(frozen=True, eq=False)
class System:
    """A scheduled function. `name`, `phase`, `plugin` and `function` are public."""

    name: str
    phase: Phase
    plugin: str
    function: Callable[[Any], object]
    before: tuple[Constraint, ...] = ()
    after: tuple[Constraint, ...] = ()
    priority: int = 0


class Schedule:
    """Its attributes are replaced and never changed, so a shallow copy is a whole one."""

    def __init__(self, noun: str = "system") -> None:
        self.noun = noun
        """What it orders: systems, or the interceptors of one class."""
        self.systems: dict[str, System] = {}
        self.removed: frozenset[str] = frozenset()
        """The names ever taken out, which a save tells apart from systems that are new."""
        self.order: tuple[System, ...] | None = ()
        """None after a change. A tick under way keeps the order it began with."""

    def add(self, system: System) -> None:
        if not isinstance(system.phase, Phase):
            raise TypeError(f"phase must be a Phase, such as Phase.UPDATE, not {system.phase!r}")
        if system.name in self.systems:
            raise ScheduleError(
                f"there is already {self._one} named {system.name}; pass another name="
            )
        self.replace({**self.systems, system.name: system})

    def remove(self, which: Constraint) -> None:
        kept = {name: s for name, s in self.systems.items() if which not in (name, s.function)}
        if len(kept) == len(self.systems):
            name = which if isinstance(which, str) else getattr(which, "__name__", repr(which))
            raise ScheduleError(f"no system {name} to remove{suggestion(name, self.systems)}")
        self.removed = self.removed | (self.systems.keys() - kept.keys())
        self.replace(kept)

    def replace(self, systems: dict[str, System]) -> None:
        self.systems, self.order = systems, None

    def default_name(self, function: Callable[..., object], plugin: str) -> str:
        own = getattr(function, "__name__", None) or type(function).__name__
        name = f"{plugin}.{own}" if plugin else own
        if name in self.systems and self.systems[name].function == function:
            raise ScheduleError(f"{name} is already {self._one}; pass name= to run it twice")
        return unused_name(name, self.systems)

    def sort(self, in_use: Collection[str], known: Callable[[], Iterable[str]]) -> None:
        """Fix `order`: by phase, then constraints, then plugin name, then order added."""
        systems = sorted(self.systems.values(), key=lambda s: (s.phase, s.plugin, -s.priority))
        place = {system: index for index, system in enumerate(systems)}
        graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for system in systems:
            graph.add(place[system])
            for constraint in (*system.after, *system.before):
                if isinstance(constraint, str):
                    self._check_spelling(system, constraint, in_use, known)
            earlier = self._named(system, system.after, operator.le)
            later = self._named(system, system.before, operator.ge)
            for first, second in [(s, system) for s in earlier] + [(system, s) for s in later]:
                if first.phase > second.phase:
                    raise ScheduleError(
                        f"{first.name} ({first.phase.name}) cannot run before "
                        f"{second.name} ({second.phase.name}): its phase comes later"
                    )
                graph.add(place[second], place[first])
        try:
            graph.prepare()
        except graphlib.CycleError as error:
            cycle = " -> ".join(systems[index].name for index in error.args[1])
            raise ScheduleError(f"these {self.noun}s form a cycle: {cycle}") from None
        order, ready = [], list[int]()
        while graph.is_active():
            for index in graph.get_ready():
                heapq.heappush(ready, index)
            order.append(index := heapq.heappop(ready))
            graph.done(index)
        self.order = tuple(systems[index] for index in order)

    @property
    def _one(self) -> str:
        return f"{'a' if self.noun == 'system' else 'an'} {self.noun}"

    def _named(
        self,
        system: System,
        constraints: Iterable[Constraint],
        possible: Callable[[Phase, Phase], bool],
    ) -> list[System]:
        found = []
        for constraint in constraints:
            exact = [s for s in self.systems.values() if constraint in (s.name, s.function)]
            whole = [s for s in self.systems.values() if s.plugin == constraint and s is not system]
            # A plugin may span several phases; its name stands for the part that can be meant.
            found += exact or [s for s in whole if possible(s.phase, system.phase)] or whole
        return found

    def _check_spelling(
        self, system: System, name: str, in_use: Collection[str], known: Callable[[], Iterable[str]]
    ) -> None:
        if name in self.systems or name in in_use:
            return
        plugin, dot, own = name.partition(".")
        if plugin not in in_use:
            if plugin in known():
                return
            # A plugin in a file cannot be known until it is used. So its name counts as misspelt
            # only if it is close to that of a plugin which has this very system.
            owners = [each for each in in_use if f"{each}.{own}" in self.systems]
            if dot and not difflib.get_close_matches(plugin, owners, cutoff=0.75):
                return
        hint = suggestion(name, [*self.systems, *in_use, *known()])
        raise ScheduleError(f"{system.name}: no {self.noun} or plugin {name}{hint}")


def constraints_in(given: Constraints) -> tuple[Constraint, ...]:
    listed = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    for each in listed:
        if not (isinstance(each, str) or callable(each)):
            raise TypeError(
                f"before= and after= take systems, their names or plugins' names, not {each!r}"
            )
    return listed


def unused_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
