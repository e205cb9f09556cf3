"""The world. Its methods check little and delegate: the work is done in the rooms of the core."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum
from types import MappingProxyType
from typing import Any, NoReturn, TypeAlias, TypeVar, cast, overload

import numpy as np

from ecs_game.core.arrays import Array, Bools, Floats, Ints
from ecs_game.core.compiler import checking
from ecs_game.core.compiler.calling.runtime import Runtime
from ecs_game.core.host import HOST
from ecs_game.core.interrupts import end_cut_blocks
from ecs_game.core.overriding import adapt_overrides
from ecs_game.core.running import proposing
from ecs_game.core.running.installing import install
from ecs_game.core.running.interceptors import require_proposal
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.plugins import PluginLike
from ecs_game.core.running.recipe import Step, code_in, is_from_a_cell, note_step
from ecs_game.core.running.schedule import Constraint, Constraints, Phase, System
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import require_instance
from ecs_game.core.schema.symbol_column import SymbolColumn
from ecs_game.core.storage.esper_code import esper_block
from ecs_game.core.storage.table import as_ids
from ecs_game.core.storage.tabulating import tabulate
from ecs_game.core.values.digest import digest
from ecs_game.core.values.snapshot import Snapshot

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")
T = TypeVar("T")
Method = TypeVar("Method", bound=Callable[..., None])

Id: TypeAlias = int | np.integer[Any]
Ids: TypeAlias = Array | Sequence[int]
Kinds: TypeAlias = Iterable[type]


def _in_the_recipe(method: Method) -> Method:
    """For each method that changes the set-up, so that a fork or a reload can call it again."""

    @functools.wraps(method)
    def call(self: "World", *arguments: Any, **keywords: Any) -> None:
        # An iterator, as in `after=iter(names)`, can be read only once.
        arguments = tuple(map(_lasting, arguments))
        keywords = {name: _lasting(value) for name, value in keywords.items()}
        if method.__name__ == "add_system":
            keywords |= self._withheld
        setup, step = self._setup, Step(method.__name__, arguments, keywords)
        in_a_cell = self._ticker.is_at_rest and any(map(is_from_a_cell, code_in(step)[:1]))
        if in_a_cell and HOST.takes_an_earlier_place(self, step):
            return
        before = setup.schedule.systems
        method(self, *arguments, **keywords)
        setup.in_cells |= in_a_cell
        if not self._ticker.installing:
            note_step(setup.recipe, step, before, setup.schedule.systems)

    return cast(Method, call)


def _lasting(value: Any) -> Any:
    return tuple(value) if isinstance(value, Iterator) and not callable(value) else value


class World:
    """Entities, the systems that process them, and a clock that moves in fixed steps."""

    _compiled: Runtime = None  # type: ignore[assignment]
    """On the class too, which is how `@compiled` knows a world."""
    _withheld: Mapping[str, Any] = MappingProxyType({})
    """The keywords that a subclass's `add_system`, now running, knows nothing of."""
    _seed_was_read = False
    """If so by a plugin, its set-up cannot be kept for another seed."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        adapt_overrides(cls, World)

    def __init__(self, *plugins: PluginLike, seed: int = 0, hz: float = 60) -> None:
        self._state = LiveState(seed, hz)
        self._setup = Setup()
        self._ticker = Ticker(self._state, self._setup)
        self._setup.expect(plugins)
        self._compiled = Runtime(self._ticker)
        for plugin in plugins:
            self.use(plugin)

    @functools.cached_property
    def _follower(self) -> Any:
        return HOST.follower(self._ticker)

    def __repr__(self) -> str:
        return f"<World at tick {self.ticks}: {len(self)} entities, seed {self.seed}>"

    def _repr_mimebundle_(self, **wishes: object) -> dict[str, Any]:
        """A notebook shows it as a picture."""
        bundle: dict[str, Any] = HOST.shown(self)
        return bundle

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a World cannot be pickled; use world.snapshot(), world.fork() or world.save()"
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        world: World = HOST.fork(self, None, memo)
        return world

    # Entities and their components

    def __len__(self) -> int:
        return self._state.entities.table.count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[int]:
        """The ids of the entities, oldest first."""
        return iter(self._state.entities.queries.select((), ()).ids())

    def __contains__(self, item: object) -> bool:
        """Whether an entity, or a resource of a class, is in the world."""
        if isinstance(item, type):
            return item in self._state.resources
        return item in self._state.entities

    def spawn(self, *components: object) -> int:
        """Make an entity and return its id."""
        return self._state.entities.changes.spawn_values(components)

    def spawn_many(self, count: int, *components: object) -> Ints:
        """Make `count` entities. Each component is one value for all, or a `batch`."""
        return self._state.entities.spawn_many(count, components)

    def despawn(self, entity: Id | Ids) -> None:
        """Delete an entity, or an array of them, with any children. Again does nothing."""
        self._state.entities.changes.despawn(entity)

    def despawning(self, entity: Id) -> bool:
        """Whether the running system has despawned this entity, which stays until it returns."""
        return self._state.entities.despawning(entity)

    def add(self, entity: Id | Ids, *components: object, seconds: float | None = None) -> None:
        """Give components to an entity, or an array of them, replacing any of the same class.

        With `seconds`, they are removed again after that long, rounded up to whole ticks.
        """
        due = None if seconds is None else self._ticker.due_after(seconds)
        self._state.entities.add(as_ids(entity), components, due)

    def remove(self, entity: Id | Ids, kind: type) -> None:
        """Take a component from an entity, or an array of them. Each must have it."""
        self._state.entities.changes.remove(as_ids(entity), kind)

    def get(self, entity: Id, kind: type[A]) -> A:
        """The entity's live component. Raises MissingError, a KeyError, if there is none."""
        try:
            found: A = self._state.held[entity][kind]  # type: ignore[index]
        except (KeyError, TypeError):
            pass
        else:
            return found
        return self._state.entities.component(entity, kind)

    def children(self, entity: Id) -> list[int]:
        """The entities whose `ChildOf` names this one, oldest first."""
        return self._state.entities.children(entity)

    def components(self, entity: Id) -> list[Any]:
        """All of the entity's live components, in order of class name."""
        held = self._state.entities.components(entity)
        return sorted(held.values(), key=lambda value: type(value).__name__)

    @overload
    def has(self, entity: Id, kind: type) -> bool: ...
    @overload
    def has(self, entity: Ids, kind: type) -> Bools: ...
    def has(self, entity: Id | Ids, kind: type) -> bool | Bools:
        """Whether the entity, or each of an array, has the component. False if it is gone."""
        return self._state.entities.has(as_ids(entity), kind)

    @overload
    def query(
        self, a: type[A], /, *, without: Kinds = (), shuffle: bool = False, having: Kinds = ()
    ) -> Iterator[tuple[int, A]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        /,
        *,
        without: Kinds = (),
        shuffle: bool = False,
        having: Kinds = (),
    ) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        /,
        *,
        without: Kinds = (),
        shuffle: bool = False,
        having: Kinds = (),
    ) -> Iterator[tuple[int, A, B, C]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        /,
        *,
        without: Kinds = (),
        shuffle: bool = False,
        having: Kinds = (),
    ) -> Iterator[tuple[int, A, B, C, D]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        /,
        *,
        without: Kinds = (),
        shuffle: bool = False,
        having: Kinds = (),
    ) -> Iterator[tuple[int, A, B, C, D, E]]: ...
    @overload
    def query(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        f: type[F],
        /,
        *,
        without: Kinds = (),
        shuffle: bool = False,
        having: Kinds = (),
    ) -> Iterator[tuple[int, A, B, C, D, E, F]]: ...
    @overload
    def query(
        self, *kinds: type, without: Kinds = (), shuffle: bool = False, having: Kinds = ()
    ) -> Iterator[tuple[Any, ...]]: ...
    def query(
        self, *kinds: type, without: Kinds = (), shuffle: bool = False, having: Kinds = ()
    ) -> Iterator[tuple[Any, ...]]:
        """Yield `(entity, a, b, ...)` for each entity with all these components, oldest first.

        It must also have those of `having`, which are not yielded, and none of `without`. With
        `shuffle`, the order is drawn from `world.rng`.
        """
        order = self._ticker.random_order if shuffle else None
        return self._state.entities.query(kinds, without, having, order)

    @overload
    def single(
        self, a: type[A], /, *, without: Kinds = (), having: Kinds = ()
    ) -> tuple[int, A]: ...
    @overload
    def single(
        self, a: type[A], b: type[B], /, *, without: Kinds = (), having: Kinds = ()
    ) -> tuple[int, A, B]: ...
    @overload
    def single(
        self, a: type[A], b: type[B], c: type[C], /, *, without: Kinds = (), having: Kinds = ()
    ) -> tuple[int, A, B, C]: ...
    @overload
    def single(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        /,
        *,
        without: Kinds = (),
        having: Kinds = (),
    ) -> tuple[int, A, B, C, D]: ...
    @overload
    def single(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        /,
        *,
        without: Kinds = (),
        having: Kinds = (),
    ) -> tuple[int, A, B, C, D, E]: ...
    @overload
    def single(
        self,
        a: type[A],
        b: type[B],
        c: type[C],
        d: type[D],
        e: type[E],
        f: type[F],
        /,
        *,
        without: Kinds = (),
        having: Kinds = (),
    ) -> tuple[int, A, B, C, D, E, F]: ...
    @overload
    def single(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> tuple[Any, ...]: ...
    def single(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> tuple[Any, ...]:
        """A query's one `(entity, a, b, ...)`: MissingError for none, ValueError for several."""
        found: tuple[Any, ...] = self._state.entities.single(kinds, without, having)
        return found

    def count(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> int:
        """How many entities a query would give."""
        return self._state.entities.count(kinds, without, having)

    def rows(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> Ints:
        """The rows of the entities with all these components, oldest first."""
        return self._state.entities.queries.select(kinds, without, having).rows()

    def mask(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> Bools:
        """As `rows`, but a True or False for every row."""
        return self._state.entities.queries.select(kinds, without, having).mask()

    @overload
    def column(self, field: Enum | str | tuple[Any, ...] | frozenset[Any]) -> SymbolColumn: ...
    @overload
    def column(self, field: bool) -> Bools: ...  # type: ignore[overload-overlap]
    @overload
    def column(self, field: int | None) -> Ints: ...
    @overload
    def column(self, field: float) -> Floats: ...
    @overload
    def column(self, field: object) -> Array: ...
    def column(self, field: object) -> Array:
        """The live array of a field such as `Position.x`, indexed by row.

        It holds until the next structural change; a write after it has moved raises ValueError.
        Rows without the component mean nothing, and row -1 is the youngest entity's.
        """
        return self._state.entities.column(field)

    def entities(self, rows: Ids) -> Ints:
        """The ids at these rows, or where a mask is True. Row -1 gives 0, never an entity."""
        return self._state.entities.table.ids_at(rows)

    def rows_of(self, entities: Ids) -> Ints:
        """The rows of these ids, with -1 for each that is gone: index with `rows[rows >= 0]`.

        In a column, -1 would read and write the youngest entity.
        """
        ids = as_ids(entities)
        if isinstance(ids, int):
            raise TypeError(f"rows_of takes an array or list of ids: rows_of([{ids}])")
        return self._state.entities.table.row_index.rows_of(ids)

    def table(self, *kinds: type, without: Kinds = (), having: Kinds = ()) -> dict[str, Array]:
        """Copies of `"entity"` and each field, such as `"Position.x"`, for pandas or Polars."""
        return tabulate(self._state.entities, kinds, without, having)

    # Resources

    def __getitem__(self, kind: type[T]) -> T:
        """The resource of this class."""
        return self._state.resource(kind)

    def __setitem__(self, kind: type[T], resource: T) -> None:
        self._state.set_resource(kind, resource)

    def __delitem__(self, kind: type) -> None:
        self._state.resource(kind)
        del self._state.resources[kind]

    # Events

    def send(self, event: object) -> None:
        """Send one event, or a `batch` of them."""
        self._state.events.send(event)

    def read(self, kind: type[T]) -> list[T]:
        """The events this system has not yet seen. Outside a system, all that have not expired."""
        return self._state.events.read(kind, self._ticker.reader_name())

    def read_batch(self, kind: type[T]) -> Batch[T]:
        """As `read`, with an array for each field."""
        return self._state.events.read_batch(kind, self._ticker.reader_name())

    def record(self, kind: type[T]) -> list[T]:
        """A list that collects every such event from now on."""
        return self._state.events.record(kind)

    def watch(self, kind: type) -> None:
        """Keep track of a component, for `added`, `removed` and `changed`."""
        self._state.entities.watches.watch(kind)

    def added(self, kind: type) -> list[int]:
        """The entities that have gained a watched component, given as `read` gives events."""
        return self._state.entities.watches.of(kind).gains.read(self._ticker.reader_name())

    def removed(self, kind: type) -> list[int]:
        """As `added`, for those that have lost it or been despawned with it."""
        return self._state.entities.watches.of(kind).losses.read(self._ticker.reader_name())

    def changed(self, kind: type) -> list[int]:
        """As `added`, for those whose component has another value, however it was written."""
        return self._state.entities.watches.changed(kind, self._ticker.reader_name())

    # Proposals

    @_in_the_recipe
    def intercept(
        self,
        kind: type[T],
        fn: Callable[["World", T], object],
        before: Constraints = (),
        after: Constraints = (),
        name: str | None = None,
    ) -> None:
        """Let `fn(world, event)` change each proposed event of a class, or set its `refusal`."""
        require_proposal(kind)
        checking.check(fn, self, self._ticker, kind)
        self._setup.intercept(kind, fn, before, after, name, self._ticker.installing)

    def propose(self, event: T) -> T:
        """Put an event to its interceptors until one refuses it, and return it as they left it."""
        if self._intercepted(event):
            proposing.propose(event, self, self._ticker)
        return event

    def preview(self, event: T) -> T:
        """What `propose` would return now. Neither the event nor the world is changed."""
        return proposing.preview(event, self, self._ticker) if self._intercepted(event) else event

    def _intercepted(self, event: object) -> bool:
        try:
            return bool(self._setup.chains[event.__class__])
        except KeyError:
            require_instance(event, "a proposal")
        return bool(self._setup.interceptors_of(event.__class__))

    # Plugins and systems

    @property
    def plugins(self) -> tuple[str, ...]:
        """The names of the plugins in use, sorted."""
        return tuple(sorted(self._setup.plugins))

    @property
    def systems(self) -> tuple[System, ...]:
        """The systems in running order."""
        return self._setup.running_order()

    def use(self, plugin: PluginLike) -> None:
        """Install a plugin: a function, a module, a name or a file's Path. Again does nothing."""
        install(plugin, self, self._ticker)

    @_in_the_recipe
    def add_system(
        self,
        fn: Callable[["World"], object],
        phase: Phase = Phase.UPDATE,
        before: Constraints = (),
        after: Constraints = (),
        name: str | None = None,
        when: Callable[["World"], object] | None = None,
        last: bool = False,
    ) -> None:
        """Run `fn(world)` every tick from the next one on, or only `when(world)` holds.

        With `last`, it follows every system of its phase that is not ordered after it.
        """
        checking.check(fn, self, self._ticker)
        checking.check(when, self, self._ticker)
        self._setup.add_system(fn, phase, before, after, name, when, last, self._ticker.installing)

    @_in_the_recipe
    def run_when(self, name: Constraint, test: Callable[["World"], object]) -> None:
        """Run a system, or each of a plugin's, only while `test(world)` holds."""
        checking.check(test, self, self._ticker)
        self._setup.run_when(name, test, self._ticker.installing)

    @_in_the_recipe
    def replace_system(self, name: Constraint, fn: Callable[["World"], object]) -> None:
        """Run `fn` in a system's place, under its name and with its random stream."""
        checking.check(fn, self, self._ticker)
        self._setup.replace_system(name, fn, self._ticker.installing, self._state.context)

    @_in_the_recipe
    def remove_system(self, system: Constraint) -> None:
        """Stop running a system, given by function or name, from the next tick on."""
        self._setup.remove_system(system, self._state.context)

    @_in_the_recipe
    def add_processor(
        self, processor: Any, priority: int | None = None, phase: Phase = Phase.UPDATE
    ) -> None:
        """Run an esper Processor as a system. As in esper, a higher priority runs earlier."""
        rank = self._setup.schedule_processor(processor, priority, phase, self._ticker.installing)
        self._state.context.add_processor(processor, rank)

    @contextmanager
    def esper(self) -> Iterator[None]:
        """Make esper's functions act on this world. Their changes are taken up at the end."""
        if self._ticker.previewing:
            raise RuntimeError("esper code cannot be previewed; use the world's own methods")
        context = self._state.context
        if context.active:
            with context.current_again():
                yield
            return
        try:
            with esper_block(context, self._state.entities):
                yield
        except BaseException as error:
            end_cut_blocks(error)
            raise
        finally:
            self._setup.follow_processors(context, self._ticker.installing)

    @_in_the_recipe
    def register(self, *kinds: type) -> None:
        """Let scenes and saves name dataclasses or enums from outside the plugins' modules."""
        self._setup.register(kinds)

    @_in_the_recipe
    def declare(self, declaration: object) -> None:
        """Offer something to tools, such as a `Look`. Like the schedule, it is not state."""
        self._setup.declare(declaration, self._ticker.installing)

    def declared(self, kind: type[T]) -> list[T]:
        """The declarations of a class, by plugin name and then in the order made."""
        return self._setup.declared(kind)

    # Time and chance

    @property
    def ticks(self) -> int:
        """How many ticks have finished."""
        return self._state.ticks

    @property
    def hz(self) -> float:
        """Ticks a second."""
        return self._state.hz

    @property
    def dt(self) -> float:
        """Seconds a tick."""
        return 1 / self._state.hz

    @property
    def seed(self) -> int:
        """What every random stream is derived from."""
        self._seed_was_read = True
        return self._state.streams.seed

    @property
    def rng(self) -> np.random.Generator:
        """The running system's own random stream; outside any system, the caller's."""
        return self._state.streams[self._ticker.stream_name()]

    def tick(self, n: int = 1) -> None:
        """Run every system, `n` times."""
        if self._setup.in_cells:
            self._follower.before_ticking(self)
        self._ticker.tick(self, n, self._compiled)

    def warm_up(self) -> None:
        """Compile now all that its systems may come to use, so that no later tick has to wait."""
        checking.warm_up(self, self._compiled)

    def run_until(self, predicate: Callable[["World"], object], max_ticks: int) -> int:
        """Tick until `predicate(world)` holds; return the ticks taken, or raise TimeoutError."""
        taken = 0
        while not predicate(self):
            if taken >= max_ticks:
                raise TimeoutError(f"the condition was still false after {max_ticks} ticks")
            self.tick()
            taken += 1
        return taken

    def collect(
        self, every: int = 1, **measures: Callable[["World"], object]
    ) -> dict[str, list[Any]]:
        """Lists that grow as the world ticks: `"tick"`, and what each `fn(world)` gives.

        With no functions, they hold the declared measures. The first row is from before the next
        tick, and only ticks that are a multiple of `every` get one.
        """
        series: dict[str, list[Any]] = HOST.collect(self, every, measures)
        return series

    # The whole state

    def fork(self, seed: int | None = None) -> "World":
        """An independent world with the same plugins and state. A seed gives it another future."""
        world: World = HOST.fork(self, seed, {})
        return world

    def snapshot(self) -> Snapshot:
        """A copy of the whole state, which can be restored any number of times."""
        self._ticker.require_between_ticks("snapshot")
        return self._state.capture().with_own_objects()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot. Every earlier view and column becomes stale."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore takes the result of world.snapshot(), not {snapshot!r}")
        self._ticker.require_idle("restore")
        if self._setup.bring_up_to_date:
            snapshot = self._setup.bring_up_to_date(snapshot)
        self._ticker.rescheduling.warn_of_rewind(snapshot.ticks, self.ticks)
        copies: dict[int, Any] = {}
        snapshot = snapshot.with_own_objects(copies)
        self._ticker.failure = "in a restore"
        self._state.take_over(snapshot)
        self._state.roster.tie(copies.values())
        self._ticker.failure = None

    def digest(self) -> str:
        """A fingerprint of the whole state."""
        return digest(self._state.capture())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole state to a file, which `World.load` reads."""
        self._ticker.require_between_ticks("save")
        HOST.save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *plugins: PluginLike) -> "World":
        """The world in a save. Pass the plugins it used that are neither built in nor installed."""
        world: World = HOST.load(path, *plugins)
        return world
