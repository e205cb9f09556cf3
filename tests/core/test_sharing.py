"""No value is shared by accident: between entities, with an event, or through a default."""

import copy
import itertools
import threading
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import pytest

from ecs_game import World, batch, component
from tests.core.kinds import Label, Point


@dataclass(frozen=True, eq=False)
class Genome:
    genes: object


@dataclass(frozen=True)
class Frozen:
    value: object


class Loose:
    pass


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize(
    "value", [Genome(np.zeros(2)), Genome([1]), Frozen(Loose()), Frozen((1, Genome({})))]
)
def test_many_entities_get_a_copy_each_of_what_can_change_though_it_has_a_hash(world, value):
    world.spawn_many(2, value)
    world.add(world.spawn_many(2), value)
    inner = [next(iter(vars(each).values())) for _, each in world.query(type(value))]
    assert len(set(map(id, inner))) == 4


def test_what_cannot_change_is_shared_without_a_word(world, recwarn):
    value = Frozen((1, "a", frozenset({Fraction(1, 2)}), Frozen(b"")))
    world.spawn_many(2, value), world.spawn(value)
    assert [each is value for _, each in world.query(Frozen)] == [True] * 3
    assert not recwarn


def test_giving_two_entities_one_frozen_object_that_can_change_warns(world):
    world.spawn(genome := Genome([1]))
    with pytest.warns(UserWarning, match="Genome instance already belongs") as said:
        world.spawn(genome)
    assert said[0].filename == __file__


def test_a_frozen_object_that_cannot_be_copied_is_shared(world):
    world.spawn_many(2, handle := Frozen(threading.Lock()))
    assert world.get(2, Frozen) is handle


def test_entities_can_pass_their_views_round(world):
    ids = [world.spawn(Point(n), Label(str(n))) for n in range(3)]
    views = [world.components(entity) for entity in ids]
    for entity, others in zip(ids, [*views[1:], views[0]], strict=True):
        world.add(entity, *others)
    found = [(point.x, label.text) for _, point, label in world.query(Point, Label)]
    assert found == [(1, "1"), (2, "2"), (0, "0")]
    world.get(1, Point).y = 5
    assert world.column(Point.y).tolist() == [5, 0, 0]


def test_a_view_stays_live_when_it_is_given_back_or_replaced_by_a_value(world):
    view = world.get(world.spawn(Point(1)), Point)
    world.add(1, view)
    world.add(1, Point(2))
    assert view.x == 2


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda view: view, lambda held: held),
        (lambda view: [(1, view)], lambda held: held[0][1]),
        (lambda view: {"at": Frozen(view)}, lambda held: held["at"].value),
    ],
)
def test_an_event_keeps_the_values_that_a_view_had_when_it_was_sent(world, wrap, unwrap):
    view, recorded = world.get(world.spawn(Point()), Point), world.record(Frozen)
    for view.x in (1, 2):
        world.send(Frozen(given := wrap(view)))
    assert unwrap(given) is view
    world.despawn(1)
    digest = world.digest()
    world.restore(world.snapshot())
    assert world.digest() == digest
    for events in (recorded, world.read(Frozen)):
        assert [unwrap(each.value) for each in events] == [Point(1), Point(2)]


@pytest.mark.parametrize("keep", [World.snapshot, World.fork])
def test_a_live_view_that_a_restore_would_turn_into_a_copy_warns(world, keep, recwarn):
    view = world.get(world.spawn(Point()), Point)
    world.send(Frozen(view))
    world[Frozen] = Frozen([copy.copy(view)])
    keep(world)
    assert not recwarn
    world[Frozen].value.append(view)
    with pytest.warns(UserWarning, match="holds an entity's live Point"):
        keep(world)


def test_the_rest_of_an_event_is_not_copied(world):
    view, items, loose = world.get(world.spawn(Point()), Point), [], Loose()
    world.send(Frozen((view, items, loose)))
    world.send(plain := Frozen([items]))
    first, second = world.read(Frozen)
    assert (first.value[1] is items, first.value[2] is loose, second is plain) == (True,) * 3


def test_a_write_to_a_view_in_an_event_warns_and_reaches_the_entity(world):
    world.send(Frozen(world.get(world.spawn(Point()), Point)))
    [event] = world.read(Frozen)
    copy.copy(event.value).y = 1
    with pytest.warns(UserWarning, match=r"world\.get\(entity, Point\)"):
        event.value.x = 4
    assert event.value == world.get(1, Point) == Point(4, 0)


@pytest.fixture
def serial():
    return field(default_factory=itertools.count().__next__)


@pytest.mark.parametrize("rank", [[1, 1, 2], 1])
@pytest.mark.parametrize("checks", [False, True])
def test_a_batch_calls_a_default_factory_for_each_entity(world, serial, rank, checks):
    members = {"__annotations__": {"rank": int, "serial": int}, "serial": serial}
    members |= {"__post_init__": lambda self: None} if checks else {}
    recruit = component(type("Recruit", (), members))
    world.spawn_many(3, batch(recruit, rank=rank))
    again = batch(recruit, rank=1)
    world.spawn_many(1, again), world.add(world.spawn_many(2), again)
    assert world.column(recruit.serial).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("declare", [component, dataclass])
def test_a_required_component_calls_its_default_factory_for_each_entity(world, serial, declare):
    badge = declare(type("Badge", (), {"__annotations__": {"serial": int}, "serial": serial}))
    world.spawn_many(3, component(requires=[badge])(type("Guard", (), {}))())
    assert [each.serial for _, each in world.query(badge)] == [0, 1, 2]
