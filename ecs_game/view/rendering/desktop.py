"""Where pyglet differs from one system to another, or does what a program with a save must not."""

import functools
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SHORTEST_FRAME, _SHORTEST_REST = 1 / 125, 1 / 1000
"""Seconds. The first paces the loop where the display does not. The second is for events, of which
macOS hands over one for each turn of the loop."""
_BORDERS = (16, 96)
"""Room for the window's frame, its title and a task bar."""
_TERMINATE_CANCEL, _TERMINATE_NOW = 0, 1
_ON_QUIT: list[Callable[[], object]] = []


@contextmanager
def keeping_signals() -> Iterator[None]:
    """On macOS pyglet points SIGINT and SIGTERM at an exit that runs no `finally`."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            for number, handler in handlers.items():
                if handler is not None and signal.getsignal(number) is not handler:
                    signal.signal(number, handler)


def size_that_fits(size: tuple[int, int], screen: Any) -> tuple[int, int]:
    """Smaller if need be, in the same proportions. The system enlarges it by the screen's scale."""
    # macOS gives the screen's size in the window's own units, and the others in real pixels.
    scale = 1 if _system() == "darwin" else screen.get_scale()
    room = screen.width / scale - _BORDERS[0], screen.height / scale - _BORDERS[1]
    share = min(1, room[0] / size[0], room[1] / size[1])
    return max(int(size[0] * share), 1), max(int(size[1] * share), 1)


def wheel_point(window: Any, x: float, y: float) -> tuple[float, float]:
    """Windows gives it in real pixels, unlike the other mouse events'."""
    return (x / window.scale, y / window.scale) if _system() in ("win32", "cygwin") else (x, y)


def run_loop(window: Any, turn: Callable[[], bool], on_quit: Callable[[], object]) -> None:
    """Show the window, and call `turn` about once a frame until it returns False.

    It is pyglet's loop, since only that launches the application on macOS. There and on Windows it
    can call from the system's own code, which swallows exceptions, so they are carried round it.
    """
    import pyglet.app
    import pyglet.clock

    clock, errors = pyglet.clock.get_default(), []

    def call(_: float) -> None:
        try:
            start = time.perf_counter()
            if turn():
                clock.update_time()
                rest = start + _SHORTEST_FRAME - time.perf_counter()
                clock.schedule_once(call, max(rest, _SHORTEST_REST))
                return
        except BaseException as error:
            errors.append(error)
        pyglet.app.exit()

    window.set_visible()
    if mac := _system() == "darwin":
        window.activate()
        _intercept_quitting()
    _ON_QUIT.append(on_quit)
    clock.schedule_once(call, 0)
    try:
        # On Apple silicon this sets the timer that drives the loop, which otherwise never rests.
        pyglet.app.run(_SHORTEST_FRAME / 2 if mac else None)
    finally:
        _ON_QUIT.remove(on_quit)
        clock.unschedule(call)
        clock.unschedule(pyglet.app.event_loop._redraw_windows)  # noqa: SLF001
    if errors:
        raise errors[0]


@functools.cache
def _intercept_quitting() -> None:
    """Have Cmd-Q, the Dock's Quit and logging out close the window, and not end the process."""
    import pyglet.app

    cocoa: Any = sys.modules["pyglet.app.cocoa"]

    def applicationShouldTerminate_(delegate: object, sender: object) -> int:
        for on_quit in _ON_QUIT:
            on_quit()
        return _TERMINATE_CANCEL if _ON_QUIT else _TERMINATE_NOW

    delegate_class = cocoa._AppDelegate_Implementation._AppDelegate  # noqa: SLF001
    delegate_class.method(b"Q@")(applicationShouldTerminate_)
    # Set again, since an application may note what its delegate answers to when it is given one.
    loop: Any = pyglet.app.platform_event_loop
    loop.NSApp.setDelegate_(loop.NSApp.delegate())


def _system() -> str:
    import pyglet

    return str(pyglet.compat_platform)
