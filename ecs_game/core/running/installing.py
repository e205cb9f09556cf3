"""Setting a plugin up: wholly, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from ecs_game.core.errors import PluginError, warn
from ecs_game.core.host import HOST
from ecs_game.core.running import naming, plugins
from ecs_game.core.running.plugins import Plugin, PluginLike
from ecs_game.core.running.recipe import Step, is_from_a_cell
from ecs_game.core.running.ticker import Ticker


def install(plugin: PluginLike, world: object, ticker: Ticker) -> None:
    in_use = ticker.setup.plugins
    if isinstance(plugin, str) and plugin in in_use and not in_use[plugin].is_newcomer:
        return
    found = plugins.resolve(plugin, in_use)
    if not plugins.takes_the_world(found.function):
        raise PluginError(f"the plugin {found.name} must take the world alone: plugin(world)")
    if any(found.function == used.function for used in in_use.values()):
        if ticker.is_at_rest and ticker.setup.in_cells:
            HOST.renew_functions(world)
        return
    step = Step("use", (found,), {}, ticker.state.entities.table.next_id)
    if in_use and ticker.is_at_rest and HOST.takes_an_earlier_place(world, step):
        return
    name, renames = _names(found, ticker)
    outer, ticker.installing = ticker.installing, name
    try:
        with _undone_on_error(ticker):
            for old, new in renames:
                ticker.setup.rename_plugin(old, new)
            ticker.setup.plugins[name] = found
            if not outer:
                ticker.setup.recipe.append(step)
            ticker.setup.in_cells |= is_from_a_cell(found.function)
            ticker.setup.unfinished.append(name)
            with _noting_additions(ticker):
                found.function(world)
            ticker.setup.unfinished.pop()
    except Exception as error:
        error.add_note(f"while setting up the plugin {name}")
        raise
    finally:
        ticker.installing = outer


@contextmanager
def _noting_additions(ticker: Ticker) -> Iterator[None]:
    state, setup = ticker.state, ticker.setup
    listeners, resources = [*state.events.taps, *ticker.between_ticks], dict(state.resources)
    yield
    known = (*listeners, *setup.listeners)
    setup.listeners += [f for f in (*state.events.taps, *ticker.between_ticks) if f not in known]
    setup.provided.update(k for k, each in state.resources.items() if each is not resources.get(k))


def _names(found: Plugin, ticker: Ticker) -> tuple[str, list[tuple[str, str]]]:
    """Its name, and the old and new names of those that make way for it."""
    setup, state = ticker.setup, ticker.state
    name = naming.name_for(found, setup.plugins, setup.planned)
    if name in setup.plugins:
        return name, [(name, f"{name}#engine")]
    later = naming.later_namesakes(found, setup.plugins)
    # Once a system has run, the state holds its name.
    if not later or name in setup.planned or state.ticks or ticker.running:
        return name, []
    if any(each in setup.unfinished for each in later):
        return name, []
    if any(f"plugin:{each}" in state.streams.capture() for each in later):
        warn(
            f"two plugins are named {found.name}, and one has drawn random numbers under that "
            "name, so the results depend on the order of use; rename one"
        )
        return name, []
    return later[-1], list(zip(later, [name, *later], strict=False))


@contextmanager
def _undone_on_error(ticker: Ticker) -> Iterator[None]:
    """Take back whatever a plugin did to the world, if its set-up raises.

    If it made a structural change, that takes a restore, so earlier views become stale.
    """
    state, entities = ticker.state, ticker.state.entities
    setup, sent, before = ticker.setup.mark(), state.events.mark(), state.capture()
    version = entities.table.version
    try:
        with entities.changes.together() if entities.changes.deferring else nullcontext():
            yield
    except BaseException:
        ticker.setup.rewind(setup, state.context)
        state.resources = before.resources
        state.streams.restore(before.seed, before.streams)
        if (
            state.entities is entities
            and entities.table.version == version
            and not entities.changes.interrupted
        ):
            entities.rewrite(before)
        else:
            state.entities = state.entities.replaced(before)
        state.entities.watches.keep_only(before.watched)
        if ticker.running:
            state.events.rewind(sent)
        else:
            state.events.restore(before.events)
            state.ticks, state.hz = before.ticks, before.hz
        raise
