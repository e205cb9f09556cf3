"""Putting an event to its interceptors, for good or only to see what they would say."""

from collections.abc import Callable
from typing import Any, TypeVar

from ecs_game.core.interrupts import surely
from ecs_game.core.running import interceptors
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.storage.sandbox import Sandbox
from ecs_game.core.values.copying import copied

T = TypeVar("T")


def propose(event: Any, world: object, ticker: Ticker) -> None:
    changes = ticker.state.entities.changes
    if not changes.deferring:
        # So that interceptors see the same world as they would in a system, or in a preview.
        with changes.together():
            return propose(event, world, ticker)
    for interceptor in ticker.setup.interceptors_of(event.__class__):
        if event.refusal:
            break
        put_to(interceptor, event, world, ticker)


def put_to(
    interceptor: interceptors.Interceptor, event: Any, world: object, ticker: Ticker
) -> None:
    acting_as(interceptor, event.__class__, ticker, interceptors.call, interceptor, world, event)


def acting_as(
    interceptor: interceptors.Interceptor,
    kind: type,
    ticker: Ticker,
    function: Callable[..., T],
    *arguments: Any,
) -> T:
    """Call a function with the interceptor's random stream, and name that in any error."""
    outer = ticker.intercepting
    try:
        ticker.intercepting = interceptor
        return function(*arguments)
    except Exception as error:
        if not outer:
            error.add_note(f"in the interceptor {interceptor.name} of {kind.__name__}")
        raise
    finally:
        ticker.intercepting = outer


def preview(event: T, world: object, ticker: Ticker) -> T:
    """The cost follows what the interceptors look at, not the size of the world."""
    copies: dict[int, Any] = {id(world): world}
    state, events, changes = ticker.state, ticker.state.events, ticker.state.entities.changes
    real = state.entities, state.held, state.resources, events.taps, ticker.previewing
    setup, sent, streams = ticker.setup.mark(), events.mark(), state.streams.capture()
    sandbox, queued = Sandbox(state.entities, copies), changes.mark()

    def pretend() -> T:
        state.entities, state.held, ticker.previewing = sandbox, {}, True
        state.resources, events.taps = _Resources(state.resources, copies), []
        changes.deferring = True
        propose(trial := copied(event, copies), world, ticker)
        return trial

    def take_back() -> None:
        state.entities, state.held, state.resources, events.taps, ticker.previewing = real
        changes.rewind(queued)
        sandbox.undo_writes()
        events.rewind(sent)
        state.streams.restore(state.streams.seed, streams)
        ticker.setup.rewind(setup, state.context)

    return surely(pretend, take_back)


class _Resources(dict[type, Any]):
    """Hands out copies, each made when it is first asked for."""

    def __init__(self, real: dict[type, Any], copies: dict[int, Any]) -> None:
        super().__init__(real)
        self._real, self._copies = real, copies

    def __getitem__(self, kind: type) -> Any:
        found = super().__getitem__(kind)
        if found is self._real.get(kind):
            return copied(self._real[kind], self._copies)
        return found
