import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Bounds, Position
from ecs_game.drawing import Backdrop
from ecs_game.view.rendering.camera import STATUS_HEIGHT, Camera


def assert_shows(camera, left, bottom, right, top):
    (x0, y0), (x1, y1) = camera.to_screen(left, bottom), camera.to_screen(right, top)
    assert 0 < x0 < x1 < camera.width
    assert STATUS_HEIGHT < y0 < y1 < camera.height
    assert max((x1 - x0) / camera.width, (y1 - y0) / camera.height) > 0.75


@pytest.mark.parametrize("size", [(1000, 10), (10, 1000)])
def test_the_whole_field_is_framed_above_the_status_line(size):
    world = World()
    world[Bounds] = Bounds(*size)
    assert_shows(Camera.framing(world, 800, 600), 0, 0, *size)


def test_a_backdrop_can_choose_what_is_framed():
    world = World()
    world[Bounds] = Bounds(10, 10)
    world.declare(Backdrop(area=(-50, 0, 300, 100)))
    assert_shows(Camera.framing(world, 800, 600), -50, 0, 300, 100)


def test_without_bounds_the_entities_are_framed():
    world = World()
    for x, y in [(-300, 20), (500, 90), (0, 0)]:
        world.spawn(Position(x, y))
    world.column(Position.x)[2] = np.nan
    assert_shows(Camera.framing(world, 800, 600), -300, 20, 500, 90)
    assert_shows(Camera.framing(World(), 800, 600), -10, -10, 10, 10)


def test_zooming_keeps_the_point_under_the_pointer_and_has_limits():
    camera = Camera(5, 7, 2, 800, 600)
    closer = camera.zoomed(3, 100, 450)
    assert closer.scale == 6
    assert closer.to_world(100, 450) == pytest.approx(camera.to_world(100, 450))
    assert 0 < camera.zoomed(1e-300, 0, 0).scale < camera.zoomed(1e300, 0, 0).scale < 1e9
