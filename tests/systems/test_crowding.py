import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Body, Dead, Fighter, Neutral, Position, Splat
from ecs_game.neighbours import overlapping


def places(world):
    return [place.x for _, place in world.query(Position)]


def test_two_bodies_each_give_way_by_half():
    world = World("crowding")
    world.spawn(Position(0, 0), Body(1)), world.spawn(Position(1, 0), Fighter())
    world.tick()
    assert places(world) == [-0.25, 1.25]


def test_a_prop_stands_firm():
    world = World("crowding")
    world.spawn(Position(0, 0), Neutral(), Body(2)), world.spawn(Position(2, 0), Fighter())
    world.tick()
    assert places(world) == [0, 2.5]


@pytest.mark.parametrize("other", [[Splat()], [Body(), Dead()]])
def test_splats_and_the_dead_collide_with_nothing(other):
    world = World("crowding")
    world.spawn(Position(0, 0), Body()), world.spawn(Position(0.1, 0), *other)
    world.tick()
    assert places(world) == [0, 0.1]


def test_a_heap_on_one_point_spreads_out():
    world = World("crowding")
    world.spawn_many(200, Position(5, 5), Body())
    world.tick(300)
    assert len(overlapping(world, world.rows(Body), 0.48).first) == 0
    assert np.abs(np.array(places(world)) - 5).max() < 15
