"""The window under --watch: edits go in as they are saved, and a fault does not close it."""

import time
import traceback
from collections.abc import Callable

from ecs_game import InputError
from ecs_game.core.errors import plain, users_frames
from ecs_game.drawing.assets import reload_changed
from ecs_game.runs.watching import Change, Watch
from ecs_game.view.notices import Notice
from ecs_game.view.viewer import Viewer

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_OF_GOOD_NEWS = 2.0


class Editor:
    """`restart` is called when the watch has a new run."""

    def __init__(self, watch: Watch, restart: Callable[[], Viewer]) -> None:
        self._watch, self._restart = watch, restart
        self._next_look = self._notice_ends = 0.0
        self._halted_at: int | None = None
        """The tick at which an exception paused the run."""

    def look(self, viewer: Viewer) -> bool:
        """Take up the edits, if it is time. True if the picture has changed."""
        if (now := time.monotonic()) < self._next_look:
            return False
        self._next_look, notice = now + _SECONDS_BETWEEN_LOOKS, viewer.notice
        if notice and not notice.lines and now > self._notice_ends:
            viewer.notice = None
        self._look_at_code(viewer)
        self._look_at_images(viewer)
        return viewer.notice is not notice

    def recover(self, viewer: Viewer, error: Exception) -> None:
        """Pause on the last good tick, and show what went wrong."""
        playback = viewer.playback
        if playback.recover():
            heading = f"Paused at tick {viewer.world.ticks:,}. Mend the file and save it to go on."
        else:
            heading = "Stopped, with no history to go back to. Saving a file starts again."
        self._halted_at = viewer.world.ticks
        self._tell(viewer, heading, error)

    def _look_at_code(self, viewer: Viewer) -> None:
        watch, playback = self._watch, viewer.playback
        was_pending = watch.is_pending
        try:
            change = watch.poll()
            names = ", ".join(watch.edited)
            if change is Change.RESTARTED:
                viewer.notice, self._halted_at = Notice(""), None
                self._tell(self._restart(), f"Started again, since {names} changed.")
                return
        except Exception as error:
            self._tell(viewer, f"{', '.join(watch.edited)}: the old code goes on.", error)
            return
        if change is Change.RELOADED:
            playback.start_afresh()
            self._go_on(viewer, f"Reloaded {names} at tick {viewer.world.ticks:,}.")
        elif was_pending and not watch.is_pending:
            self._tell(viewer, f"{names} is as it was.")

    def _look_at_images(self, viewer: Viewer) -> None:
        try:
            paths = reload_changed()
        except InputError as error:
            self._tell(viewer, "The file as it was stays in use.", error)
            return
        if paths:
            self._go_on(viewer, f"Reloaded {', '.join(path.name for path in paths)}.")

    def _go_on(self, viewer: Viewer, news: str) -> None:
        # Someone who has rewound since the fault wants to stay where they are.
        if self._halted_at == viewer.world.ticks:
            viewer.playback.paused = False
        self._halted_at = None
        self._tell(viewer, news)

    def _tell(self, viewer: Viewer, heading: str, error: Exception | None = None) -> None:
        notice = Notice(heading, _lines_of(error) if error else ())
        if notice != viewer.notice or not error:
            self._watch.say("\n".join([*notice.lines, heading]))
            viewer.notice = notice
        self._notice_ends = time.monotonic() + _SECONDS_OF_GOOD_NEWS


def _lines_of(error: BaseException) -> tuple[str, ...]:
    if isinstance(error, InputError) and isinstance(error.__cause__, SyntaxError):
        error = error.__cause__
    frames = users_frames(error.__traceback__)
    if isinstance(error, InputError) and not frames:
        text = "\n".join([str(error), *getattr(error, "__notes__", ())])
    else:
        text = "".join(traceback.format_exception(type(error), error, frames, chain=False))
    return tuple(map(plain, text.expandtabs(4).splitlines()))
