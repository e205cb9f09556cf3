"""Which frames of an Aseprite sheet belong to each tag.

A tag counts the frames of its sprite. A sheet may leave some out, hold some twice, or hold several
sprites, and only the frames' names tell: "title (layer) #tag 7.aseprite", with the layer and the
tag only where the sheet is split by them.
"""

import itertools
import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

import msgspec

from ecs_game.drawing.pictures import MOST_FRAMES

_Run: TypeAlias = dict[int, int]
"""For each frame's number in its sprite, its place in the sheet."""

_NAME = re.compile(r"(.*?)(\d{1,9})?(\.[a-zA-Z]+)?", re.DOTALL)
_USUAL_NAME = re.compile(r".* (0|[1-9]\d*)\.ase(prite)?", re.DOTALL)
_RENUMBERING = re.compile(r"1\.2\.(1[4-9]|2\d|3[0-4])\b")
"""The versions in which "Ignore Empty" moved the tags along with the frames."""


class Tag(msgspec.Struct):
    name: str
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: int = 0

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)[:MOST_FRAMES]


def tagged(tags: Sequence[Tag], names: Sequence[str], version: str) -> list[tuple[Tag, list[int]]]:
    """Each tag, with the places of its frames in the sheet. `len(names)` is an empty frame."""
    runs, empty = _runs(names), len(names)
    if any(label.endswith(f"#{tag.name}") for label in runs for tag in tags):
        return [(tag, way) for tag in tags if (way := _split_off(tag, runs, empty))]
    in_order = {place: place for place in range(len(names))}
    if _RENUMBERING.match(version) and all(tag.last < len(names) for tag in tags):
        tags, sprites = [tag for tag in tags if tag.last != tag.first - 1], [in_order]
    else:
        sprites = _sprites(runs, names) or [in_order]
    groups = _by_sprite(tags)
    if len(groups) != len(sprites):
        groups = [list(tags)]
    ways = []
    for group, run in zip(groups, sprites, strict=False):
        for tag in group:
            overruns = tag.last > max(run) and (run is in_order or not _may_end_empty(run, group))
            if overruns or not 0 <= tag.first <= tag.last:
                raise ValueError(
                    f"the tag {tag.name!r} runs from {tag.first} to {tag.last}, but the frames are "
                    f"0 to {max(run)}; export all of them, under their usual names"
                )
            ways.append((tag, [run.get(number, empty) for number in tag.numbers]))
    return ways


def _runs(names: Sequence[str]) -> dict[str, _Run]:
    """By what their names have before the number."""
    runs: dict[str, _Run] = {}
    for place, name in enumerate(names):
        if parts := _NAME.fullmatch(name[-300:]):
            runs.setdefault(parts[1].rstrip(), {}).setdefault(int(parts[2] or 0), place)
    return runs


def _split_off(tag: Tag, runs: dict[str, _Run], empty: int) -> list[int]:
    """Its own copies of its frames, which count from 0 or as in the sprite. It may have none."""
    for label, run in runs.items():
        if label.endswith(f"#{tag.name}"):
            numbers = range(len(tag.numbers)) if max(run) < len(tag.numbers) else tag.numbers
            return [run.get(number, empty) for number in numbers]
    return []


def _sprites(runs: dict[str, _Run], names: Sequence[str]) -> list[_Run]:
    """A run for each sprite or layer, if the numbers in the names can be taken for the frames'."""
    if sum(map(len, runs.values())) < len(names):
        return []
    if all(_USUAL_NAME.fullmatch(name) for name in names):
        return list(runs.values())
    # A name of the artist's own may count from 1, or start again at each tag.
    first = next(iter(runs.values()))
    return [first] if len(runs) == 1 and min(first) == 0 and list(first) == sorted(first) else []


def _by_sprite(tags: Sequence[Tag]) -> list[list[Tag]]:
    """A sprite's tags are listed in order, the outer first, and then come the next sprite's."""
    groups = [list(tags[:1])]
    for before, tag in itertools.pairwise(tags):
        if (tag.first, -tag.last) <= (before.first, -before.last):
            groups.append([])
        groups[-1].append(tag)
    return groups


def _may_end_empty(run: _Run, tags: Sequence[Tag]) -> bool:
    """Whether the frames that tags have past the sheet's end were empty, and not left unchosen."""
    if len(run) <= max(run):
        return True
    is_one_tag = any(tag.first and len(tag.numbers) == len(run) for tag in tags)
    return not is_one_tag and max(tag.last for tag in tags) < 2 * len(run)
