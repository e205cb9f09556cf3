"""The plugins and systems of a world: noting them in a save, and setting them up again."""

import copy
import dataclasses
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.errors import PluginError
from ecs_game.core.host import HOST
from ecs_game.core.running import naming, plugins
from ecs_game.core.running.plugins import Origin, Plugin, PluginLike
from ecs_game.core.running.schedule import Schedule, System, name_of
from ecs_game.saves import documents
from ecs_game.saves.documents import Hook, Setup
from ecs_game.saves.errors import Refusal

_PACKAGES = (HOST.systems, HOST.demos)


class ChangedPluginWarning(UserWarning):
    """A plugin no longer has a system that it had when the world was saved."""


def setup_of(world: World) -> Setup:
    used, systems = tooling.setup(world).plugins, tooling.setup(world).schedule.systems
    return Setup(
        [_noted(name, plugin, used.values()) for name, plugin in used.items()],
        [documents.System(system.name, system.plugin) for system in systems.values()],
        sorted(tooling.setup(world).schedule.removed - systems.keys()),
        hooks_of(world) or None,
    )


def hooks_of(world: World) -> list[Hook]:
    """Its interceptors, run conditions and replacements of systems."""
    live = tooling.setup(world)
    hooks = [
        Hook("interceptor", kind.__name__, each.name, each.plugin)
        for kind, schedule in live.interceptors.items()
        for each in schedule.systems.values()
    ]
    for target, test, plugin in live.schedule.conditions:
        hooks.append(Hook("condition", name_of(target), name_of(test), plugin))
    for system in live.schedule.systems.values():
        if system.replacer is not None:
            hooks.append(
                Hook("replacement", system.name, name_of(system.function), system.replacer)
            )
    return hooks


def _noted(name: str, plugin: Plugin, others: Iterable[Plugin]) -> documents.Plugin:
    module, own_name = plugin.module, _unnumbered(name)
    is_whole_module = getattr(module, "plugin", None) is plugin.function
    if module and is_whole_module and module.__name__ in (f"{p}.{own_name}" for p in _PACKAGES):
        return documents.Plugin(name, "engine")
    origin = list(naming.shortest_origin(plugin, others)) or None
    try:
        if (
            own_name in plugins.installed()
            and plugins.resolve(own_name).function == plugin.function
        ):
            return documents.Plugin(name, "installed", None, origin)
    except PluginError:
        pass  # A broken namesake.
    file = getattr(module, "__file__", None) if is_whole_module else None
    return documents.Plugin(name, "user", Path(file).name if file else None, origin)


def _unnumbered(name: str) -> str:
    return name.partition("#")[0]


def use_saved_plugins(
    world: World, setup: Setup, given: Sequence[PluginLike], prepare: Callable[[Plugin], None]
) -> list[PluginLike]:
    """Use each of the save's plugins that can be found. Return the given ones that are left."""
    left = [(each, plugins.resolve(each)) for each in given]
    planned = tooling.setup(world).planned = names_in(setup)
    for saved in setup.plugins:
        name = _unnumbered(saved.name)
        if _is_in_use(saved, world):
            continue
        if saved.source == "engine":
            if module := plugins.built_in(name):
                world.use(module)
        elif match := _given_for(saved.name, left, planned):
            left.remove(match)
            prepare(match[1])
            world.use(match[0])
        elif saved.source == "installed" and name in plugins.installed():
            prepare(plugins.resolve(name))
            world.use(name)
    used = [plugin.function for plugin in tooling.setup(world).plugins.values()]
    return [each for each, found in left if found.function not in used]


def names_in(setup: Setup) -> dict[str, Origin]:
    """As a world's `planned`, this gives plugins of one name the numbers that they had."""
    return {
        each.name: tuple(each.origin or ()) for each in setup.plugins if each.source != "engine"
    }


def _given_for(
    name: str, left: list[tuple[PluginLike, Plugin]], planned: dict[str, Origin]
) -> tuple[PluginLike, Plugin] | None:
    """Of namesakes, the one from the same folder; or else one that is from no other's."""
    own = _unnumbered(name)
    others = [origin for each, origin in planned.items() if origin and _unnumbered(each) == own]
    named = [pair for pair in left if pair[1].name == own]
    fitting = [pair for pair in named if pair[1].is_from(planned[name])]
    moved = [pair for pair in named if not any(map(pair[1].is_from, others))]
    return next(iter(fitting or moved), None)


def _is_in_use(saved: documents.Plugin, world: World) -> bool:
    in_use = tooling.setup(world).plugins
    if saved.name.endswith("#engine"):
        # It has its plain name until its namesake comes.
        return any(p.is_newcomer and p.name == _unnumbered(saved.name) for p in in_use.values())
    holder = in_use.get(saved.name)
    return holder is not None and (saved.source == "engine" or not holder.is_newcomer)


def adopt_systems(world: World, setup: Setup) -> None:
    """Give back its name to each system that was added directly and now comes from a plugin.

    The name keys its random stream and its place among the events, and the plugin its turn.
    """
    live = tooling.setup(world)
    for name, own in _adopt(live.schedule, {(s.name, s.plugin) for s in setup.systems}).items():
        if name in live.processors:
            live.processors[own] = live.processors.pop(name)
    for kind, schedule in list(live.interceptors.items()):
        role = "interceptor", kind.__name__
        saved = {(h.name, h.plugin) for h in setup.hooks or () if (h.role, h.of) == role}
        _adopt(schedule := copy.copy(schedule), saved)
        live.set_interceptors(kind, schedule)


def _adopt(schedule: Schedule, saved: set[tuple[str, str]]) -> dict[str, str]:
    """Return the new name of each that is renamed."""
    systems: dict[str, System] = {}
    renamed = {}
    for name, system in schedule.systems.items():
        own = name.removeprefix(f"{system.plugin}.")
        free = own == name or own not in (*systems, *schedule.systems)
        if (name, system.plugin) not in saved:
            if (name, "") in saved and system.plugin not in HOST.released_systems:
                system = dataclasses.replace(system, plugin="")
            elif (own, "") in saved and free:
                system = dataclasses.replace(system, name=own, plugin="")
                renamed[name] = own
        systems[system.name] = system
    schedule.replace(systems)
    return renamed


def lack(world: World, setup: Setup) -> Refusal | None:
    """What the saved world had and this one does not, and how to supply it."""
    if absent := [saved for saved in setup.plugins if not _is_in_use(saved, world)]:
        others = ", ".join(_unnumbered(saved.name) for saved in absent[1:10])
        return Refusal(_plugin_advice(absent[0]) + (f". Also missing: {others}" if others else ""))
    present = {
        name for name, system in tooling.setup(world).schedule.systems.items() if not system.plugin
    }
    if direct := [name for name in direct_systems(setup) if name not in present]:
        return _added_directly("systems", direct)
    if lost := [hook for hook in _lost_hooks(world, setup) if not hook.plugin]:
        role = lost[0].role
        return _added_directly(f"{role}s", [f"{h.name} of {h.of}" for h in lost if h.role == role])
    return None


def _added_directly(what: str, names: list[str]) -> Refusal:
    return Refusal(
        f"it needs {what} that were added outside any plugin: {', '.join(names[:10])}. "
        "Pass a plugin that adds them: --plugin FILE with a plugin(world), "
        "or World.load(path, function)"
    )


def _lost_hooks(world: World, setup: Setup) -> list[Hook]:
    saved, present = setup.hooks or [], hooks_of(world)
    new = [hook for hook in present if hook not in saved]

    def is_supplied(old: Hook) -> bool:
        # An interceptor has been adopted by now. The others have no name that matters.
        rivals = [] if old.role == "interceptor" else [h for h in new if h.role == old.role]
        return any(hook.of == old.of or hook.name == old.name for hook in rivals)

    return [hook for hook in saved if hook not in present and not is_supplied(hook)]


def direct_systems(setup: Setup) -> list[str]:
    return [system.name for system in setup.systems if not system.plugin]


def _plugin_advice(saved: documents.Plugin) -> str:
    name = _unnumbered(saved.name)
    if saved.source == "engine":
        return f"it needs the built-in plugin {name}, which this release does not have"
    if saved.source == "installed":
        return f"it needs the plugin {name}, which is not installed; install it, or pass its file"
    if saved.origin:
        return f"it needs the plugin {name} from {'/'.join(saved.origin[::-1])}; pass that one too"
    if saved.file and saved.file != "__init__.py":
        return (
            f"it needs the plugin {name}, and a save never runs a file by itself; "
            f"pass it: --plugin {saved.file}, or World.load(path, {name})"
        )
    return (
        f"it needs the plugin {name}; pass it, or a plugin that uses it: World.load(path, {name})"
    )


def match_schedule(world: World, setup: Setup) -> None:
    """Take out the systems that had been removed, and warn of any that a plugin has lost."""
    for name in setup.removed_systems:
        if name in tooling.setup(world).schedule.systems:
            world.remove_system(name)
    tooling.setup(world).schedule.removed |= set(setup.removed_systems)
    # The engine's own systems may come and go between releases.
    theirs = {saved.name for saved in setup.plugins if saved.source != "engine"}
    present = tooling.setup(world).schedule.systems
    lost = [("system", s.name, s.plugin) for s in setup.systems if s.name not in present]
    lost += [(hook.role, hook.name, hook.plugin) for hook in _lost_hooks(world, setup)]
    for noun, name, plugin in lost:
        if plugin in theirs:
            warnings.warn(
                f"the saved world had the {noun} {name!r}, which the plugin "
                f"{plugin!r} no longer adds; it goes on without",
                ChangedPluginWarning,
                stacklevel=2,
            )
