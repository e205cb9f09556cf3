"""Naming plugins that would have one name, such as north/rules.py and south/rules.py.

A name decides the order of a plugin's systems and its random streams. So they are numbered by
where they come from, and not by the order of use.
"""

from collections.abc import Iterable, Mapping

from ecs_game.core.host import HOST
from ecs_game.core.running.plugins import Origin, Plugin
from ecs_game.core.running.schedule import unused_name


def name_for(found: Plugin, in_use: Mapping[str, Plugin], planned: Mapping[str, Origin]) -> str:
    """The name planned for it, or else the next that is free."""
    if found.is_newcomer and found.name in in_use:
        return f"{found.name}#engine"
    taken = {name for name, used in in_use.items() if not used.is_newcomer}
    if found.is_built_in:
        return unused_name(found.name, taken)
    taken.update(HOST.released_systems)
    for name, origin in planned.items():
        if name not in taken and name.partition("#")[0] == found.name and found.is_from(origin):
            return name
    return unused_name(found.name, taken)


def plan_for(plugins: Iterable[Plugin]) -> dict[str, Origin]:
    """The names of the namesakes among plugins that are all known before the first is set up."""
    plan: dict[str, Origin] = {}
    given = {plugin.function: plugin for plugin in plugins if not plugin.is_built_in}.values()
    for plugin in sorted(given, key=lambda each: each.origin):
        if any(other.name == plugin.name and other.origin != plugin.origin for other in given):
            plan[unused_name(plugin.name, {*plan, *HOST.released_systems})] = plugin.origin
    return plan


def later_namesakes(found: Plugin, in_use: Mapping[str, Plugin]) -> list[str]:
    """The names of those that should be numbered after it, the last first."""
    later = [
        name
        for name, used in in_use.items()
        if used.name == found.name and not used.is_built_in and used.origin > found.origin
    ]
    return [] if found.is_built_in else sorted(later, key=lambda name: (len(name), name))[::-1]


def shortest_origin(plugin: Plugin, others: Iterable[Plugin]) -> Origin:
    """As much of it as tells a plugin from its namesakes, so that their folder can be moved."""
    rivals = [o for o in others if o.name == plugin.name and o.origin != plugin.origin]
    starts = (plugin.origin[:length] for length in range(len(plugin.origin)))
    return next((s for s in starts if not any(o.is_from(s) for o in rivals)), plugin.origin)
