import copy
import gc
import math
import sys
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import esper
import pytest

from ecs_game import MissingError, PluginError, World, batch
from tests.core.kinds import Bag, Note, Ping, Point, in_a_system


def test_a_tick_is_a_fixed_step():
    world, seen = World(hz=50), []
    world.add_system(lambda world: seen.append((world.ticks, world.dt)))
    world.tick(2)
    world.tick(0)
    assert (seen, world.ticks) == ([(0, 0.02), (1, 0.02)], 2)


@pytest.mark.parametrize(
    "options",
    [{"seed": -1}, {"seed": 1.5}, {"seed": True}, {"hz": 0}, {"hz": math.nan}, {"hz": "60"}],
)
def test_a_bad_seed_or_rate_is_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        World(**options)


def test_run_until_counts_the_ticks_it_took():
    world = World()
    assert world.run_until(lambda world: world.ticks == 3, max_ticks=3) == 3
    assert world.run_until(lambda world: True, max_ticks=0) == 0


def test_run_until_raises_if_the_limit_comes_first():
    world = World()
    with pytest.raises(TimeoutError, match="after 5 ticks"):
        world.run_until(lambda world: False, max_ticks=5)
    assert world.ticks == 5


def test_a_world_has_one_resource_of_each_class():
    world = World()
    world[Note] = Note(1)
    world[Note] = Note(2)
    assert (world[Note], Note in world, Bag in world) == (Note(2), True, False)
    del world[Note]
    with pytest.raises(MissingError, match=r"set one: world\[Note\] = Note"):
        world[Note]
    with pytest.raises(TypeError, match="cannot be a Bag"):
        world[Note] = Bag()


def test_a_systems_exception_keeps_its_type_and_gains_a_note():
    world = World()
    world.add_system(lambda world: 1 / (3 - world.ticks), name="divide")
    with pytest.raises(ZeroDivisionError) as caught:
        world.tick(10)
    assert caught.value.__notes__ == ["in the system divide at tick 3"]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_half_ticked_world_refuses_to_go_on_until_restored(error, tmp_path):
    def fail(world):
        world.spawn(Point())
        raise error

    world = World()
    snapshot = world.snapshot()
    with pytest.raises(error):
        in_a_system(world, fail)
    for call in (world.tick, world.snapshot, lambda: world.save(tmp_path / "half.save")):
        with pytest.raises(RuntimeError, match="system once at tick 0 left the world half-ticked"):
            call()
    assert len(world) == 0
    world.restore(snapshot)
    world.tick()
    assert world.ticks == 1


@pytest.mark.parametrize(
    "call", [World.tick, World.snapshot, lambda w: w.restore(World().snapshot())]
)
def test_a_system_cannot_tick_snapshot_or_restore(call):
    with pytest.raises(RuntimeError, match="inside the system once"):
        in_a_system(World(), call)


def test_a_shallow_copy_of_a_world_points_to_snapshots_and_forks():
    with pytest.raises(TypeError, match=r"use world\.snapshot\(\), world\.fork"):
        copy.copy(World())


def draws(seed, *names):
    """What each named system draws over three ticks."""
    world, drawn = World(seed=seed), {name: [] for name in names}
    for name in names:
        world.add_system(lambda world, n=name: drawn[n].append(world.rng.random()), name=name)
    for _ in range(3):
        world.tick()
        world.rng.random(len(names))
    return drawn


def test_each_system_has_its_own_random_stream():
    crowded = draws(1, "new", "old")
    assert crowded["old"] == draws(1, "old")["old"]
    assert crowded["old"] != crowded["new"]
    assert crowded["old"] != draws(2, "old")["old"]


def test_a_plugins_set_up_draws_from_a_stream_of_its_own():
    assert World(lambda world: world.rng.random(9)).rng.random() == World().rng.random()


def test_systems_keep_their_streams_when_a_plugin_ticks_during_its_set_up():
    drawn = []

    def warm_up(world):
        world.add_system(lambda world: drawn.append(world.rng.random()), name="old")
        world.tick(3)

    World(warm_up, seed=1)
    assert drawn == draws(1, "old")["old"]


class Breeder(esper.Processor):
    def __init__(self):
        esper.set_handler("born", self.count)

    def count(self, entity):
        esper.component_for_entity(entity, Note).value += 1

    def process(self):
        esper.dispatch_event("born", esper.create_entity(Note(), Point()))


def wander(world):
    world.spawn_many(2, batch(Point, x=world.rng.random(2)))
    world.despawn(world.rng.choice(list(world)))
    for entity, point in world.query(Point):
        point.y += world.rng.random()
        world.send(Ping(entity))


def busy_world(seed=0):
    world = World(seed=seed)
    # Its __init__ calls esper, which outside a block would race with the other threads.
    with world.esper():
        esper.add_processor(Breeder())
    world.add_system(wander)
    world.spawn(Note())
    return world


def test_a_dropped_world_is_freed_at_once():
    world = busy_world()
    world.record(Ping)
    world.tick(3)
    references = [
        weakref.ref(each) for each in (world, world._state.entities.table, world._state.context)
    ]
    gc.disable()
    try:
        del world
        assert [reference() for reference in references] == [None] * 3
    finally:
        gc.enable()


def test_a_thousand_dropped_worlds_leave_no_esper_context_or_memory():
    def memory_after(count):
        for seed in range(count):
            world = World(seed=seed)
            world.add_processor(Breeder())
            world.spawn_many(3, Point())
            world.tick()
        del world
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    contexts = esper.list_worlds()
    tracemalloc.start()
    try:
        settled = memory_after(50)
        grown = memory_after(1000) - settled
    finally:
        tracemalloc.stop()
    assert esper.list_worlds() == contexts
    assert not esper.event_registry
    assert grown < 30_000


def test_worlds_on_several_threads_get_the_digests_they_get_alone():
    def digests(seed):
        world = busy_world(seed)
        return [world.tick() or world.digest() for _ in range(25)]

    alone = [digests(seed) for seed in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(digests, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert together == alone
    assert len({each[-1] for each in alone}) == 4


def test_a_stream_refuses_to_spawn_others_that_a_restore_could_not_rewind():
    with pytest.raises(TypeError, match="cannot spawn; use"):
        World().rng.spawn(1)


def test_habits_from_esper_are_named_where_they_are_written():
    def move(world, dt):
        pass

    with pytest.raises(TypeError, match=r"move must take the world alone; dt is world\.dt"):
        World().add_system(move)
    with pytest.raises(PluginError, match="must take the world alone"):
        World(lambda: None)
    with pytest.raises(TypeError, match="a whole number of ticks"):
        World().tick(1 / 60)
