"""Rare components cost little, and a column that has moved takes no more writes."""

import dataclasses
import sys

import numpy as np
import psutil
import pytest

from ecs_game import World, batch, component
from tests.core.kinds import Label, Point

ROWS = 100_000


def rare_classes(count):
    members = {"__annotations__": {"x": float, "y": float}, "x": 1.0, "y": 2.0}
    return [component(type(f"Rare{number}", (), dict(members))) for number in range(count)]


def test_a_snapshot_of_rare_components_is_near_the_size_of_their_data():
    world = World()
    ids = world.spawn_many(ROWS)
    for number, kind in enumerate(kinds := rare_classes(20)):
        world.add(ids[number::20], batch(kind, x=ids[number::20]))
    snapshot, digest = world.snapshot(), world.digest()
    assert snapshot.nbytes < 3 * ROWS * 16
    world.despawn(ids)
    world.restore(snapshot)
    assert (world.digest(), dataclasses.astuple(world.get(24, kinds[3]))) == (digest, (24, 2))


@pytest.mark.skipif(sys.platform != "linux", reason="others count resident pages differently")
def test_rows_that_never_had_a_component_take_no_memory():
    world, before = World(), psutil.Process().memory_info().rss
    for kind in rare_classes(50):
        world.spawn_many(ROWS // 50, kind())
    world.restore(world.snapshot())
    world.despawn(np.arange(1, ROWS // 2))
    assert psutil.Process().memory_info().rss - before < 50 * ROWS * 16 / 4


def test_a_rare_column_keeps_its_values_as_the_rows_grow_and_close_up():
    world = World()
    ids = world.spawn_many(ROWS)
    world.add(ids[::1000], batch(Point, x=ids[::1000], y=-0.0), Label("rare"))
    world.spawn_many(ROWS)
    world.despawn(ids[:-1500])
    assert len(world.mask()) == ROWS + 1500
    assert repr(list(world.query(Point))) == "[(99001, Point(x=99001.0, y=-0.0))]"
    assert world.column(Label.text).codes.nonzero()[0].tolist() == [500]


@pytest.mark.parametrize(("field", "value"), [(Point.x, 5), (Label.text, "new")])
@pytest.mark.parametrize(
    "move",
    [
        lambda world: world.spawn_many(1000),
        lambda world: [world.spawn() and world.column(Point.y) for _ in range(600)],
        lambda world: world.despawn(np.arange(2, 201)),
        lambda world: world.restore(world.snapshot()),
    ],
)
def test_a_write_to_a_column_that_has_moved_raises(field, value, move):
    world = World()
    world.spawn_many(200, Point(), Label())
    kept = world.column(field)
    move(world)
    with pytest.raises(ValueError, match="read-only"):
        kept[0] = value
    world.column(field)[0] = value
    assert getattr(world.get(1, field.owner), field.name) == value


def test_the_rows_of_an_extinct_kind_can_be_shuffled():
    world = World()
    assert world.rng.permutation(world.rows(Point)).tolist() == []
