"""Playing a run in a window or headless, and reporting how it went."""

import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ecs_game import InputError, Measure, World, view
from ecs_game.cli import terminal
from ecs_game.reloading.watching import Watch
from ecs_game.runs import Run, summary, survivors
from ecs_game.runs.summary import TICK_LIMIT, endless_ticks, is_model
from ecs_game.series.measuring import as_reading, read, spelt_briefly
from ecs_game.view.asset_check import check_files
from ecs_game.view.exploring.dials import dials_of
from ecs_game.view.rendering.camera import game_window_of
from ecs_game.view.rendering.display import why_no_window
from ecs_game.view.rendering.surface import SIZE
from ecs_game.view.window.loop import open_window

_PROGRESS_SECONDS = 0.1
_STRIDE = 32
"""Ticks between two looks for Ctrl-C, if they are all machine code."""
_FACTIONS_SHOWN = 8


def play(
    run: Run,
    headless: bool,
    screenshot: Path | None,
    record: Path | None,
    after_tick: Callable[[World], object] | None = None,
    watch: Watch | None = None,
) -> bool:
    """Play to the end, and make the pictures. False if Ctrl-C cut it short."""
    if not headless and not view.has_display():
        cause = "There is no display"
        if os.environ.get("DISPLAY") or sys.platform != "linux":
            cause = f"No window can be opened ({why_no_window()})"
        terminal.note(f"{cause}, so this runs headless.")
        headless = True
    if screenshot:
        view.check_screenshot(screenshot)
    try:
        check_files(run.world)
        dials_of(run.world)
    except InputError as error:
        if screenshot or record or not headless:
            raise
        terminal.note(f"warning: {error}")
    with held_interrupt() as interrupted, ExitStack() as stack:
        recording = stack.enter_context(view.Recording(record)) if record else None
        if headless:
            listeners = [recording.capture if recording else None, after_tick]
            _play_headless(run, [each for each in listeners if each], interrupted)
        else:
            open_window(run, screenshot, recording, interrupted, after_tick, watch)
    if headless and screenshot:
        game = game_window_of(run.world)
        view.screenshot(run.world, screenshot, size=game.size if game else SIZE)
    return not interrupted.is_set()


def _play_headless(
    run: Run, listeners: list[Callable[[World], object]], interrupted: threading.Event
) -> None:
    world, first = run.world, run.world.ticks
    total = None if run.last_tick is None else run.last_tick - first
    endless = endless_ticks(world) if total is None else None
    if endless is not None:
        run.last_tick = first + endless
    shown_at = 0.0
    with terminal.progress(run.title, total) as show:
        for listen in listeners:
            listen(world)
        while not run.over and not interrupted.is_set():
            run.advance(1 if listeners else _STRIDE)
            for listen in listeners:
                listen(world)
            if time.monotonic() - shown_at > _PROGRESS_SECONDS:
                shown_at = time.monotonic()
                show(world.ticks - first, f"tick {world.ticks:,}  {_counts(survivors(world))}")
    if endless and run.spent and run.outcome is None:
        length = f"{endless:,} ticks" if is_model(world) else "ten minutes"
        terminal.note(f"This scene has no end, so it stopped after {length}; see --ticks.")


@contextmanager
def held_interrupt() -> Iterator[threading.Event]:
    """Let the first Ctrl-C or SIGTERM wait for the end of the tick, so that the run is saved."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def hold(number: int, _: object) -> None:
        interrupted.set()
        at_once = signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL
        signal.signal(number, at_once)

    # The terminal closing and Ctrl-Break too, where they exist and `nohup` has not turned them off.
    others = [getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
    fatal = [each for each in others if each and signal.getsignal(each) is signal.SIG_DFL]
    previous = {number: signal.signal(number, hold) for number in (signal.SIGINT, *fatal)}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def report(run: Run, as_json: bool, **more: Any) -> None:
    """Print how the run stands. `more` goes only into the JSON."""
    result = summary(run.world) | more
    if as_json:
        print(json.dumps(result))
        return
    terminal.say(f"{terminal.plain(run.title)}: {_verdict(run)} {_elapsed(run.world)}")
    if result["alive"]:
        terminal.say(f"  alive   {_counts(result['alive'])}")
    for name, value in read(run.world, run.world.declared(Measure), as_reading, True).items():
        terminal.say(f"  {terminal.plain(name):7} {terminal.plain(spelt_briefly(value))}")
    terminal.say(f"  seed    {result['seed']}\n  digest  {result['digest']}")


def _verdict(run: Run) -> str:
    if run.outcome is None:
        return "stopped"
    if run.outcome.winner is not None:
        return f"{terminal.plain(run.outcome.winner)} wins"
    wording = {TICK_LIMIT: "reached the tick limit", "draw": "ended with no winner"}
    return wording.get(run.outcome.reason, terminal.plain(run.outcome.reason))


def _elapsed(world: World) -> str:
    seconds = "" if is_model(world) else f" ({world.ticks * world.dt:,.1f} s of play)"
    return f"at tick {world.ticks:,}{seconds}"


def _counts(alive: dict[str, int]) -> str:
    if alive and not any(alive.values()):
        return "nobody"
    largest = sorted(alive.items(), key=lambda item: -item[1])[:_FACTIONS_SHOWN]
    shown = ", ".join(f"{terminal.plain(name)} {count:,}" for name, count in sorted(largest))
    more = len(alive) - len(largest)
    return f"{shown} and {more:,} more factions" if more else shown
