"""A copy of a state that is quick to take, quick to compare, and can go to another process.

One is taken after every system, so it is little more than the columns' bytes. Equal pictures mean
equal states. Unequal ones may differ only in layout, which `differences.py` works out.
"""

import functools
import marshal
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.arrays import Array
from ecs_game.core.schema.batch import Batch
from ecs_game.core.values.forms import ATOMS, Form, attributes_of, field_names, form_of
from ecs_game.core.values.walk import Fields, Node, Purpose, Walk, are_atoms, nodes_among
from ecs_game.core.values.wording import Wording, describe

Part: TypeAlias = tuple[str, str, bytes, tuple[str, ...] | None]
"""A field's name, its form (a dtype, "atoms" or "texts"), its values, and the text of each code."""
Group: TypeAlias = tuple[bytes, tuple[Part, ...]]
"""For components, which rows have them; and the fields."""
Picture: TypeAlias = dict[tuple[str, str], Group]
"""By section and by the name of a class."""
_Plain: TypeAlias = dict[tuple[str, str], tuple[bytes, list[Any]]]
"""Plain objects, with their rows, by group."""

WHOLE = "(value)"
"""Stands for the fields of objects that have none, or not all the same ones."""

# The last version whose bytes do not depend on which equal objects are the same object.
_MARSHAL = 2


class Painter:
    """Pictures one world again and again. Each picture shares what it can with the one before."""

    def __init__(self, world: World, ignored: Fields = ()) -> None:
        self.nbytes = 0
        """Roughly what all its pictures take together."""
        self._world, self._ignored = world, ignored
        self._last: Picture = {}
        self._texts: dict[tuple[type, str], tuple[list[Any], tuple[str, ...]]] = {}

    def picture(self) -> Picture:
        picture, last, changed = {}, self._last, False
        for key, group in self._groups():
            if group == (earlier := last.get(key)):
                picture[key] = earlier
            else:
                picture[key], changed = group, True
                self.nbytes += len(group[0]) + sum(len(part[2]) + 150 for part in group[1])
        if changed or len(picture) != len(last):
            self._last = picture
            self.nbytes += 100 * len(picture)
        return self._last

    def _groups(self) -> Iterator[tuple[tuple[str, str], Group]]:
        world, state = self._world, tooling.state(self._world)
        table, held = state.entities.table, state.entities.objects.held
        size = table.size
        ids = table.ids[:size]
        yield ("entities", ""), (table.alive.mask[:size].tobytes(), (_array("id", ids),))
        masks = {kind: pool.mask[:size].tobytes() for kind, pool in table.pools.items()}
        plain: _Plain = {}
        for kind, name in _labels(tuple(kind for kind, mask in masks.items() if 1 in mask)):
            pool = table.pools[kind]
            if pool.schema:
                parts = self._columns(kind, pool.columns, pool.symbols, size)
                yield ("component", name), (masks[kind], parts)
            else:
                owners = ids[pool.mask[:size]].tolist()
                plain["object", name] = masks[kind], [held[entity][kind] for entity in owners]
        for kind, name in _labels(tuple(state.resources)):
            plain["resource", name] = b"", [state.resources[kind]]
        pending = state.events.capture()
        for kind, name in _labels(tuple(pending)):
            if isinstance(events := pending[kind].events, Batch) and self._fields(kind):
                yield ("event", name), (b"", self._batch(kind, events))
            else:
                plain["event", name] = b"", list(events)
        yield from self._plain(plain)
        countdowns = state.entities.expiries.capture()
        for kind, name in _labels(tuple(countdowns)):
            yield (
                ("world", f"countdowns of {name}"),
                (b"", (_values(WHOLE, [repr(countdowns[kind])]),)),
            )
        watched = state.entities.watches.watched
        for kind, name in _labels(tuple(watched)):
            for verb, notices in ("gained", watched[kind].gains), ("lost", watched[kind].losses):
                if listed := notices.read(None):
                    ids_text = _values(WHOLE, [repr(listed)])
                    yield ("world", f"list of who {verb} {name}"), (b"", (ids_text,))
        for name, number in ("seed", world.seed), ("hz", world.hz), ("next id", table.next_id):
            yield ("world", name), (b"", (_values(WHOLE, [number]),))
        for name, stream in state.streams.capture().items():
            position = 2 * stream["state"]["state"] + stream["has_uint32"]
            yield ("stream", name), (b"", (_values(WHOLE, [position]),))

    def _fields(self, kind: type) -> Sequence[str]:
        names = field_names(kind)
        return [n for n in names if (kind, n) not in self._ignored] if self._ignored else names

    def _columns(
        self, kind: type, columns: Mapping[str, Array], symbols: Mapping[str, Any], size: int
    ) -> tuple[Part, ...]:
        parts = []
        for name in self._fields(kind):
            column = columns[name]
            texts = self._codes(kind, name, symbols[name].values) if name in symbols else None
            parts.append((name, column.dtype.char, column[:size].tobytes(), texts))
        return tuple(parts)

    def _codes(self, kind: type, name: str, values: list[Any]) -> tuple[str, ...]:
        # A table only grows, until a restore replaces it.
        known, texts = self._texts.get((kind, name), ([], ()))
        if known is not values or len(texts) != len(values):
            kept = texts if known is values else ()
            texts = (*kept, *map(describe, values[len(kept) :]))
            self._texts[kind, name] = values, texts
        return texts

    def _batch(self, kind: type, events: Batch[Any]) -> tuple[Part, ...]:
        arrays = ((name, getattr(events, name)) for name in self._fields(kind))
        return tuple(
            _values(name, array.tolist()) if array.dtype == object else _array(name, array)
            for name, array in arrays
        )

    def _plain(self, groups: _Plain) -> Iterator[tuple[tuple[str, str], Group]]:
        """One walk for them all, so that what they share is spelt out once."""
        walk, walked = Walk(Purpose.COMPARE, self._ignored), {}
        for key, (rows, objects) in sorted(groups.items()):
            if parts := self._flat(objects):
                yield key, (rows, parts)
            else:
                walked[key] = rows, walk.add(objects)
        roots = [root for _, each in walked.values() for root in each]
        wording = Wording(walk, roots)
        wording.take_as_told(nodes_among(roots))
        for key, (rows, each) in walked.items():
            yield key, (rows, _worded(each, wording))
        if wording.unnumbered:
            yield ("world", "objects in sets"), (b"", (_texts(WHOLE, wording.unnumbered),))

    def _flat(self, objects: list[Any]) -> tuple[Part, ...]:
        """The quick way, for dataclasses of one class that hold only atoms, and only in fields."""
        kind = type(objects[0])
        if form_of(kind, False) is not Form.RECORD or set(map(type, objects)) != {kind}:
            return ()
        if set(map(tuple, map(attributes_of, objects))) != {field_names(kind)}:
            return ()
        fields = {n: list(map(operator.attrgetter(n), objects)) for n in self._fields(kind)}
        if not all(map(are_atoms, fields.values())):
            return ()
        return tuple(_values(name, values) for name, values in fields.items())


def _worded(roots: list[Any], wording: Wording) -> tuple[Part, ...]:
    shapes = {(root.kind, root.names) if type(root) is Node else None for root in roots}
    if len(shapes) > 1 or None in shapes or not roots[0].names:
        return (_texts(WHOLE, list(map(wording.root, roots))),)
    # An object at a time, since the first difference is looked for in that order.
    rows = [list(map(wording.whole, root.parts)) for root in roots]
    return tuple(map(_texts, roots[0].names, map(list, zip(*rows, strict=True))))


def _values(name: str, values: list[Any]) -> Part:
    if ATOMS.issuperset(map(type, values)):
        return name, "atoms", marshal.dumps(values, _MARSHAL), None
    texts = {identity: describe(value) for identity, value in {id(v): v for v in values}.items()}
    return _texts(name, [texts[id(each)] for each in values])


def _texts(name: str, texts: list[str]) -> Part:
    return name, "texts", marshal.dumps(texts, _MARSHAL), None


def _array(name: str, array: Array) -> Part:
    return name, array.dtype.char, array.tobytes(), None


@functools.lru_cache(maxsize=256)
def _labels(kinds: tuple[type, ...]) -> list[tuple[type, str]]:
    """Each class's name, with its module's if another has the same."""
    names = [kind.__name__ for kind in kinds]
    return [
        (kind, name if names.count(name) == 1 else f"{kind.__module__}.{kind.__qualname__}")
        for kind, name in zip(kinds, names, strict=True)
    ]
