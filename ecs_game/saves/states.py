"""A snapshot as a document, and back. Rows, holes and intern codes stay out of the file."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_game.core.arrays import Ints
from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import Schema, schema_of
from ecs_game.core.storage.family import ChildOf, refuse_cycles
from ecs_game.core.values.collector import collector_paused
from ecs_game.core.values.snapshot import Columns, Countdowns, Pending, Seen, Snapshot, Watched
from ecs_game.saves import documents, limits, tables
from ecs_game.saves.classes import Classes, Names
from ecs_game.saves.decoding import Decoder
from ecs_game.saves.documents import Changes, Components, Events, Ids, Setup, State, Stream, Table
from ecs_game.saves.encoding import Encoder
from ecs_game.saves.errors import Refusal, damaged, inside, reading_values
from ecs_game.saves.tables import Values


@collector_paused()
def write_state(snapshot: Snapshot, setup: Setup, names: Names) -> tuple[State, bytes]:
    encoder = Encoder(names)
    entities = _write_ids(snapshot.ids[snapshot.alive], encoder)
    components, resources, events = {}, {}, {}
    for kind in _in_order([*snapshot.columns, *snapshot.objects]):
        key, saved = _write_components(kind, snapshot, encoder)
        components[key] = saved
    for kind in _in_order(snapshot.resources):
        with inside(f"the resource {kind.__name__}"):
            resources[names.key(kind)] = encoder.encode(snapshot.resources[kind])
    for kind in _in_order(snapshot.events):
        pending, seen = snapshot.events[kind]
        key, table = write_events(kind, pending, encoder)
        events[key] = Events(table, dict(sorted(seen.items())))
    expiring = {
        names.key(kind): _write_countdowns(snapshot.countdowns[kind], encoder)
        for kind in _in_order(snapshot.countdowns)
    }
    watched = {}
    for kind in _in_order(snapshot.watched):
        watch = snapshot.watched[kind]
        if kind in names or watch.added.events or watch.removed.events:
            with inside(f"the watch on {kind.__name__}"):
                watched[names.key(kind)] = _write_watched(watch, encoder)
    state = State(
        setup=setup,
        ticks=snapshot.ticks,
        seed=snapshot.seed,
        hz=snapshot.hz,
        next_id=snapshot.next_id,
        entities=entities,
        components=components,
        resources=resources,
        events=events,
        streams={name: _write_stream(each) for name, each in sorted(snapshot.streams.items())},
        shared=encoder.finish(),
        array_bytes=encoder.arrays.size,
        expiring=expiring or None,
        watched=watched or None,
    )
    return state, encoder.arrays.content()


@collector_paused()
def read_state(state: State, arrays: bytes | bytearray, classes: Classes) -> Snapshot:
    decoder = Decoder(classes, state.shared, arrays)
    with reading_values():
        ids = _read_ids(state.entities, state.next_id, decoder)
        columns, objects, events = {}, {}, {}
        for key, saved in state.components.items():
            if not saved.values.count and key not in classes.found:
                continue
            kind, owners = classes[key], _read_ids(saved.entities, state.next_id, decoder)
            rows = ids.searchsorted(owners)
            if len(owners) != saved.values.count or not np.array_equal(ids[rows], owners):
                raise damaged(f"the entities with {kind.__name__} are wrong")
            if schema := schema_of(kind):
                columns[kind] = _read_columns(schema, saved.values, rows, decoder)
            elif len(owners):
                values = tables.read_objects(kind, saved.values, _owner(owners, kind), decoder)
                objects[kind] = dict(zip(owners.tolist(), values, strict=True))
        resources = {classes[key]: read_resource(key, state, decoder) for key in state.resources}
        for key, pending in state.events.items():
            if not all(0 < seen <= pending.values.count for seen in pending.read_by.values()):
                raise damaged("a system has read more events than there are")
            events[classes[key]] = Pending(
                read_events(key, pending.values, decoder), pending.read_by
            )
        countdowns = {}
        for key, groups in (state.expiring or {}).items():
            kind = classes[key]
            having = (
                ids[columns[kind].rows()].tolist() if kind in columns else objects.get(kind, ())
            )
            countdowns[kind] = _read_countdowns(groups, state.next_id, decoder)
            if countdowns[kind].keys() - set(having):
                raise damaged(f"a {kind.__name__} is to expire that is not there")
        watched = _read_watched(state, decoder)
        if ChildOf in columns:
            _check_family(ids, columns[ChildOf])
    return Snapshot(
        ticks=state.ticks,
        seed=state.seed,
        hz=int(state.hz) if state.hz == int(state.hz) else state.hz,
        next_id=state.next_id,
        ids=ids,
        alive=np.ones(len(ids), bool),
        columns=columns,
        objects=objects,
        resources=resources,
        events=events,
        streams={name: _read_stream(stream) for name, stream in state.streams.items()},
        countdowns=countdowns,
        watched=watched,
    )


def read_resource(key: str, state: State, decoder: Decoder) -> Any:
    kind = decoder.classes[key]
    with inside(f"the resource {kind.__name__}"):
        if not isinstance(resource := decoder.decode(state.resources[key]), kind):
            raise Refusal(f"a {type(resource).__name__} is not a {kind.__name__}")
    return resource


def write_events(kind: type, events: Batch[Any] | list[Any], encoder: Encoder) -> tuple[str, Table]:
    with inside(f"the event {kind.__name__}"):
        key = encoder.names.key(kind)
        if len(events) > limits.EVENTS:
            raise Refusal(f"a save holds at most {limits.EVENTS:,} events of one class")
    if isinstance(events, Batch):
        return key, tables.write_batch(events, encoder)
    # An event is gone in a tick or two, so the value of a live component in it is enough.
    encoder.copies_views = True
    return key, tables.write_objects(events, lambda _: f"the event {kind.__name__}", encoder)


def read_events(key: str, table: Table, decoder: Decoder) -> Batch[Any] | list[Any]:
    kind = decoder.classes[key]
    if schema := schema_of(kind):
        return tables.read_batch(schema, table, decoder)
    events: list[Any] = tables.read_objects(
        kind, table, lambda _: f"the event {kind.__name__}", decoder
    )
    return events


def _in_order(kinds: Any) -> list[type]:
    return sorted(kinds, key=lambda kind: (kind.__name__, kind.__module__))


def _owner(entities: Ints, kind: type) -> Any:
    return lambda index: f"entity {entities[index]}, {kind.__name__}"


def _write_components(kind: type, snapshot: Snapshot, encoder: Encoder) -> tuple[str, Components]:
    schema = schema_of(kind)
    if schema:
        owners = snapshot.ids[snapshot.columns[kind].rows()]
    else:
        owners = np.fromiter(snapshot.objects[kind], np.int64)
    place = _owner(owners, kind)
    with inside(place(0) if len(owners) else kind.__name__):
        key = encoder.names.key(kind)
    if schema:
        table = _write_columns(schema, snapshot.columns[kind], encoder)
    else:
        table = tables.write_objects(snapshot.objects[kind].values(), place, encoder)
    return key, Components(_write_ids(owners, encoder), table)


def _write_columns(schema: Schema, columns: Columns, encoder: Encoder) -> Table:
    values = {name: Values(columns.held(name)) for name in columns.arrays}
    for name, table in columns.symbols.items():
        codes = values[name].array
        if codes.size and not 0 < codes.min() <= codes.max() < len(table):
            raise Refusal(f"{schema.kind.__name__}.{name} holds a code that stands for no value")
        # Names that no entity has any more are kept: that is how a wiped-out faction is listed.
        values[name] = Values(codes - 1, table[1:])
    return tables.write_columns(schema, len(columns.rows()), values, encoder)


def _read_columns(schema: Schema, table: Table, rows: Ints, decoder: Decoder) -> Columns:
    columns = Columns(rows, {}, {})
    values = tables.read_columns(schema, table, decoder)
    for field in schema.fields:
        array, choices = values[field.name]
        columns.arrays[field.name] = (array if choices is None else array + 1).astype(field.dtype)
        if choices is not None:
            columns.symbols[field.name] = [None, *choices]
    return columns


def _check_family(ids: Ints, links: Columns) -> None:
    parents = links.held("parent")
    if not np.isin(parents, ids).all():
        raise damaged("a child's parent is not there")
    parent_of = dict(zip(ids[links.rows()].tolist(), parents.tolist(), strict=True))
    refuse_cycles(parent_of, parent_of.get)


def _write_countdowns(countdowns: Countdowns, encoder: Encoder) -> list[documents.Countdown]:
    groups: dict[tuple[int, str], list[int]] = {}
    for entity, left in countdowns.items():
        groups.setdefault(left, []).append(entity)
    return [
        documents.Countdown(*left, _write_ids(np.array(groups[left]), encoder))
        for left in sorted(groups)
    ]


def _read_countdowns(
    groups: list[documents.Countdown], next_id: int, decoder: Decoder
) -> Countdowns:
    countdowns: Countdowns = {}
    for group in groups:
        entities = _read_ids(group.entities, next_id, decoder).tolist()
        countdowns.update(dict.fromkeys(entities, (group.ticks, group.after)))
    return dict(sorted(countdowns.items()))


def _write_watched(watch: Watched, encoder: Encoder) -> documents.Watched:
    def changes(log: Pending) -> Changes:
        return Changes(list(log.events), dict(sorted(log.seen.items())))

    saved = documents.Watched(changes(watch.added), changes(watch.removed))
    if watch.seen:
        ids, prints = watch.seen
        saved.seen = documents.Seen(_write_ids(ids, encoder), encoder.arrays.put(prints, "<i8"))
    saved.changed = changes(watch.changed) if watch.changed else None
    return saved


def _read_watched(state: State, decoder: Decoder) -> dict[type, Watched]:
    watched, classes = {}, decoder.classes
    for key, saved in (state.watched or {}).items():
        logs = [log for log in (saved.added, saved.removed, saved.changed) if log]
        if any(not 0 < seen <= len(log.entities) for log in logs for seen in log.read_by.values()):
            raise damaged("a system has read more changes than there are")
        last = None
        if saved.seen:
            ids = _read_ids(saved.seen.entities, state.next_id, decoder)
            prints = decoder.arrays.take(saved.seen.fingerprints, len(ids), "<i8")
            last = Seen(ids, prints.astype(np.int64))
        if key in classes.found or any(log.entities for log in logs):
            added, removed, *changed = (Pending(log.entities, log.read_by) for log in logs)
            watched[classes[key]] = Watched(added, removed, last, *changed)
    return watched


def _write_ids(ids: Ints, encoder: Encoder) -> Ids:
    # As steps, which are mostly 1 and so pack to nothing.
    return Ids(len(ids), encoder.arrays.put(np.diff(ids, prepend=0), "<i8"))


def _read_ids(saved: documents.Ids, next_id: int, decoder: Decoder) -> Ints:
    steps = decoder.arrays.take(saved.offset, saved.count, "<i8")
    ids: Ints = steps.cumsum(dtype=np.int64)
    if len(ids) and not (steps.min() > 0 and ids.min() > 0 and ids.max() < next_id):
        raise damaged("its entity ids are out of order")
    return ids


def _write_stream(stream: Mapping[str, Any]) -> Stream:
    state, increment = (f"{stream['state'][part]:032x}" for part in ("state", "inc"))
    return Stream(state, increment, bool(stream["has_uint32"]), stream["uinteger"])


def _read_stream(stream: Stream) -> Mapping[str, Any]:
    return {
        "bit_generator": "PCG64",
        "state": {"state": int(stream.state, 16), "inc": int(stream.increment, 16)},
        "has_uint32": int(stream.has_spare),
        "uinteger": stream.spare,
    }
