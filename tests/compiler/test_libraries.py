"""The engine's libraries give the same results inside a compiled system as outside one."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import MissingError, World, batch, maths
from ecs_game.components import Bounds, Position
from ecs_game.grids import Grid
from ecs_game.neighbours import Nearby
from ecs_game.paths import FlowField, distances, line_of_sight
from tests.compiler.forms import Mark, Spot, agreed


@dataclass
class Ground:
    cost: np.ndarray
    field: FlowField


def town(count=20, **options):
    world = World()
    world[Grid] = Grid(7, 6, **options)
    world[Grid].scatter(world.rng, world.spawn_many(count, Mark()))
    return world


def wandering(world):
    grid, rng = world[Grid], world.rng
    for entity, mark in world.query(Mark, shuffle=world.ticks != 1):
        x, y = grid.cell_of(entity)
        for other in grid.neighbours(x, y, 2, diamond=entity % 3 == 0, centre=entity % 2 == 0):
            mark.level = (3 * mark.level + other) % 1009
        for cell in grid.neighbourhood(x, y):
            mark.level += grid.is_empty(*cell) + len(grid.at(*cell)) + grid.inside(x + 3, y)
        grid.move(entity, *grid.random_empty(rng))
        if rng.random() < 0.2:
            world.despawn(entity)
        elif entity + 1 in grid and grid.is_empty(*(cell := grid.random_neighbour(rng, x, y))):
            grid.move(world.spawn(Mark()), *cell)


@pytest.mark.parametrize("options", [{"wrap": True}, {"single": True}], ids=str)
def test_a_grid(options):
    assert isinstance(agreed(wandering, lambda: town(**options)), str)


def test_a_grid_that_grows_during_a_call():
    def breeding(world):
        for entity, _ in world.query(Mark):
            world[Grid].move(world.spawn(Mark()), entity % 7, 0)

    assert isinstance(agreed(breeding, lambda: town(100)), str)


def test_reading_ahead_in_a_long_shuffled_query_changes_nothing():
    def counting(world):
        grid, turn = world[Grid], 0
        for entity, mark in world.query(Mark, shuffle=True):
            mark.level = turn = turn + 1 + (entity in grid)

    def crowd():
        world = town()
        world.spawn_many(17_000, Mark())
        return world

    assert isinstance(agreed(counting, crowd, ticks=1), str)


def test_a_grid_names_a_mistake_at_the_callers_line():
    def straying(world):
        for entity, _ in world.query(Mark):
            world[Grid].cell_of(entity + 1)

    assert agreed(straying, town)[0] is MissingError


def test_a_damaged_grid_is_never_read_past_its_end():
    def widening(world):
        world[Grid].width = 10**9
        world[Grid].is_empty(10**8, 0)

    assert agreed(widening, town)[0] is IndexError


def looking(world):
    nearby = Nearby(world, wrap=world.ticks == 0)
    for _, here, mark in world.query(Position, Mark):
        near = nearby.within(here.x, here.y, 9)
        near.extend(nearby.nearest(here.x, here.y, math.inf, k=3))
        for other in near:
            there = world.get(other, Position)
            mark.level = (3 * mark.level + other) % 1009
            here.x += nearby.offset(here.x, here.y, there.x, there.y)[0] / 100


@pytest.mark.parametrize("count", [130, 4200])
def test_nearby(count):
    def field():
        world = World()
        world[Bounds] = Bounds(100, 100)
        x, y = world.rng.uniform(0, 100, (2, count))
        world.add(world.spawn_many(count, batch(Position, x=x, y=y))[-12:], Mark())
        return world

    assert isinstance(agreed(looking, field, ticks=2), str)


def test_maths():
    def reckoning(world):
        for _, spot in world.query(Spot):
            angle = maths.atan2(spot.y, spot.x) + maths.normal(world.rng, 0, 0.1)
            spot.x = maths.hypot(maths.sin(angle), maths.exp(spot.y)) + maths.cos(1e9 * angle)
            spot.y = maths.log(maths.power(abs(spot.x) + 1, 0.7))

    assert isinstance(agreed(reckoning), str)


def test_paths():
    def maze():
        world, cost = town(), np.ones((6, 7))
        cost[1:, 3] = math.inf
        world[Ground] = Ground(cost, FlowField(cost, [(6, 5)]))
        return world

    def following(world):
        ground, grid = world[Ground], world[Grid]
        fresh, far = FlowField(ground.cost, [(0, 5)]), distances(ground.cost, [(0, 0)])
        for entity, mark in world.query(Mark):
            x, y = grid.cell_of(entity)
            dx, dy = ground.field.direction(x, y)
            grid.move(entity, x + dx, y + dy)
            mark.level += line_of_sight(ground.cost, (x, y), (0, 5))
            if (path := fresh.path(x, y)) is not None:
                mark.level += len(path) + int(9 * (ground.field.distance(x, y) + far[y, x]))

    assert isinstance(agreed(following, maze), str)
