"""MP3 files that do not say how long they are.

libsndfile guesses the length from the size of the file and the bit rate of its first frame, and
reads no further. With a variable rate that can be a fraction of the sound.
"""

import io
import os
from typing import Any

_GREATEST_RATIO = 21
"""Between the bit rates of two frames, 160 and 8 kbit/s, and some to spare."""


class _Overstated(io.BytesIO):
    """Claims such a size that the guess is too long. The decoder stops at the real end."""

    def __init__(self, frames: bytes) -> None:
        super().__init__(frames)
        self._size = len(frames)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if whence == os.SEEK_END:
            return super().seek(self._size * _GREATEST_RATIO + offset)
        return super().seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        # The decoder looks for a tag at the claimed end, and must find something there.
        return len(buffer) if self.tell() > self._size else super().readinto(buffer)


def without_a_length(data: bytes) -> io.BytesIO | None:
    """What to decode in the file's place, if it is such an MP3."""
    while data.startswith(b"ID3"):
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(data[6:10])))
        data = data[10 + size :]
    data = data.lstrip(b"\0")
    is_mp3 = data[:2] >= b"\xff\xe0"
    has_length = b"Xing" in data[:42] or b"Info" in data[:42]
    return _Overstated(data) if is_mp3 and not has_length else None
