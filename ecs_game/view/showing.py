"""The window's loop."""

import os
import threading
import time

from ecs_game.runs import Run
from ecs_game.view.playback import Playback
from ecs_game.view.recording import Recording
from ecs_game.view.screenshots import check_screenshot, save_picture
from ecs_game.view.status import frame_with_status
from ecs_game.view.surface import Surface
from ecs_game.view.viewer import Viewer

_SHORTEST_FRAME = 1 / 125
"""Seconds. It paces the loop where the display does not."""


def show(
    run: Run,
    *,
    screenshot: str | os.PathLike[str] | None = None,
    recording: Recording | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Play a run in a window, until the user closes it or the run's ticks are used up.

    `screenshot` is saved at the end. It and `recording` show what the window's camera does.
    Setting `stop` closes the window between two ticks.
    """
    if screenshot is not None:
        check_screenshot(screenshot)
    title = "".join(filter(str.isprintable, run.title[:100]))
    with Surface(f"{title} - ecs-game") as surface:
        if recording:
            recording.capture(run.world)
        playback = Playback(run, recording.capture if recording else None)
        viewer = Viewer(playback, *surface.window.get_size())
        try:
            _loop(surface, viewer, recording, stop or threading.Event())
        finally:
            # After Ctrl+C or a system's exception too: that is when the picture is most wanted.
            if screenshot is not None:
                frame = frame_with_status(run.world, viewer.camera)
                save_picture(surface.picture(frame), screenshot)


def _loop(
    surface: Surface, viewer: Viewer, recording: Recording | None, stop: threading.Event
) -> None:
    from ecs_game.view.events import Handlers

    window, handlers = surface.window, Handlers(viewer, surface.window)
    window.push_handlers(handlers)
    window.set_minimum_size(480, 320)
    window.set_visible()
    # Before the first tick, which may have to wait for the compiler.
    surface.draw(viewer.frame())
    window.flip()
    # Our own loop and clock, since pyglet's schedule_interval does not keep its rate.
    before = time.perf_counter()
    while not (viewer.finished or stop.is_set()):
        start = time.perf_counter()
        window.switch_to()
        window.dispatch_events()
        if window.get_size() != (viewer.camera.width, viewer.camera.height):
            viewer.resize(*window.get_size())
        if recording:
            recording._camera = viewer.camera
        wanted, ticks = handlers.stirred, viewer.world.ticks
        viewer.update(start - before)
        before, handlers.stirred = start, False
        if wanted or viewer.gliding or viewer.world.ticks != ticks:
            drawing = time.perf_counter()
            surface.draw(viewer.frame())
            viewer.drawing_seconds += (time.perf_counter() - drawing - viewer.drawing_seconds) / 8
            window.flip()
        time.sleep(max(start + _SHORTEST_FRAME - time.perf_counter(), 0))
