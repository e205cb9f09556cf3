"""Writing frames to a GIF or an MP4 as they come, so that memory does not grow with the length."""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from ecs_game.extras import require

AddFrame: TypeAlias = Callable[[Image.Image], None]

_EXACT, _BLENDED = 15, 112
"""Colours in a frame: the commonest as they are, so that flat areas stay clean, and the rest."""
_UNCHANGED = _EXACT + _BLENDED
"""The transparent index: such a pixel keeps the frame before it, and costs almost nothing."""


@contextmanager
def gif(path: Path, size: tuple[int, int], fps: int) -> Iterator[AddFrame]:
    """Pillow's `save_all` would hold every frame. `fps` must divide 100."""
    previous = np.zeros((size[1], size[0]), np.uint32)  # No pixel's word, as its X byte is 255.

    def add(picture: Image.Image) -> None:
        words = np.frombuffer(picture.convert("RGBX").tobytes(), np.uint32).reshape(previous.shape)
        changed = words != previous
        previous[:] = words
        palette, indices = b"", np.full(words.shape, _UNCHANGED, np.uint8)
        if changed.any():
            palette, indices[changed] = _quantised(words[changed])
        frame = Image.fromarray(indices)
        frame.putpalette(palette.ljust(3 * (_UNCHANGED + 1), b"\0"))
        if not file.tell():
            file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        pieces = GifImagePlugin.getdata(
            frame, duration=1000 // fps, transparency=_UNCHANGED, disposal=1, include_color_table=1
        )
        file.writelines(pieces)
        file.flush()
        pieces.clear()  # Pillow keeps this list in a cycle, until a full garbage collection.

    with path.open("wb") as file:
        yield add
        file.write(b";")


def _quantised(words: NDArray[np.uint32]) -> tuple[bytes, NDArray[np.uint8]]:
    """A palette, and each pixel's index in it."""
    colours, places, counts = np.unique(words, return_inverse=True, return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4)[:, :3]
    few = Image.fromarray(channels[None]).quantize(_BLENDED, Image.Quantize.FASTOCTREE)
    indices = np.asarray(few)[0] + np.uint8(_EXACT)
    commonest = counts.argsort()[-_EXACT:]
    indices[commonest] = np.arange(len(commonest))
    palette = channels[commonest].tobytes().ljust(3 * _EXACT, b"\0")
    return palette + bytes(few.getpalette() or ())[: 3 * _BLENDED], indices[places]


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
        # Away from the terminal, so that Ctrl+C ends the run and still leaves a whole file.
        # On Windows a group of its own escapes Ctrl+C, and a console of its own Ctrl+Break too.
        flags = (getattr(subprocess, f"CREATE_{x}", 0) for x in ("NEW_PROCESS_GROUP", "NO_WINDOW"))
        encoder = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=sum(flags),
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
