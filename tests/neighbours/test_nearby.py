import math

import numpy as np
import pytest

from ecs_game import World, batch
from ecs_game.components import Bounds, Dead, Health, Position
from ecs_game.neighbours import Nearby
from tests.neighbours.test_against_brute_force import LAYOUTS, clumps, one_point, uniform

WIDTH, HEIGHT = 64.0, 40.0
LARGE = 4500


def placed(x, y):
    world = World()
    world[Bounds] = Bounds(WIDTH, HEIGHT)
    return world, world.spawn_many(len(x), batch(Position, x=x, y=y))


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("count", [1, 32, 300, LARGE])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_gives_what_looking_at_everyone_gives(layout, count, wrap):
    rng = np.random.default_rng(count)
    points = np.array(layout(rng, count))
    world, ids = placed(*points)
    nearby, size = Nearby(world, wrap=wrap), np.array([[WIDTH], [HEIGHT]])
    for radius in [0, 1, 3, 19.9, 25, 500, math.inf][: 3 if count == LARGE and wrap else 7]:
        for point in points[:, rng.integers(count)], rng.integers(-70, 70, 2):
            gaps = abs(points % size - point[:, None] % size if wrap else points - point[:, None])
            squared = (np.minimum(gaps, size - gaps) ** 2 if wrap else gaps**2).sum(axis=0)
            near = squared <= radius * radius
            assert nearby.within(*point, radius) == ids[near].tolist()
            ranked = ids[near][squared[near].argsort(kind="stable")].tolist()
            assert nearby.nearest(*point, radius) == ranked[:1]
            assert nearby.nearest(*point, radius, k=7) == ranked[:7]


def test_it_holds_those_with_the_kinds_where_they_stood():
    world = World()
    world.spawn(Position()), world.spawn(Health()), world.spawn(Position(), Health(), Dead())
    wanted = world.spawn(Position(1, 0), Health())
    nearby = Nearby(world, Health, without=[Dead])
    world.get(wanted, Position).x = 99
    assert nearby.within(0, 0, 1) == nearby.nearest(0, 0, 1, k=5) == [wanted]


def test_an_empty_index_finds_nobody():
    nearby = Nearby(placed([], [])[0], wrap=True)
    assert nearby.within(0, 0, math.inf) == nearby.nearest(0, 0, math.inf) == []


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("count", [40, LARGE])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_position_that_is_not_finite_is_near_to_nothing(bad, count, wrap):
    world, ids = placed(np.arange(count), np.zeros(count))
    world.column(Position.x)[::2] = bad
    nearby = Nearby(world, wrap=wrap)
    assert nearby.within(0, 0, math.inf) == ids[1::2].tolist()
    assert nearby.nearest(1, 0, math.inf) == [ids[1]]
    assert nearby.within(bad, 0, math.inf) == nearby.nearest(0, bad, math.inf) == []


def test_an_offset_goes_the_short_way_round_only_if_the_index_wraps():
    world, _ = placed([], [])
    assert Nearby(world, wrap=True).offset(63, 1, 1, 38) == (2, -3)
    assert Nearby(world, wrap=True).offset(1, 1, 3 + 5 * WIDTH, 2) == (2, 1)
    assert Nearby(world).offset(63, 1, 1, 38) == (-62, 37)


@pytest.mark.parametrize("radius", [-1, math.nan])
def test_a_bad_radius_or_count_is_named(radius):
    nearby = Nearby(World())
    for search in nearby.within, nearby.nearest:
        with pytest.raises(ValueError, match="radius must be 0 or more"):
            search(0, 0, radius)
    with pytest.raises(ValueError, match="k must be 0 or more"):
        nearby.nearest(0, 0, 1, k=-1)


@pytest.mark.parametrize("layout", [uniform, clumps, one_point])
def test_a_search_looks_at_few_of_a_large_world(layout, monkeypatch):
    points = np.array(layout(np.random.default_rng(0), 50_000))
    nearby, looks, squared = Nearby(placed(*points)[0]), [], Nearby._squared
    monkeypatch.setattr(Nearby, "_squared", lambda *given: looks.append(1) or squared(*given))
    assert len(nearby.nearest(*points[:, 9], math.inf, k=3)) == 3
    assert len(nearby.nearest(-1e4, 1e4, math.inf)) == 1
    nearby.within(points[0, 9] + 0.02, points[1, 9], 0.01)
    assert 0 < len(looks) < 400


def test_having_narrows_the_index():
    world, (_, hurt) = placed([1.0, 2.0], [1.0, 1.0])
    world.add(hurt, Health(5))
    assert Nearby(world, having=[Health]).within(1, 1, 5) == [hurt]
