"""From a file to a world, and to the log of its run."""

import contextlib
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.running import registry
from ecs_game.core.running.plugins import Plugin, PluginLike
from ecs_game.core.schema.component import schema_of
from ecs_game.core.values.snapshot import Snapshot
from ecs_game.saves import archive, documents, setups
from ecs_game.saves.archive import PathLike, Reader
from ecs_game.saves.classes import Classes, owners_in
from ecs_game.saves.decoding import Decoder
from ecs_game.saves.documents import Header, State
from ecs_game.saves.errors import Refusal, damaged, reading_values, refusing
from ecs_game.saves.logs import Input, Log
from ecs_game.saves.states import read_events, read_resource, read_state
from ecs_game.scenes import SceneInfo
from ecs_game.scenes.folders import follow_way_to_scene
from ecs_game.scenes.options import DefaultLimit
from ecs_game.scenes.prefabs import Prefabs


@dataclass
class SavedRun:
    world: World
    """At the run's start or its end, as asked."""
    log: Log | None
    """None if the save holds a world alone."""
    end: Snapshot
    last_digest: str
    classes: Classes
    engine: str
    """The release that wrote it."""
    extended: bool
    """Whether it was given a plugin that the saved world did not have."""


def load_world(path: PathLike, *plugins: PluginLike) -> World:
    """The world in a save. Pass the plugins it used that are neither built in nor installed."""
    with refusing(f"load {path}"), archive.opened(path) as reader:
        return _Loading(path, reader.header, *_state(reader, "world"), plugins).world


def load_into(world: World, path: PathLike, dropping: Sequence[type] = ()) -> None:
    """Give a world a save's state, without its events of these classes: wholly, or not at all."""
    with refusing(f"load {path}"), archive.opened(path) as reader:
        classes = Classes(reader.header.classes, owners_in(world))
        saved = read_state(*_state(reader, "world"), classes)
        events = {kind: each for kind, each in saved.events.items() if kind not in dropping}
        before = world.snapshot()
        try:
            _restore(world, dataclasses.replace(saved, events=events), classes)
        except BaseException:
            world.restore(before)
            raise


def load_run(path: PathLike, plugins: Sequence[PluginLike], *, at_start: bool) -> SavedRun:
    with refusing(f"load {path}"), archive.opened(path) as reader:
        header, last = reader.header, _state(reader, "world")
        if not header.has_run:
            if at_start:
                raise Refusal("it holds a world but no run to replay; `run --save` writes both")
            loaded = _Loading(path, header, *last, plugins)
            return SavedRun(loaded.world, None, loaded.snapshot, "", loaded.classes, "", False)
        first, run = _state(reader, "start"), reader.document("run", documents.Run)
        run_arrays = reader.arrays("run", run.array_bytes)
        loaded = _Loading(path, header, *(first if at_start else last), plugins)
        other = read_state(*(last if at_start else first), loaded.classes)
        start, end = (loaded.snapshot, other) if at_start else (other, loaded.snapshot)
        decoder = Decoder(loaded.classes, run.shared, run_arrays)
        with reading_values():
            inputs = [Input(i.tick, read_events(i.event, i.values, decoder)) for i in run.inputs]
        ticks = [start.ticks, *(each.tick for each in inputs), end.ticks]
        if ticks != sorted(ticks) or not all(len(each.events) for each in inputs):
            raise damaged("its inputs are out of order")
        log = Log(start, first[0].setup, inputs, dict(run.digests), run.reloads or [])
        log.platforms = header.platforms or []
    return SavedRun(
        loaded.world, log, end, run.last_digest, loaded.classes, header.engine, loaded.extended
    )


def _state(reader: Reader, name: str) -> tuple[State, bytearray]:
    state = reader.document(name, State)
    return state, reader.arrays(name, state.array_bytes)


class _Loading:
    """Sets up the plugins in a new world, then replaces its state with the saved one."""

    def __init__(
        self, path: PathLike, header: Header, state: State, arrays: bytearray, given: Sequence[Any]
    ) -> None:
        self._header, self._state, self._arrays = header, state, arrays
        self.world = world = World(seed=state.seed, hz=state.hz)
        world.register(*filter(registry.is_data, given))
        given = [each for each in given if not registry.is_data(each)]
        extras = setups.use_saved_plugins(world, state.setup, given, self._lend_resources)
        own = set(world.plugins)
        # Any other plugin is there to supply a system or a class, or else is new to this world.
        while True:
            setups.adopt_systems(world, state.setup)
            self.classes = Classes(header.classes, owners_in(world))
            try:
                if refusal := setups.lack(world, state.setup):
                    raise refusal
                self.snapshot = read_state(state, arrays, self.classes)
                break
            except Refusal:
                if not extras:
                    raise
            world.use(extras.pop(0))
        setups.match_schedule(world, state.setup)
        _restore(world, self.snapshot, self.classes)
        if header.scene:
            world.declare(SceneInfo(header.scene.name, header.scene.title))
            if header.scene.default_limit:
                world.declare(DefaultLimit())
            if header.scene.prefabs:
                world.declare(Prefabs(header.scene.name, header.scene.prefabs))
            follow_way_to_scene(world, path, header.scene.folder)
        saved = {system.name for system in state.setup.systems}
        self.extended = any(s.plugin not in own and s.name not in saved for s in world.systems)
        self.extended |= any(
            each.plugin not in own and each not in (state.setup.hooks or ())
            for each in setups.hooks_of(world)
        )
        for plugin in extras:
            before = world.systems, setups.hooks_of(world), world.digest()
            world.use(plugin)
            self.extended |= before != (
                world.systems,
                setups.hooks_of(world),
                world.digest(),
            )

    def _lend_resources(self, plugin: Plugin) -> None:
        """A plugin may read a resource, such as Bounds, while it is being set up."""
        modules = [plugin.module] if plugin.module else []
        classes = Classes(self._header.classes, owners_in(self.world, *modules))
        decoder = Decoder(classes, self._state.shared, self._arrays)
        for key in self._state.resources.keys() & classes.found.keys():
            # It may hold a class of a later plugin's. Any other fault is met again soon.
            with contextlib.suppress(Refusal), reading_values():
                if classes[key] not in self.world:
                    self.world[classes[key]] = read_resource(key, self._state, decoder)


def _restore(world: World, snapshot: Snapshot, classes: Classes) -> None:
    """Also provide what is newer than the save: resources, and required components."""
    is_new = classes.is_new
    resources = {
        kind: value for kind, value in tooling.state(world).resources.items() if is_new(kind)
    }
    with reading_values():
        world.restore(snapshot)
    for kind, resource in resources.items():
        world[kind] = resource
    for kind in snapshot.columns:
        schema = schema_of(kind)
        for required in filter(is_new, schema.requires if schema else ()):
            try:
                value = required()
            except TypeError:
                cause = f"{kind.__name__} now requires {required.__name__}, with no default"
                raise Refusal(cause) from None
            world.add(world.entities(world.rows(kind, without=[required])), value)
