"""`ecs-game` on X11, with pyglet made to behave as its source for macOS does.

SIGUSR1 stands for Cmd-Q.
"""

import os
import signal
import sys
import traceback
from types import SimpleNamespace

from ecs_game.cli import main
from ecs_game.view.rendering import desktop
from ecs_game.view.rendering.display import prepare_pyglet

METHODS, DONE = {}, set()


def terminate(*_):
    """NSApp.terminate_ asks its delegate, and then ends the process with no `finally`."""
    if METHODS.get("applicationShouldTerminate_", lambda *_: 1)(None, None):
        os._exit(0)


def imitate():
    prepare_pyglet(window=True)
    import pyglet.app
    from pyglet.window import BaseWindow, Window

    def after(owner, name, then):
        first = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: (first(*args, **options), then())[0])

    def take_signals():
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: os._exit(0))

    def dispatch_event(window, name, *arguments, dispatch=BaseWindow.dispatch_event):
        if name.startswith("on_key") and {"launched", "activated"} != DONE:
            return
        if name.startswith("on_key") and arguments[0] == pyglet.window.key.E:
            arguments = (None, *arguments[1:])
        swallowing(dispatch, window, name, *arguments)

    loop, idle = pyglet.app.platform_event_loop, pyglet.app.event_loop.idle
    after(Window, "__init__", take_signals)
    after(loop, "start", lambda: DONE.add("launched"))
    Window.activate = lambda window: DONE.add("activated")
    BaseWindow.dispatch_event = dispatch_event
    pyglet.app.event_loop.idle = lambda: swallowing(idle) or 0.001
    loop.NSApp = SimpleNamespace(delegate=lambda: None, setDelegate_=lambda delegate: None)
    delegate = SimpleNamespace(method=lambda _: lambda f: METHODS.update({f.__name__: f}))
    sys.modules["pyglet.app.cocoa"] = SimpleNamespace(
        _AppDelegate_Implementation=SimpleNamespace(_AppDelegate=delegate)
    )
    signal.signal(signal.SIGUSR1, terminate)
    desktop._system = lambda: "darwin"


def swallowing(function, *arguments):
    """As when Objective-C calls back through ctypes."""
    try:
        return function(*arguments)
    except BaseException:
        traceback.print_exc()


if __name__ == "__main__":
    imitate()
    main()
