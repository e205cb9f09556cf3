"""Films of a run, with or without a display."""

import math
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from ecs_game import InputError, World
from ecs_game.core.atomic import naming_failures, replacing
from ecs_game.drawing.aiming import aim_of
from ecs_game.view.asset_check import check_files
from ecs_game.view.debugger.status import frame_with_status
from ecs_game.view.recording import encoders
from ecs_game.view.recording.screenshots import check_output, check_size
from ecs_game.view.rendering.camera import Camera, game_window_of
from ecs_game.view.rendering.surface import SIZE, Surface

# The encoder, frames a second and size. A GIF's delays are multiples of 10 ms.
_FORMATS = {".gif": (encoders.gif, 20, (800, 500)), ".mp4": (encoders.mp4, 30, SIZE)}


class Recording:
    """A context manager that writes a GIF or an MP4. Call `capture(world)` after every tick.

    The film plays at `speed` times the world's own pace. It takes the place of any file at `path`
    only when the block ends, or is interrupted by Ctrl+C; another exception leaves that file alone.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        size: tuple[int, int] | None = None,
        speed: float = 1.0,
    ) -> None:
        check_output(path, _FORMATS, "a recording")
        self._path = path
        self._encoder, self._fps, usual_size = _FORMATS[Path(path).suffix.lower()]
        self._size, self._speed = size or usual_size, speed
        check_size(self._size)
        if not 0.01 <= speed < math.inf:
            raise InputError(f"a recording's speed must be 0.01 or more, not {speed}")
        if self._encoder is encoders.mp4:
            if any(side % 2 for side in self._size):
                raise InputError(f"an MP4's width and height must be even, not {size}")
            with naming_failures(path):
                encoders.ffmpeg()
        self._open: ExitStack | None = None
        self._camera: Camera | None = None
        """The window sets this, so that the film follows it."""

    def __enter__(self) -> Self:
        with naming_failures(self._path), ExitStack() as stack:
            self._surface = stack.enter_context(Surface())
            temporary = stack.enter_context(replacing(self._path))
            self._add = stack.enter_context(self._encoder(temporary, self._size, self._fps))
            self._open = stack.pop_all()
        self._ticks = self._frames = 0
        self._framed: Camera | None = None
        self._unseen: World | None = None
        return self

    def capture(self, world: World) -> None:
        """Add however many frames fall due in this tick, which is often none."""
        if self._open is None:
            raise RuntimeError("use a Recording in a with block: with Recording(path) as film")
        self._ticks += 1
        due = math.ceil(self._ticks * self._fps / (world.hz * self._speed) - 1e-9) - self._frames
        self._unseen = world
        if due > 0:
            self._film(world, due)

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        stack, self._open = self._open, None
        assert stack
        if error and not (isinstance(error, KeyboardInterrupt) and self._frames):
            # Closing a half-written file can fail again, and must not hide the first cause.
            with suppress(OSError):
                stack.__exit__(kind, error, traceback)
            return
        with naming_failures(self._path), stack:
            # The film ends on the last tick, with its banner.
            if self._unseen and not error:
                self._film(self._unseen, 1)
            if not self._frames:
                raise InputError(f"cannot write {self._path}: no tick was run to record")

    def _film(self, world: World, frames: int) -> None:
        if not self._frames:
            check_files(world)
        if not self._framed or game_window_of(world) or aim_of(world, *self._size):
            self._framed = Camera.opening(world, *self._size)
        frame = frame_with_status(world, (self._camera or self._framed).resized(*self._size))
        picture = self._surface.picture(frame)
        with naming_failures(self._path):
            for _ in range(frames):
                self._add(picture)
        self._frames, self._unseen = self._frames + frames, None
