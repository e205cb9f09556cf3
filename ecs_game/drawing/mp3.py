"""MP3 files that do not say rightly how long they are.

libsndfile reads no further than the length in the first frame. With none, it guesses from that
frame's bit rate, and at a variable rate may stop early. So the frames are counted here.
"""

import io
import re

_HEADER = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef].", re.DOTALL)
"""Of a frame of layer III."""
_KILOBITS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
)
_LENGTH = re.compile(rb"(?:Xing|Info)...(.)(....)", re.DOTALL)


def with_its_length(data: bytes) -> io.BytesIO | None:
    """What to decode in the file's place, if it is such an MP3."""
    frames = _frames(data) if _HEADER.match(data := _without_tags(data)) else []
    if frames and (stated := _LENGTH.search(frames[0], 0, 50)):
        if stated[1][0] & 1 and int.from_bytes(stated[2]) >= len(frames) - 1:
            return None
        del frames[0]  # Several files have been joined.
    if not frames:
        return None
    _, version, rates, mode = frames[0][:4]
    header = bytes([0xFF, version | 1, 0xE0 | rates & 0x0C, mode])  # No checksum, the most room.
    is_mpeg_1, is_mono = bool(version & 8), mode >= 0xC0
    side_information = bytes(((17, 9), (32, 17))[is_mpeg_1][is_mono])
    first = header + side_information + b"Xing" + (1).to_bytes(4) + len(frames).to_bytes(4)
    return io.BytesIO(b"".join([first.ljust(_size(header), b"\0"), *frames]))


def _without_tags(data: bytes) -> bytes:
    while data.startswith(b"ID3"):
        size = sum(byte << 7 * place for place, byte in enumerate(reversed(data[6:10])))
        data = data[10 + size :]
    return data.lstrip(b"\0")


def _frames(data: bytes) -> list[bytes]:
    """The whole ones. After tags or damage, a header counts only if another follows its frame."""
    frames, end, at = [], 0, 0
    while found := _HEADER.search(data, at):
        start, size = found.start(), _size(found[0])
        is_alike = found[0][1] | 1 == data[1] | 1 and found[0][2] & 0x0C == data[2] & 0x0C
        is_whole = is_alike and size and start + size <= len(data)
        if is_whole and (start == end or _HEADER.match(data, start + size)):
            frames.append(data[start : start + size])
            at = end = start + size
        else:
            at = start + 1
    return frames


def _size(header: bytes) -> int:
    version, rates = header[1] >> 3 & 3, header[2]
    if not (rate := (44100, 48000, 32000, 0)[rates >> 2 & 3] // (4, 0, 2, 1)[version]):
        return 0
    kilobits = _KILOBITS[version == 3][rates >> 4]
    return (144_000 if version == 3 else 72_000) * kilobits // rate + (rates >> 1 & 1)
