"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with the length."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import GifImagePlugin, Image

from ecs_game.extras import require

AddFrame: TypeAlias = Callable[[Image.Image], None]

_UNCHANGED = 255
"""The transparent index: such a pixel keeps the frame before it, and costs almost nothing."""
_NOTICEABLE = 10
"""A pixel is written again once a channel is further than this from when it last was."""


@contextmanager
def gif(path: Path, size: tuple[int, int], fps: int) -> Iterator[AddFrame]:
    """Pillow's `save_all` would hold every frame. `fps` must divide 100."""
    written = np.full((size[1], size[0], 3), -256, np.int16)

    def add(picture: Image.Image) -> None:
        pixels = np.asarray(picture)
        noticeable = abs(pixels - written) > _NOTICEABLE
        changed = noticeable[..., 0] | noticeable[..., 1] | noticeable[..., 2]
        changed[0, 0] = True  # So that there is something to make a palette from.
        fresh = written[changed] = pixels[changed]
        few = Image.fromarray(fresh[None]).quantize(_UNCHANGED, Image.Quantize.FASTOCTREE)
        indices = np.full(changed.shape, _UNCHANGED, np.uint8)
        indices[changed] = np.asarray(few)[0]
        frame = Image.fromarray(indices)
        frame.putpalette(bytes(few.getpalette() or ()).ljust(768, b"\0"))
        if not file.tell():
            file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        pieces = GifImagePlugin.getdata(
            frame, duration=1000 // fps, transparency=_UNCHANGED, disposal=1, include_color_table=1
        )
        file.writelines(pieces)
        pieces.clear()  # Pillow keeps this list in a cycle, until a full garbage collection.

    with path.open("wb") as file:
        yield add
        file.write(b";")


def ffmpeg() -> str:
    """The path of the program that the video extra brings."""
    library = require("imageio_ffmpeg", "video")
    try:
        return str(library.get_ffmpeg_exe())
    except RuntimeError as error:
        raise OSError(error) from None


@contextmanager
def mp4(path: Path, size: tuple[int, int], fps: int) -> Iterator[AddFrame]:
    """Through a pipe of our own, since imageio-ffmpeg's does not report a failed encoder."""
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    output = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4"
    command = [ffmpeg(), "-y", "-v", "error", *source.split(), *output.split(), f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        # In a session of its own, so that Ctrl+C ends the run and still leaves a whole file.
        encoder = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
        )

        def failure() -> OSError:
            code = encoder.wait()
            log.seek(0)
            lines = log.read().decode(errors="replace").strip().splitlines()
            return OSError(f"ffmpeg failed: {lines[0] if lines else f'exit code {code}'}")

        def add(picture: Image.Image) -> None:
            assert encoder.stdin
            try:
                encoder.stdin.write(picture.tobytes())
            except OSError:
                raise failure() from None

        try:
            yield add
        except BaseException:
            encoder.kill()
            raise
        finally:
            with suppress(OSError):
                encoder.communicate()
        if encoder.wait():
            raise failure()
