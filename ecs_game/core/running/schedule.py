"""Systems, and the order they run in."""

import dataclasses
import difflib
import graphlib
import heapq
import itertools
import operator
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

from ecs_game.core.errors import ScheduleError, suggestion
from ecs_game.core.host import HOST

Constraint: TypeAlias = Callable[..., object] | str
"""A system's function, a system's name, or a plugin's name for all of its systems."""
Constraints: TypeAlias = Constraint | Iterable[Constraint]
Test: TypeAlias = Callable[[Any], object]

EXPIRY = "expiry"
"""What `run_when` calls the countdown of components, unless a system or plugin has that name."""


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
    when: Test | None = None
    last: bool = False
    replaced: tuple[Callable[..., object], ...] = ()
    """Its earlier functions, by which constraints may still name it."""
    replacer: str | None = None
    """The plugin that replaced it last; empty for code outside any."""

    def answers_to(self, constraint: Constraint) -> bool:
        return constraint in (self.name, self.function, *self.replaced)


class Condition(NamedTuple):
    """One call of `run_when`."""

    target: Constraint
    test: Test
    plugin: str


class Schedule:
    """Its attributes are replaced and never changed, so a shallow copy is a whole one."""

    def __init__(self, noun: str = "system") -> None:
        self.noun = noun
        """What it orders: systems, or the interceptors of one class."""
        self.systems: dict[str, System] = {}
        self.removed: frozenset[str] = frozenset()
        """The names ever taken out, which a save tells apart from systems that are new."""
        self.conditions: tuple[Condition, ...] = ()
        self.order: tuple[System, ...] | None = ()
        """None after a change. A tick under way keeps the order it began with."""
        self.edition = object()
        """Another one after each change."""

    def add(self, system: System) -> None:
        if not isinstance(system.phase, Phase):
            raise TypeError(f"phase must be a Phase, such as Phase.UPDATE, not {system.phase!r}")
        if system.name in self.systems:
            raise ScheduleError(
                f"there is already {self._one} named {system.name}; pass another name="
            )
        self.replace({**self.systems, system.name: system})

    def remove(self, which: Constraint) -> None:
        gone = {system.name for system in self._find(which, "remove")}
        self.removed = self.removed | gone
        self.replace({name: each for name, each in self.systems.items() if name not in gone})

    def replace_function(
        self, which: Constraint, function: Callable[[Any], object], plugin: str
    ) -> list[str]:
        """Return the names of the systems that were changed."""
        changed = {}
        for old in self._find(which, "replace"):
            if plugin and old.replacer not in (None, "", plugin):
                raise ScheduleError(
                    f"the plugins {old.replacer} and {plugin} both replace {old.name}; use only one"
                )
            changed[old.name] = dataclasses.replace(
                old, function=function, replaced=(*old.replaced, old.function), replacer=plugin
            )
        self.replace(self.systems | changed)
        return list(changed)

    def add_condition(self, condition: Condition) -> None:
        self.conditions = (*self.conditions, condition)
        self.note_change()

    def check_target(
        self, target: Constraint, in_use: Collection[str], known: Callable[[], Iterable[str]]
    ) -> None:
        if isinstance(target, str) and target != EXPIRY:
            self._check_spelling("run_when", target, in_use, known)

    def tests_of(self, system: System) -> list[System]:
        """What must all hold for it to run. Each reads events and draws under a name of its own."""
        tests = [system.when] if system.when else []
        for target, test, _ in sorted(self.conditions, key=lambda each: each.plugin):
            if system.answers_to(target) or target == system.plugin:
                tests.append(test)
        named: dict[str, System] = {}
        for test in tests:
            name = unused_name(f"{system.name}:when:{name_of(test)}", named)
            named[name] = System(name, system.phase, system.plugin, test)
        return list(named.values())

    def rename_plugin(self, renamed: Callable[[str], str]) -> None:
        systems = [
            dataclasses.replace(each, name=renamed(name), plugin=renamed(each.plugin))
            if renamed(each.plugin) != each.plugin
            else each
            for name, each in self.systems.items()
        ]
        self.conditions = tuple(c._replace(plugin=renamed(c.plugin)) for c in self.conditions)
        self.replace({each.name: each for each in systems})

    def replace(self, systems: dict[str, System]) -> None:
        self.systems = systems
        self.note_change()

    def note_change(self) -> None:
        self.order, self.edition = None, object()

    def default_name(self, function: Callable[..., object], plugin: str) -> str:
        own = name_of(function)
        name = f"{plugin}.{own}" if plugin else own
        if name in self.systems and self.systems[name].function == function:
            raise ScheduleError(f"{name} is already {self._one}; pass name= to run it twice")
        return unused_name(name, self.systems)

    def sort(self, in_use: Collection[str], known: Callable[[], Iterable[str]]) -> None:
        """Fix `order`: by phase, then constraints, then `last`, plugin name and order added."""
        for condition in self.conditions:
            self.check_target(condition.target, in_use, known)
        systems = list(self.systems.values())
        systems.sort(key=lambda s: (s.phase, s.last, s.plugin, -s.priority))
        place = {system: index for index, system in enumerate(systems)}
        graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for system in systems:
            graph.add(place[system])
            after, before = (
                self._as_meant(system, system.after),
                self._as_meant(system, system.before),
            )
            for constraint in (*after, *before):
                if isinstance(constraint, str):
                    self._check_spelling(system.name, constraint, in_use, known)
            earlier = self._named(system, after, operator.le)
            later = self._named(system, before, operator.ge)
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

    def _find(self, which: Constraint, verb: str) -> list[System]:
        if found := [system for system in self.systems.values() if system.answers_to(which)]:
            return found
        name = name_of(which)
        raise ScheduleError(f"no system {name} to {verb}{suggestion(name, self.systems)}")

    def _as_meant(self, system: System, constraints: Iterable[Constraint]) -> list[Constraint]:
        """To the plugin `rules#2`, "rules.move" is its own system, if it has one so named."""
        prefix = f"{system.plugin.partition('#')[0]}."
        meant = []
        for each in constraints:
            if (
                isinstance(each, str)
                and each.startswith(prefix)
                and prefix[:-1] not in HOST.released_systems
            ):
                own = f"{system.plugin}.{each.removeprefix(prefix)}"
                each = own if own in self.systems and own != system.name else each
            meant.append(each)
        return meant

    def _named(
        self,
        system: System,
        constraints: Iterable[Constraint],
        possible: Callable[[Phase, Phase], bool],
    ) -> list[System]:
        found = []
        for constraint in constraints:
            exact = [s for s in self.systems.values() if s.answers_to(constraint)]
            whole = [s for s in self.systems.values() if s.plugin == constraint and s is not system]
            # A plugin may span several phases; its name stands for the part that can be meant.
            found += exact or [s for s in whole if possible(s.phase, system.phase)] or whole
        return found

    def _check_spelling(
        self, asker: str, name: str, in_use: Collection[str], known: Callable[[], Iterable[str]]
    ) -> None:
        if name in self.systems or name in in_use or name in self.removed:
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
        raise ScheduleError(f"{asker}: no {self.noun} or plugin {name}{hint}")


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


def name_of(function: Constraint) -> str:
    if isinstance(function, str):
        return function
    return getattr(function, "__name__", None) or type(function).__name__


def unused_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}#{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
