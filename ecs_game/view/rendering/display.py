"""Whether pyglet can draw here, in a window or without one, found out before it is imported.

A process gets one attempt at one of the two modes, and a bad driver can crash it. So each mode
is first tried in a subprocess, except in a built game, which has no Python to start.
"""

import functools
import os
import subprocess
import sys

from ecs_game import InputError
from ecs_game.view.rendering.desktop import keeping_signals

_USES_X11 = sys.platform not in ("darwin", "win32", "cygwin")
_PROBE = """
import sys, pyglet
pyglet.options.headless = sys.argv[1] == "headless"
pyglet.options.shadow_window = False
window = pyglet.window.Window(16, 16, visible=False)
version = window.context.get_info().get_version()
window.close()
sys.exit(0 if version >= (3, 3) else "OpenGL %d.%d is too old" % version)
"""


def has_display() -> bool:
    """Whether a window can be opened."""
    return why_no_window() is None


def prepare_pyglet(*, window: bool) -> None:
    """Choose pyglet's mode, or raise InputError. It must come before `pyglet.gl` is imported."""
    import pyglet

    if "pyglet.gl" in sys.modules:
        if window and pyglet.options.headless:
            raise InputError("cannot open a window: this process has started drawing without one")
        if _is_frozen() and not pyglet.options.headless and (cause := why_no_window()):
            raise InputError(f"cannot open a window: {cause}")
        return
    # With a display, pictures are drawn in a hidden window, so that a real one can follow.
    no_window = why_no_window()
    if no_window and (window or not _USES_X11):
        raise InputError(f"cannot open a window: {no_window}")
    if no_window and (no_egl := _probe("headless", None)):
        raise InputError(
            f"drawing without a display needs EGL and OpenGL 3.3 ({no_egl}); on Debian or Ubuntu, "
            "install the system packages libegl1, libgl1, libgl1-mesa-dri and libfontconfig1"
        )
    _set_options(headless=bool(no_window))


def _set_options(headless: bool) -> None:
    import pyglet

    pyglet.options.headless = headless
    pyglet.options.shadow_window = False
    pyglet.options.debug_gl = False
    pyglet.options.dpi_scaling = "stretch"


def _is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def why_no_window() -> str | None:
    """The reason in a few words, or None if a window can be opened."""
    display = os.environ.get("DISPLAY")
    return "DISPLAY is not set" if _USES_X11 and not display else _probe("window", display)


@functools.cache
def _probe(mode: str, display: str | None) -> str | None:
    """Why this mode fails, if it does. `display` is here to key the cache."""
    if _is_frozen():
        return _probe_here(mode)
    # -P keeps the user's own files from standing in for the standard library's.
    command = [sys.executable, "-P", "-c", _PROBE, mode]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return type(error).__name__
    if done.returncode == 0:
        return None
    return (done.stderr.strip().splitlines() or [f"exit code {done.returncode}"])[-1]


def _probe_here(mode: str) -> str | None:
    """`sys.executable` is the game itself, which would start copies of itself without end."""
    _set_options(headless=mode == "headless")
    try:
        with keeping_signals():
            import pyglet.window

            window = pyglet.window.Window(16, 16, visible=False)
            major, minor = window.context.get_info().get_version()
            window.close()
    except Exception as error:  # Each platform has its own.
        return f"{type(error).__name__}: {error}"
    return None if (major, minor) >= (3, 3) else f"OpenGL {major}.{minor} is too old"
