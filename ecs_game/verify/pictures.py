"""A state taken apart field by field, in a form that compares quickly and across processes."""

import marshal
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.batch import Batch
from ecs_game.core.digest import by_name, describe
from ecs_game.core.fields import NO_VALUE
from ecs_game.core.snapshot import Columns, Snapshot
from ecs_game.saves.classes import field_names

V = TypeVar("V")

Key: TypeAlias = tuple[str, str, str]
"""A section, a class and a field. The field "" holds the entities, or how many there are."""
Part: TypeAlias = tuple[str, bytes]
"""A dtype, "atoms", "texts" or "choices", and the values."""
Picture: TypeAlias = dict[Key, Part]
Fields: TypeAlias = Collection[tuple[type, str]]

ENTITIES: Key = ("entities", "", "")
WHOLE = "(value)"
"""Stands for the fields of an object that is not a dataclass."""

_ATOMS = {type(None), bool, int, float, str}
# The last version whose bytes do not depend on which equal objects are the same object.
_MARSHAL = 2


class _Chosen(NamedTuple):
    codes: bytes
    table: list[Any]
    part: Part


class Painter:
    """Pictures one world, again and again. Each picture shares what it can with the one before."""

    def __init__(self, ignored: Fields = ()) -> None:
        self.nbytes = 0
        """Roughly what all its pictures take together."""
        self._ignored = ignored
        self._last: Picture = {}
        self._chosen: dict[Key, _Chosen] = {}

    def picture(self, state: Snapshot) -> Picture:
        picture, last = {}, self._last
        for key, part in self._parts(state):
            if part == (earlier := last.get(key)):
                picture[key] = earlier
            else:
                picture[key] = part
                self.nbytes += len(part[1]) + 100
        if picture != last:
            self._last = picture
            self.nbytes += 100 * len(picture)
        return self._last

    def _parts(self, state: Snapshot) -> Iterator[tuple[Key, Part]]:
        yield ENTITIES, _array(state.ids[state.alive])
        components: dict[type, Any] = {**state.columns, **state.objects}
        for kind, name, held in _labelled(components):
            if isinstance(held, Columns):
                yield from self._columns(kind, name, held, state.ids)
            else:
                yield ("component", name, ""), _array(np.fromiter(held, np.int64))
                yield from self._objects("component", kind, name, list(held.values()))
        for kind, name, resource in _labelled(state.resources):
            yield ("resource", name, ""), self._values([1])
            yield from self._objects("resource", kind, name, [resource])
        for kind, name, (events, _) in _labelled(state.events):
            yield ("event", name, ""), self._values([len(events)])
            if not isinstance(events, Batch):
                yield from self._objects("event", kind, name, events)
                continue
            for field in self._fields(kind):
                array = getattr(events, field)
                part = self._values(array.tolist()) if array.dtype == object else _array(array)
                yield ("event", name, field), part
        for name, value in ("seed", state.seed), ("hz", state.hz), ("next id", state.next_id):
            yield ("world", name, ""), self._values([value])
        for name, stream in state.streams.items():
            place = f"{stream['state']['state']:032x}+{stream['has_uint32']}"
            yield ("stream", name, ""), self._values([place])

    def _fields(self, kind: type) -> list[str]:
        return [name for name in field_names(kind) if (kind, name) not in self._ignored]

    def _columns(self, kind: type, name: str, held: Columns, ids: Array) -> Iterator[Any]:
        rows = slice(None) if held.mask.all() else held.mask
        yield ("component", name, ""), _array(ids[rows])
        for field in self._fields(kind):
            key, array = ("component", name, field), held.arrays[field][rows]
            table = held.symbols.get(field)
            yield key, _array(array) if table is None else self._choices(key, array, table)

    def _choices(self, key: Key, codes: Array, table: list[Any]) -> Part:
        raw, last = codes.tobytes(), self._chosen.get(key)
        if last and last.codes == raw and last.table == table:
            return last.part
        used = np.bincount(codes).nonzero()[0]
        texts = [shown(table[code], self._ignored) for code in used.tolist()]
        ranks = np.zeros(len(table), np.int32)
        choices, ranks[used] = np.unique(np.array(texts, object), return_inverse=True)
        part = "choices", marshal.dumps((choices.tolist(), ranks[codes].tobytes()), _MARSHAL)
        self._chosen[key] = _Chosen(raw, table, part)
        return part

    def _objects(
        self, section: str, kind: type, name: str, objects: Sequence[Any]
    ) -> Iterator[Any]:
        if not field_names(kind) or any(each.__class__ is not kind for each in objects):
            yield (section, name, WHOLE), self._values(objects)
            return
        for field in self._fields(kind):
            values = [getattr(each, field, None) for each in objects]
            yield (section, name, field), self._values(values)

    def _values(self, values: Sequence[Any]) -> Part:
        if _ATOMS.issuperset(map(type, values)):
            return "atoms", marshal.dumps(list(values), _MARSHAL)
        distinct = {id(value): value for value in values}
        texts = {identity: shown(value, self._ignored) for identity, value in distinct.items()}
        return "texts", marshal.dumps([texts[id(value)] for value in values], _MARSHAL)


def _array(array: Array) -> Part:
    return array.dtype.char, array.tobytes()


def _labelled(by_class: dict[type, V]) -> Iterator[tuple[type, str, V]]:
    taken: set[str] = set()
    for kind, value in by_name(by_class):
        name = kind.__name__
        while name in taken:
            name += "'"
        taken.add(name)
        yield kind, name, value


def texts_of(part: Part | None) -> list[str]:
    """Each value in a part, as a message shows it."""
    if part is None:
        return []
    form, content = part
    if form == "texts":
        return list(marshal.loads(content))
    if form == "atoms":
        return list(map(repr, marshal.loads(content)))
    if form == "choices":
        choices, ranks = marshal.loads(content)
        return [choices[rank] for rank in np.frombuffer(ranks, np.int32).tolist()]
    values = np.frombuffer(content, form).tolist()
    return ["None" if type(value) is int and value == NO_VALUE else repr(value) for value in values]


def shown(value: Any, ignored: Fields = (), path: tuple[int, ...] = ()) -> str:
    """Like `repr`, but whole, and the same for equal values in any process."""
    kind = value.__class__
    if kind in _ATOMS:
        return repr(value)
    if isinstance(value, Enum | np.generic | type):
        return describe(value)
    if id(value) in path:
        return f"<cycle {path.index(id(value))}>"
    path = (*path, id(value))

    def each(items: Iterable[object]) -> list[str]:
        return [shown(item, ignored, path) for item in items]

    if field_names(kind):
        names = [name for name in field_names(kind) if (kind, name) not in ignored]
        texts = each(getattr(value, name, None) for name in names)
        return f"{kind.__name__}({', '.join(map('{}={}'.format, names, texts))})"
    if isinstance(value, dict):
        text = "{" + ", ".join(map("{}: {}".format, each(value), each(value.values()))) + "}"
    elif isinstance(value, set | frozenset):
        text = "{" + ", ".join(sorted(each(value))) + "}" if value else "set()"
    elif isinstance(value, tuple):
        text = f"({', '.join(each(value))}{',' * (len(value) == 1)})"
    elif isinstance(value, list | deque):
        text = f"[{', '.join(each(value))}]"
    elif isinstance(value, np.ndarray):
        items = value.tolist()
        text = f"{each([items])[0] if value.dtype == object else items}, {value.dtype}"
    else:
        return describe(value)
    return text if kind in (dict, set, tuple, list) else f"{kind.__name__}({text})"
