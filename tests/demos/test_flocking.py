import numpy as np
import pytest

from ecs_game.components import Bounds, Edge, MousePressed, Position, Velocity
from ecs_game.demos import flocking
from ecs_game.demos.flocking import Boid, Urges
from ecs_game.drawing import Shapes, paint


def northward_pair(world, left, right):
    world.use(flocking)
    return [world.spawn(Boid(), Position(x, 10), Velocity(0, 10)) for x in (left, right)]


def sideways(world, pair):
    return [np.sign(world.get(boid, Velocity).x) for boid in pair]


@pytest.mark.parametrize(("gap", "turns"), [(0.5, [-1, 1]), (3.5, [1, -1]), (4.5, [0, 0])])
def test_boids_part_when_close_gather_when_not_and_ignore_the_unseen(world, gap, turns):
    pair = northward_pair(world, 10, 10 + gap)
    world.tick()
    assert sideways(world, pair) == turns


def test_boids_see_across_a_wrapping_edge(world):
    world[Bounds] = Bounds(100, 100, Edge.WRAP)
    pair = northward_pair(world, 1.5, 98)
    world.tick()
    assert sideways(world, pair) == [-1, 1]


def test_a_click_scatters_them(world):
    pair = northward_pair(world, 10, 20)
    world.send(MousePressed(15, 10))
    world.tick()
    assert sideways(world, pair) == [-1, 1]


@pytest.mark.parametrize(("alike", "least", "most"), [(Urges().alike, 0.8, 1), (0, 0, 0.5)])
def test_a_flock_comes_to_fly_one_way_at_its_own_speed(scene, alike, least, most):
    world = scene("flocking", set={"count": 60})
    world[Urges].alike = alike
    world.tick(600)
    velocity = world.column(Velocity.x) + 1j * world.column(Velocity.y)
    assert np.abs(velocity) == pytest.approx(10)
    assert least < abs(velocity.mean()) / 10 <= most


def test_boids_on_one_spot_or_at_rest_stay_finite(world):
    world.use(flocking)
    world.spawn_many(3, Boid())
    world.tick(2)
    assert np.isfinite(world.column(Position.x)).all()


def test_each_boid_is_drawn_once_pointing_where_it_flies(world):
    northward_pair(world, 10, 20)
    assert paint(world).drawn(Shapes).angle.tolist() == pytest.approx([np.pi / 2] * 2)
