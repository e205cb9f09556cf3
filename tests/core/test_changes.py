"""Structural changes inside a system."""

import numpy as np
import pytest

from ecs_game import MissingError, World, batch
from tests.core.kinds import Flag, Label, Mover, Note, Point, ids, in_a_system


@pytest.fixture
def world():
    world = World()
    world.spawn_many(3, Point())
    return world


def test_changes_take_effect_when_the_system_returns(world):
    seen = []

    def change(world):
        world.despawn(1)
        world.remove(2, Point)
        world.spawn(Point())
        seen.append(ids(world.query(Point)))

    world.add_system(change)
    world.add_system(lambda world: seen.append(ids(world.query(Point))))
    world.tick()
    assert seen == [[1, 2, 3], [3, 4]]


def test_columns_stay_live_however_much_a_system_spawns(world):
    def grow(world):
        x = world.column(Point.x)
        world.spawn_many(10_000, Point(5))
        x[:] = 1

    in_a_system(world, grow)
    assert world.column(Point.x)[:4].tolist() == [1, 1, 1, 5]


def test_get_on_a_queued_id_says_so(world):
    with pytest.raises(MissingError, match="still queued"):
        in_a_system(world, lambda world: world.get(world.spawn(Point()), Point))


def test_a_queued_entity_can_be_changed_and_despawned(world):
    def build(world):
        kept, dropped = world.spawn(Flag()), world.spawn_many(50, Note())
        world.remove(kept, Flag)
        world.add([kept, 1], Mover(2))
        world.despawn(dropped)
        return kept

    kept = in_a_system(world, build)
    assert world.components(kept) == [Mover(2), Point()]
    assert len(world) == 4


def test_a_change_is_checked_against_what_is_queued(world):
    def check(world):
        world.add(1, Flag())
        with pytest.raises(ValueError, match="both"):
            world.add(1, Mover())
        world.remove(2, Point)
        with pytest.raises(MissingError, match="no Point"):
            world.remove(2, Point)
        world.spawn(note := Note())
        with pytest.raises(TypeError, match="another entity"):
            world.spawn(note)

    in_a_system(world, check)
    assert [world.components(e) for e in world] == [[Flag(), Point()], [], [Point()], [Note()]]


def test_a_change_to_an_entity_despawned_meanwhile_is_dropped(world):
    def change(world):
        world.add(1, Label())
        world.despawn([1, 2])
        world.add(2, Note())
        world.add([2, 3], Flag())

    in_a_system(world, change)
    assert (ids(world.query(Flag)), ids(world.query(Note)), list(world)) == ([3], [], [3])


@pytest.mark.parametrize("release", [World.despawn, lambda world, e: world.remove(e, Note)])
@pytest.mark.parametrize("queued", [False, True])
def test_a_plain_object_can_move_once_its_owner_lets_go(world, release, queued):
    note = Note()
    owner = None if queued else world.spawn(note)

    def move(world):
        release(world, owner or world.spawn(note))
        world.add(1, note)

    in_a_system(world, move)
    assert list(world.query(Note)) == [(1, note)]


def test_values_are_taken_at_the_call(world):
    def spawn(world):
        xs, point = np.ones(2), Point(1)
        world.spawn_many(2, batch(Point, x=xs))
        world.spawn(point)
        xs[:], point.x = 9, 9

    in_a_system(world, spawn)
    assert world.column(Point.x)[3:].tolist() == [1, 1, 1]
