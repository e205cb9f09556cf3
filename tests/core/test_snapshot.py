"""Snapshots, restores and digests."""

import functools
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from ecs_game import Phase, World, batch
from tests.core.kinds import Bag, Flag, Label, Mood, Note, Ping, Point, Shout


@dataclass
class Anything:
    value: object


def listen(world):
    world[Note].value += int(world.read_batch(Ping).number.sum()) + len(world.read(Shout))


def churn(world):
    count = int(world.rng.integers(12))
    world.spawn_many(count, batch(Point, x=world.rng.random(count)), Label(f"wave {count}"))
    world.spawn(Bag([str(world[Note].value)]), Anything({"a", "b", "c"}))
    everyone = world.entities(world.rows())
    world.despawn(everyone[world.rng.random(len(everyone)) < 0.2])
    for entity, bag in world.query(Bag):
        bag.items.append(str(world.rng.random()))
        world.send(Ping(entity))
    world.send(Shout("tick"))


def busy(world):
    """Uses every kind of state, with events unread by some systems at the end of each tick."""
    world[Note] = Note()
    world.add_system(listen, Phase.INPUT)
    world.add_system(churn)
    world.add_system(listen, Phase.MOVE, name="listen_again")
    world.add_system(lambda world: world.send(batch(Ping, number=[1, 2])), Phase.CLEANUP)


def digests(world, ticks):
    return [world.tick() or world.digest() for _ in range(ticks)]


def test_a_restored_world_repeats_itself_any_number_of_times():
    world = World(busy, seed=3)
    world.tick(20)
    snapshot, digest = world.snapshot(), world.digest()
    expected = digests(world, 20)
    for target in (world, world, World(busy, seed=99, hz=7)):
        target.restore(snapshot)
        assert (target.ticks, target.seed, target.hz, target.digest()) == (20, 3, 60, digest)
        assert digests(target, 20) == expected


def test_a_loaded_save_goes_on_as_the_world_would(tmp_path):
    world = World(busy, seed=3)
    world.tick(10)
    world.save(tmp_path / "busy.save")
    assert digests(World.load(tmp_path / "busy.save", busy), 10) == digests(world, 10)


def test_looking_at_a_world_does_not_change_its_course():
    watched, unwatched = World(busy), World(busy)
    for _ in range(20):
        watched.tick()
        watched.snapshot(), watched.read(Ping), watched.rng, watched.rows(Flag)
        list(watched.query(Point, Label))
    unwatched.tick(20)
    assert watched.digest() == unwatched.digest()


def test_the_digest_is_the_same_in_any_process_with_any_hash_seed():
    code = "from tests.core.test_snapshot import *; print(digests(World(busy), 10)[-1])"
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        env={**os.environ, "PYTHONHASHSEED": "12345"},
        cwd=Path(__file__).parents[2],
        text=True,
    )
    assert output.strip() == digests(World(busy), 10)[-1]


def test_the_schedule_is_not_part_of_a_snapshot():
    world = World()
    snapshot = world.snapshot()
    world.use(busy)
    world.restore(snapshot)
    assert len(world.systems) == 4
    assert Note not in world


def test_a_restore_takes_back_the_next_id_and_a_kept_generator():
    world = World()
    rng, snapshot = world.rng, world.snapshot()
    first = world.spawn(), rng.random()
    world.restore(snapshot)
    assert (world.spawn(), rng.random()) == first


def test_objects_that_shared_a_part_still_do_after_a_restore():
    world, shared = World(), []
    entity = world.spawn(Bag(shared))
    world[Bag] = Bag(shared)
    world.restore(world.snapshot())
    assert world.get(entity, Bag).items is world[Bag].items is not shared


def test_restore_takes_only_a_snapshot():
    with pytest.raises(TypeError, match=r"world\.snapshot\(\)"):
        World().restore("battle.save")


def test_the_digest_ignores_the_order_in_which_names_and_classes_were_met():
    one, other = World(), World()
    one.spawn(Label("a"), Point()), one.spawn(Label("b"))
    other.spawn(Point(), Label("unused")), other.spawn(Label("b"))
    other.get(1, Label).text = "a"
    assert one.column(Label.text).codes.tolist() != other.column(Label.text).codes.tolist()
    assert one.digest() == other.digest()


def test_the_digest_ignores_holes_and_what_unused_rows_hold():
    closed, holed = World(), World()
    for world in (closed, holed):
        world.spawn_many(100, batch(Point, x=np.arange(100)))
        world.remove(100, Point)
    closed.despawn(np.arange(1, 71))
    holed.despawn(np.arange(1, 61))
    holed.despawn(np.arange(61, 71))
    holed.column(Point.x)[~holed.mask(Point)] = 7
    assert len(closed.mask()) < len(holed.mask())
    assert closed.digest() == holed.digest()


def test_the_digest_ignores_how_events_were_batched():
    singly, together = World(), World()
    singly.send(Ping(1)), singly.send(Ping(2))
    together.send(batch(Ping, number=[1, 2]))
    assert singly.digest() == together.digest()


def test_the_digest_tells_apart_every_kind_of_state():
    changes = [
        lambda world: None,
        lambda world: world.tick(),
        lambda world: world.rng.random(),
        lambda world: world.despawn(world.spawn()),
        lambda world: world.despawn(2),
        lambda world: world.add(1, Flag()),
        lambda world: world.add(2, Flag()),
        lambda world: world.add(1, Point(1e-300)),
        lambda world: world.add(1, Label("x")),
        lambda world: world.add(1, Label(mood=Mood.ANGRY)),
        lambda world: world.add(1, Label(owner=0)),
        lambda world: world.get(1, Bag).items.append(""),
        lambda world: world.__setitem__(Note, Note()),
        lambda world: world.send(Ping(1)),
        lambda world: world.send(Ping(1, "x")),
        lambda world: world.send(Shout("x")),
        *(
            lambda world, value=value: world.add(2, Anything(value))
            for value in (1, 1.0, "1", [1], {1}, {1: 1}, np.ones(1), np.ones(2), Mood.CALM, Note(1))
        ),
    ]
    found = {World(seed=1).digest(), World(seed=2).digest(), World(seed=1, hz=30).digest()}
    for change in changes:
        world = World()
        world.spawn(Point(), Label(), Bag()), world.spawn()
        change(world)
        found.add(world.digest())
    assert len(found) == len(changes) + 3


def test_a_component_that_holds_itself_has_a_digest():
    world = World()
    world.spawn(looped := Anything(None))
    looped.value = [looped]
    digest = world.digest()
    world.restore(world.snapshot())
    assert world.digest() == digest


def test_state_that_cannot_be_copied_is_named():
    world = World()
    world.spawn(Anything(threading.Lock()))
    with pytest.raises(TypeError, match="cannot hold a lock"):
        world.digest()


class Route(list):
    @functools.cached_property
    def length(self):
        return len(self)


class Pickled:
    __slots__ = ("__dict__", "stops")

    def __new__(cls):
        return super().__new__(cls)

    @functools.cached_property
    def length(self):
        return 3


def with_stops():
    (made := Pickled()).stops = 3
    return made


@pytest.mark.parametrize(
    ("make", "name", "change"),
    [
        (lambda: nx.path_graph(3), "degree", lambda graph: graph.add_edge(0, 2)),
        (lambda: nx.DiGraph([(0, 1)]), "in_edges", lambda graph: graph.add_edge(1, 0)),
        (lambda: Route([1, 2]), "length", lambda route: route.append(3)),
        (Pickled, "length", lambda made: setattr(made, "note", 1)),
        (with_stops, "length", lambda made: setattr(made, "stops", 4)),
    ],
)
def test_reading_a_cached_property_leaves_the_digest_alone(make, name, change):
    world = World()
    world[Anything] = Anything(value := make())
    before = world.digest()
    getattr(value, name)
    assert name in vars(value) and world.digest() == before
    change(value)
    assert world.digest() != before
