"""The window's loop."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from ecs_game import World
from ecs_game.core.compiler.waiting import before_compiling
from ecs_game.drawing import Controls
from ecs_game.reloading.watching import Watch
from ecs_game.runs import Run
from ecs_game.view.asset_check import check_files
from ecs_game.view.debugger.panels import draw_centred_note
from ecs_game.view.debugger.status import frame_with_status
from ecs_game.view.input.spelling import warn_of_misspelt_keys
from ecs_game.view.playback.playback import Playback
from ecs_game.view.recording.screenshots import check_screenshot, save_picture
from ecs_game.view.recording.video import Recording
from ecs_game.view.rendering.camera import game_window_of
from ecs_game.view.rendering.desktop import run_loop
from ecs_game.view.rendering.frame import Frame
from ecs_game.view.rendering.surface import SIZE, Surface
from ecs_game.view.sound.mixer import Mixer
from ecs_game.view.sound.speaker import PygletSpeaker
from ecs_game.view.window.heap import settled_heap
from ecs_game.view.window.live_editing import Editor
from ecs_game.view.window.viewer import Viewer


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
    open_window(run, screenshot, recording, stop or threading.Event())


def open_window(
    run: Run,
    screenshot: str | os.PathLike[str] | None,
    recording: Recording | None,
    stop: threading.Event,
    after_tick: Callable[[World], object] | None = None,
    watch: Watch | None = None,
) -> None:
    """`after_tick` is called at the start and after each new tick, not those of a scrub."""
    if screenshot is not None:
        check_screenshot(screenshot)
    clips, game = check_files(run.world), game_window_of(run.world)
    title = "".join(filter(str.isprintable, ((game and game.title) or run.title)[:100]))
    with Surface(title if game else f"{title} - ecs-game", game.size if game else SIZE) as surface:
        mixer = Mixer(PygletSpeaker())
        for clip in clips:
            mixer.speaker.seconds(clip)
        showing = Showing(run, surface, mixer, recording, stop, after_tick)
        try:
            turn = Editor(watch, showing).turn if watch else showing.turn
            with before_compiling(showing.say_compiling):
                run_loop(surface.window, turn, showing.close)
        finally:
            mixer.stop()
            showing.finish()
            # After Ctrl+C or a system's exception too: that is when the picture is most wanted.
            if screenshot is not None:
                frame = frame_with_status(showing.viewer.world, showing.viewer.camera)
                save_picture(surface.picture(frame), screenshot)


class Showing:
    """A window that is open."""

    def __init__(
        self,
        run: Run,
        surface: Surface,
        mixer: Mixer,
        recording: Recording | None,
        stop: threading.Event,
        after_tick: Callable[[World], object] | None = None,
    ) -> None:
        from ecs_game.view.window.handlers import Handlers

        self._surface, self._mixer, self._recording, self._stop = surface, mixer, recording, stop
        self._after_tick = after_tick
        self._handlers = Handlers(surface.window)
        surface.window.push_handlers(self._handlers)
        self._shown: Frame | None = None
        """The frame in the window, unless a notice has been laid over it."""
        self._heap = ExitStack()
        self.start(run)
        world = run.world
        is_played = game_window_of(world) or world.declared(Controls) or "gamepad" in world.plugins
        if is_played and run.interactive:
            self._handlers.gamepads.open()

    def start(self, run: Run) -> None:
        """Show this run, in place of any other."""
        warn_of_misspelt_keys(run.world)
        run._use_players_slots()
        recording = self._recording
        if recording:
            recording.capture(run.world)
        playback = Playback(run, recording.capture if recording else None)
        if self._after_tick:
            self._after_tick(run.world)
            playback.listeners.append(self._after_tick)
        self.viewer = Viewer(playback, *self._surface.window.get_size(), self._mixer)
        self._last_turn: float | None = None
        self._shown = None

    def close(self) -> None:
        self.viewer.closed = True

    def finish(self) -> None:
        self._handlers.gamepads.close()
        self._heap.close()

    def turn(self) -> bool:
        """Take the input, let time pass and draw. False once the window is to close."""
        viewer, window, now = self.viewer, self._surface.window, time.perf_counter()
        ticks, stirred = viewer.world.ticks, self._handlers.deliver(viewer)
        if viewer.finished or self._stop.is_set():
            return False
        if viewer.sliders.to_copy:
            window.set_clipboard_text(viewer.sliders.to_copy)
            viewer.sliders.to_copy = ""
        if viewer.full_screen != window.fullscreen:
            window.set_fullscreen(viewer.full_screen)
            # The system may make a new window, which will not hear of the keys that are down.
            self._handlers.on_deactivate()
        if window.get_size() != (viewer.camera.width, viewer.camera.height):
            viewer.resize(*window.get_size())
            stirred = True
        if self._recording:
            self._recording._camera = viewer.camera
        before, self._last_turn = self._last_turn, now
        if before is None:
            self._get_ready()
            self._last_turn = time.perf_counter()
        else:
            viewer.update(now - before)
        if not self._shown or stirred or viewer.gliding or viewer.world.ticks != ticks:
            self.draw()
        return True

    def _get_ready(self) -> None:
        """Do before the first tick what would stall a later one."""
        self.draw()
        self.say_compiling()
        self.viewer.world.warm_up()
        self._heap.close()
        self._heap.enter_context(settled_heap())

    def draw(self, frame: Frame | None = None) -> None:
        viewer, start = self.viewer, time.perf_counter()
        self._shown = frame or viewer.frame()
        self._surface.draw(self._shown)
        viewer.drawing_seconds += (time.perf_counter() - start - viewer.drawing_seconds) / 8
        self._surface.window.flip()

    def say_compiling(self) -> None:
        """Over the last frame, since a world cannot be drawn in the middle of a tick."""
        frame, self._shown = self._shown, None
        if frame:
            note = "Getting ready. Compiling takes some seconds, the first time."
            draw_centred_note(frame.canvas.screen, note)
            self._surface.draw(frame)
            self._surface.window.flip()
