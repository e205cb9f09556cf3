import math
from dataclasses import dataclass

import numpy as np
import pytest
import tcod.constants
import tcod.map

from ecs_game import Floats, World, compiled
from ecs_game.components import Position
from ecs_game.paths import field_of_view


def cave(seed, side):
    rng = np.random.default_rng(seed)
    cost = np.where(rng.random((side, side + 3)) < rng.uniform(0.03, 0.4), math.inf, 1.0)
    return cost, (int(rng.integers(side + 3)), int(rng.integers(side)))


@pytest.mark.parametrize(("side", "radius"), [(1, 3), (12, math.inf), (40, 1), (40, 8), (40, 15)])
def test_it_agrees_with_tcod_on_random_caves(side, radius):
    for seed in range(100):
        cost, (x, y) = cave(seed, side)
        theirs = tcod.map.compute_fov(
            cost < math.inf,
            (y, x),
            0 if radius == math.inf else radius,
            algorithm=tcod.constants.FOV_SYMMETRIC_SHADOWCAST,
        )
        assert (field_of_view(cost, (x, y), radius) == theirs).all(), seed


@pytest.mark.parametrize("seed", range(3))
def test_sight_between_open_cells_is_mutual_at_any_distance(seed):
    cost = np.where(np.random.default_rng(seed).random((8, 50)) < 0.06, math.inf, 1.0)
    y, x = np.nonzero(cost < math.inf)
    cells = zip(x.tolist(), y.tolist(), strict=True)
    sees = np.array([field_of_view(cost, cell, math.inf)[y, x] for cell in cells])
    assert (sees == sees.T).all() and not sees.all()


def test_a_room_shows_its_walls_and_nothing_behind_them():
    cost = np.ones((7, 9))
    cost[1:6, 1:7] = math.inf
    cost[2:5, 2:6] = 3
    seen = field_of_view(cost, (2, 3), 20)
    assert seen.dtype == bool and seen[1:6, 1:7].all() and seen.sum() == 30


@pytest.mark.parametrize(("radius", "count"), [(0, 1), (1, 1), (1.2, 5), (1.5, 9), (2.1, 13)])
def test_it_reaches_the_cells_that_are_nearer_than_the_radius(radius, count):
    assert field_of_view(np.ones((9, 9)), (4, 4), radius).sum() == count


@pytest.mark.parametrize(
    ("origin", "radius", "message"),
    [
        ((4, 0), 1, r"\(4, 0\) is outside the map of 4 by 3"),
        ((0, -1), 1, "is outside the map"),
        ((0, 0), -1, "a radius is 0 or more"),
        ((0, 0), math.nan, "a radius is 0 or more"),
    ],
)
def test_a_mistake_is_named(origin, radius, message):
    with pytest.raises((IndexError, ValueError), match=message):
        field_of_view(np.ones((3, 4)), origin, radius)


def test_an_array_of_flags_is_not_taken_for_open_ground():
    with pytest.raises(TypeError, match="costs are numbers"):
        field_of_view(np.eye(3, dtype=bool), (0, 1), 5)


@dataclass
class Cave:
    cost: Floats


@compiled
def look(world: World) -> None:
    for _, at in world.query(Position):
        at.y = 1.0 if field_of_view(world[Cave].cost, (int(at.x), 0), 9)[0, 0] else 0.0


def test_a_compiled_system_can_use_a_field_of_view(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world = World()
    world[Cave] = Cave(np.array([[1, 1, np.inf, 1]]))
    world.spawn(Position(1)), world.spawn(Position(3))
    world.add_system(look)
    world.tick()
    assert [at.y for _, at in world.query(Position)] == [1, 0]


def test_a_strict_system_can_look_into_the_field():
    cost = np.array([[1, math.inf, 1]])

    @compiled(strict=True)
    def hide(world):
        seen = field_of_view(cost, (0, 0), 9)
        for entity, at in world.query(Position):
            if not seen[0, int(at.x)]:
                world.despawn(entity)

    world = World()
    world.add_system(hide)
    near, far = world.spawn(Position(0, 0)), world.spawn(Position(2, 0))
    world.warm_up()
    world.tick()
    assert near in world and far not in world
