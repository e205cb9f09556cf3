"""The first place at which two pictures differ in value, and what each has there."""

import itertools
import marshal
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from ecs_game.core.schema.fields import NO_VALUE
from ecs_game.core.values.wording import describe
from ecs_game.verify.pictures import WHOLE, Part, Picture

Record: TypeAlias = dict[str, str]
"""One component, resource or event: the text of each field."""

# Causes before their effects: a draw from a random stream is seldom the news.
_SECTIONS = ("entities", "component", "object", "resource", "event", "world", "stream")
_ENTITY_FIELDS = ("entity", "target", "source")
_LONGEST_VALUE = 200


class Difference(NamedTuple):
    place: str
    first: str
    second: str


def first_difference(first: Picture, second: Picture) -> Difference | None:
    if first == second:
        return None
    moved = first["entities", ""] != second["entities", ""]
    for key in sorted({*first, *second}, key=lambda key: (_SECTIONS.index(key[0]), key[1])):
        if not moved and first.get(key) == second.get(key):
            continue
        if _packed(key, first) == _packed(key, second):
            continue
        # Bytes can still differ where values do not, as with the sign of a nan.
        for place, *values in _differences(key, first, second):
            return Difference(place, *_excerpts(*values))
    return None


def _differences(key: tuple[str, str], *pictures: Picture) -> Iterator[tuple[str, str, str]]:
    section, name = key
    ours, theirs = (_records(key, picture) for picture in pictures)
    for at in sorted({*ours, *theirs}):
        one, other = ours.get(at), theirs.get(at)
        if one == other:
            continue
        field = WHOLE
        if one and other and one.keys() == other.keys():
            field = next(field for field in one if one[field] != other[field])
        dotted = name if field == WHOLE else f"{name}.{field}"
        first, second = (_text(name, each, field) for each in (one, other))
        if section == "entities":
            yield f"entity {at}", _entity(at, pictures[0]), _entity(at, pictures[1])
        elif section == "event":
            # Whole, since the other fields say whom it is about.
            first, second = (_text(name, each) if each else "not sent" for each in (one, other))
            yield f"{_subject(one or other or {})}the event {dotted}", first, second
        elif section == "stream":
            first, second = (each[WHOLE] if each else "not drawn from" for each in (one, other))
            yield f"the position of the random stream of {name or 'the caller'}", first, second
        else:
            whose = {"resource": "the resource ", "world": "the world's "}.get(section)
            yield f"{whose or f'entity {at}, '}{dotted}", first, second


def _packed(key: tuple[str, str], picture: Picture) -> tuple[bytes | None, list[Part]]:
    """A group without its layout: the ids it is about, if any, and only their values."""
    rows, parts = picture.get(key, (b"", ()))
    if not rows:
        return None, list(parts)
    mask = np.frombuffer(rows, bool)
    ids = np.frombuffer(picture["entities", ""][1][0][2], np.int64)[mask].tobytes()
    if key[0] == "object":
        return ids, list(parts)
    return ids, [(n, form, np.frombuffer(b, form)[mask].tobytes(), t) for n, form, b, t in parts]


def _records(key: tuple[str, str], picture: Picture) -> dict[int, Record]:
    """By entity, or else in order."""
    ids, parts = _packed(key, picture)
    names, texts = [part[0] for part in parts], list(map(_texts, parts))
    records = (dict(zip(names, row, strict=True)) for row in zip(*texts, strict=True))
    if ids is None:
        return dict(enumerate(records))
    owners = np.frombuffer(ids, np.int64).tolist()
    return dict(zip(owners, records if parts else itertools.repeat({}), strict=False))


def _texts(part: Part) -> list[str]:
    _, form, content, codes = part
    if form == "texts":
        return list(marshal.loads(content))
    if form == "atoms":
        return list(map(describe, marshal.loads(content)))
    values = np.frombuffer(content, form).tolist()
    if codes:
        return [codes[code] for code in values]
    return ["None" if type(value) is int and value == NO_VALUE else repr(value) for value in values]


def _text(name: str, record: Record | None, field: str = WHOLE) -> str:
    if record is None:
        return f"no {name}"
    return record.get(field) or f"{name}({', '.join(f'{k}={v}' for k, v in record.items())})"


def _subject(event: Record) -> str:
    entities = (event[field] for field in _ENTITY_FIELDS if event.get(field, "").isdecimal())
    return next((f"entity {entity}, " for entity in entities), "")


def _entity(entity: int, picture: Picture) -> str:
    if entity not in _records(("entities", ""), picture):
        return "not in the world"
    keys = sorted(key for key in picture if key[0] in ("component", "object"))
    found = ((key[1], _records(key, picture).get(entity)) for key in keys)
    return ", ".join(_text(name, each) for name, each in found if each is not None) or "empty"


def _excerpts(first: str, second: str) -> list[str]:
    """Long values, cut down to the stretch around the first character that differs."""
    if max(len(first), len(second)) <= _LONGEST_VALUE:
        return [first, second]
    pairs = enumerate(zip(first, second, strict=False))
    alike = next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
    start = max(alike - _LONGEST_VALUE // 2, 0)
    end = start + _LONGEST_VALUE
    return ["..." * bool(start) + t[start:end] + "..." * (len(t) > end) for t in (first, second)]
