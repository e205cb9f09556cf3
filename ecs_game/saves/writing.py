"""From a world, and perhaps the log of its run, to a file."""

import dataclasses
from typing import Any

import numpy as np

import ecs_game
from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.values.snapshot import Columns, Snapshot
from ecs_game.saves import archive, documents, migrations
from ecs_game.saves.archive import PathLike, as_json
from ecs_game.saves.classes import Classes, Names, owners_in
from ecs_game.saves.encoding import Encoder
from ecs_game.saves.errors import refusing
from ecs_game.saves.logs import Log
from ecs_game.saves.platforms import this_platform
from ecs_game.saves.setups import setup_of
from ecs_game.saves.states import read_state, write_events, write_state
from ecs_game.scenes import SceneInfo
from ecs_game.scenes.folders import way_to_scene
from ecs_game.scenes.options import DefaultLimit
from ecs_game.scenes.prefabs import Prefabs


def save_world(world: World, path: PathLike) -> None:
    """Write a world's whole state. An earlier file stays as it was unless this succeeds."""
    save_run(world, None, path)


def save_run(world: World, log: Log | None, path: PathLike) -> None:
    with refusing(f"save {path}"):
        archive.write(path, _members(world, log, path))
    tooling.rescheduling(world).warn_of_save(tooling.setup(world).parts())


def check_savable(world: World) -> None:
    """Raise the InputError that saving this world would, but write nothing."""
    with refusing("save this world"):
        archive.check_sizes(_members(world, None))


def as_if_loaded(world: World) -> Snapshot:
    """The state as saving and loading would leave it, without a file."""
    owners = owners_in(world)
    names = Names(owners)
    with refusing("save this world"):
        state, arrays = write_state(_state(world, names), setup_of(world), names)
        return read_state(state, arrays, Classes(names.table, owners))


def _members(world: World, log: Log | None, path: PathLike | None = None) -> dict[str, bytes]:
    tooling.require_between_ticks(world, "save")
    names = Names(owners_in(world))
    prefabs = next((each.as_data() for each in world.declared(Prefabs)), None)
    folder = way_to_scene(world, path) if path else None
    scenes = (documents.Scene(s.name, s.title, prefabs, folder) for s in world.declared(SceneInfo))
    if scene := next(scenes, None):
        scene.default_limit = bool(world.declared(DefaultLimit))
    version, here = migrations.VERSION, this_platform()
    header = documents.Header(
        documents.FORMAT, version, ecs_game.__version__, names.table, log is not None, scene
    )
    header.platforms = [*(each for each in (log.platforms if log else ()) if each != here), here]
    parts: dict[str, tuple[Any, bytes]] = {
        "world": write_state(_state(world, names), setup_of(world), names)
    }
    if log:
        parts["start"] = write_state(log.start, log.setup, names)
        parts["run"] = _write_run(log, world.digest(), names)
    members = {"save.json": as_json(header)}
    for name, (document, arrays) in parts.items():
        members |= {f"{name}.json": as_json(document), f"{name}.bin": arrays}
    return members


def _state(world: World, names: Names) -> Snapshot:
    """Not a snapshot, whose copying would fail on a lock, say, without naming the entity."""
    state = tooling.state(world).capture()
    columns = dict(state.columns)
    # A class that no entity has any more still remembers its names, such as those of factions.
    for kind, pool in tooling.state(world).entities.table.pools.items():
        symbols = {name: each.values[:] for name, each in pool.symbols.items()}
        held = [value for values in symbols.values() for value in values[1:]]
        if kind not in columns and kind in names and held and all(map(_is_names, held)):
            arrays = {field.name: np.zeros(0, field.dtype) for field in pool.fields}
            columns[kind] = Columns(np.zeros(0, np.int64), arrays, symbols)
    return dataclasses.replace(state, columns=columns)


def _is_names(value: object) -> bool:
    return type(value) is tuple and all(type(item) is str for item in value)


def _write_run(log: Log, last_digest: str, names: Names) -> tuple[documents.Run, bytes]:
    encoder = Encoder(names)
    inputs = [documents.Input(i.tick, *write_events(i.kind, i.events, encoder)) for i in log.inputs]
    digests = sorted(log.digests.items())
    run = documents.Run(inputs, digests, last_digest, encoder.finish(), encoder.arrays.size)
    run.reloads = log.reloads or None
    return run, encoder.arrays.content()
