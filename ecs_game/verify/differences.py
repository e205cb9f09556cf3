"""The first place at which two pictures differ, and what each has there."""

from collections.abc import Iterator
from typing import NamedTuple

from ecs_game.verify.pictures import ENTITIES, WHOLE, Key, Picture, texts_of

# Causes before their effects: a draw from a random stream is seldom the news.
_SECTIONS = ("entities", "component", "resource", "event", "world", "stream")
_ENTITY_FIELDS = ("entity", "target", "source")
_LONGEST_VALUE = 200


class Difference(NamedTuple):
    place: str
    first: str
    second: str


def first_difference(first: Picture, second: Picture) -> Difference | None:
    if first == second:
        return None
    keys = [key for key in {**first, **second} if first.get(key) != second.get(key)]
    keys.sort(key=lambda key: (_SECTIONS.index(key[0]), key[1], bool(key[2])))
    # Bytes can differ where values do not, as with the sign of a nan.
    for key in keys:
        for place, *values in _differences(key, first, second):
            return Difference(place, *_excerpts(*values))
    return None


def _differences(key: Key, first: Picture, second: Picture) -> Iterator[tuple[str, str, str]]:
    section, name, field = key
    ours, theirs = texts_of(first.get(key)), texts_of(second.get(key))
    if ours == theirs:
        return
    dotted = f"{name}.{field}".removesuffix(f".{WHOLE}")
    if section == "event":
        yield from _event_differences(name, first, second)
    elif key == ENTITIES:
        entity = min({*ours} ^ {*theirs}, key=int)
        yield f"entity {entity}", _entity(entity, first), _entity(entity, second)
    elif section == "component" and not field:
        entity = min({*ours} ^ {*theirs}, key=int)
        values = (_component(entity, name, each) or f"no {name}" for each in (first, second))
        yield f"entity {entity}, {name}", next(values), next(values)
    elif section == "component":
        entities = texts_of(first[section, name, ""])
        for entity, one, other in zip(entities, ours, theirs, strict=False):
            if one != other:
                yield f"entity {entity}, {dotted}", one, other
        for entity in entities:  # One of them holds a subclass, so its parts are others.
            one, other = (_component(entity, name, each) for each in (first, second))
            if one != other:
                yield f"entity {entity}, {name}", one, other
    elif section == "resource" and not (field and ours and theirs):
        values = (
            _whole(section, name, 0, each) if (section, name, "") in each else f"no {name}"
            for each in (first, second)
        )
        yield f"the resource {name}", next(values), next(values)
    elif section == "resource":
        yield f"the resource {dotted}", ours[0], theirs[0]
    elif section == "stream":
        place = f"the position of the random stream of {name or 'the caller'}"
        yield place, (ours or ["not drawn from"])[0], (theirs or ["not drawn from"])[0]
    else:
        yield f"the world's {name}", ours[0], theirs[0]


def _event_differences(name: str, *pictures: Picture) -> Iterator[tuple[str, str, str]]:
    fields = [_fields("event", name, picture) for picture in pictures]
    counts = [int((texts_of(each.get(("event", name, ""))) or ["0"])[0]) for each in pictures]
    for index in range(max(counts)):
        one, other = (
            {field: texts[index] for field, texts in each.items()} if index < count else None
            for each, count in zip(fields, counts, strict=True)
        )
        if one == other:
            continue
        place, either = f"the event {name}", one or other or {}
        if one and other:
            field = next(field for field in {**one, **other} if one.get(field) != other.get(field))
            place = f"{place}.{field}".removesuffix(f".{WHOLE}")
        if about := [either[key] for key in _ENTITY_FIELDS if either.get(key, "").isdecimal()]:
            place = f"entity {about[0]}, {place}"
        shown = ("not sent" if each is None else _written(name, each) for each in (one, other))
        yield place, next(shown), next(shown)


def _fields(section: str, name: str, picture: Picture) -> dict[str, list[str]]:
    return {
        k[2]: texts_of(part) for k, part in picture.items() if k[:2] == (section, name) and k[2]
    }


def _written(name: str, fields: dict[str, str]) -> str:
    return fields.get(WHOLE) or f"{name}({', '.join(f'{k}={v}' for k, v in fields.items())})"


def _whole(section: str, name: str, index: int, picture: Picture) -> str:
    return _written(name, {k: texts[index] for k, texts in _fields(section, name, picture).items()})


def _component(entity: str, name: str, picture: Picture) -> str:
    entities = texts_of(picture.get(("component", name, "")))
    return _whole("component", name, entities.index(entity), picture) if entity in entities else ""


def _entity(entity: str, picture: Picture) -> str:
    if entity not in texts_of(picture[ENTITIES]):
        return "not in the world"
    names = [name for section, name, field in picture if section == "component" and not field]
    return ", ".join(filter(None, (_component(entity, n, picture) for n in names))) or "empty"


def _excerpts(first: str, second: str) -> list[str]:
    """Long values, cut down to the stretch around the first character that differs."""
    pairs = enumerate(zip(first, second, strict=False))
    alike = next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
    start = alike - _LONGEST_VALUE // 2
    start = max(start, 0) if max(len(first), len(second)) > _LONGEST_VALUE else 0
    end = start + _LONGEST_VALUE
    return ["..." * bool(start) + t[start:end] + "..." * (len(t) > end) for t in (first, second)]
