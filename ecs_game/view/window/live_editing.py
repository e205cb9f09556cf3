"""The window under --watch: edits go in as they are saved, and a fault does not close it."""

import os
import re
import time
import traceback
from pathlib import Path
from typing import Protocol

from ecs_game import InputError, World
from ecs_game.core.errors import CompileError, plain, users_frames
from ecs_game.drawing.assets import reload_changed
from ecs_game.reloading.watching import Change, Watch
from ecs_game.runs import Run
from ecs_game.view.debugger.notices import Notice
from ecs_game.view.rendering.frame import Frame, compose
from ecs_game.view.window.viewer import Viewer

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_OF_GOOD_NEWS = 2.0
_ENGINE = Path(__file__).parents[2]


class Window(Protocol):
    viewer: Viewer

    def turn(self) -> bool: ...
    def start(self, run: Run) -> None: ...
    def draw(self, frame: Frame | None = None) -> None: ...


class Editor:
    def __init__(self, watch: Watch, window: Window) -> None:
        self._watch, self._window = watch, window
        self._next_look = self._news_ends = 0.0
        self._halted_at: int | None = None
        """The tick at which an exception paused the run."""
        self._stirred = False

    def turn(self) -> bool:
        """In place of the window's own."""
        going_on = True
        try:
            if time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
                self.look()
            going_on = self._window.turn()
        except Exception as error:
            self._recover(error)
        if self._stirred:
            self._draw()
        return going_on

    def look(self) -> None:
        """Take up what has been saved."""
        viewer = self._window.viewer
        is_news = viewer.notice and not viewer.notice.lines
        has_got_past = self._halted_at is not None and viewer.world.ticks > self._halted_at
        if has_got_past or (is_news and time.monotonic() > self._news_ends):
            viewer.notice, self._halted_at, self._stirred = None, None, True
        self._look_at_code()
        try:
            if paths := reload_changed():
                self._go_on(f"Reloaded {', '.join(path.name for path in paths)}.")
        except InputError as error:
            self._tell("The file as it was stays in use.", error)

    def _recover(self, error: Exception) -> None:
        """Pause on the last good tick, and show what went wrong."""
        viewer = self._window.viewer
        if viewer.playback.recover():
            heading = f"Paused at tick {viewer.world.ticks:,}. Mend the file and save it to go on."
        else:
            heading = "Stopped, with no history to go back to. Saving a file starts again."
        self._halted_at = viewer.world.ticks
        self._tell(heading, error)

    def _look_at_code(self) -> None:
        watch, viewer = self._watch, self._window.viewer
        was_pending = watch.is_pending
        try:
            change = watch.poll()
        except Exception as error:
            self._tell(f"Could not take in {', '.join(watch.edited)}; the old code stays.", error)
            return
        names = ", ".join(watch.edited)
        if change is Change.RESTARTED:
            self._window.start(watch.run)
            self._go_on(f"Started again, since {names} changed.")
        elif change is Change.RELOADED:
            viewer.playback.note_reload()
            self._go_on(f"Reloaded {names} at tick {viewer.world.ticks:,}.")
        elif was_pending and not watch.is_pending:
            self._tell(f"{names} is back to the code that is running.")

    def _go_on(self, news: str) -> None:
        viewer = self._window.viewer
        # Someone who has rewound since the fault wants to stay where they are.
        if self._halted_at == viewer.world.ticks:
            viewer.playback.paused = False
        self._halted_at = None
        self._tell(news)

    def _tell(self, heading: str, error: Exception | None = None) -> None:
        viewer, notice = self._window.viewer, Notice(heading, _lines_of(error) if error else ())
        if notice != viewer.notice or not error:
            self._watch.say("\n".join([*notice.lines, heading]))
        viewer.notice, self._stirred = notice, True
        self._news_ends = time.monotonic() + _SECONDS_OF_GOOD_NEWS

    def _draw(self) -> None:
        viewer = self._window.viewer
        try:
            self._window.draw()
        except Exception as error:  # From a look, so the traceback is shown on an empty field.
            if self._halted_at is None:
                self._recover(error)
            self._window.draw(viewer.with_notice(compose(World(), viewer.camera)))
        self._stirred = False


def _lines_of(error: BaseException) -> tuple[str, ...]:
    if isinstance(error, InputError) and isinstance(error.__cause__, SyntaxError):
        error = error.__cause__
    frames = users_frames(error.__traceback__)
    if isinstance(error, CompileError) or (isinstance(error, InputError) and not frames):
        text = "\n".join([str(error), *getattr(error, "__notes__", ())])
    else:
        report = traceback.TracebackException(type(error), error, frames)
        # The engine's own lines would push the user's off the screen.
        report.stack[:] = [each for each in report.stack if not _is_engines(Path(each.filename))]
        text = "".join(report.format(chain=False))
    text = re.sub(f'(^|File "){re.escape(os.getcwd() + os.sep)}', r"\1", text)
    return tuple(map(plain, text.expandtabs(4).splitlines()))


def _is_engines(file: Path) -> bool:
    return file.is_relative_to(_ENGINE) and not file.is_relative_to(_ENGINE / "demos")
