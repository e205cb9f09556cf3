"""What plugins have put in a world that is not state. Using them again rebuilds it."""

import copy
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, TypeVar

from ecs_game.core.errors import warn
from ecs_game.core.running import naming, plugins, registry
from ecs_game.core.running.interceptors import Interceptor, chain_of, require_proposal
from ecs_game.core.running.plugins import Origin, Plugin, PluginLike
from ecs_game.core.running.recipe import Step
from ecs_game.core.running.schedule import (
    Condition,
    Constraint,
    Constraints,
    Phase,
    Schedule,
    System,
    Test,
    constraints_in,
    name_of,
)
from ecs_game.core.schema.component import require_instance
from ecs_game.core.storage.esper_adapter import EsperContext
from ecs_game.core.storage.esper_code import is_run_by_hand, processor_system
from ecs_game.core.values.snapshot import Snapshot

T = TypeVar("T")


class Setup:
    """A `plugin` parameter is the name of the plugin that is being set up, or else empty."""

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}
        """In the order of use, so that a plugin comes before those that it brings."""
        self.planned: dict[str, Origin] = {}
        """The names kept for plugins that are still to come, each with where it is from."""
        self.unfinished: list[str] = []
        """The plugins that are being set up, the outermost first."""
        self.schedule = Schedule()
        self.interceptors: dict[type, Schedule] = {}
        """For each class that has any. These schedules are replaced, never changed."""
        self.chains: dict[type, tuple[Interceptor, ...]] = {}
        """The interceptors in running order, for the classes where that has been worked out."""
        self.processors: dict[str, Any] = {}
        """The esper processors, by the names of their systems."""
        self.recipe: list[Step] = []
        self.listeners: list[object] = []
        """What plugins have hooked to events or ticks. A reload takes them out."""
        self.provided: set[type] = set()
        """The classes of the resources that plugins have set."""
        self.in_cells = False
        """Whether any of its code is from a notebook."""
        self.bring_up_to_date: Callable[[Snapshot], Snapshot] | None = None
        """After a reload, what moves an earlier snapshot to the new classes."""
        self.registered: list[type] = []
        self._by_hand: list[Any] = []
        """Those that only `esper.process` runs."""
        self._declared: list[tuple[str, object]] = []

    def code(self) -> list[object]:
        """The functions and processors that a tick may call."""
        schedules = [self.schedule, *self.interceptors.values()]
        systems = [system for each in schedules for system in each.systems.values()]
        tests = [each.when for each in systems] + [each.test for each in self.schedule.conditions]
        return [*(each.function for each in systems), *tests, *self.processors.values()]

    def mark(self) -> dict[str, Any]:
        """What `rewind` takes. It covers every attribute, each of which `copy.copy` must detach."""
        return {name: copy.copy(value) for name, value in vars(self).items()}

    def rewind(self, mark: dict[str, Any], context: EsperContext) -> None:
        later = self.processors
        vars(self).update(mark)
        for name in later.keys() - self.processors.keys():
            context.remove_processor(later[name])

    def expect(self, coming: Iterable[PluginLike]) -> None:
        """Number the namesakes among these now, so that their set-up draws alike in any order."""
        if len(given := [each for each in coming if not isinstance(each, str)]) > 1:
            self.planned = naming.plan_for(map(plugins.resolve, given))

    def rename_plugin(self, old: str, new: str) -> None:
        """Leave everything as if a plugin had been set up under another name."""

        def renamed(name: str) -> str:
            return new + name.removeprefix(old) if name.partition(".")[0] == old else name

        self.plugins = {renamed(name): plugin for name, plugin in self.plugins.items()}
        self._declared = [(renamed(plugin), each) for plugin, each in self._declared]
        self.processors = {renamed(name): each for name, each in self.processors.items()}
        self.schedule.rename_plugin(renamed)
        for kind, schedule in list(self.interceptors.items()):
            (schedule := copy.copy(schedule)).rename_plugin(renamed)
            self.set_interceptors(kind, schedule)

    def parts(self) -> dict[str, str]:
        """Each thing that a tick may call, in words, with the plugin that added it."""
        parts = {}
        for each in self.schedule.systems.values():
            parts[f"the system {each.name}"] = each.plugin
            if each.replacer is not None:
                parts[f"the replacement {name_of(each.function)} of {each.name}"] = each.replacer
        for target, test, plugin in self.schedule.conditions:
            parts[f"the condition {name_of(test)} of {name_of(target)}"] = plugin
        for schedule in self.interceptors.values():
            parts |= {f"the interceptor {s.name}": s.plugin for s in schedule.systems.values()}
        return parts

    def running_order(self) -> tuple[System, ...]:
        if self.schedule.order is None:
            for kind in self.interceptors:
                self.interceptors_of(kind)
            self.schedule.sort(self.plugins, plugins.each_name)
        return self.schedule.order or ()

    def add_system(
        self,
        fn: Callable[[Any], object],
        phase: Phase,
        before: Constraints,
        after: Constraints,
        name: str | None,
        when: Test | None,
        last: bool,
        plugin: str,
    ) -> None:
        _require_function(fn, "system")
        if when is not None:
            _require_function(when, "condition")
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a system's name is text, not {name!r}")
        name = name or self.schedule.default_name(fn, plugin)
        order = constraints_in(before), constraints_in(after)
        self.schedule.add(System(name, phase, plugin, fn, *order, when=when, last=bool(last)))

    def replace_system(
        self, system: Constraint, fn: Callable[[Any], object], plugin: str, context: EsperContext
    ) -> None:
        _require_function(fn, "system")
        for name in self.schedule.replace_function(system, fn, plugin):
            if name in self.processors:
                context.remove_processor(self.processors.pop(name))

    def run_when(self, target: Constraint, test: Test, plugin: str) -> None:
        _require_function(test, "condition")
        if not (callable(target) or (isinstance(target, str) and target)):
            raise TypeError(f"run_when takes a system, its name or a plugin's name, not {target!r}")
        if not plugin:
            # A plugin may name one that is used after it, so its names wait for the next tick.
            self.schedule.check_target(target, self.plugins, plugins.each_name)
        self.schedule.add_condition(Condition(target, test, plugin))

    def intercept(
        self,
        kind: type,
        fn: Callable[..., object],
        before: Constraints,
        after: Constraints,
        name: str | None,
        plugin: str,
    ) -> None:
        require_proposal(kind)
        if not callable(fn) or not plugins.takes_the_world(fn, others=1):
            given = getattr(fn, "__name__", repr(fn))
            raise TypeError(f"an interceptor is a function of the world and an event, not {given}")
        if name is not None and not isinstance(name, str):
            raise TypeError(f"an interceptor's name is text, not {name!r}")
        schedule = copy.copy(self.interceptors.get(kind)) or Schedule("interceptor")
        name = name or schedule.default_name(fn, plugin)
        order = constraints_in(before), constraints_in(after)
        schedule.add(System(name, Phase.UPDATE, plugin, fn, *order))
        self.set_interceptors(kind, schedule)

    def set_interceptors(self, kind: type, schedule: Schedule) -> None:
        self.interceptors[kind] = schedule
        self.chains.pop(kind, None)
        # So that a cycle is reported before the next tick begins, not half way through it.
        self.schedule.note_change()

    def interceptors_of(self, kind: type) -> tuple[Interceptor, ...]:
        """In running order. It stays the same object until they change."""
        try:
            return self.chains[kind]
        except KeyError:
            require_proposal(kind)
        schedule = self.interceptors.get(kind)
        chain = chain_of(kind, schedule, self.plugins, plugins.each_name) if schedule else ()
        self.chains[kind] = chain
        return chain

    def remove_system(self, system: Constraint, context: EsperContext) -> None:
        self.schedule.remove(system)
        for name in self.processors.keys() - self.schedule.systems.keys():
            context.remove_processor(self.processors.pop(name))

    def schedule_processor(
        self, processor: Any, priority: int | None, phase: Phase, plugin: str
    ) -> int:
        """Add the processor's system, and return its priority."""
        function = processor_system(processor)
        name = self.schedule.default_name(function, plugin)
        rank: int = getattr(processor, "priority", 0) if priority is None else priority
        self.schedule.add(System(name, phase, plugin, function, priority=rank))
        self.processors[name] = processor
        return rank

    def follow_processors(self, context: EsperContext, plugin: str) -> None:
        """Bring the schedule into line with esper.add_processor and esper.remove_processor."""
        wanted = {id(processor): processor for processor in context.processors}
        for name, processor in list(self.processors.items()):
            if id(processor) not in wanted:
                del self.processors[name]
                self.schedule.remove(name)
        self._by_hand = [processor for processor in self._by_hand if id(processor) in wanted]
        known = set(map(id, [*self.processors.values(), *self._by_hand]))
        for processor in [each for key, each in wanted.items() if key not in known]:
            try:
                by_hand = is_run_by_hand(processor)
            except TypeError:
                context.remove_processor(processor)
                raise
            context.claim_handlers(processor)
            if by_hand:
                self._by_hand.append(processor)
                warn(
                    f"{type(processor).__name__}.process takes more than dt, so world.tick() "
                    "does not run it; call esper.process(...) inside `with world.esper():`"
                )
            else:
                self.schedule_processor(processor, None, Phase.UPDATE, plugin)

    def register(self, kinds: Iterable[type]) -> None:
        for kind in kinds:
            if not registry.is_data(kind):
                raise TypeError(f"only dataclasses and enums can be registered, not {kind!r}")
        self.registered += kinds

    def known_types(self, *modules: ModuleType) -> list[type]:
        """The classes that a file may name."""
        used = [plugin.module for plugin in self.plugins.values() if plugin.module]
        return registry.known_types([*used, *modules], self.registered)

    def declare(self, declaration: object, plugin: str) -> None:
        require_instance(declaration, "a declaration")
        self._declared.append((plugin, declaration))

    def declared(self, kind: type[T]) -> list[T]:
        found = [(plugin, each) for plugin, each in self._declared if isinstance(each, kind)]
        return [each for _, each in sorted(found, key=lambda item: item[0])]


def _require_function(fn: object, role: str) -> None:
    if not callable(fn):
        raise TypeError(f"a {role} is a function of the world, not {fn!r}")
    if not plugins.takes_the_world(fn):
        raise TypeError(f"the {role} {name_of(fn)} must take the world alone; dt is world.dt")
