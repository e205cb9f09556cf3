"""The JSON that Aseprite writes beside a sprite sheet, in its hash or its array form."""

import json
import os
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

import msgspec
import numpy as np

from ecs_game import InputError
from ecs_game.drawing.aseprite_tags import Tag, tagged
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
    filename: str = ""
    sprite_source_size: _Box | None = None
    source_size: _Size | None = None
    rotated: bool = False
    duration: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 100


class _Meta(msgspec.Struct, rename="camel"):
    image: str = ""
    version: str | float = ""
    frame_tags: list[Tag] = []


class _Document(msgspec.Struct):
    frames: list[_Frame]
    meta: _Meta = msgspec.field(default_factory=_Meta)


def read_aseprite(name: str, path: Path, reader: Reader) -> Picture:
    data = reader.read(path)
    try:
        # Neither is strict: notes can hold tabs, and `repeat` is a number in quotes.
        table = json.loads(data, strict=False, object_pairs_hook=_table_or_frames)
        document = msgspec.convert(table, _Document, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is not the JSON of an Aseprite sheet ({error})") from None
    frames = document.frames
    if not 0 < len(frames) <= MOST_FRAMES:
        raise InputError(f"{path}: has {len(frames):,} frames, and not 1 to {MOST_FRAMES:,}")
    if any(frame.rotated for frame in frames):
        raise InputError(f"{path}: has rotated frames; export it without rotation")
    image = _image_beside(path, document.meta.image or f"{path.stem}.png")
    pixels = decode(reader.read(image), image)
    boxes = np.array([_box(frame) for frame in frames])
    if (boxes[:, :2] + boxes[:, 2:] > pixels.shape[1::-1]).any():
        raise InputError(f"{path}: has frames outside {image.name}; export the two together")
    cells = np.array([_cell(frame) for frame in frames])
    names, meta = [frame.filename for frame in frames], document.meta
    try:
        ways = tagged(meta.frame_tags, names, str(meta.version))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    animations = {tag.name: _animation(tag, way, frames) for tag, way in ways}
    if any(len(frames) in each.frames for each in animations.values()):
        # One more frame, of no size, stands for the empty ones.
        boxes, cells = np.vstack([boxes, [0, 0, 0, 0]]), np.vstack([cells, cells[0]])
    return Picture(name, pixels, boxes, cells, animations, crisp=False, pivot=(0.5, 0.5))


def _table_or_frames(pairs: list[tuple[str, Any]]) -> Any:
    """The hash form becomes the array form, since its names need not differ."""
    if pairs and all(isinstance(each, dict) and "frame" in each for _, each in pairs):
        return [each | {"filename": name} for name, each in pairs]
    return dict(pairs)


def _image_beside(path: Path, named: str) -> Path:
    """Older versions write the whole path that the image had on the artist's machine."""
    beside = path.with_name(PureWindowsPath(named).name or "?")
    try:
        return beside if os.path.isfile(beside) else find(named, (path.parent,))
    except InputError as error:
        raise InputError(f"{path}: its image {error}") from None


def _box(frame: _Frame) -> tuple[int, int, int, int]:
    """Without the inner padding, which is all that can make it larger than what was kept."""
    box, kept = frame.frame, frame.sprite_source_size
    if kept and (extra := box.w - kept.w) == box.h - kept.h and extra > 0 and extra % 2 == 0:
        return box.x + extra // 2, box.y + extra // 2, kept.w, kept.h
    return box.x, box.y, box.w, box.h


def _cell(frame: _Frame) -> tuple[int, int, int, int]:
    box, kept, whole = _box(frame), frame.sprite_source_size, frame.source_size
    return (box[0] - kept.x, box[1] - kept.y, whole.w, whole.h) if kept and whole else box


def _animation(tag: Tag, way: list[int], frames: list[_Frame]) -> Animation:
    # An empty frame's own duration is lost, so it has that of the one before.
    lengths = [frames[place].duration for place in way if place < len(frames)][:1] or [100]
    for place in way:
        lengths.append(frames[place].duration if place < len(frames) else lengths[-1])
    steps = list(zip(way, lengths[1:], strict=True))
    steps = steps[:: -1 if tag.direction.endswith("reverse") else 1]
    repeats = min(max(tag.repeat, 0), _MOST_REPEATS)
    if not tag.direction.startswith("pingpong") or len(steps) == 1:
        order = steps * (repeats or 1)
    else:
        # Each way counts as one repeat, and the frame at a turn is shown once.
        order = steps + steps[-2:0:-1]
        order = (order * repeats)[: repeats * (len(steps) - 1) + 1] if repeats else order
    places, milliseconds = zip(*order, strict=True)
    return Animation.timed(places, milliseconds, ends=bool(repeats))
