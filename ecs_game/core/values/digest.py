"""The fingerprint of a snapshot: values only, never intern codes, holes or hash order."""

import dataclasses
import hashlib
from typing import Any, TypeVar

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.errors import StaleViewError
from ecs_game.core.schema.batch import Batch
from ecs_game.core.values.collector import collector_paused
from ecs_game.core.values.forms import Form, field_names
from ecs_game.core.values.snapshot import Snapshot
from ecs_game.core.values.walk import Node, Part, Purpose, Walk, nodes_among, place_of, postorder
from ecs_game.core.values.wording import Wording, brief, describe

V = TypeVar("V")


def digest(snapshot: Snapshot) -> str:
    state = hashlib.sha256()

    def text(*values: object) -> None:
        words = [f"<{each.__name__}>" if isinstance(each, type) else repr(each) for each in values]
        line = f"({', '.join(words)}{',' * (len(words) == 1)})"
        state.update(line.encode(errors="backslashreplace"))

    def lines(texts: list[str]) -> None:
        state.update("\n".join([*texts, ""]).encode(errors="backslashreplace"))

    def array(values: Array) -> None:
        state.update(np.ascontiguousarray(values).data)

    def symbols(codes: Array, values: list[Any]) -> None:
        used = np.bincount(codes).nonzero()[0]
        described = [describe(values[code]) for code in used.tolist()]
        names = sorted(set(described))
        rank_of = {name: rank for rank, name in enumerate(names)}
        ranks = np.zeros(len(values), np.int32)
        ranks[used] = [rank_of[name] for name in described]
        lines(names)
        array(ranks[codes])

    ids = snapshot.ids
    text(snapshot.ticks, snapshot.seed, float(snapshot.hz), snapshot.next_id)
    text(int(np.count_nonzero(snapshot.alive)))
    array(ids[snapshot.alive])
    for kind, columns in by_name(snapshot.columns):
        rows = columns.rows()
        text("columns", kind, len(rows), list(columns.arrays))
        array(ids[rows])
        for name in columns.arrays:
            if name in columns.symbols:
                symbols(columns.held(name), columns.symbols[name])
            else:
                array(columns.held(name))
    plain: list[Any] = []
    for kind, objects in by_name(snapshot.objects):
        text("objects", kind, len(objects))
        array(np.fromiter(objects, np.int64, len(objects)))
        plain += objects.values()
    for kind, resource in by_name(snapshot.resources):
        text("resource", kind)
        plain.append(resource)
    for kind, (events, _) in by_name(snapshot.events):
        text("events", kind, len(events))
        if not isinstance(events, Batch):
            plain += events
            continue
        for _, column in sorted(vars(events).items()):
            if column.dtype == object:
                plain.append(column.tolist())
            else:
                array(column)
    lines(_briefs(plain))
    for kind, countdowns in by_name(snapshot.countdowns):
        text("countdowns", kind, repr(countdowns))
    for kind, (added, removed, _, _) in by_name(snapshot.watched):
        if added.events or removed.events:
            text("watched", kind, repr(added.events), repr(removed.events))
    text(sorted(snapshot.streams.items()))
    return state.hexdigest()[:32]


def by_name(by_class: dict[type, V]) -> list[tuple[type, V]]:
    """Items in an order that does not depend on which class a world met first."""
    return sorted(by_class.items(), key=lambda item: (item[0].__name__, item[0].__module__))


@collector_paused()
def _briefs(values: list[Any]) -> list[str]:
    walk = Walk(Purpose.COMPARE)
    roots = walk.add(values)
    if any(node.form is Form.OPAQUE for node in walk.nodes):
        _refuse_opaque_fields(roots)
    loops = Wording(walk, roots).loops()
    return [*map(brief, roots), *loops]


def _refuse_opaque_fields(roots: list[Part]) -> None:
    """Beside the fields, a dataclass may keep such things as a lock. They count by their class."""
    seen: set[Node] = set()

    def onward(node: Node) -> list[Node]:
        parts = node.parts
        if node.form is Form.RECORD and dataclasses.is_dataclass(node.kind):
            fields = field_names(node.kind)
            parts = [part for name, part in zip(node.names, parts, strict=True) if name in fields]
        return [link for link in nodes_among(parts) if link not in seen]

    for root in nodes_among(roots):
        for node in postorder([root], onward):
            seen.add(node)
            if node.form is Form.OPAQUE:
                if isinstance(node.detail, StaleViewError):
                    raise node.detail
                place = root.kind.__name__ + place_of(node, root)
                raise TypeError(f"{place}: a world's state cannot hold a {node.kind.__name__}")
