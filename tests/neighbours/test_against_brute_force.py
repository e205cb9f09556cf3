"""Every search gives exactly what looking at all pairs gives, in friendly and awkward layouts."""

import functools
import itertools

import numpy as np
import pytest

from ecs_game import World, batch
from ecs_game.components import Bounds, Edge, FactionMember, Position
from ecs_game.neighbours import around, nearest, overlapping, within

FIELD = 64
pytestmark = pytest.mark.usefixtures("either_way")


def lattice(rng, count):
    return rng.integers(0, 12, (2, count)) * 1.0


def uniform(rng, count):
    return rng.uniform(-50, 50, (2, count))


def two_camps(rng, count):
    return rng.normal(0, 3, (2, count)) + 1e5 * (np.arange(count) < count // 2)


def one_far_away(rng, count):
    points = uniform(rng, count)
    points[:, rng.integers(count)] = 1e6, -1e150
    return points


def one_point(rng, count):
    return np.full((2, count), 7.0)


def line(rng, count):
    return np.roll([rng.uniform(0, 500, count), np.zeros(count)], rng.integers(2), axis=0)


def clumps(rng, count):
    return rng.uniform(0, 200, (2, 6))[:, rng.integers(6, size=count)] + rng.normal(
        0, 1, (2, count)
    )


def tiny(rng, count):
    return uniform(rng, count) * 1e-12


LAYOUTS = [lattice, uniform, two_camps, one_far_away, one_point, line, clumps, tiny]
CASES = list(itertools.product(LAYOUTS, [1, 9, 300], range(2)))
case = pytest.mark.parametrize(("layout", "count", "seed"), CASES)


class Field:
    """A world with holes in its rows, and all the distances between them."""

    def __init__(self, layout, count, seed, wrap=False):
        self.rng = rng = np.random.default_rng([seed, count])
        x, y = layout(rng, count)
        names = [f"f{number}" for number in range(rng.choice([2, 3, 40, 200]))]
        most = rng.integers(1, 4)
        self.factions = [
            frozenset(rng.choice(names, rng.integers(most + 1)).tolist()) for _ in range(count)
        ]
        self.world = world = World()
        world[Bounds] = Bounds(FIELD, FIELD, Edge.WRAP)
        ids = world.spawn_many(
            count, batch(Position, x=x, y=y), batch(FactionMember, factions=self.factions)
        )
        world.despawn(ids[1:][rng.random(count - 1) < 0.1])
        self.rows = world.rows(Position)
        self._places, self._wrap = (x, y), wrap

    def offsets(self, first, second):
        plain = [axis[second] - axis[first] for axis in self._places]
        return [(d + FIELD / 2) % FIELD - FIELD / 2 for d in plain] if self._wrap else plain

    def squared_between(self, first, second):
        dx, dy = self.offsets(first, second)
        return dx * dx + dy * dy

    @functools.cached_property
    def squared(self):
        everyone = np.arange(len(self.factions))
        return self.squared_between(everyone[:, None], everyone)

    def some_rows(self):
        return self.rng.permutation(self.rows[self.rng.random(len(self.rows)) < 0.8])

    def radii(self):
        count = len(self.factions)
        yield from (0.0, 3.0, 25.0)
        yield self.rng.choice([0, 1, 2, 5, 300], count, p=[0.1, 0.4, 0.3, 0.19, 0.01]) * 1.0

    def column(self, radius):
        return np.broadcast_to(radius, len(self.factions))

    def nearest(self, seekers, candidates, radius, allied, lowest):
        radii, scores = self.column(radius), self.column(lowest)
        distances = self.squared_between(seekers[:, None], candidates)
        for seeker, squared in zip(seekers, distances, strict=True):
            near = (squared <= radii[seeker] ** 2) & (candidates != seeker)
            rows, squared = candidates[near], squared[near]
            ranked = rows[np.lexsort((rows, squared, scores[rows]))].tolist()
            own = self.factions[seeker]
            yield next((r for r in ranked if allied in (None, bool(own & self.factions[r]))), -1)

    def matches(self, accepted, first, second):
        chosen = np.zeros_like(accepted)
        chosen[np.ix_(first, second)] = True
        np.fill_diagonal(chosen, False)
        return np.argwhere(accepted & chosen)


def check_nearest(field, wrap):
    seekers, candidates = field.some_rows(), field.some_rows()
    scores = field.rng.integers(0, 5, len(field.factions)) * 1.0
    for radius, allied in itertools.product([*field.radii(), np.inf], [None, False, True]):
        lowest = scores if field.rng.random() < 0.25 else None
        found = nearest(
            field.world, seekers, candidates, radius, allied=allied, lowest=lowest, wrap=wrap
        )
        ranks = 0 if lowest is None else lowest
        assert found.tolist() == list(field.nearest(seekers, candidates, radius, allied, ranks))


def check_pairs(field, wrap):
    world, some, others = field.world, field.some_rows(), field.some_rows()
    for radius in field.radii():
        radii = field.column(radius)
        in_reach = field.squared <= radii[:, None] ** 2
        overlap = field.squared < (radii[:, None] + radii[None, :]) ** 2
        for pairs, expected in [
            (within(world, some, others, radius, wrap=wrap), field.matches(in_reach, some, others)),
            (
                overlapping(world, some, radius, wrap=wrap),
                field.matches(np.triu(overlap), some, some),
            ),
            (
                overlapping(world, some, radius, others, wrap=wrap),
                field.matches(overlap, some, others),
            ),
        ]:
            np.testing.assert_array_equal(np.transpose(pairs[:2]), expected)
            np.testing.assert_array_equal(np.abs(pairs[2:]), np.abs(field.offsets(*pairs[:2])))


@case
def test_nearest_equals_brute_force(layout, count, seed):
    check_nearest(Field(layout, count, seed), wrap=False)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_so_it_does_with_more_candidates_than_are_ever_all_looked_at(layout):
    field = Field(layout, 2600, 0)
    seekers = field.some_rows()[:60]
    for radius, allied in itertools.product([*field.radii(), np.inf], [None, False, True]):
        found = nearest(field.world, seekers, field.rows, radius, allied=allied)
        assert found.tolist() == list(field.nearest(seekers, field.rows, radius, allied, 0))


@case
def test_within_and_overlapping_equal_brute_force(layout, count, seed):
    check_pairs(Field(layout, count, seed), wrap=False)


@pytest.mark.parametrize(("count", "seed"), list(itertools.product([2, 30, 300], range(3))))
def test_searches_across_the_wrap_equal_brute_force(count, seed):
    field = Field(lambda rng, n: rng.integers(-200, 400, (2, n)) / 4, count, seed, wrap=True)
    check_nearest(field, wrap=True)
    check_pairs(field, wrap=True)


@pytest.mark.parametrize("layout", [lattice, uniform, one_point])
def test_around_gives_those_in_reach_nearest_first(layout):
    field = Field(layout, 100, 0)
    x, y = field.world.column(Position.x)[0], field.world.column(Position.y)[0]
    expected = sorted((field.squared[0, row], row) for row in field.rows)
    assert around(field.world, x, y, 20).tolist() == [row for d, row in expected if d <= 400]
