"""Setting a plugin up: wholly, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from ecs_game.core.errors import PluginError
from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.core.running.plugins import PluginLike
from ecs_game.core.running.recipe import Step
from ecs_game.core.running.schedule import unused_name
from ecs_game.core.running.ticker import Ticker


def install(plugin: PluginLike, world: object, ticker: Ticker) -> None:
    in_use = ticker.setup.plugins
    if isinstance(plugin, str) and plugin in in_use and not in_use[plugin].is_newcomer:
        return
    found = plugins.resolve(plugin, in_use)
    if not plugins.takes_the_world(found.function):
        raise PluginError(f"the plugin {found.name} must take the world alone: plugin(world)")
    if any(found.function == used.function for used in in_use.values()):
        return
    taken = {name for name, used in in_use.items() if not used.is_newcomer}
    if not getattr(found.module, "__name__", "").startswith(HOST.systems):
        taken.update(HOST.released_systems)
    aside = f"{found.name}#engine"
    name = aside if found.is_newcomer and found.name in in_use else unused_name(found.name, taken)
    outer, ticker.installing = ticker.installing, name
    try:
        with _undone_on_error(ticker):
            if name in in_use:
                ticker.setup.rename_plugin(name, aside)
            ticker.setup.plugins[name] = found
            if not outer:
                next_id = ticker.state.entities.table.next_id
                ticker.setup.recipe.append(Step("use", (found,), {}, next_id))
            found.function(world)
    except Exception as error:
        error.add_note(f"while setting up the plugin {name}")
        raise
    finally:
        ticker.installing = outer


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
