import math

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Position, Splat, Timer
from ecs_game.drawing import Shapes, paint, splat_dots

PATTERN = np.array(
    [(-2, 0), (-2, -2), (2, -2), (3, 1), (2, -1), (0, 2), (1, 3), (-1, 3), (-4, -1), (-3, 1)]
)


def points(dots):
    return np.column_stack([dots.x, dots.y])


@pytest.mark.parametrize(("progress", "growth"), [(0, 1), (0.5, 3), (1, 5)])
def test_the_pattern_grows_from_scale_1_to_5(progress, growth):
    assert points(splat_dots(progress)) == pytest.approx(growth * PATTERN)


def test_a_splat_goes_from_opaque_yellow_to_transparent_red():
    colours = splat_dots([0, 0.5, 1]).colour.tolist()
    assert colours == [[255, 255, 0, 255], [255, 128, 0, 128], [255, 0, 0, 0]]


def test_the_dots_shrink_but_never_to_nothing():
    radius = splat_dots(np.linspace(0, 1, 20)).radius
    assert (np.diff(radius) < 0).all()
    assert radius[-1] > 0


def test_the_angle_turns_the_pattern_and_the_scale_multiplies_it():
    dots = splat_dots(0, angle=math.pi / 2, scale=3)
    assert points(dots) == pytest.approx(3 * np.array([(-y, x) for x, y in PATTERN]))
    assert dots.radius == pytest.approx(3 * splat_dots(0).radius)


def test_each_splat_is_drawn_at_its_own_place_and_progress():
    world = World()
    world.spawn(Position(100, 0), Splat(), Timer(2))
    world.spawn(Position(0, 50), Splat(), Timer(2, progress=0.5))
    drawn = paint(world).drawn(Shapes)
    expected = np.vstack([np.add(PATTERN, (100, 0)), np.add(3 * PATTERN, (0, 50))])
    assert points(drawn) == pytest.approx(expected)
    assert drawn.colour[:, 3].tolist() == [255] * 10 + [128] * 10
