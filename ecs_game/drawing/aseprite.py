"""The JSON that Aseprite writes beside a sprite sheet, in its hash or its array form."""

import json
import os
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import msgspec
import numpy as np

from ecs_game import InputError
from ecs_game.drawing.assets import Reader, find
from ecs_game.drawing.pictures import LONGEST_SIDE, MOST_FRAMES, Animation, Picture, decode

_Pixels = Annotated[int, msgspec.Meta(ge=0, le=LONGEST_SIDE)]
_Side = Annotated[int, msgspec.Meta(ge=1, le=LONGEST_SIDE)]
_MOST_REPEATS = 100


class _Size(msgspec.Struct):
    w: _Side
    h: _Side


class _Box(_Size):
    x: _Pixels
    y: _Pixels


class _Frame(msgspec.Struct, rename="camel"):
    frame: _Box
    sprite_source_size: _Box | None = None
    source_size: _Size | None = None
    rotated: bool = False
    duration: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 100


class _Tag(msgspec.Struct):
    name: str
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: int = 0


class _Meta(msgspec.Struct, rename="camel"):
    image: str
    frame_tags: list[_Tag] = []


class _Document(msgspec.Struct):
    frames: list[_Frame] | dict[str, _Frame]
    meta: _Meta


def read_aseprite(name: str, path: Path, reader: Reader) -> Picture:
    data = reader.read(path)
    try:
        # Not strict, since `repeat` is a number in quotes.
        document = msgspec.convert(json.loads(data), _Document, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is not the JSON of an Aseprite sheet ({error})") from None
    listed = document.frames
    frames = listed if isinstance(listed, list) else list(listed.values())
    if not 0 < len(frames) <= MOST_FRAMES:
        raise InputError(f"{path}: has {len(frames):,} frames, and not 1 to {MOST_FRAMES:,}")
    if any(frame.rotated for frame in frames):
        raise InputError(f"{path}: has rotated frames; export it without rotation")
    image = _image_beside(path, document.meta.image)
    pixels = decode(reader.read(image), image)
    boxes = np.array([(f.frame.x, f.frame.y, f.frame.w, f.frame.h) for f in frames])
    if (boxes[:, :2] + boxes[:, 2:] > pixels.shape[1::-1]).any():
        raise InputError(f"{path}: has frames outside {image.name}; export the two together")
    cells = np.array([_cell(frame) for frame in frames])
    animations = {tag.name: _animation(tag, frames, path) for tag in document.meta.frame_tags}
    return Picture(name, pixels, boxes, cells, animations, crisp=False, pivot=(0.5, 0.5))


def _image_beside(path: Path, named: str) -> Path:
    """Older versions write the whole path that the image had on the artist's machine."""
    beside = path.with_name(PureWindowsPath(named).name or "?")
    try:
        return beside if os.path.isfile(beside) else find(named, (path.parent,))
    except InputError as error:
        raise InputError(f"{path}: its image {error}") from None


def _cell(frame: _Frame) -> tuple[int, int, int, int]:
    box, kept, whole = frame.frame, frame.sprite_source_size, frame.source_size
    if kept and whole:
        return box.x - kept.x, box.y - kept.y, whole.w, whole.h
    return box.x, box.y, box.w, box.h


def _animation(tag: _Tag, frames: list[_Frame], path: Path) -> Animation:
    if not 0 <= tag.first <= tag.last < len(frames):
        raise InputError(
            f"{path}: the tag {tag.name!r} runs from {tag.first} to {tag.last}, but the frames are "
            f"0 to {len(frames) - 1}"
        )
    way = list(range(tag.first, tag.last + 1))[:: -1 if tag.direction.endswith("reverse") else 1]
    repeats = min(max(tag.repeat, 0), _MOST_REPEATS)
    if not tag.direction.startswith("pingpong") or len(way) == 1:
        order = way * (repeats or 1)
    else:
        # Each way counts as one repeat, and the frame at a turn is shown once.
        order = way + way[-2:0:-1]
        order = (order * repeats)[: repeats * (len(way) - 1) + 1] if repeats else order
    return Animation.timed(order, [frames[index].duration for index in order], ends=bool(repeats))
