import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from benchmarks.scipy_paths import scipy_distances
from ecs_game import World
from ecs_game.paths import FlowField, Router, distances, line_of_sight, shortest_path

COSTS = {
    "even": lambda rng, shape: np.ones(shape),
    "rough": lambda rng, shape: rng.uniform(0.5, 9, shape),
    "wild": lambda rng, shape: 10 ** rng.uniform(-9, 9, shape),
    "free": lambda rng, shape: rng.integers(0, 3, shape).astype(float),
}


@pytest.fixture(params=["always", "never"])
def either_way(request, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", request.param)


def random_map(seed, kind="even", size=24):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, size, 2)
    cost = np.where(rng.random(shape) < rng.uniform(0, 0.4), np.inf, COSTS[kind](rng, shape))
    return cost, [tuple(each) for each in rng.integers(0, shape[::-1], (3, 2)).tolist()]


@pytest.mark.parametrize("kind", COSTS)
def test_distances_equal_scipys_dijkstra(kind, either_way):
    for seed in range(20):
        cost, goals = random_map(seed, kind)
        goals = goals[: 1 + seed % 3]
        np.testing.assert_allclose(distances(cost, goals), scipy_distances(cost, goals), rtol=1e-12)


def test_a_bucket_that_overflows_loses_nothing():
    cost = np.zeros((60, 60))
    cost[::7, 3:] = 1
    np.testing.assert_allclose(distances(cost, [(59, 0)]), scipy_distances(cost, [(59, 0)]))


@pytest.mark.parametrize("kind", COSTS)
def test_a_path_costs_its_distance_and_is_the_flow_fields(kind, either_way):
    for seed in range(20):
        cost, (start, goal, _) = random_map(seed, kind)
        field, path = FlowField(cost, [goal]), shortest_path(cost, start, goal)
        assert path == field.path(*start)
        assert (path is None) == (field.distance(*start) == math.inf)
        if path:
            steps = list(itertools.pairwise(path))
            paid = sum(math.dist(a, b) * (cost[a[::-1]] + cost[b[::-1]]) / 2 for a, b in steps)
            assert (path[0], path[-1], paid) == (start, goal, pytest.approx(field.distance(*start)))
            assert all(cost[a[1], b[0]] + cost[b[1], a[0]] < math.inf for a, b in steps)


def test_ties_break_one_way(either_way):
    cost = np.ones((3, 5))
    assert shortest_path(cost, (0, 0), (4, 2)) == [(0, 0), (1, 1), (2, 2), (3, 2), (4, 2)]
    for goals in itertools.permutations([(0, 1), (4, 1)]):
        assert FlowField(cost, goals).direction(2, 1) == (-1, 0)


def test_no_way_is_an_answer():
    cost = [[1, math.inf], [math.inf, 1]]
    assert shortest_path(cost, (0, 0), (1, 1)) is None
    assert FlowField(cost, [(1, 1)]).direction(0, 0) == (0, 0)
    assert np.isinf(distances(cost, [])).all()
    assert not line_of_sight(np.array(cost), (0, 0), (1, 1))


@pytest.mark.parametrize(
    ("cost", "goals", "message"),
    [
        ([[1, -2]], [(0, 0)], r"\(1, 0\) has -2"),
        ([[1, math.nan]], [(0, 0)], r"\(1, 0\) has nan"),
        ([1, 1], [(0, 0)], r"indexed \[y, x\]"),
        ([[True]], [(0, 0)], "np.where"),
        ([[1, 1]], [(0, 1)], r"\(0, 1\) is outside the map of 2 by 1"),
        ([[1, 1]], (0, 0), r"as in \[\(3, 4\)\]"),
        ([[1, 1]], [(0.5, 0)], "whole numbers"),
    ],
)
def test_bad_input_is_named(cost, goals, message):
    with pytest.raises((TypeError, ValueError), match=message):
        distances(cost, goals)


def swept(start, end, half):
    """The cells whose inside a square of this half-width, or a point, meets along the line."""
    reach, found = Fraction(1, 2) + half, set()
    for cell in itertools.product(range(9), repeat=2):
        first, last = Fraction(0), Fraction(1)
        for a, b, c in zip(start, end, cell, strict=True):
            if a == b:
                last = last if abs(a - c) < reach else -1
            else:
                low, high = sorted([(c - reach - a) / (b - a), (c + reach - a) / (b - a)])
                first, last = max(first, low), min(last, high)
        found |= {cell} if first < last else set()
    return found


def test_one_wall_blocks_exactly_the_lines_and_the_walks_that_meet_it():
    start = (2, 5)
    for end in list(itertools.product(range(9), repeat=2))[::2]:
        seen, walked = swept(start, end, 0), swept(start, end, Fraction(1, 2))
        for x, y in set(itertools.product(range(9), repeat=2)) - {start, end}:
            cost = np.ones((9, 9))
            cost[y, x] = math.inf
            assert line_of_sight(cost, start, end) == ((x, y) not in seen)
            assert line_of_sight(cost, end, start) == ((x, y) not in seen)
            straight = Router(cost).straight([5 * 9 + 2], [end[1] * 9 + end[0]])[0]
            assert straight == ((x, y) not in walked)


@pytest.mark.parametrize("size", [20, 100])
def test_waypoints_lead_to_every_goal_that_has_a_way(size):
    rng = np.random.default_rng(size)
    cost = np.kron(rng.choice([1, 1, 1, 3, np.inf], (size // 5, size // 5)), np.ones((5, 5)))
    cost[rng.random(cost.shape) < 0.03] = np.inf
    cells, goals = rng.choice(np.flatnonzero(cost < np.inf), (2, 30))
    ways = [
        distances(cost, [(goal % size, goal // size)]).flat[cell] < np.inf
        for cell, goal in zip(cells, goals, strict=True)
    ]
    router = Router(cost)
    for _ in range(3 * size):
        there, following = router.straight(cells, goals), router.towards(cells, goals)
        cells = np.where(there | (following < 0), cells, following)
    assert there.tolist() == ways


def test_a_flow_field_can_be_kept_as_a_resource(tmp_path):
    world = World()
    world[FlowField] = FlowField(np.ones((2, 3)), [(2, 1)])
    world.save(tmp_path / "a.save")
    assert World.load(tmp_path / "a.save")[FlowField].direction(1, 0) == (1, 1)
