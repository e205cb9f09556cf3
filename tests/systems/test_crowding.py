import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Body, Bounds, Dead, Fighter, Neutral, Position, Splat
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


@pytest.mark.parametrize(("edge", "pushed_to"), [("stop", 0), ("wrap", 9.5), ("open", -0.5)])
def test_a_body_without_a_velocity_is_not_pushed_through_an_edge(edge, pushed_to):
    world = World("motion", "crowding")
    world[Bounds] = Bounds(10, 10, edge)
    world.spawn(Position(0.5, 5), Body(1)), world.spawn(Position(1.5, 5), Body(1), Neutral())
    world.spawn(Position(5, 0.5), Body(1)), world.spawn(Position(5, 1.5), Body(1), Neutral())
    outside = world.spawn(Position(-20, 5), Body(1))
    world.tick()
    assert world.get(1, Position) == Position(pushed_to, 5)
    assert world.get(3, Position) == Position(5, pushed_to)
    assert world.get(outside, Position) == Position(-20, 5)


def test_a_heap_on_one_point_spreads_out():
    world = World("crowding")
    world.spawn_many(200, Position(5, 5), Body())
    world.tick(300)
    assert len(overlapping(world, world.rows(Body), 0.48).first) == 0
    assert np.abs(np.array(places(world)) - 5).max() < 15
